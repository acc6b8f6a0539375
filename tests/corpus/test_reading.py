import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lda_cli.corpus import intake, passes
from lda_cli.corpus.passages import among
from lda_cli.corpus.reading import Inputs, read_batches, read_corpus, read_texts
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.corpus.splits import held_out, without
from lda_cli.corpus.vocabulary import learn_vocabulary
from lda_cli.errors import LdaError
from lda_cli.files.storage import Container, write_container
from lda_cli.parallel.workers import Workers
from lda_cli.text.settings import InputSettings, TextSettings
from tests.planted import WORDS, planted

FIT = ("fit", "-k", 3, "--iterations", 3)


@pytest.fixture
def texts(tmp_path):
    return planted(documents=60, length=20).write_folder(tmp_path / "texts")


def contents(*corpora):
    return [
        (name, corpus.parents[row], [corpus.words[word] for word in corpus.documents[row]])
        for corpus in corpora
        for row, name in enumerate(corpus.documents.ids)
    ]


@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("--passage-words", 8, "--keep-field", "folder", "--phrases", "--stem"),
        ("--pretokenized", "--stop-words-file", "texts/stop.txt", "--stop-words", WORDS[2]),
    ],
)
def test_a_corpus_file_gives_the_model_of_its_text(flags, texts, lda):
    Path("texts/stop.txt").write_text(f"# ours\n{WORDS[0]}, {WORDS[1]}\n")
    lda("tokenize", texts, *flags, "-o", "texts/c")
    sources = [(texts, *flags), ("texts/c",), ("texts/c", *flags)]
    for number, source in enumerate(sources):
        lda(*FIT, *source, "--holdout", 0.2, "-o", f"texts/{number}.model")
    assert len({Path(f"texts/{number}.model").read_bytes() for number in range(3)}) == 1
    assert b"texts/" not in Path("texts/c").read_bytes() + Path("texts/0.model").read_bytes()


def test_batches_threads_and_mixed_inputs_give_the_same_documents(texts, lda, monkeypatch):
    settings = InputSettings(passage_words=10)
    expected = contents(read_corpus(Inputs([texts, texts], settings), Workers(1)))
    monkeypatch.setattr(intake, "BATCH_BYTES", 1000)
    for threads in (1, 7):
        lda("tokenize", texts, "--threads", threads, "-o", f"texts.{threads}")
    assert Path("texts.1").read_bytes() == Path("texts.7").read_bytes()
    for paths in [[texts, texts], ["texts.1", texts], [texts, "texts.1"]]:
        inputs = Inputs(paths, settings)
        assert contents(read_corpus(inputs, Workers(3))) == expected
        assert contents(*read_batches(inputs, Workers(3))) == expected


@pytest.mark.parametrize(
    "parts",
    [
        (b"red fox\n", b"hen\n"),
        (b'id,text\na,red fox\nb,"', b'hen"\n'),
        (b'{"text": "red fox"}\n', b'{"text": "hen"}\n'),
    ],
)
def test_a_pipe_gives_a_batch_when_it_pauses(parts, monkeypatch):
    reader, writer = os.pipe()
    with os.fdopen(reader) as incoming, os.fdopen(writer, "wb", buffering=0) as outgoing:
        monkeypatch.setattr(sys, "stdin", incoming)
        batches = read_batches(Inputs(["-"]), Workers(1))
        for part, words in zip(parts, [["red", "fox"], ["hen"]], strict=True):
            outgoing.write(part)
            assert [found for *_, found in contents(next(batches))] == [words]
        outgoing.close()
        assert list(batches) == []


def test_the_text_of_chosen_documents_and_passages(tmp_path):
    (tmp_path / "a").write_text("One two, three. Four five six!")
    (tmp_path / "b").write_text("Other")
    assert read_texts(Inputs([tmp_path]), ["b", "absent"]) == {"b": "Other"}
    inputs = Inputs([tmp_path], InputSettings(passage_words=3))
    assert read_texts(inputs, ["a#1", "a#2"]) == {"a#1": "One two, three.", "a#2": "Four five six!"}


