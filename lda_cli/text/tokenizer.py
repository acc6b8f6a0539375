"""Cuts a batch of UTF-8 texts into words.

A kernel cuts the bytes at ASCII spaces and punctuation and numbers the distinct pieces. Most pieces
are words as they stand; only the others go through Unicode's rules, once in a batch.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from lda_cli.arrays import Array, Longs, Strings, offsets_of
from lda_cli.errors import UsageError
from lda_cli.kernels import _markup, _recode, _words
from lda_cli.text import limits
from lda_cli.text.ahead import Processes
from lda_cli.text.gathering import gathered
from lda_cli.text.numbering import StringTable
from lda_cli.text.settings import TextSettings
from lda_cli.text.texts import Tokens
from lda_cli.text.words import find_words, normalised, plain_letter, words_by_line

SEPARATOR = b"\0"
"""Stands between the tokens of a text that is already cut."""
SECONDS_FOR_PATTERN = 20
WORTH_A_PROCESS = 1 << 17
"""Characters of a batch's distinct pieces that need Unicode's rules."""

_ENTITY = re.compile(rb"&(?:amp;)?(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,8});")
_PIECE = re.compile(rb"[a-zA-Z0-9\x80-\xff]+(?:['_][a-zA-Z0-9\x80-\xff]+)*")
_PADDING = b"\xff"  # in no UTF-8 text


def _roles(gaps: bytes, joiners: bytes = b"") -> bytes:
    roles = dict.fromkeys(gaps + SEPARATOR, _words.GAP) | dict.fromkeys(joiners, _words.JOINER)
    return bytes(roles.get(byte, _words.LETTER) for byte in range(256))


_WORD_ROLES = _roles(bytes(byte for byte in range(128) if not chr(byte).isalnum()), b"'_")
_SPACE_ROLES = _roles(bytes(byte for byte in range(128) if chr(byte).isspace()))
_CUT_ROLES = _roles(b"")


class LongTokenError(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


class Tokenizer:
    def __init__(self, settings: TextSettings) -> None:
        if settings.pretokenized and settings.token_pattern:
            raise UsageError("--pretokenized splits on white space alone; drop --token-pattern")
        self.settings = settings
        self._pattern: Any = None
        if settings.token_pattern:
            import regex

            case = 0 if settings.keep_case else regex.IGNORECASE
            self._pattern = regex.compile(settings.token_pattern, case)

    def tokenize(
        self, texts: Sequence[bytes], already_cut: bool = False, processes: Processes | None = None
    ) -> Tokens:
        """`processes` take on the dictionary's work, if there is much."""
        if self._pattern and not already_cut:
            texts, already_cut = list(map(self._cut_by_pattern, texts)), True
        data = bytearray(SEPARATOR).join([*texts, b""])
        offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        if already_cut or self.settings.pretokenized:
            roles = _CUT_ROLES if already_cut else _SPACE_ROLES
        else:
            roles, data = _WORD_ROLES, self._cleaned(data, offsets)
            if not self.settings.keep_case:
                _markup.lower_ascii(data)
        table = StringTable()
        numbers, offsets = table.scan(data, offsets, roles)
        found = Tokens(table.strings(), numbers, offsets)
        return _within_limit(found if already_cut else self._refined(found, processes))

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """The tokens that `tokenize` finds in `text`, each with its start and stop."""
        if self.settings.pretokenized:
            return [(*found.span(), found[0]) for found in re.finditer(r"[^\s\0]+", text)]
        encoded = text.encode("utf-8", "replace")
        data = bytes(self._cleaned(bytearray(encoded), offsets_of([len(encoded)])))
        characters = offsets_of(np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80).tolist()
        found = self._pattern_spans(data) if self._pattern else self._word_spans(data)
        return [(characters[start], characters[stop], word) for start, stop, word in found]

    def _cleaned(self, data: bytearray, offsets: Longs) -> bytearray:
        """Without markup, and with every word still in its place."""
        if not self.settings.keep_markup:
            for found in list(_ENTITY.finditer(data)) if b"&" in data else ():
                data[found.start() : found.end()] = _decoded_entity(bytes(found[0]))
            _markup.blank(data, offsets)
        return data

    def _refined(self, pieces: Tokens, processes: Processes | None) -> Tokens:
        """With each piece that is more than plain letters and digits replaced by its words."""
        plain, is_hard = _plain_forms(pieces.words, self.settings)
        if not is_hard.any():
            return pieces._replace(words=plain)
        hard = gathered(pieces.words, is_hard)
        lines = (
            np.insert(hard.data, hard.offsets[1:], ord("\n")).tobytes().decode("utf-8", "ignore")
        )
        if self.settings.pretokenized:
            found = re.sub(r"[^\S\n]", " ", lines)
        else:
            work = partial(words_by_line, keep_case=self.settings.keep_case)
            is_much = processes and len(lines) > WORTH_A_PROCESS
            found = (processes and is_much and processes.call(work, lines)) or work(lines)
        data, table = bytearray(found.encode()), StringTable()
        ends = np.r_[0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1]
        numbers, bounds = table.scan(data, ends, _SPACE_ROLES)
        sizes, easy = np.ones(len(is_hard), np.int64), gathered(plain, ~is_hard)
        sizes[is_hard] = np.diff(bounds)
        of_hard = np.repeat(is_hard, sizes)
        places = np.empty(len(of_hard), np.int32)
        places[~of_hard], places[of_hard] = np.arange(len(easy)), numbers + len(easy)
        tokens, offsets = _recode.expand(pieces.tokens, pieces.offsets, offsets_of(sizes), places)
        return Tokens(Strings.joined([easy, table.strings()]), tokens, offsets)

    def _word_spans(self, data: bytes) -> Iterator[tuple[int, int, str]]:
        for piece in _PIECE.finditer(data):
            text, places = _decoded_with_places(piece[0], piece.start())
            for start, stop, word in find_words(text, self.settings.keep_case):
                yield places[start], places[stop], word

    def _matches(self, text: str) -> Iterator[Any]:
        try:
            seconds = SECONDS_FOR_PATTERN * (1 + len(text) // limits.MIB)
            yield from (each for each in self._pattern.finditer(text, timeout=seconds) if each[0])
        except TimeoutError:
            raise UsageError("--token-pattern takes too long to match; simplify it") from None

    def _cut_by_pattern(self, text: bytes) -> bytes:
        cleaned = self._cleaned(bytearray(text), offsets_of([len(text)])).decode("utf-8", "ignore")
        matches = self._matches(normalised(cleaned, self.settings.keep_case))
        return "\0".join([found[0] for found in matches]).encode()

    def _pattern_spans(self, data: bytes) -> Iterator[tuple[int, int, str]]:
        spellings, places = [], []
        for chunk in re.finditer(rb"\s+|\S+", data):
            text, own = _decoded_with_places(chunk[0], chunk.start())
            spellings.append(normalised(text, self.settings.keep_case))
            size = len(spellings[-1])
            places += [own[index * len(text) // size] for index in range(size)]
        places.append(len(data))
        for found in self._matches("".join(spellings)):
            yield places[found.start()], places[found.end()], found[0]


def _plain_forms(pieces: Strings, settings: TextSettings) -> tuple[Strings, Array]:
    """Each piece in lower case, and whether it needs more than that to be a word."""
    data, starts = pieces.data, pieces.offsets[:-1]
    if not data.size:
        return pieces, np.zeros(0, bool)
    special = data >= 0x80
    if settings.pretokenized:
        return pieces, np.logical_or.reduceat(special, starts)
    if not special.any():
        return pieces, np.logical_or.reduceat((data == ord("'")) | (data == ord("_")), starts)
    wide = data.tobytes().replace(_PADDING, b"_").decode().encode("utf-32-le")
    codes = np.frombuffer(wide, "<i4")
    present = np.flatnonzero(np.bincount(codes))
    forms = np.zeros(present[-1] + 1, np.int32)
    forms[present] = [plain_letter(code, settings.keep_case) for code in present.tolist()]
    found = forms.take(codes)
    firsts = offsets_of(data & 0xC0 != 0x80)[starts]
    is_hard = np.logical_or.reduceat(found == 0, firsts) | (found[firsts] < 0)
    lowered = np.where(found > 0, found, codes).astype("<i4").tobytes().decode("utf-32-le")
    return Strings(np.frombuffer(lowered.encode(), np.uint8), pieces.offsets), is_hard


@lru_cache(4096)
def _decoded_entity(entity: bytes) -> bytes:
    """The character, padded to the entity's length on the side away from any tag that it opens."""
    import html

    character = html.unescape(html.unescape(entity.decode())).encode()
    if len(character) > len(entity):
        return entity
    return (character.rjust if character == b"<" else character.ljust)(len(entity), _PADDING)


def _decoded_with_places(data: bytes, start: int) -> tuple[str, Sequence[int]]:
    """The text, and the byte at which each character and the end lie, counting from `start`."""
    if data.isascii():
        return data.decode(), range(start, start + len(data) + 1)
    firsts = [start + at for at, byte in enumerate(data) if byte & 0xC0 != 0x80 and byte != 0xFF]
    return data.decode("utf-8", "ignore"), [*firsts, start + len(data)]


def _within_limit(found: Tokens) -> Tokens:
    too_long = np.diff(found.words.offsets) > limits.TOKEN_BYTES
    if too_long.any():
        first = too_long[found.tokens].argmax()
        raise LongTokenError(int(np.searchsorted(found.offsets, first, "right")) - 1)
    return found
