import csv
import json
import select
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lda_cli
from tests.planted import WORDS, matched

TOPICS = [f"topic_{topic}" for topic in range(4)]


def rows_of(text, delimiter="\t"):
    return list(csv.DictReader(text.splitlines(), delimiter=delimiter))


def proportions_in(rows):
    return np.array([[row[name] for name in TOPICS] for row in rows], float)


def test_rows_hold_the_planted_proportions(lda, model, unseen, corpus):
    outcome = lda("infer", model(), unseen)
    rows, fitted = rows_of(outcome.out), lda_cli.load(model())
    assert outcome.err == ""
    assert list(rows[0]) == ["id", "tokens", "unknown", *TOPICS]
    assert [row["id"] for row in rows] == [f"d{row}" for row in range(160, 200)]
    columns = [WORDS.index(word) for word in fitted.vocabulary.words]
    order = matched(fitted.model.topic_words, corpus.topic_words[:, columns])
    found = proportions_in(rows)
    assert np.abs(found[:, order] - corpus.proportions[160:]).mean() < 0.03
    np.testing.assert_allclose(found.sum(1), 1, atol=1e-6)
    np.testing.assert_allclose(found, fitted.infer(unseen).proportions, rtol=1e-6)


def test_formats_agree(lda, model, unseen):
    call = "infer", model("slda"), unseen, "--keep-field", "label", "--format"
    listed = json.loads(lda(*call, "json").out)
    assert list(listed[0]) == ["id", "tokens", "unknown", *TOPICS, "prediction", "label"]
    assert listed == [json.loads(line) for line in lda(*call, "jsonl").out.splitlines()]
    for rows in rows_of(lda(*call, "tsv").out), rows_of(lda(*call, "csv").out, ","):
        assert list(rows[0]) == list(listed[0])
        assert (proportions_in(rows) == proportions_in(listed)).all()
        assert float(rows[0]["prediction"]) == pytest.approx(listed[0]["prediction"])


def test_a_prediction_never_looks_at_the_response(lda, model, unseen, records):
    Path("bare.jsonl").write_text(
        "".join(json.dumps({"id": row["id"], "text": row["text"]}) + "\n" for row in records[160:])
    )
    printed = lda("infer", model("slda"), "bare.jsonl").out
    assert printed == lda("infer", model("slda"), unseen).out
    predictions = [float(row["prediction"]) for row in rows_of(printed)]
    assert np.corrcoef(predictions, [row["rating"] for row in records[160:]])[0, 1] > 0.95


def test_empty_and_unknown_documents_keep_their_rows(lda, model):
    outcome = lda("infer", model(), "-", "--lines", stdin=f"{WORDS[0]}\n\nfoo bar\n".encode())
    rows, alpha = rows_of(outcome.out), lda_cli.load(model()).model.arrays["alpha"]
    assert [(row["tokens"], row["unknown"]) for row in rows] == [("1", "0"), ("0", "0"), ("0", "2")]
    np.testing.assert_allclose(proportions_in(rows[1:]), [alpha / alpha.sum()] * 2, rtol=1e-5)
    assert "67% of the words (2 of 3) are unknown" in outcome.err


def test_rows_do_not_depend_on_batches_threads_or_shards(lda, model, unseen, monkeypatch):
    header, *whole = lda("infer", model(), unseen, "--words", "--threads", 1).out.splitlines()
    monkeypatch.setattr("lda_cli.parallel.workers.VALUES_AT_ONCE", 12)
    for shard in 1, 2, 3:
        printed = lda("infer", model(), unseen, "--words", "--shard", f"{shard}/3").out
        assert printed.splitlines() == [header, *whole[shard - 1 :: 3]]


def test_a_shard_with_no_documents_has_a_header(lda, model, unseen):
    call = "infer", model(), unseen, "--shard", "50/50"
    assert lda(*call).out.split() == ["id", "tokens", "unknown", *TOPICS]
    assert json.loads(lda(*call, "--format", "json").out) == []


@pytest.mark.parametrize("shard", ["0/3", "4/3", "2", "a/b", "1/0"])
def test_a_wrong_shard_is_refused(lda, model, unseen, shard):
    assert "from 1 to N" in lda("infer", model(), unseen, "--shard", shard, status=2).err


def test_words_get_the_topic_that_owns_them(lda, model):
    own = [topic["words"][0]["word"] for topic in lda_cli.load(model()).topics(1)]
    call, text = ("infer", model(), "-", "--words"), f"{own[2]} foo {own[0]}".encode()
    assert rows_of(lda(*call, stdin=text).out)[0]["words"] == f"{own[2]}/2 {own[0]}/0"
    assert f"{own[2]}/2 {own[0]}/0" in lda(*call, "--format", "table", stdin=text).out
    (row,) = json.loads(lda(*call, "--format", "json", stdin=text).out)
    assert row["words"] == [{"word": own[2], "topic": 2}, {"word": own[0], "topic": 0}]


def test_names_show_in_the_table_alone(lda, model, unseen):
    Path("names.yaml").write_text("0: '[bold]Rivers'")
    call = "infer", model(), unseen, "--names", "names.yaml"
    assert "0: [bold]Rivers" in lda(*call, "--format", "table").out
    assert lda(*call).out == lda("infer", model(), unseen).out


def test_ids_and_fields_stay_text(lda, model):
    record = {"id": "=1+1\t\x1b[2J", "text": WORDS[0], "tokens": 'a,"b"'}
    Path("odd.jsonl").write_text(json.dumps(record))
    call = "infer", model(), "odd.jsonl", "--keep-field", "tokens", "--format"
    (row,) = rows_of(lda(*call, "csv").out, ",")
    assert (row["id"], row["tokens"], row["field_tokens"]) == ("'=1+1\\t\\x1b[2J", "1", 'a,"b"')
    assert "\x1b" not in lda(*call, "table").out
    assert json.loads(lda(*call, "jsonl").out)["id"] == record["id"]


def test_a_dynamic_model_needs_the_time(lda, model, tmp_path):
    (tmp_path / "undated.txt").write_text(WORDS[0])
    assert "year" in lda("infer", model("dtm"), "undated.txt", status=1).err


def test_an_output_is_never_an_input_or_a_broken_file(lda, model, unseen):
    for source in model(), unseen:
        output = "-o", source, "--format", "tsv"
        assert "is an input" in lda("infer", model(), unseen, *output, status=2).err
    assert "no .xlsx" in lda("infer", model(), unseen, "-o", "out.xlsx", status=2).err
    lda("infer", model(), "missing.txt", "-o", "out.csv", status=1)
    assert not list(Path().iterdir())


def test_text_flags_must_agree_with_the_model(lda, model, unseen):
    lda("infer", model(), unseen, "--pretokenized")
    lda("fit", unseen, "-k", 2, "--iterations", 2, "-o", "plain.model")
    refusal = lda("infer", "plain.model", unseen, "--pretokenized", status=2).err
    assert "text.pretokenized = false, not true; leave the setting out" in refusal


def test_a_row_is_written_while_the_pipe_is_open(model):
    command = [sys.executable, "-m", "lda_cli", "infer", model(), "-", "--lines", "--format=jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for count in 1, 2:
            process.stdin.write(f"{WORDS[0]} ".encode() * count + b"\n")
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["tokens"] == count