def test_a_corpus_that_does_not_fit_is_refused(texts, lda):
    lda("tokenize", texts, "--keep-case", "-o", "c")
    lda(*FIT, "c", "-o", "m")
    assert (
        "text.pretokenized = false, not true"
        in lda(*FIT, "c", "--pretokenized", "-o", "x", status=2).err
    )
    assert "--keep-field year" in lda(*FIT, "c", "--keep-field", "year", "-o", "x", status=1).err
    assert "m is a model file" in lda(*FIT, "m", "-o", "x", status=1).err
    with pytest.raises(
        LdaError, match=r"c was tokenized with text\.keep_case = true, and the model"
    ):
        read_corpus(Inputs(["c"], text=TextSettings()), Workers(1))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("tokens", lambda tokens: tokens + 1),
        ("tokens", lambda tokens: tokens - 1),
        ("tokens", lambda tokens: tokens.astype(np.int64)),
        ("offsets", lambda offsets: offsets[::-1]),
        ("offsets", lambda offsets: offsets[::2]),
        ("words.offsets", lambda offsets: offsets * 2),
        ("words.data", np.zeros_like),
        ("ids.offsets", lambda offsets: offsets[::2]),
    ],
)
def test_a_bad_array_with_a_good_checksum_is_refused(name, change, texts, lda):
    lda("tokenize", texts, "-o", "c")
    stored = Container(Path("c"))
    write_container(
        Path("bad"), "corpus", stored.header(dict), {**stored, name: change(stored[name])}
    )
    assert "bad is damaged" in lda(*FIT, "bad", "-o", "m", status=1).err
    assert "bad is damaged" in lda("info", "bad", status=1).err


def test_a_walk_leaves_out_what_lda_wrote(texts, lda):
    Path("texts/lda.yaml").write_text("model: {topics: 3}")
    before = lda("tokenize", texts, "-c", "texts/lda.yaml", "--print").out
    lda("fit", texts, "-c", "texts/lda.yaml", "--iterations", 3, "-o", "texts/m")
    commands = [
        ("topics",),
        ("infer", texts),
        ("infer", texts, "--words"),
        ("perplexity", texts),
        ("similar", "00001.txt"),
        ("info",),
    ]
    for number, (command, *more) in enumerate(commands):
        for suffix in ("tsv", "csv", "json", "jsonl", "table"):
            lda(
                command,
                "texts/m",
                *more,
                "-c",
                "texts/lda.yaml",
                "-o",
                f"texts/{command}{number}.{suffix}",
            )
    lda("export", "texts/m", "--format", "npz", "-o", "texts/m.npz")
    assert lda("tokenize", texts, "-c", "texts/lda.yaml", "--print")[1:] == (before, "")
    assert before.count("\n") == 60


def test_holding_out_gives_the_documents_that_a_copy_would(texts, monkeypatch):
    monkeypatch.setattr(passes, "RUN_TOKENS", 100)
    corpus, workers = read_corpus(Inputs([texts]), Workers(1)), Workers(2)
    held, settings = held_out(corpus, 0.3, 1), VocabularySettings(phrases=True, phrase_score=0)
    shared, results = without(corpus, held), []
    for training in shared, corpus.take(~held):
        vocabulary = learn_vocabulary(training, settings, workers)
        encoded = vocabulary.encode(training, workers).documents
        results.append([list(vocabulary.words), list(encoded.ids), encoded.tokens.tolist()])
    assert results[0] == results[1]
    assert shared.documents.tokens.size == 0


@pytest.mark.parametrize("trained", [None, 7, 10])
@pytest.mark.parametrize("scored", [None, 7])
def test_training_text_is_known_however_it_is_cut(trained, scored, texts):
    def read(size, *paths):
        return read_corpus(Inputs(paths, InputSettings(passage_words=size)), Workers(1))

    old, new = sorted(texts.iterdir())[:2]
    hashes, corpus = np.sort(read(trained, old).hashes()), read(scored, new, old)
    found = among(corpus, hashes, trained, Workers(1))
    assert found.tolist() == [parent == old.name for parent in corpus.parents]


@pytest.mark.parametrize("flags", [(), ("--lines", "--passage-words", 5)])
def test_a_walk_leaves_out_printed_tokens(flags, texts, lda):
    printed = lda("tokenize", texts, *flags, "--print").out
    Path("texts/tokens.txt").write_text(printed)
    assert lda("tokenize", texts, *flags, "--print").out == printed


def test_a_walk_leaves_out_the_shells_output(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n7,red fox\n")
    for name in "first.txt", "second.txt":
        with (tmp_path / name).open("w") as file:
            command = [sys.executable, "-m", "lda_cli", "tokenize", tmp_path, "--print"]
            subprocess.run(command, stdout=file, check=True)
        assert (tmp_path / name).read_text() == "7\tred fox\n"
