"""Reads a YAML file with every scalar left as text, so that `no` and `1e-3` reach their reader."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from lda_cli.errors import UsageError

FIXES = {
    "escape": "put text with a backslash in 'single quotes'",
    "mapping values": "put text with a colon in quotes, and indent a section's keys alike",
    "block end": "indent a section's keys alike, not mixing tabs and spaces, or quote all of it",
    "any token": "remove it, or put the text in quotes",
}
"""By a part of what PyYAML says is wrong."""


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name} is given twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def parse_yaml(content: str, source: str) -> Any:
    # Editors indent with tabs, and text copied from a web page has no-break spaces.
    content = re.sub(
        r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(), content.replace("\xa0", " ")
    )
    try:
        return yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{source}{line}: {error.problem}; {_fix(error.problem or '')}") from None
    except (yaml.YAMLError, RecursionError):
        raise UsageError(f"{source} cannot be read as YAML; save it as UTF-8 text") from None


def _fix(problem: str) -> str:
    fixes = (fix for sign, fix in FIXES.items() if sign in problem)
    return next(fixes, "correct the YAML")


def read_yaml(path: Path) -> Any:
    try:
        data = path.read_bytes()
        return parse_yaml(data.decode(json.detect_encoding(data)), str(path))
    except UnicodeDecodeError:
        raise UsageError(f"{path} cannot be read as YAML; save it as UTF-8 text") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None
