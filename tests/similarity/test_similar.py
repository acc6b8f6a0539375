import html
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import lda_cli
from lda_cli.models.registry import FAMILIES
from tests.awkward import EMPTY, READING, fitted_table


def listed(lda, *arguments, **more):
    return json.loads(lda("similar", *arguments, "--format", "json", **more).out)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_id_ranks_all_but_itself_and_the_empty(lda, family):
    _, rows, model = fitted_table(family)
    values = lda_cli.load(model).document_topics().astype(float)
    if family == "lsi":
        expected = cdist(values[[30]], values, "cosine")[0]
    else:
        expected = cdist(np.sqrt(values[[30]]), np.sqrt(values))[0] / np.sqrt(2)
    others = {row["id"]: expected[n] for n, row in enumerate(rows) if n not in (30, EMPTY)}
    found = {row["id"]: row["distance"] for row in listed(lda, model, "post-30", "--top", 99)}
    assert found == pytest.approx(others, abs=1e-5)
    assert list(found.values()) == sorted(found.values())
    assert lda("similar", model, rows[30]["text"], "--top", 99).err == ""


def test_a_text_finds_the_documents_like_it(lda):
    _, rows, model = fitted_table()
    found = listed(lda, model, rows[30]["text"], "--top", 60)
    assert {row["id"]: row["distance"] for row in found}["post-30"] < 0.1 < found[-1]["distance"]
    assert listed(lda, model, "-", stdin=rows[30]["text"].encode("utf-16")) == found[:10]
    Path("draft.html").write_text(f"<p>{html.escape(rows[30]['text'])}</p>")
    assert listed(lda, model, "draft.html") == found[:10]
    with pytest.raises(lda_cli.LdaError, match="no document has the id"):
        lda_cli.load(model).similar("draft.html")


def test_shared_words_rank_the_members_of_a_cluster(lda):
    table, rows, model = fitted_table("kmeans")
    assert "equally near" in lda("similar", model, rows[30]["text"]).err
    assert listed(lda, model, rows[30]["text"], table, *READING)[0]["id"] == "post-30"


def test_a_training_document_can_be_sought_among_new_ones(lda):
    _, rows, model = fitted_table()
    Path("new.txt").write_text(f"unknown\n{rows[30]['text']}\n")
    (found,) = listed(lda, model, "post-30", "new.txt", "--lines")
    assert found["id"] == "new.txt:2"
    assert found["distance"] < 0.1


def test_a_word_that_is_an_id_is_the_id_unless_told(lda):
    model = fitted_table().model
    assert len(listed(lda, model, "=1+1", "--top", 99)) == 58
    assert len(listed(lda, model, "=1+1", "--top", 99, "--text")) == 59


def test_ids_stay_text_on_a_terminal_and_in_a_pipe(lda):
    arguments = "similar", fitted_table().model, "post-30", "--top", 99
    table, piped = lda(*arguments, "--format", "table").out, lda(*arguments).out
    assert "[red]" in table
    assert "\x1b" not in table + piped
    assert [line.count("\t") for line in piped.splitlines()] == [5] * 59


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("post-300", "no document has the id post-300; did you mean post-30?"),
        ("post-", "no document has the id post-; did you mean post-9?"),
        ("texts/post-30", "did you mean post-30?"),
        (f"post-{EMPTY}", "has no word that the model knows"),
        ("nothing known", "knows no word of 'nothing known'"),
        ("", "knows no word of ''"),
    ],
)
def test_a_query_that_cannot_be_placed_says_why(lda, query, message):
    assert message in lda("similar", fitted_table().model, query, status=1).err
