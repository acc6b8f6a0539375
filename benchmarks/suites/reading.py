"""Folders, languages and vocabularies, each beside its fastest peer; and how reading scales."""

import random
import re
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from string import ascii_lowercase

from benchmarks.corpora import CACHE, CORPORA, records
from benchmarks.gibbs_peers import mallet_command
from benchmarks.harness import run_lda, run_process, show, wanted

# It reports its own time, so that importing scikit-learn does not count against it.
COUNT_VECTORIZER = """
import os, sys, time
from sklearn.feature_extraction.text import CountVectorizer
start = time.perf_counter()
files = [os.path.join(top, name) for top, _, names in os.walk(sys.argv[1]) for name in names]
counts = CountVectorizer(input="filename", decode_error="replace").fit_transform(files)
print(time.perf_counter() - start, counts.sum())
"""
COUNT_LINES = """
import functools, sys, time
from sklearn.feature_extraction.text import CountVectorizer
words = CountVectorizer().build_analyzer()
{imports}
start = time.perf_counter()
lines = open(sys.argv[1], encoding="utf-8").readlines()
counts = {job}
print(time.perf_counter() - start, counts.sum())
"""
PLAIN = "", "CountVectorizer().fit_transform(lines)"
EACH = "CountVectorizer(analyzer=lambda line: {}).fit_transform(lines)"
LANGUAGES = {
    "accents": ((), *PLAIN),
    "cyrillic": ((), *PLAIN),
    "chinese": ((), "from rjieba import cut", EACH.format("cut(line)")),
    "stems": (
        ["--stem"],
        "import Stemmer; stem = Stemmer.Stemmer('english', 10**6).stemWords",
        EACH.format("stem(words(line))"),
    ),
    "lemmas": (
        ["--lemmas"],
        "import simplemma; lemma = functools.cache(lambda word: simplemma.lemmatize(word, 'en'))",
        EACH.format("map(lemma, words(line))"),
    ),
    "phrases": (
        ["--phrases"],
        "from gensim.models import Phrases",
        "CountVectorizer(analyzer=list).fit_transform("
        "Phrases(cut := list(map(words, lines)), scoring='npmi', threshold=0.5).freeze()[cut])",
    ),
}
"""Our flags, and the peer's imports and job."""
SPELLINGS = {
    "accents": str.maketrans("ou", "öü"),
    "cyrillic": str.maketrans(
        ascii_lowercase + ascii_lowercase.upper(),
        "абцдефгхийклмнопщрстувшжызАБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗ",
    ),
}


def folder_of(name: str) -> Path:
    folder, partial = CACHE / f"{name}-folder", CACHE / f"{name}-partial"
    if not folder.exists():
        partial.mkdir(parents=True, exist_ok=True)
        if name == "20news":
            with tarfile.open(CORPORA / "20news-bydate-raw.tar.xz") as archive:
                archive.extractall(partial, filter="data")
        else:
            for number, row in enumerate(records(name)):
                (partial / f"{number:06}.txt").write_text(row["text"], "utf-8")
        partial.rename(folder)
    return folder


def race(name: str) -> None:
    from lda_cli.corpus.corpus_file import open_corpus

    folder, output = folder_of(name), CACHE / "reading.corpus"
    run_lda("tokenize", folder, "-o", output)  # so that every tool finds the files in memory
    ours = run_lda("tokenize", folder, "-o", output, "--threads", 2)
    tokens = len(open_corpus(output).documents.tokens)
    show(f"folder {name} lda", seconds=ours.seconds, MiB=ours.peak_mib, tokens=tokens)
    printed = subprocess.check_output([sys.executable, "-c", COUNT_VECTORIZER, folder]).split()
    best = float(printed[0])
    show(f"folder {name} CountVectorizer", seconds=best, tokens=int(printed[1]))
    if shutil.which("mallet"):
        arguments = "--input", folder, "--output", CACHE / "reading.mallet", "--keep-sequence"
        theirs = run_process(*mallet_command("classify.tui.Text2Vectors", *arguments))
        show(f"folder {name} MALLET", seconds=theirs.seconds, MiB=theirs.peak_mib)
        best = min(best, theirs.seconds)
    show(f"folder {name}", ratio=best / ours.seconds)


def lines_in(name: str, count: int) -> Path:
    """Reviews, respelt for other alphabets; or Chinese clauses in a new order."""
    path = CACHE / f"{name if name in (*SPELLINGS, 'chinese') else 'english'}-{count}.lines"
    if not path.exists():
        if name == "chinese":
            text = "".join(row["text"] for row in records("zh_cmrc2018"))
            parts, draw = re.findall(r"\S{1,9}[，。]?", text), random.Random(0)
            lines = ["".join(draw.choices(parts, k=40)) for _ in range(count)]
        else:
            texts = (" ".join(row["text"].split()) for row in records("imdb")[:count])
            lines = [
                text.replace("<br />", " ").translate(SPELLINGS.get(name, {})) for text in texts
            ]
        path.write_text("\n".join(lines), "utf-8")
    return path


def language(name: str, count: int) -> None:
    """To word counts: a unigram model is a vocabulary, learned and applied."""
    path, (flags, imports, job) = lines_in(name, count), LANGUAGES[name]
    ours = run_lda("fit", path, "--lines", *flags, "--model", "unigram", "-o", "/dev/null")
    script = COUNT_LINES.format(imports=imports, job=job)
    start = time.perf_counter()
    best = float(subprocess.check_output([sys.executable, "-c", script, path]).split()[0])
    whole = time.perf_counter() - start
    show(
        f"language {name} {count}",
        seconds=ours.seconds,
        peer=best,
        ratio=best / ours.seconds,
        with_its_start=whole / ours.seconds,
    )


def one_line() -> None:
    text = " ".join(" ".join(row["text"].split()) for row in records("ap")).encode()
    source = CACHE / "one-line.txt"
    CACHE.mkdir(parents=True, exist_ok=True)
    for megabytes in (50, 500):
        with source.open("wb") as file:
            for _ in range(round(megabytes * 1e6 / len(text))):
                file.write(text + b" ")
        ours = run_lda("tokenize", source, "--lines", "-o", "/dev/null")
        size = source.stat().st_size / 1e6
        show(
            f"line {megabytes} MB",
            seconds=ours.seconds,
            MB_a_second=size / ours.seconds,
            MiB=ours.peak_mib,
        )
    source.unlink()


def run(*filters: str) -> None:
    for name in ("20news", "imdb"):
        if wanted(f"folder {name}", filters):
            race(name)
    for name in LANGUAGES:
        for size, count in ("small", 2000), ("large", 20_000):
            if wanted(f"language {name} {size}", filters):
                language(name, count)
    if wanted("line", filters):
        one_line()
