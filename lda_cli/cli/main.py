"""The `lda` command: finds the subcommand, and turns every failure into one line and a status."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from lda_cli.errors import LdaError, UnfinishedError, suggestion
from lda_cli.version import VERSION

# Kept here so that `lda --help` imports no command.
COMMANDS = {
    "fit": "Fit a topic model to text.",
    "topics": "Show a model's topics.",
    "infer": "Give documents their topic proportions.",
    "perplexity": "Score how well a model predicts unseen text.",
    "select": "Compare topic counts and model families.",
    "report": "Write an HTML page that works offline.",
    "similar": "Find the documents nearest to an id or a text.",
    "export": "Write a model or corpus in another tool's format.",
    "tokenize": "Turn text into a corpus file, to read it only once.",
    "simulate": "Draw documents from known topics.",
    "info": "Show what a model or corpus file holds.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"lda_cli.cli.{cmd_name}").command
            return command
        if not ctx.resilient_parsing and not cmd_name.startswith("-"):
            ctx.fail(f"there is no command {cmd_name}; {suggestion(cmd_name, COMMANDS)}")
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # here, since click would turn it into a plain failure
            return 128 + signal.SIGPIPE

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="lda")
def lda() -> None:
    """Find the topics in a folder of text.

    \b
    Examples:
      lda fit texts/ -o m.model
      lda topics m.model
      lda infer m.model new/ -o proportions.csv
    """


def main() -> NoReturn:
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    # BLAS is held to one thread anyway, and starting its pool slows every command.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    _replace_closed_streams()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # `run` has reported it; Python would fail again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # spares the collections on the way out
    sys.exit(status)


def _replace_closed_streams() -> None:
    """A daemon may start us with none. Standard output still fails, so that no data is dropped."""
    streams = ("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_RDWR, "w")
    for name, access, mode in streams:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    try:
        status = lda.main(arguments, prog_name="lda", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        return _fail(_misuse(error), error.exit_code)
    except UnfinishedError as error:
        click.echo(f"lda: {error}", err=True)
        return error.exit_code
    except LdaError as error:
        return _fail(str(error), error.exit_code)
    except MemoryError:
        return _fail("out of memory; use fewer topics or a smaller vocabulary", 1)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        where = error.filename or "input or output failed"
        return _fail(f"{where}: {error.strerror or error}", 1)
    return status if isinstance(status, int) else 0


def _misuse(error: click.UsageError) -> str:
    message, context = error.format_message().rstrip("."), error.ctx
    if context and isinstance(error, click.MissingParameter):
        example = (context.command.help or "").partition("Examples:")[2].strip().splitlines()[0]
        return f"{message}; for example: {example}"
    if context and context.parent is None and isinstance(error, click.NoSuchOption):
        message += "; a command's flags go after its name"
    return f"{message} (see {context.command_path if context else 'lda'} --help)"


def _fail(message: str, status: int) -> int:
    from lda_cli.files.cells import printable

    click.echo(f"lda: error: {printable(message)}", err=True)
    return status
