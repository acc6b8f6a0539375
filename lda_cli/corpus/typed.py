"""What typed numbers, dates and classes have in common: stray marks, and ways to say "no value"."""

from unicodedata import category, normalize

BLANKS = {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"}
"""How people and programs write that there is no value, once `tidied`."""
BLANK_WORDS = {"none", "unknown", "missing"}
"""No value among numbers or dates, though each could be a class."""
SIGNS = str.maketrans("−–—’ʼ٫٬", "---''.'")


def tidied(value: str) -> str:
    """Without case, odd spaces, invisible marks or a spreadsheet's leading apostrophe."""
    if not value.isascii():
        shown = "".join(letter for letter in value if category(letter) != "Cf")
        value = normalize("NFKC", shown).translate(SIGNS)
    return " ".join(value.casefold().split()).removeprefix("'")
