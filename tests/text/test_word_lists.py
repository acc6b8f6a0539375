import pytest

from lda_cli.text.word_lists import read_words


@pytest.mark.parametrize(
    "content",
    [
        "# ours\r\nred # a colour\r\n\r\ncafé\r\nfox".encode("utf-16"),
        '"red", "café";fox',
        " | a Snowball list\nred     | a colour\ncafé\nfox\n",
        "red | café | fox",
    ],
)
def test_lists_as_people_write_them(content, write):
    assert read_words(write("stop.txt", content)) == ["red", "café", "fox"]
