"""What a word is, in any script. The tokenizer asks here about many distinct pieces at once."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

_APOSTROPHES = "'’‘ʼ＇´′"
_UNSPACED = (
    r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    r"&&[\p{L}\p{Nl}]]"
)
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]"
_LETTER = rf"[[\p{{L}}\p{{Nd}}]--{_UNSPACED}--[ʼ]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}]*+"
_WORD = rf"{_RUN}(?:[{_APOSTROPHES}_＿]{_RUN})*+"
# ICU takes more than linear time on a long run, and no sentence is this long.
_CLAUSE = rf"{_UNSPACED}[{_UNSPACED}\p{{M}}{_INVISIBLE}]{{0,2000}}+"
_PATTERNS = {
    "word": rf"{_WORD}|[\n\0]",
    "unspaced": rf"({_CLAUSE}(?:[，。、]{_CLAUSE})*+)",
    "either": rf"{_CLAUSE}|{_WORD}",
    "plain": rf"[[{_LETTER}\p{{M}}]&&\p{{NFKC_QC=Y}}--{_INVISIBLE}]",
    "invisible": rf"[{_INVISIBLE}\u0640]+",  # with the stroke that only stretches Arabic words
    "piled": r"([\p{M}ﾞﾟ]{30})[\p{M}ﾞﾟ]+",
    "dense": rf"[{_UNSPACED}\p{{Hangul}}]",
}
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]+(?:['_][a-zA-Z0-9]+)*|[\n\0]")
# French, Italian and Catalan articles before a vowel, and the English possessive.
_CLITIC = re.compile(
    r"(?<!\S)(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|que)ll|un|quest|anch)'"
    r"(?=[aeiouyhàâäéèêëíìîïóòôöúùûœæ])|'s(?!\S)",
    re.IGNORECASE,
)


@cache
def _pattern(name: str) -> Any:
    import regex

    return regex.compile(_PATTERNS[name], regex.VERSION1)


def normalised(text: str, keep_case: bool = False) -> str:
    """One spelling for text that reads the same: accents, ligatures, widths and apostrophes."""
    if text.isascii():
        return text if keep_case else text.lower()
    text = _pattern("invisible").sub("", text)
    for apostrophe in _APOSTROPHES[1:]:
        text = text.replace(apostrophe, "'")
    if len(text) > 30:  # sorting an endless pile of marks would take quadratic time
        text = _pattern("piled").sub(r"\1", text)
    # In parts, since nearly all pass a quick check that one character would fail for the whole.
    text = "\0".join([unicodedata.normalize("NFKC", part) for part in text.split("\0")])
    # Compatibility forms split the Thai and Lao vowel AM, which the dictionaries keep whole.
    text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    return text if keep_case else unicodedata.normalize("NFC", text.replace("İ", "i").lower())


@cache
def plain_letter(code: int, keep_case: bool) -> int:
    """What a character becomes in any word, in as many bytes; -1 for a mark that stays; else 0."""
    letter = chr(code)
    if letter.isascii():
        return code if letter.isalnum() else 0
    if not _pattern("plain").match(letter):
        return 0
    form = normalised(letter, keep_case)
    if not letter.isalnum():
        return -1 if unicodedata.combining(letter) in (0, 9) and form == letter else 0
    is_alike = len(form) == 1 and len(form.encode()) == len(letter.encode())
    return ord(form) if is_alike and letter != "Σ" else 0  # which is ς at a word's end


def words_by_line(lines: str, keep_case: bool = False) -> str:
    """Each line's words in their normal spelling, with spaces between them."""
    parts = [lines] if lines.isascii() else _pattern("unspaced").split(lines)
    parts[::2] = _spaced_words("\0".join(parts[::2]), keep_case).split("\0")
    if runs := "\0".join(parts[1::2]).replace("，", " ").replace("。", " ").replace("、", " "):
        from icu4py.breakers import WordBreaker

        parts[1::2] = " ".join(WordBreaker(normalised(runs, keep_case=True), "und")).split("\0")
    return " ".join(parts)


def _spaced_words(text: str, keep_case: bool) -> str:
    find = (_ASCII_WORD if text.isascii() else _pattern("word")).findall
    words = " ".join(find(text))
    if (spelt := normalised(words, keep_case)) != words:
        words = " ".join(find(spelt))  # a single character may stand for several words
    return _CLITIC.sub("", words) if "'" in words else words


def find_words(text: str, keep_case: bool = False) -> Iterator[tuple[int, int, str]]:
    """Each word's start and stop in `text`, and its normal spelling."""
    if text.isascii() and text.isalnum():
        yield 0, len(text), normalised(text, keep_case)
        return
    for found in (_ASCII_WORD if text.isascii() else _pattern("either")).finditer(text):
        (start, stop), done = found.span(), 0
        words = words_by_line(found[0], keep_case).split()
        scale = (stop - start) / max(sum(map(len, words)), 1)
        for word in words:
            yield start + round(done * scale), start + round((done + len(word)) * scale), word
            done += len(word)


def is_dense(word: str) -> bool:
    """Whether `word` is in a script where one character can be a whole word."""
    return word >= "\u0e00" and _pattern("dense").match(word) is not None
