import csv
import gzip
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.io import mmread

import lda_cli
from lda_cli.files.cells import printable, unbroken
from lda_cli.models.registry import FAMILIES
from tests.awkward import AWKWARD, EMPTY, READING, fitted_table
from tests.planted import planted

EXTRAS = {
    "lda": {"alpha": (3,)},
    "lda-vem": {"alpha": (3,)},
    "lsi": {"singular_values": (3,)},
    "slda": {"coefficients": (3,)},
    "ctm": {"correlation": (3, 3)},
    "dtm": {"topic_word_by_time": (10, 3, 45), "slice_labels": (10,)},
}


@pytest.fixture(autouse=True)
def small_runs(monkeypatch):
    monkeypatch.setattr("lda_cli.parallel.workers.VALUES_AT_ONCE", 50)


def cells(path, delimiter=","):
    return list(csv.reader(Path(path).read_text().splitlines(), delimiter=delimiter))


@pytest.mark.parametrize("family", FAMILIES)
def test_npz_holds_every_familys_arrays(lda, family):
    table, rows, model = fitted_table(family)
    lda("export", model, "-o", "a.npz")
    lda("export", model, table, *READING, "-o", "b.npz")
    fitted, stored, inferred = lda_cli.load(model), dict(np.load("a.npz")), np.load("b.npz")
    assert np.array_equal(stored["topic_word"], fitted.model.topic_words)
    assert stored["vocabulary"].tolist() == list(fitted.vocabulary.words)
    assert stored["ids"].tolist() == inferred["ids"].tolist() == [row["id"] for row in rows]
    assert np.array_equal(stored["doc_topic"], fitted.document_topics())
    assert np.array_equal(inferred["doc_topic"], fitted.infer(table, id_column="id").proportions)
    assert {name: stored[name].shape for name in EXTRAS.get(family, {})} == EXTRAS.get(family, {})
    lda("export", model, "--format", "csv", "-o", "csv")
    weights = np.array([row[2:] for row in cells("csv/topic-words.csv")[1:]], float)
    assert weights.transpose() == pytest.approx(stored["topic_word"], rel=1e-6)


def test_npz_has_no_timestamp(lda, monkeypatch):
    model = fitted_table().model
    lda("export", model, "-o", "a.npz")
    monkeypatch.setattr("time.time", lambda: 10**9)
    lda("export", model, "-o", "b.npz")
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes()


def test_csv_keeps_text_as_text(lda):
    model = fitted_table().model
    Path("names.yaml").write_text('0: "=1+1"\n2: "a\\tb, c"')
    lda("export", model, "--format", "csv", "--names", "names.yaml", "-o", "out")
    topics, words, documents = (
        cells(f"out/{n}.csv") for n in ("topics", "topic-words", "doc-topics")
    )
    for table in topics, words, documents:
        assert len(set(map(len, table))) == 1
        assert not any(cell.startswith("=") or "\x1b" in cell for row in table for cell in row)
    assert [row[1] for row in topics] == ["name", "'=1+1", "", "a\\tb, c"]
    assert documents[0] == ["id", "tokens", "group", "year", "topic_0", "topic_1", "topic_2"]
    assert [row[0].lstrip("'") for row in documents[1:10]] == list(map(printable, AWKWARD))
    proportions = np.array([row[4:] for row in documents[1:]], float)
    assert proportions == pytest.approx(lda_cli.load(model).document_topics(), rel=1e-6)
    printed = lda("export", model, "--format", "csv", "--part", "doc-topics", "-o", "-").out
    assert printed == Path("out/doc-topics.csv").read_text()


