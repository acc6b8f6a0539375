"""Commands that work together: one config, one model, and the files around them."""

import json
import shutil
from pathlib import Path

import pytest

import lda_cli

CONFIG = """
input: {text_column: full text, keep_fields: [party]}
model: {topics: 2, time: year, response: rating}
fit: {iterations: 5}
"""


@pytest.fixture(autouse=True)
def files(lda):
    texts = ["river stream bank", "money loan bank"]
    rows = [f"{texts[n % 2]},{'ab'[n % 2]},{2000 + n % 3}\n" for n in range(12)]
    Path("t.csv").write_text("".join(["full text,party,year\n", *rows]))
    Path("c.yaml").write_text(CONFIG)
    Path("new").mkdir()
    Path("new/a.txt").write_text("river stream")
    lda("fit", "t.csv", "-c", "c.yaml", "-o", "m")


def cells(outcome, *names):
    header, *rows = (line.split("\t") for line in outcome.out.splitlines())
    return [[row[header.index(name)] for name in names] for row in rows]


def test_tokenize_needs_only_the_chosen_family_s_field(lda):
    lda("tokenize", "t.csv", "-c", "c.yaml", "-o", "c")
    lda("fit", "c", "-c", "c.yaml", "-o", "again")
    assert Path("again").read_bytes() == Path("m").read_bytes()
    lda("fit", "c", "-c", "c.yaml", "--model", "dtm", "-o", "dynamic")
    for needing in (["--set", "model.name=slda"], ["--response", "rating"]):
        assert (
            "rating" in lda("tokenize", "t.csv", "-c", "c.yaml", *needing, "-o", "c", status=1).err
        )


def test_new_text_may_lack_the_config_s_fields_but_not_a_flag_s(lda):
    assert cells(lda("infer", "m", "new", "-c", "c.yaml"), "id", "party") == [["a.txt", ""]]
    lda("perplexity", "m", "new", "-c", "c.yaml")
    lda("similar", "m", "river", "new", "-c", "c.yaml")
    lda("report", "m", "new", "-c", "c.yaml", "-o", "r.html")
    lda("export", "m", "new", "-c", "c.yaml", "--format", "csv", "-o", "tables")
    lda("infer", "m", "new", "--keep-field", "party", status=1)


@pytest.mark.parametrize(
    "piped", [b"river, stream\n", b"Full text\nriver stream\n", b"n, full text\n1, river stream\n"]
)
def test_a_pipe_is_a_table_only_if_it_has_a_header(lda, piped):
    assert cells(lda("infer", "m", "-", "-c", "c.yaml", stdin=piped), "tokens") == [["2"]]


def test_a_dynamic_model_reads_undated_text_from_a_pipe(lda):
    lda("fit", "t.csv", "-c", "c.yaml", "--model", "dtm", "-o", "dynamic")
    assert "average over time" in lda("infer", "dynamic", "-", stdin=b"river stream\n").err
    assert lda("infer", "dynamic", "new", status=1).out == ""


def test_the_names_file_is_no_document(lda):
    Path("new/names.yaml").write_text("0: Rivers")
    assert cells(lda("infer", "m", "new", "--names", "new/names.yaml"), "id") == [["a.txt"]]


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        ("fit new", "for example: lda fit texts/ -o m.model"),
        ("-v fit new -o x", "flags go after its name"),
        ("fit new -o out/", "out/ is a folder"),
        ("infer new m.model", "put m.model before new"),
        ("select new -k 2 4", "commas"),
        ("fit t.csv -o new/a.txt", "would be lost"),
        ("fit new -o t.csv", "would be lost"),
        ("tokenize new -o m.model", "would be lost"),
        ("export m --format npz -o m.model", "would be lost"),
        ("fit new --stop-words caf\udce9 -o x", "not UTF-8"),
        ("report m -o m.model", "ends in .html"),
        ("report m -o r.pdf", "ends in .html"),
    ],
)
def test_a_slip_gets_its_fix_and_changes_no_file(lda, arguments, fix):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    shutil.copy("m", "m.model")
    before = files()
    assert fix in lda(*arguments.split(), status=2).err
    assert files() == before


def test_a_model_replaces_a_model_of_any_name(lda):
    for _ in range(2):
        lda("fit", "t.csv", "-c", "c.yaml", "-o", "model.json")


def test_a_pause_is_no_error(lda):
    paused = lda("fit", "t.csv", "-c", "c.yaml", "--max-time", 1e-6, "-o", "p", status=75)
    assert paused.err.startswith("lda: stopped for --max-time")


def test_select_keeps_its_fits_however_the_text_was_read(lda):
    command = "select", "t.csv", "-c", "c.yaml", "--passage-words", 2, "-o", "kept"
    assert [json.loads(lda(*command, "--format", "json").out)["reused"] for _ in "ab"] == [0, 3]


def test_an_empty_path_is_not_the_current_folder(lda):
    assert "empty" in lda("fit", "", "-o", "other", status=2).err


@pytest.mark.parametrize("source", ["", None, "a long text " * 50])
def test_python_says_that_it_takes_paths(source):
    with pytest.raises(lda_cli.UsageError, match="not a path"):
        lda_cli.fit(source)


def test_python_takes_a_glob():
    assert list(lda_cli.fit(Path("new").glob("*"), topics=1, iterations=2).ids) == ["a.txt"]


def test_a_model_reads_the_column_that_it_was_fitted_on(lda):
    Path("two.csv").write_text("text,summary\nriver,river bank loan\nloan,money loan river\n")
    lda("fit", "two.csv", "--text-column", "summary", "-o", "s")
    lda("tokenize", "two.csv", "--text-column", "summary", "-o", "c")
    lda("fit", "c", "-o", "same")
    lda("fit", "two.csv", "--from", "s", "-o", "continued")
    assert Path("s").read_bytes() == Path("same").read_bytes() == Path("continued").read_bytes()
    assert cells(lda("infer", "s", "two.csv"), "tokens") == [["3"], ["3"]]
    assert cells(lda("infer", "s", "two.csv", "--text-column", "text"), "tokens") == [["1"], ["1"]]
    assert cells(lda("infer", "s", "-", stdin=b"id,text\n1,bank loan\n"), "tokens") == [["2"]]


def test_a_warning_is_given_once(lda):
    Path("few.txt").write_text("".join(f"{word}a {word}b\n" for word in "bcdfghjklm"))
    warnings = lda("select", "few.txt", "--lines", "-k", "2,3", "--iterations", 2).err.splitlines()
    assert len(warnings) == len(set(warnings)) > 0


def test_one_long_file_gives_distinct_topics(lda):
    Path("book.txt").write_text("river stream water " * 200 + "money loan cash " * 200)
    assert "passages" in lda("fit", "book.txt", "-k", 2, "-o", "b").err
    found = {frozenset(row[0].split()) for row in cells(lda("topics", "b", "--top", 3), "words")}
    assert found == {frozenset(["river", "stream", "water"]), frozenset(["money", "loan", "cash"])}
    assert cells(lda("infer", "b", "book.txt"), "id") == [["book.txt"]]
    lda("report", "b", "book.txt", "-o", "r.html")
    assert '"id":"book.txt#1"' in Path("r.html").read_text()
    lda("fit", "book.txt", "--from", "b", "-o", "b")
