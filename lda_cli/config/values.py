"""Turns what was typed, in a flag, a YAML file or Python, into a setting's value."""

import math
import re
from collections.abc import Set
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from lda_cli.errors import UsageError, brief, suggestion
from lda_cli.settings import Setting

_BOOLEANS = {"yes": True, "on": True, "no": False, "off": False}


def kinds(setting: Setting) -> list[inspect.Type]:
    """The types that a setting takes, the main one first."""
    info = inspect.type_info(setting.annotation)
    info = info.type if isinstance(info, inspect.Metadata) else info
    return list(info.types) if isinstance(info, inspect.UnionType) else [info]


def checked_value(setting: Setting, typed: Any, where: str, folder: Path = Path()) -> Any:
    """`where` names the flag or key in a message, and paths are relative to `folder`."""
    try:
        value = _tidied(setting, typed)
        if setting.path and value:
            many = isinstance(value, list | tuple)
            paths = [str(folder / Path(path).expanduser()) for path in (value if many else [value])]
            value = paths if many else paths[0]
        value = msgspec.convert(value, setting.annotation, strict=False)
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError("give a finite number")
        if not setting.path:
            msgspec.json.encode(value)  # as a file will record it
    except UnicodeEncodeError:
        raise UsageError(f"{where} is not UTF-8 text; type it in a UTF-8 terminal") from None
    except (ValueError, TypeError) as error:
        is_ours = not isinstance(error, msgspec.ValidationError)
        fix = error if is_ours else _expected(setting, typed, error)
        raise UsageError(f"{where} cannot be {brief(typed)}; {fix}") from None
    return value


def _tidied(setting: Setting, typed: Any) -> Any:
    allowed = kinds(setting)
    if hasattr(typed, "columns"):
        raise ValueError("give a file's path" if setting.path else "give a value, not a table")
    typed = typed.tolist() if hasattr(typed, "tolist") else typed  # NumPy's numbers
    typed = sorted(typed, key=str) if isinstance(typed, Set) else typed
    if typed is None or typed in ("", "~", "null"):
        return setting.default
    if setting.parse:
        return setting.parse(typed)
    if isinstance(allowed[0], inspect.VarTupleType):
        items = typed if isinstance(typed, list | tuple) else [typed]
        if setting.path or not all(isinstance(item, str) for item in items):
            return items
        return [part.strip() for item in items for part in item.split(",") if part.strip()]
    if isinstance(typed, str) and isinstance(allowed[0], inspect.BoolType):
        return _BOOLEANS.get(typed.lower(), typed.lower())
    if isinstance(typed, str) and isinstance(allowed[0], inspect.LiteralType):
        return typed.lower()
    if isinstance(typed, str) and isinstance(allowed[0], inspect.FloatType | inspect.IntType):
        if typed.lower() == "auto":
            return setting.default
        if setting.metavar == "SHARE" and re.fullmatch(r"\d+(\.\d+)? ?%", typed):
            return f"{typed.rstrip(' %')}e-2"
        # People write .5, +2 and 10_000, which JSON's numbers do not allow.
        return re.sub(r"^\.", "0.", typed.strip().removeprefix("+").replace("_", ""))
    return typed


def _expected(setting: Setting, typed: Any, error: Exception) -> str:
    kind = kinds(setting)[0]
    if isinstance(kind, inspect.LiteralType):
        return suggestion(str(typed), map(str, kind.values))
    if isinstance(kind, inspect.StrType) and setting.metavar == "FIELD":
        return "give the name of one field, such as a table's column"
    if isinstance(kind, inspect.BoolType):
        return "give true or false"
    if isinstance(kind, inspect.IntType | inspect.FloatType):
        limits = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "below": kind.lt}
        bounds = " and ".join(f"{word} {n:,}" for word, n in limits.items() if n is not None)
        number = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
        return f"give {number}, {bounds}" if bounds else f"give {number}"
    return str(error).replace("`", "").lower()
