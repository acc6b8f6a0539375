import csv
import json
from pathlib import Path

import numpy as np
import pytest

import lda_cli
from lda_cli.evaluate.documents import top_documents


def topics_of(lda, *arguments):
    return json.loads(lda("topics", *arguments, "--format", "json").out)["topics"]


def rows_of(lda, *arguments):
    return list(csv.DictReader(lda("topics", *arguments).out.splitlines(), delimiter="\t"))


def words_in(entries):
    return [entry["word"] for entry in entries]


def test_json_holds_the_models_own_numbers(lda, model):
    fitted, topics = lda_cli.load(model()), topics_of(lda, model(), "--top", 3)
    assert topics == fitted.topics(3)
    assert [topic["share"] for topic in topics] == fitted.shares.tolist()
    for topic, weights in zip(topics, fitted.model.topic_words, strict=True):
        best = np.argsort(-weights)[:3]
        assert words_in(topic["words"]) == [fitted.vocabulary.words[word] for word in best]
        assert [each["weight"] for each in topic["words"]] == pytest.approx(weights[best])
        assert topic["exclusivity"] > 0.9


def test_choosing_sorting_and_naming(lda, model):
    Path("names.yaml").write_text("3: Rivers")
    rows = rows_of(lda, model(), "--topic", "3,1", "--names", "names.yaml", "--top", 10**6)
    assert [(row["id"], row["name"]) for row in rows] == [("3", "Rivers"), ("1", "")]
    assert len(rows[0]["words"].split()) == lda_cli.load(model()).header.words
    assert "Rivers" in lda("topics", model(), "--names", "names.yaml", "--format", "table").out
    scores = [topic["coherence"] for topic in topics_of(lda, model(), "--sort", "coherence")]
    assert scores == sorted(scores, reverse=True)


def test_top_documents_across_runs(lda, model, monkeypatch):
    monkeypatch.setattr("lda_cli.parallel.workers.VALUES_AT_ONCE", 28)
    fitted = lda_cli.load(model())
    proportions = fitted.document_topics()
    for topic in topics_of(lda, model(), "--documents", 5):
        best = np.lexsort([-fitted.lengths, -proportions[:, topic["id"]]])[:5]
        assert [each["id"] for each in topic["documents"]] == [f"d{row}" for row in best]


def test_an_empty_document_is_never_a_top_document(tmp_path):
    (tmp_path / "few.txt").write_text("river bank\n\nmoney loan\n")
    fitted = lda_cli.fit(tmp_path / "few.txt", lines=True, topics=2, iterations=5)
    assert [sorted(rows) for rows in top_documents(fitted, 9).rows.tolist()] == [[-1, 0, 2]] * 2


def test_shares_by_a_field_weigh_documents_by_length(lda, model, monkeypatch):
    monkeypatch.setattr("lda_cli.parallel.workers.VALUES_AT_ONCE", 28)
    fitted, rows = lda_cli.load(model()), rows_of(lda, model(), "--by", "year")
    assert [(row["year"], row["documents"]) for row in rows] == [
        (str(year), "20") for year in range(1995, 2003)
    ]
    expected = np.average(fitted.document_topics()[1::8], axis=0, weights=fitted.lengths[1::8])
    assert [float(rows[1][f"topic_{k}"]) for k in range(4)] == pytest.approx(expected, rel=1e-5)
    assert topics_of(lda, model(), "--by", "year")[2]["shares"]["1996"] == pytest.approx(
        expected[2]
    )
    assert "leading topics" in lda("topics", model(), "--by", "year", "--format", "table").out
    assert "by label" in lda("topics", model(), "--by", "label", "--format", "table").out


def test_coefficients_come_in_order(lda, model):
    coefficients = [float(row["coefficient"]) for row in rows_of(lda, model("slda"))]
    assert coefficients == pytest.approx([4, 3, 2, 1], abs=0.2)
    assert [topic["id"] for topic in topics_of(lda, model("slda"))] == [0, 1, 2, 3]
    assert [row["class"] for row in rows_of(lda, model("classes"))] == ["a", "a", "b", "b"]


def test_related_topics_are_the_most_correlated(lda, model):
    correlation = lda_cli.load(model("ctm")).model.correlation - np.eye(4)
    for topic, row in zip(topics_of(lda, model("ctm")), correlation, strict=True):
        expected = [other for other in np.argsort(-row) if row[other] > 1e-6]
        assert [each["id"] for each in topic["related"]] == expected


def test_signed_loadings_go_by_size(lda, model):
    weights = [each["weight"] for each in topics_of(lda, model("lsi"), "--top", 40)[1]["words"]]
    assert min(weights) < 0 < max(weights)
    assert weights == sorted(weights, key=abs, reverse=True)
    assert "−" in rows_of(lda, model("lsi"), "--top", 40)[1]["words"]


def test_a_drifting_topic_at_one_time_through_time_and_its_trends(lda):
    def record(year, words):
        return json.dumps({"year": year, "text": f"{words} road " * 5}) + "\n"

    eras = {1900: "horse horse cart", 1901: "horse car cart", 1902: "car car cart"}
    Path("roads.jsonl").write_text("".join(record(*era) for era in eras.items()) * 40)
    options = "--model", "dtm", "--time", "year", "--pretokenized", "-k", 1
    lda("fit", "roads.jsonl", *options, "-o", "m")
    (late,) = topics_of(lda, "m", "--at", 2050, "--trends", "--top", 1)
    assert late["time"] == "1902"
    assert [words_in(late[key]) for key in ("words", "rising", "falling")] == [
        ["car"],
        ["car"],
        ["horse"],
    ]
    rows = rows_of(lda, "m", "--timeline", "--top", 1)
    assert [(row["time"], row["words"]) for row in rows[::2]] == [
        ("1900", "horse"),
        ("1902", "car"),
    ]
    assert "1901" in lda("topics", "m", "--timeline", "--format", "table").out


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        (["--topic", 4], "from 0 to 3"),
        (["--topic", "one"], "give ids"),
        (["--by", "lable"], "did you mean label?"),
        (["--at", 1999], "--model dtm"),
        (["--trends"], "--model dtm"),
        (["--sort", "coefficient"], "--model slda"),
        (["--balance", 0.5], "--rank relevance"),
        (["--rank", "frex", "--balance", "nan"], "from 0 to 1"),
        (["--by", "label", "--documents", 2], "another call"),
    ],
)
def test_a_question_that_the_model_cannot_answer(lda, model, options, fix):
    assert fix in lda("topics", model(), *options, status=2).err
