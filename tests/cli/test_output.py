import os

from lda_cli.cli.output import RowStream, write_rows

ROWS = [{"id": "=1+1", "by": "@ann", "score": "-1.5"}]


def test_tsv_in_a_file_holds_no_formula(tmp_path):
    write_rows(ROWS, tmp_path / "a.tsv", None)
    assert (tmp_path / "a.tsv").read_text() == "id\tby\tscore\n'=1+1\t'@ann\t-1.5\n"


def test_tsv_in_a_pipe_is_exact():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as source, os.fdopen(writer, "wb") as sink:
        RowStream(sink, "tsv").write(ROWS)
        assert source.read1() == b"id\tby\tscore\n=1+1\t@ann\t-1.5\n"
