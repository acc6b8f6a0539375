"""The tables and columns of pandas, Polars and Arrow as plain lists, without importing them."""

from collections import Counter
from typing import Any

from lda_cli.errors import UsageError
from lda_cli.text.tables import cell_text, tidied


def listed(items: Any) -> list[Any]:
    """A table's rows as records, or a column's values."""
    if hasattr(items, "to_pylist"):
        return list(items.to_pylist())
    if hasattr(items, "columns"):
        return _records(items)
    return list(items.to_list() if hasattr(items, "to_list") else items)


def index_ids(items: Any) -> list[str] | None:
    """A pandas index that names each row. Whole numbers with no name only count the rows."""
    index: Any = getattr(items, "index", None)
    if getattr(index, "nlevels", 0) != 1 or (index.name is None and index.dtype.kind in "iu"):
        return None
    ids = [tidied(cell_text(label)) for label in index]
    return ids if all(ids) and len(set(ids)) == len(ids) else None


def _records(frame: Any) -> list[dict[Any, Any]]:
    if repeats := [name for name, count in Counter(list(frame.columns)).items() if count > 1]:
        raise UsageError(f"the data frame has two columns named {repeats[0]}; rename one")
    columns = {name: listed(frame[name]) for name in frame.columns}
    for name in getattr(getattr(frame, "index", None), "names", ()):
        if name is not None and name not in columns:
            columns[name] = listed(frame.index.get_level_values(name))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
