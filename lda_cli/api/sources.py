"""What the functions take as input, and the reading of it that a config asks for."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from lda_cli.config.catalog import SECTIONS
from lda_cli.config.config import Config
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.reading import Inputs
from lda_cli.errors import UsageError, brief
from lda_cli.text.frames import index_ids, listed
from lda_cli.text.memory import Held
from lda_cli.text.records import records_of
from lda_cli.text.settings import InputSettings
from lda_cli.text.texts import utf8

if TYPE_CHECKING:
    from lda_cli.model_file import ModelFile

Source = str | PathLike[str] | Iterable[Any] | Corpus | Held
"""A folder, a file, `-` or a corpus file, or several; or documents in memory."""
LONGEST_NAME = 255
_FILE_NAME = re.compile(r"[\w./~-]*(\w/|\.(txt|md|html|pdf|docx|[ct]sv|jsonl?|xlsx|corpus|zip|gz))")


def source_of(source: Source) -> list[str | Path] | Held:
    """Paths, or documents in memory. An iterator is used up, so pass on the result."""
    if isinstance(source, Held):
        return source
    if isinstance(source, Corpus):
        return Held(source)
    if isinstance(source, str | PathLike):
        if not _could_be_path(source):
            raise UsageError(f"{str(source)[:60]!r} is not a path; give documents in a list")
        return [source if isinstance(source, str) else Path(source)]
    if isinstance(source, Mapping) and not hasattr(source, "columns"):
        by_id = [{"id": key, "text": text} for key, text in source.items()]
        return Held(records_of(source) or ([source] if "text" in source else by_id))
    is_many = isinstance(source, Iterable) or hasattr(source, "columns")
    if not is_many or isinstance(source, bytes) or hasattr(source, "nnz"):
        raise UsageError(f"{brief(source)} is not a path or a list of documents; give either")
    # A set's own order changes from run to run.
    items = sorted(source, key=str) if isinstance(source, set | frozenset) else listed(source)
    return items if _are_paths(items) else Held(items, index_ids(source))


def _are_paths(items: list[Any]) -> bool:
    """Strings are documents, unless each is a file or folder, or is spelt as a file is."""
    if any(isinstance(item, PathLike) for item in items):
        return all(isinstance(item, str | PathLike) for item in items)
    return all(
        isinstance(item, str)
        and _could_be_path(item)
        and any(map(str.isalnum, item))
        and (Path(item).exists() or _FILE_NAME.fullmatch(item))
        for item in items
    )


def _could_be_path(name: str | PathLike[str]) -> bool:
    text = fspath(name)
    is_short = len(text) < 4096 and all(len(utf8(p)) <= LONGEST_NAME for p in text.split("/"))
    return is_short and text != "" and not {"\0", "\n"} & set(text)


def inputs_for(
    source: Source,
    config: Config,
    fields: Sequence[str] = (),
    fitted: "ModelFile | None" = None,
) -> Inputs:
    """`fields` are needed beside those that the user keeps; `fitted` says how text is read."""
    settings = config.over(InputSettings())
    settings = replace(settings, keep_fields=tuple(dict.fromkeys([*settings.keep_fields, *fields])))
    given = [(key, config.values[key]) for key in SECTIONS["text"] if key in config.values]
    source = source_of(source)
    paths, held = ([], source) if isinstance(source, Held) else (source, None)
    inputs = Inputs(paths, settings, leave_out=config.files, given_text=tuple(given), held=held)
    if fitted is None:
        return inputs
    columns = fitted.settings("input", InputSettings).text_column
    return dataclasses.replace(inputs, text=fitted.text, usual_columns=columns)
