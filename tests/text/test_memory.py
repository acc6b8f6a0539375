import json
import math

import numpy as np
import pytest

import lda_cli
from lda_cli.errors import LdaError, UsageError
from tests.planted import planted

TEXTS = ["The red fox.", "", "Café <b>hens</b>"]
WORDS = ["the red fox", "", "café hens"]


class Frame(dict):
    """What pandas and Polars have in common."""

    columns = property(list)


@pytest.mark.parametrize(
    "source",
    [
        TEXTS,
        iter(TEXTS),
        np.array(TEXTS),
        [TEXTS[0], math.nan, TEXTS[2]],
        [{"Text": text or None, 7: 1} for text in TEXTS],
        {"text": TEXTS, "n": [1, 2, 3]},
        Frame(text=TEXTS, n=np.arange(3)),
        [words.split() for words in WORDS],
    ],
    ids=range(8),
)
def test_documents_in_memory(source, read):
    assert read(source) == {f"texts:{n}": words for n, words in enumerate(WORDS, 1)}


def test_ids_and_tokens_stay_as_given(read):
    assert read({"a": "Red", "b": "Blue"}) == {"a": "red", "b": "blue"}
    assert read([["New York", "covid-19"]]) == {"texts:1": "New York covid-19"}


def test_records_and_a_corpus_give_the_model_of_their_file(write, tmp_path):
    folder = planted(documents=30, length=20).write_folder(tmp_path / "in")
    records = [{"id": path.name, "text": path.read_text(), "n": 1.0} for path in folder.iterdir()]
    path = write("a.jsonl", "\n".join(map(json.dumps, records)))
    for number, source in enumerate([path, iter(records), lda_cli.tokenize(path, keep_fields="n")]):
        lda_cli.fit(source, f"{number}.model", topics=2, iterations=2, keep_fields="n")
    assert len({model.read_bytes() for model in tmp_path.glob("*.model")}) == 1


def test_strings_are_paths_only_if_all_are(write, read):
    write("in/a.txt", "red")
    assert read(["in"]) == read(["in/a.txt"]) == {"a.txt": "red"}
    assert list(read(["in", "out"]).values()) == ["in", "out"]
    assert read(["."]) == read(["-"]) == {"texts:1": ""}
    with pytest.raises(LdaError, match=r"in/b\.txt does not exist"):
        read(["in/a.txt", "in/b.txt"])


@pytest.mark.parametrize(
    "source", [[[(0, 2)]], [["a"], "b"], [object()], 7, [("The red fox ran far away",)]]
)
def test_what_is_no_document_is_refused(source, read):
    with pytest.raises(UsageError, match="is not a"):
        read(source)


def test_pairs_of_id_and_text_are_not_taken_for_tokens(read):
    with pytest.raises(UsageError, match="is not a document"):
        read([("a", "red fox"), ("b", "old hen")])


def test_a_set_has_one_order(read):
    texts = [f"red {letter}" for letter in "abcdefgh"]
    assert list(read(set(texts)).values()) == texts
