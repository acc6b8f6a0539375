"""A PDF's text. Other processes import this, so it imports little."""

from pathlib import Path


def pdf_text(source: bytes | Path) -> str:
    import pypdfium2

    with pypdfium2.PdfDocument(source) as document:
        text = "\n".join(page.get_textpage().get_text_range() for page in document)
    # These stand where a hyphen broke a word at the end of a line.
    return text.replace("\ufffe", "").replace("\x02", "")


def pdf_texts(paths: list[str]) -> list[str]:
    return [pdf_text(Path(path)) for path in paths]
