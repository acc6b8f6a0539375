"""Small files with a word on each line."""

import re
from pathlib import Path

from lda_cli.errors import LdaError
from lda_cli.text.lines import line_parts
from lda_cli.text.settings import InputSettings
from lda_cli.text.streams import Stream
from lda_cli.text.texts import NotTextError, Reading


def read_lines(path: Path) -> list[str]:
    """Without their outer spaces, or any blank lines at the end."""
    try:
        with path.open("rb") as file:
            parts = line_parts(Stream(path.name, str(path), file), Reading(InputSettings()))
            text = b"".join(parts).decode().rstrip()
    except OSError as error:
        raise LdaError(f"cannot read {path}: {error.strerror}; check the path") from None
    except NotTextError:
        raise LdaError(f"{path} is not text; save it with a word on each line") from None
    return [line.strip() for line in text.split("\n")] if text else []


def read_words(path: Path) -> list[str]:
    """Parted by lines, spaces, commas or semicolons. `#`, or Snowball's `|`, starts a comment."""
    lines = (re.sub(r"^[#|].*|\s#\s.*", "", line) for line in read_lines(path))
    lines = (line.partition(" |")[0] if line.count("|") == 1 else line for line in lines)
    return [word for line in lines for word in re.findall(r'[^\s,;"|]+', line)]
