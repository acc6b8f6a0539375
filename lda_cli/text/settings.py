"""The `input` and `text` sections."""

import codecs
from typing import Annotated, Any, Literal

from msgspec import Meta

from lda_cli.settings import Section, setting

Format = Literal[
    "auto", "text", "markdown", "html", "pdf", "office", "rtf", "mail", "csv", "tsv", "jsonl",
    "json", "xlsx", "parquet", "ldac", "uci", "mm",
]  # fmt: skip
NO_COLUMN = "none"


def parse_encoding(typed: object) -> str:
    try:
        "".encode(str(typed))
    except (LookupError, UnicodeError):
        raise ValueError("name a text encoding, such as utf-8, cp1252 or shift-jis") from None
    return codecs.lookup(str(typed)).name


def parse_pattern(typed: object) -> str:
    import regex

    try:
        regex.compile(str(typed))
    except regex.error as error:
        raise ValueError(f"give a regular expression ({error})") from None
    return str(typed)


def parse_path_pattern(typed: object) -> str:
    import regex

    if not regex.compile(parse_pattern(typed)).groupindex:
        raise ValueError(r"name a group for each field, as in (?P<year>\d{4})")
    return str(typed)


def parse_columns(typed: Any) -> list[str]:
    """Not split at commas, which a column's name may hold."""
    return list(map(str, typed)) if isinstance(typed, list | tuple) else [str(typed)]


class InputSettings(Section, frozen=True):
    """Where the documents are, and their fields."""

    lines: Annotated[bool, setting("Read a document from each line of a text file.")] = False
    passage_words: Annotated[
        Annotated[int, Meta(ge=1, le=10**9)] | None,
        setting("Cut each document into passages of about this many words."),
    ] = None
    text_column: Annotated[
        tuple[str, ...],
        setting(
            "A table's column of text; repeat it to join several. Default: the obvious one.",
            metavar="NAME",
            parse=parse_columns,
        ),
    ] = ()
    id_column: Annotated[
        str | None,
        setting(
            f"A table's column of ids, or {NO_COLUMN} to number the rows. Default: one named id.",
            metavar="NAME",
        ),
    ] = None
    header: Annotated[
        bool | None,
        setting("Whether a table names its columns; if not, they are 1, 2, 3 and so on."),
    ] = None
    sheet: Annotated[
        str | None, setting("A workbook's sheet. Default: the obvious one.", metavar="NAME")
    ] = None
    keep_fields: Annotated[
        tuple[str, ...],
        setting(
            "A field to carry into the outputs: a column, a group of --path-pattern, or folder.",
            "--keep-field",
            metavar="FIELD",
        ),
    ] = ()
    metadata: Annotated[
        str | None,
        setting("A table of fields, joined to the documents by id.", metavar="FILE", path=True),
    ] = None
    path_pattern: Annotated[
        str | None,
        setting(
            r"Take fields from each file's path by named groups, as in (?P<year>\d{4}).",
            metavar="REGEX",
            parse=parse_path_pattern,
        ),
    ] = None
    input_format: Annotated[
        Format, setting("Read every file as this. Default: by its name and its first bytes.")
    ] = "auto"
    encoding: Annotated[
        str | None,
        setting(
            "How the text is encoded. Default: detected.", metavar="NAME", parse=parse_encoding
        ),
    ] = None
    vocabulary_file: Annotated[
        str | None,
        setting(
            "The words of a bag-of-words corpus, one a line. Default: the file beside it.",
            metavar="FILE",
            path=True,
        ),
    ] = None
    skip_unreadable: Annotated[
        bool, setting("Warn about a file that cannot be read, and go on without it.")
    ] = False


class TextSettings(Section, frozen=True):
    """How text is cut into tokens. A model applies its own to every later input."""

    pretokenized: Annotated[bool, setting("Split on white space; change and filter nothing.")] = (
        False
    )
    token_pattern: Annotated[
        str | None,
        setting(
            "Each match is a token. Default: the words of any script.",
            metavar="REGEX",
            parse=parse_pattern,
        ),
    ] = None
    keep_case: Annotated[bool, setting("Do not change words to lower case.")] = False
    keep_markup: Annotated[
        bool, setting("Do not remove URLs, e-mail addresses and leftover HTML.")
    ] = False
