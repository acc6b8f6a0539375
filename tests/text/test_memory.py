import json
import math

import numpy as np
import pyarrow as pa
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
        [words.split() or math.nan for words in WORDS],
        pa.table({"text": TEXTS}),
        pa.array(TEXTS),
    ],
    ids=range(11),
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


def test_an_index_that_names_the_rows_gives_the_ids(read):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"sku": [7, 9], "text": ["red fox", "hen"]})
    named, numbered = {"7": "red fox", "9": "hen"}, {"texts:1": "red fox", "texts:2": "hen"}
    by_sku = frame.set_index("sku")
    assert read(by_sku) == read(by_sku.text) == read(by_sku.text.str.split()) == named
    assert list(read(frame.set_axis(["a", "b"]))) == ["a", "b"]
    assert list(read(by_sku.assign(id=["x", "y"]))) == ["x", "y"]
    assert read(by_sku, id_column="none") == numbered
    assert read(frame.set_axis([3, 8])) == read(frame.set_axis(["a", "a"])) == numbered


def test_a_named_index_is_a_field():
    pd = pytest.importorskip("pandas")
    days = pd.DatetimeIndex(["2020-01-15"] * 2, name="date")
    frame = pd.DataFrame({"text": ["red fox", "old hen"]}, days)
    model = lda_cli.fit(frame, topics=2, iterations=1, keep_fields="date", min_documents=1)
    assert model.shares_by("date").values == ["2020-01-15"]


def test_a_frames_mistakes_are_named(read):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"text": ["red fox", "hen"], "stars": [1, 2]})
    with pytest.raises(UsageError, match="two columns named text"):
        read(pd.concat([frame, frame], axis=1))
    with pytest.raises(UsageError, match="is not a document"):
        read([frame, frame])
    with pytest.raises(UsageError, match=r"^--response cannot be .*give the name of one field"):
        lda_cli.fit(frame, model="slda", response=frame.stars)
    with pytest.raises(UsageError, match=r"^--metadata cannot be .*give a file's path"):
        lda_cli.fit(frame, metadata=frame)


def test_names_and_topics_are_given_in_any_collection():
    model = lda_cli.fit(TEXTS, topics=3, iterations=1, min_documents=1)
    assert (
        model.names(["Fox", "Hen"]) == model.names({"0": "Fox", 1: "Hen"}) == {0: "Fox", 1: "Hen"}
    )
    assert [topic["id"] for topic in model.topics(ids=np.array([2, 0]))] == [2, 0]
    with pytest.raises(UsageError, match="no topic 3"):
        model.names({3: "Owl"})


def test_a_series_of_names_goes_by_its_index():
    pd = pytest.importorskip("pandas")
    model = lda_cli.fit(TEXTS, topics=3, iterations=1, min_documents=1)
    assert model.names(pd.Series({2: "Owl"})) == {2: "Owl"}
