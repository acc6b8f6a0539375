"""The settings that the user gave: a flag beats the file, and the file beats the default."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from lda_cli.config.catalog import (
    KEYWORDS,
    OTHER_TOOLS,
    SECTIONS,
    SETTINGS,
    FamilyChoice,
    families_using,
)
from lda_cli.config.values import checked_value
from lda_cli.errors import UsageError, suggestion
from lda_cli.models.family import Family
from lda_cli.models.registry import FAMILIES
from lda_cli.settings import Section

Chosen = TypeVar("Chosen", bound=Section)


@dataclass(frozen=True)
class Config:
    values: Mapping[str, Any] = field(default_factory=dict)
    """Checked values by key; only those that were given."""
    explicit: frozenset[str] = frozenset()
    """The keys that were given as flags or keywords."""
    path: Path | None = None
    others: tuple[Path, ...] = ()
    """More files that the run reads but not as documents."""

    @classmethod
    def load(
        cls,
        source: str | Path | Mapping[str, Any] | None = None,
        assignments: Iterable[str] = (),
        /,
        **flags: Any,
    ) -> Self:
        """A YAML file or a dict, then `section.key=value` assignments, then settings by key.

        A dict holds sections as the file does, or settings by key, or both.
        """
        if isinstance(source, Mapping):
            nested = {k: v for k, v in source.items() if k in SECTIONS and isinstance(v, Mapping)}
            path, values = None, _section_values(nested, "config", Path())
            flags = {key: source[key] for key in source if key not in nested} | flags
        else:
            path = Path(source) if source else None
            values = _file_values(path) if path else {}
        return cls(values | dict(map(_assigned_value, assignments)), path=path).updated(**flags)

    def updated(self, **flags: Any) -> Self:
        """With more settings, each by its key or its flag's name. None is not given."""
        given = {}
        for name, typed in flags.items():
            if (each := KEYWORDS.get(name)) is None:
                raise UsageError(f"there is no setting {name}; {_advice(name, KEYWORDS)}")
            if typed is not None:
                given[each.key] = checked_value(each, typed, each.flags[-1])
        return replace(self, values={**self.values, **given}, explicit=self.explicit | set(given))

    def with_defaults(self, **values: Any) -> Self:
        """With these checked values, where the user gave none."""
        return replace(self, values={**values, **self.values})

    def reading(self, path: object) -> Self:
        """With one more file that is no document, if `path` names one."""
        named = [Path(path)] if isinstance(path, str | Path) else []
        return replace(self, others=(*self.others, *named))

    def over(self, base: Chosen) -> Chosen:
        """`base`, with those of its settings that the user gave."""
        given = {key: self.values[key] for key in base.__struct_fields__ if key in self.values}
        return msgspec.structs.replace(base, **given)

    @property
    def family(self) -> Family:
        return FAMILIES[self.over(FamilyChoice()).name]

    @property
    def files(self) -> tuple[Path, ...]:
        """The config file and the files that its settings name, all of which are inputs."""
        named = [value for key, value in self.values.items() if SETTINGS[key].path and value]
        paths = [path for value in named for path in ([value] if isinstance(value, str) else value)]
        return tuple(map(Path, [*paths, *filter(None, [self.path]), *self.others]))

    def check_flags_apply(self, chosen: Sequence[str]) -> None:
        """A file may hold settings for any family; a flag must apply to one that was chosen."""
        for key in sorted(self.explicit):
            if (users := families_using(key)) and not set(users) & set(chosen):
                flag = SETTINGS[key].flags[-1]
                flag = flag.replace("--", "--no-") if self.values[key] is False else flag
                raise UsageError(
                    f"{flag} does not apply to {' or '.join(chosen)}; "
                    f"leave it out, or use --model {' or '.join(users)}"
                )


def _file_values(path: Path) -> dict[str, Any]:
    from lda_cli.files.yaml_file import read_yaml

    return _section_values(read_yaml(path), str(path), path.parent)


def _section_values(content: Any, where: str, folder: Path) -> dict[str, Any]:
    values = {}
    for section, entries in _mapping(content, where, "model").items():
        if section not in SECTIONS:
            raise _unknown(section, where)
        settings = SECTIONS[section]
        for key, typed in _mapping(entries, f"{where}: {section}", next(iter(settings))).items():
            if key not in settings:
                raise _unknown(f"{section}.{key}", where)
            values[key] = checked_value(settings[key], typed, f"{where}: {section}.{key}", folder)
    return values


def _mapping(content: Any, where: str, example: str) -> dict[str, Any]:
    """`content` with its keys spelt as the settings are: `Min-Length` is `min_length`."""
    if content and not isinstance(content, Mapping):
        raise UsageError(f"{where} must hold keys and their values, such as `{example}: ...`")
    keys = {_spelt(str(key)): value for key, value in (content or {}).items()}
    if len(keys) < len(content or {}):
        raise UsageError(f"{where} gives one key in two spellings; remove one")
    return keys


def _spelt(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _assigned_value(assignment: str) -> tuple[str, Any]:
    from lda_cli.files.yaml_file import parse_yaml

    name, equals, text = assignment.partition("=")
    section, _, key = _spelt(name).partition(".")
    if not equals:
        raise UsageError(f"--set {assignment} has no value; write --set section.key=value")
    if key not in SECTIONS.get(section, ()):
        raise _unknown(name, "--set")
    is_text = SETTINGS[key].annotation.__origin__ in (str, str | None)
    typed = (
        parse_yaml(text, f"--set {name}") if text.startswith(("[", "{")) and not is_text else text
    )
    return key, checked_value(SETTINGS[key], typed, f"--set {name}")


def _unknown(name: str, where: str) -> UsageError:
    names = {key: f"{section}.{key}" for section, keys in SECTIONS.items() for key in keys}
    section, _, key = _spelt(name).rpartition(".")
    if meant := KEYWORDS.get(OTHER_TOOLS.get(key, key)):
        fix = f"did you mean {names[meant.key]}?"
    elif section in SECTIONS:
        fix = suggestion(name, map(names.__getitem__, SECTIONS[section]))
    else:
        fix = _advice(name, [*SECTIONS, *names.values()])
    return UsageError(f"{where}: there is no setting {name}; {fix}")


def _advice(name: str, choices: Iterable[str]) -> str:
    if name in OTHER_TOOLS:
        return f"did you mean {OTHER_TOOLS[name]}?"
    return suggestion(name, choices, otherwise="`lda fit --help` lists them")
