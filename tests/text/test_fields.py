import pytest

from lda_cli.errors import LdaError


@pytest.fixture
def fields(write, corpus_of):
    for name in ["news/1999-a.txt", "news/2000-b.txt", "sport/c.txt"]:
        write(f"in/{name}", "one two three four five")

    def call(source="in", **settings):
        found = corpus_of(source, **settings).documents.fields
        return {name: list(values) for name, values in found.items()}

    return call


def test_only_named_fields_are_kept(fields):
    pattern = r"(?P<year>\d{4})-(?P<letter>\w)"
    assert fields(path_pattern=pattern) == {}
    assert fields(path_pattern=pattern, keep_fields="YEAR,folder") == {
        "YEAR": ["1999", "2000", ""],
        "folder": ["news", "news", "sport"],
    }
    assert fields(["in/news", "in/sport"], keep_fields="folder")["folder"][1:] == ["news", "sport"]


@pytest.mark.parametrize(
    "table",
    [
        "id,party,secret\nsport/c.txt,z,s\nnews/1999-a.txt,x,s\nnews/2000-b.txt,y,s\n",
        "path,party\nin/sport/c.txt,z\n./in/news/1999-a.txt,x\nin/news/2000-b.txt,y\n",
        "Our list\n\nParty;File\nx;1999-a.txt\ny;2000-b\nz;sport\\c.txt\nw;absent\n",
    ],
)
def test_metadata_joins_by_id_and_is_no_document(table, fields, write):
    path = write("in/meta.csv", table)
    assert fields(metadata=str(path), keep_fields="party") == {"party": ["x", "y", "z"]}


def test_passages_keep_their_parents_fields(fields, corpus_of):
    corpus = corpus_of("in/sport", passage_words=2, keep_fields="folder")
    assert list(corpus.documents.ids) == ["c.txt#1", "c.txt#2", "c.txt#3"]
    assert corpus.documents.lengths.tolist() == [1, 2, 2]
    assert list(corpus.parents) == ["c.txt"] * 3
    assert list(corpus.documents.fields["folder"]) == ["sport"] * 3


def test_a_name_that_fits_two_files_is_not_guessed_at(fields, write):
    write("in/news/c.txt", "")
    with pytest.raises(LdaError, match=r"fits both in/news/c\.txt and in/sport/c\.txt"):
        fields(metadata=str(write("m.csv", "file,stars\nc.txt,4")), keep_fields="stars")


def test_documents_with_no_metadata_are_counted(fields, write, caplog):
    path = write("m.jsonl", '{"id": "c", "stars": 4}')
    assert fields(metadata=str(path), keep_fields="stars") == {"stars": ["", "", "4"]}
    assert "no row for 2 of the documents" in caplog.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,party\nx,1\n", r"m\.csv matches no document.*news/1999-a\.txt"),
        ("id,party\nc,1\nc,2\n", r"m\.csv repeats the id c"),
        (b"\x1f\x8b\x08 cut short", r"cannot read m\.csv"),
        ("id,side\nc,1\n", "no document has the field party.*side"),
    ],
)
def test_bad_metadata_is_named(table, message, fields, write):
    with pytest.raises(LdaError, match=message):
        fields(metadata=str(write("m.csv", table)), keep_fields="party")


def test_a_misspelt_field_is_offered_the_metadatas_columns(write, corpus_of):
    table, metadata = write("a.csv", "id,text\n1,fox\n"), write("m.csv", "id,party\n1,left\n")
    with pytest.raises(LdaError, match=r"no column pary .* id, text, folder, party"):
        corpus_of(table, metadata=str(metadata), keep_fields="pary")