@pytest.mark.parametrize("family", ["lda", "plsa"])
def test_mallets_files_agree_with_the_text_and_each_other(lda, family):
    table, rows, model = fitted_table(family)
    lda("export", model, table, *READING, "--format", "mallet", "-o", "out")
    texts = [list(map(unbroken, row["text"].split())) for row in rows]
    frequencies = Counter(word for text in texts for word in text)
    state = gzip.decompress(Path("out/state.gz").read_bytes()).decode()
    header, alpha, beta, *lines = state.splitlines()
    assert header == "#doc source pos typeindex type topic"
    assert alpha.split()[2:] == [row[1] for row in cells("out/topic-keys.txt", "\t")]
    assert [line.split(" ")[:5] for line in lines] == [
        [str(row), unbroken(rows[row]["id"]), str(at), str(list(frequencies).index(word)), word]
        for row, text in enumerate(texts)
        for at, word in enumerate(text)
    ]
    counts = np.zeros((3, len(frequencies)))
    for line in Path("out/word-topic-counts.txt").read_text().splitlines():
        index, word, *pairs = line.split(" ")
        topics, numbers = np.array([pair.split(":") for pair in pairs], int).T
        assert (word, numbers.sum()) == list(frequencies.items())[int(index)]
        assert numbers.tolist() == sorted(filter(None, numbers), reverse=True)
        counts[topics, int(index)] = numbers
    weights = np.array([row[2] for row in cells("out/topic-word-weights.txt", "\t")], float)
    expected = counts.ravel() + float(beta.split()[2])
    assert weights == pytest.approx(expected, abs=1e-6 if family == "lda" else 1.5)
    proportions = np.array(cells("out/doc-topics.txt", "\t"))[:, 2:].astype(float)
    assert proportions.sum(1) == pytest.approx(1)
    lda("export", model, "--format", "mallet", "-o", "out")
    assert len(list(Path("out").glob("[!.]*"))) == 4


def test_pyldavis_gets_the_same_arrays_either_way(lda):
    model = fitted_table().model
    lda("export", model, "-o", "a.json")
    lda("export", model, "--format", "pyldavis", "-o", "a.npz")
    arrays = {name: array.tolist() for name, array in np.load("a.npz").items()}
    assert json.loads(Path("a.json").read_text()) == arrays
    assert sum(arrays["doc_lengths"]) == sum(arrays["term_frequency"])


@pytest.mark.parametrize("kind", ["ldac", "uci", "mm"])
@pytest.mark.parametrize("with_model", [True, False])
def test_a_corpus_keeps_every_count_and_row(lda, kind, with_model):
    table, rows, model = fitted_table()
    lda("export", model if with_model else "--pretokenized", table, *READING, "-o", f"c.{kind}")
    words, lines = (Path(f"c.{kind}{end}").read_text().splitlines() for end in (".vocab", ""))
    counts = np.zeros((len(rows), len(words)), int)
    if kind == "mm":
        counts = mmread("c.mm", spmatrix=False).toarray()
    elif kind == "uci":
        assert list(map(int, lines[:3])) == [*counts.shape, len(lines) - 3]
        documents, columns, numbers = np.loadtxt(lines[3:], int).T
        counts[documents - 1, columns - 1] = numbers
    else:
        assert lines[EMPTY] == "0"
        for row, (size, *pairs) in enumerate(map(str.split, lines)):
            assert int(size) == len(pairs)
            for word, count in (map(int, pair.split(":")) for pair in pairs):
                counts[row, word] = count
    found = [+Counter(dict(zip(words, row, strict=True))) for row in counts]
    assert found == [Counter(map(printable, row["text"].split())) for row in rows]
    assert Path(f"c.{kind}.ids").read_text().splitlines() == [printable(row["id"]) for row in rows]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o out", "give --format"),
        ("--format malet -o out", "did you mean mallet?"),
        ("-o out.csv", "give -o a folder, or --part"),
        ("--format mallet --part state -o out", "needs INPUT"),
        ("--min-documents 3 -o out.npz", "--min-documents does not apply"),
        ("-o out.mm", "needs INPUT"),
        ("--format mallet -o out", "use --format npz or csv"),
        ("--format npz -o MODEL", "would be lost"),
    ],
)
def test_a_bad_request_names_its_fix(lda, arguments, message):
    model = fitted_table("lsi").model
    typed = [model if each == "MODEL" else each for each in arguments.split()]
    assert message in lda("export", model, *typed, status=2).err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["in", "-o", "in/c.mm"],
        ["m", "in", "-o", "in/c.ldac"],
        ["m", "in", "--format", "mallet", "--part", "state", "-o", "in/state.gz"],
        ["m", "--part", "topics", "-o", "in/t.csv"],
        ["m", "--part", "topic-words", "-o", "in/t.csv"],
        ["m", "--part", "doc-topics", "-o", "in/t.csv"],
    ],
)
def test_an_export_inside_the_input_is_no_document(lda, tmp_path, arguments):
    planted(documents=10).write_folder(tmp_path / "in")
    lda("fit", "in", "-k", 2, "--iterations", 5, "-o", "m")
    before = lda("infer", "m", "in")
    for _ in range(2):
        lda("export", *arguments)
        assert lda("infer", "m", "in") == before
