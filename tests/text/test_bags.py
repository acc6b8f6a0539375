import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lda_cli.errors import LdaError

WORDS = "The\nnew york\n42\n"
EXPECTED = ["The The 42", "", "new york"]
BANNER = "%%MatrixMarket matrix coordinate real general\n% a comment\n"
CORPORA = {
    ("a.dat", "vocab.txt"): "2 0:2 2:1\n0\n1 1:1\n",
    ("a.ldac", "a.ldac.vocab"): "2 0:2 2:1\r\n0\r\n1 1:1",
    ("docword.a.txt", "vocab.a.txt"): "3\n3\n3\n1 1 2\n1 3 1\n3 2 1\n",
    ("a.mm", "a.vocab"): BANNER + "3 3 3   \n3 2 1.0\n1 1 2\n1 3 1e0\n",
}


@pytest.mark.parametrize("names", CORPORA)
def test_the_words_are_taken_as_they_are(names, write, read, lda):
    path = write(f"in/{names[0]}", CORPORA[names])
    write(f"in/{names[1]}", WORDS)
    assert list(read(path).values()) == list(read("in").values()) == EXPECTED
    packed = write(f"in/{names[0]}.gz", gzip.compress(path.read_bytes()))
    printed = lda("tokenize", packed, "--print").out
    assert [line.split("\t")[1] for line in printed.splitlines()] == EXPECTED


def test_a_matrix_may_have_its_words_as_rows(write, read):
    path = write("a.mtx", BANNER + "3 2 2\n3 1 1\n1 2 2\n")
    assert list(read(path, vocabulary_file=str(write("w", WORDS))).values()) == ["42", "The The"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0:1\n1 3:1\n", "more words than the 3"),
        ("1 0:1\n1 1:1\n2 1:1\n", "line 3"),
        ("1 0:999999999\n", "limit"),
        ("1 0:999999999999\n", "line 1, 999999999999 is not a whole number"),
        ("2\n3\n2\n1 1 1\n", "1 entries, and its header says 2"),
        ("2\n3\n1\n3 1 1\n", "outside 1 to 2"),
        ("999999999\n3\n1\n1 1 1\n", "empty"),
        (BANNER + "1 3 1\n1 1 0.5\n", "0.5 is not a whole number"),
        (BANNER + "1 3 1\n1 1 -1\n", "-1 is not a whole number"),
    ],
)
def test_a_bad_corpus_is_refused(content, message, write, read):
    with pytest.raises(LdaError, match="no vocabulary beside it"):
        read(write("a.dat", content))
    write("vocab.txt", WORDS)
    with pytest.raises(LdaError, match=message):
        read("a.dat")


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(CORPORA.values())), st.integers(0, 90), st.text("019 :\n-.e%é", max_size=3)
)
def test_a_changed_corpus_is_read_or_refused(write, read, content, place, change):
    write("vocab.txt", WORDS)
    place %= len(content)
    try:
        assert read(write("a.dat", content[:place] + change + content[place + 1 :]))
    except LdaError as error:
        assert "a.dat" in str(error)
