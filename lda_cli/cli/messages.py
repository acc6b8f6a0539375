"""Shows the library's log on standard error.

Warnings always show. Notes (INFO) show on a terminal or with -v, and progress (DEBUG) with -v.
"""

import logging
import sys

import click

from lda_cli.files.cells import printable


class _ToStandardError(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()  # `select` would repeat a warning for each of its fits

    def emit(self, record: logging.LogRecord) -> None:
        message = printable(record.getMessage())
        if record.levelno < logging.WARNING:
            click.echo(message, file=sys.stderr)
        elif message not in self._warned:
            self._warned.add(message)
            click.echo(f"lda: warning: {message}", file=sys.stderr)


def show_messages(verbose: bool) -> None:
    logger = logging.getLogger("lda_cli")
    logger.handlers = [_ToStandardError()]
    quiet_level = logging.INFO if sys.stderr.isatty() else logging.WARNING
    logger.setLevel(logging.DEBUG if verbose else quiet_level)
