"""Topic names, from a small YAML file: `0: Rivers` on each line, or a list in topic order."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lda_cli.errors import UsageError
from lda_cli.files.yaml_file import read_yaml

_TOPIC = re.compile(r"(?:topic[ _-]?)?0*([0-9]{1,9})", re.IGNORECASE)


def read_names(path: str | Path, topics: int) -> dict[int, str]:
    content = read_yaml(Path(path)) or {}
    if isinstance(content, dict) and list(content) in (["names"], ["topics"]):
        content = next(iter(content.values())) or {}
    if not isinstance(content, dict | list):
        raise UsageError(f"{path} holds no topic names; write one on each line, as in `0: Rivers`")
    return checked_names(content, topics, str(path))


def checked_names(
    given: Mapping[Any, Any] | Iterable[Any], topics: int, where: str
) -> dict[int, str]:
    """The names of those among `topics` topics that have one."""
    names: dict[int, str] = {}
    for key, name in given.items() if hasattr(given, "items") else enumerate(given):
        found = _TOPIC.fullmatch(str(key).strip())
        if not found or (topic := int(found[1])) >= topics:
            raise UsageError(
                f"{where}: the model has no topic {key}; number the names from 0 to {topics - 1}"
            )
        if topic in names:
            raise UsageError(f"{where}: topic {topic} is named twice; remove one")
        if not isinstance(name, str):
            raise UsageError(f"{where}: the name of topic {topic} is not text; put it in quotes")
        # YAML's \ud800 escapes give halves of characters, which no output can encode.
        names[topic] = name.strip().encode("utf-8", "backslashreplace").decode()
    return {topic: name for topic, name in sorted(names.items()) if name}
