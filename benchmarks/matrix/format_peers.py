"""python -m benchmarks.matrix.format_peers PATH KIND  counts words as a scikit-learn user would."""

import gzip
import sys
import tarfile
import zipfile
from pathlib import Path


def texts_in(path: Path, kind: str) -> list[str]:
    if kind == "html":
        from selectolax.lexbor import LexborHTMLParser

        return [LexborHTMLParser(file.read_bytes()).text() for file in path.iterdir()]
    if kind == "docx":
        import docx

        documents = map(docx.Document, path.iterdir())
        return [" ".join(each.text for each in document.paragraphs) for document in documents]
    if kind == "pdf":
        import pypdfium2

        documents = map(pypdfium2.PdfDocument, path.iterdir())
        return [" ".join(p.get_textpage().get_text_range() for p in each) for each in documents]
    if kind in ("pptx", "odt", "epub"):
        from xml.etree.ElementTree import fromstring

        packages = map(zipfile.ZipFile, path.iterdir())
        return ["".join(fromstring(each.read(each.namelist()[-1])).itertext()) for each in packages]
    if kind == "rtf":
        from striprtf.striprtf import rtf_to_text

        return [rtf_to_text(file.read_text()) for file in path.iterdir()]
    if kind in ("eml", "mbox"):
        from email import message_from_bytes
        from mailbox import mbox

        files = map(Path.read_bytes, path.glob("*"))
        messages = mbox(path) if kind == "mbox" else map(message_from_bytes, files)
        return [message.get_payload(decode=True).decode() for message in messages]
    if path.is_dir():
        return [file.read_text("utf-8") for file in path.iterdir()]
    if kind.startswith("lines"):
        with (gzip.open if kind.endswith("gz") else open)(path, "rt", encoding="utf-8") as file:
            return list(file)
    if kind == "zip":
        with zipfile.ZipFile(path) as archive:
            return [archive.read(name).decode() for name in archive.namelist()]
    if kind == "tar":
        with tarfile.open(path) as archive:
            return [archive.extractfile(each).read().decode() for each in archive if each.isfile()]
    import pandas

    read = {
        "csv": pandas.read_csv,
        "tsv": pandas.read_table,
        "jsonl": lambda path: pandas.read_json(path, lines=True),
        "json": pandas.read_json,
        "xlsx": lambda path: pandas.read_excel(path, engine="calamine"),
        "parquet": pandas.read_parquet,
    }
    return list(read[kind](path)["text"].fillna(""))


def counts_in(path: Path, kind: str):
    """The formats that hold counts go to the fastest compiled reader that takes them."""
    if kind == "mm":
        from scipy.io import mmread

        return mmread(path).tocsr()
    if kind == "uci":
        import numpy as np
        from scipy.sparse import csr_array

        documents, words, counts = np.loadtxt(path, np.int32, skiprows=3, unpack=True)
        return csr_array((counts, (documents - 1, words - 1)))
    if kind == "ldac":
        from sklearn.datasets import load_svmlight_file

        return load_svmlight_file(path, zero_based=True)[0]
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer().fit_transform(texts_in(path, kind))


if __name__ == "__main__":
    counts_in(Path(sys.argv[1]), sys.argv[2])
