"""Makes a command's flags from the settings' declarations."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, Self

import click
from msgspec import inspect

from lda_cli.cli.messages import show_messages
from lda_cli.config.catalog import SECTIONS, SETTINGS, families_using
from lda_cli.config.config import Config
from lda_cli.config.values import kinds
from lda_cli.errors import UsageError
from lda_cli.models.registry import FAMILIES
from lda_cli.settings import Setting


class _NamedPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # an unset shell variable, which would mean the whole current folder
            self.fail("the path is empty; name a file or a folder", param, ctx)
        if param and param.metavar == "FILE" and str(value).endswith("/"):
            self.fail(f"{value} is a folder; name a file", param, ctx)
        return super().convert(value, param, ctx)


PATH = _NamedPath(path_type=Path, readable=False)
inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
model_argument = click.argument("model_path", metavar="MODEL", type=PATH)
ALWAYS_ACCEPTED = "threads", "seed"
"""Scripts pass these to every command, whether or not it has a use for them."""


class SettingOption(click.Option):
    section: str

    @classmethod
    def of(cls, setting: Setting, hidden: bool = False) -> Self:
        kind, flags = kinds(setting)[0], list(setting.flags)
        details: dict[str, Any] = {"metavar": setting.metavar, "hidden": hidden}
        if isinstance(kind, inspect.BoolType):
            details |= {"is_flag": True, "default": None}
            if setting.default is not False:
                flags[-1] += f"/--no-{flags[-1].removeprefix('--')}"
        elif isinstance(kind, inspect.LiteralType):
            details["metavar"] = "|".join(map(str, kind.values))
            details["shell_complete"] = lambda _, __, typed: [
                str(value) for value in kind.values if str(value).startswith(typed)
            ]
        elif isinstance(kind, inspect.IntType | inspect.FloatType):
            details["metavar"] = setting.metavar or "N"
        else:
            details["multiple"] = isinstance(kind, inspect.VarTupleType | inspect.DictType)
            details["type"] = click.Path(readable=False) if setting.path else str
        option = cls([*flags, f"setting_{setting.key}"], help=described(setting), **details)
        option.section = next(name for name, keys in SECTIONS.items() if setting.key in keys)
        return option


class Command(click.Command):
    """Lists its settings by config section, and lets no flag go unheeded."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in () if ctx.resilient_parsing else given:
            if not isinstance(option, click.Option):
                continue
            flag, value = option.opts[0], values.get(option.name or "")
            if (
                isinstance(option.type, click.Path)
                and not option.multiple
                and given.count(option) > 1
            ):
                raise UsageError(f"{flag} is given more than once, but takes one path; give one")
            # An empty list of words is a fair value; any other is likely an unset shell variable.
            is_list = isinstance(option, SettingOption) and option.multiple
            if value in ("", [""]) and not is_list and option.type is not PATH:
                raise UsageError(f"{flag} is empty; give it a value, or leave it out")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                title = "Options"
                if isinstance(parameter, SettingOption):
                    title = f"{parameter.section.title()} settings"
                groups.setdefault(title, []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def command_with(
    *names: str, without: tuple[str, ...] = (), hidden: tuple[str, ...] = ()
) -> Callable[[Callable[..., Any]], Command]:
    """Makes a command with -c, --set, -v and the flags of the named sections and settings.

    The function gets them all as one keyword, `config`. The `hidden` sections are left out of the
    help: a model fixes them, and a script may still pass the same.
    """
    shown = [key for key in _keys(*names) if key not in without]
    keys = list(dict.fromkeys([*shown, *_keys(*hidden, *ALWAYS_ACCEPTED)]))

    def decorate(function: Callable[..., Any]) -> Command:
        @wraps(function)
        def call(
            config: Path | None, assignments: tuple[str, ...], verbose: bool, **given: Any
        ) -> Any:
            show_messages(verbose)
            _check_order(given.get("model_path"), given.get("inputs", ()))
            flags = {key: given.pop(f"setting_{key}") for key in keys}
            typed = {key: value for key, value in flags.items() if value != ()}
            return function(config=Config.load(config, assignments, **typed), **given)

        command = click.command(function.__module__.rpartition(".")[2], cls=Command)(call)
        command.params += [
            click.Option(
                ["-c", "--config"], type=PATH, metavar="FILE", help="Read settings from YAML."
            ),
            click.Option(
                ["--set", "assignments"],
                multiple=True,
                metavar="SECTION.KEY=VALUE",
                help="Give one setting.",
            ),
            click.Option(["-v", "--verbose"], is_flag=True, help="Log progress as plain lines."),
            *(SettingOption.of(SETTINGS[key], key not in shown) for key in keys),
        ]
        return command

    return decorate


def _keys(*names: str) -> list[str]:
    return [key for name in names for key in SECTIONS.get(name, [name])]


def _check_order(model: Path | None, inputs: tuple[Path, ...]) -> None:
    for path in inputs:
        if model and model.suffix != path.suffix == ".model" and path.is_file():
            raise UsageError(f"the model goes first; put {path} before {model}")


def described(setting: Setting) -> str:
    """A setting's help, with its default and the families that it is for."""
    parts = [setting.description]
    if setting.default not in (None, False, (), {}, "") and "Default" not in setting.description:
        parts.append(f"Default: {'on' if setting.default is True else setting.default}.")
    if 0 < len(users := families_using(setting.key)) < len(FAMILIES):
        parts.append(f"[{', '.join(users)}]")
    return " ".join(parts)
