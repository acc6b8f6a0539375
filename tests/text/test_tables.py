import csv
import datetime
import gzip
import io
import json

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from lda_cli.errors import LdaError
from lda_cli.text import streams

ROWS = [("a", 'One, "two"\nthree four', "1999"), ("b", "", "2000"), ("c", "café; six at ten", "")]
HEADER = ("id", "text", "year")
EXPECTED = {"a": "one two three four", "b": "", "c": "café six at ten"}
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows(rows)
    return buffer.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet_file():
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), buffer := io.BytesIO())
    return buffer.getvalue()


FILES = {
    "clean.csv": delimited,
    "semicolons.csv": lambda: "sep=;\n" + delimited(delimiter=";"),
    "marked.CSV": lambda: delimited().encode("utf-8-sig"),
    "wide.csv": lambda: delimited(delimiter="\t").encode("utf-16"),
    "decomposed.csv": lambda: delimited().replace("é", "e\u0301"),
    "legacy.csv": lambda: delimited().encode("cp1252"),
    "mac.csv": lambda: delimited().replace("\r\n", "\r").replace("\n", "\r"),
    "titled.csv": lambda: "Review,,\nMade in May, by us\n\n" + delimited(),
    "blank-rows.csv": lambda: delimited([HEADER, (), ROWS[0], ("", " ", ""), *ROWS[1:], ()]),
    "capitals.csv": lambda: delimited([("ID", " Text ", "YEAR"), *ROWS]),
    "short-rows.csv": lambda: delimited([HEADER, *ROWS[:2], ROWS[2][:2]]),
    "totals.csv": lambda: delimited([HEADER, *ROWS, ("Grand Total:", "", "$3,999.00")]),
    "noted.csv": lambda: delimited([HEADER, *ROWS, (), ("Source: our own survey", "", "")]),
    "dos.csv": lambda: delimited() + "\x1a",
    "units.csv": lambda: delimited([HEADER, ("", "", "(AD)"), *ROWS]),
    "spanned.csv": lambda: delimited([("Answers", "Comment", "Details"), HEADER, *ROWS]),
    "joined.csv": lambda: delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "fenced.csv": lambda: f"```csv\n{delimited()}```\n",
    "qualtrics.csv": lambda: delimited(
        [HEADER, ("Response ID", "Tell us more", "Year?"), ['{"ImportId":"a"}'] * 3, *ROWS]
    ),
    "surveymonkey.csv": lambda: delimited([HEADER, ("", "Open-Ended Response", "Response"), *ROWS]),
    "unicode.txt": lambda: delimited(delimiter="\t").encode("utf-16"),
    "web.xls": lambda: delimited(delimiter="\t"),
    "part-0": lambda: "\n".join(map(json.dumps, RECORDS)),
    "fenced.json": lambda: f"```json\n{json.dumps(RECORDS)}\n```",
    "nested.json": lambda: json.dumps({"took": 1, "hits": {"tags": [{"a": 1}], "hits": RECORDS}}),
    "split.json": lambda: json.dumps({"columns": HEADER, "index": [0, 1, 2], "data": ROWS}),
    "by-id.json": lambda: json.dumps({a: {"text": b, "year": c} for a, b, c in ROWS}),
    "tabs.tsv.gz": lambda: gzip.compress(delimited(delimiter="\t").encode()),
    "lines.jsonl": lambda: "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": lambda: "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "array.json": lambda: json.dumps(RECORDS),
    "indented.json": lambda: json.dumps(RECORDS, indent=2).encode("utf-16"),
    "wrapped.json": lambda: json.dumps({"count": 3, "data": RECORDS}, indent=1),
    "columns.json": lambda: json.dumps({k: dict(enumerate(r[k] for r in RECORDS)) for k in HEADER}),
    "book.xlsx": lambda: workbook(
        [("Notes",)], [("Title",), (), HEADER, (*ROWS[0][:2], 1999), *ROWS[1:]]
    ),
    "table.parquet": parquet_file,
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_to_save_a_table_reads_the_same(name, write, read, corpus_of):
    path = write(f"in/{name}", FILES[name]())
    assert read(path) == read("in") == EXPECTED
    fields = corpus_of(path, keep_fields="Year").documents.fields
    assert {name: list(values) for name, values in fields.items()} == {"Year": ["1999", "2000", ""]}


@pytest.mark.parametrize(
    "name", ["clean.csv", "tabs.tsv.gz", "lines.jsonl", "array.json", "book.xlsx", "table.parquet"]
)
def test_standard_input(name, lda):
    content = FILES[name]()
    piped = content.encode() if isinstance(content, str) else content
    printed = lda("tokenize", "-", "--print", "--language", "none", stdin=piped).out
    assert printed == "".join(f"{name}\t{words}\n" for name, words in EXPECTED.items())


def test_standard_input_is_otherwise_a_document_a_line(lda):
    printed = lda("tokenize", "-", "--print", stdin=b"red, green\n\nblue").out
    assert printed == "stdin:1\tred green\nstdin:2\t\nstdin:3\tblue\n"


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl"])
def test_rows_and_long_cells_cross_blocks(suffix, write, read, monkeypatch):
    monkeypatch.setattr(streams, "HEAD_BYTES", 700)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1000)
    texts = [f'é{n}, "x"\n' * (30_000 if n == 70 else n % 5) for n in range(200)]
    records = [{"n": n, "text": text} for n, text in enumerate(texts)]
    content = {
        "csv": delimited([("n", "text"), *enumerate(texts)]),
        "json": json.dumps(records, indent=1),
        "jsonl": "\n".join(map(json.dumps, records)),
    }
    found = read(write(f"t.{suffix}", content[suffix]))
    assert list(found) == [f"t.{suffix}:{n + 1}" for n in range(200)]
    assert list(found.values()) == [text.replace(', "x"\n', " x ").strip() for text in texts]


def test_choosing_the_text_column(write, read):
    assert read(write("a.csv", "who,said\nAnn,we like the new park\n")) == {
        "a.csv:1": "we like the new park"
    }
    assert read(write("i.csv", ",who,said\n0,Ann,we like the park\n")) == {
        "i.csv:1": "we like the park"
    }
    both = write("b.csv", "title,story\nthe red fox ran,a cold night it was\n")
    with pytest.raises(LdaError, match=r"b\.csv has no obvious column.*title, story"):
        read(both)
    assert read(both, text_column=["TITLE", "story"]) == {
        "b.csv:1": "the red fox ran a cold night it was"
    }
    with pytest.raises(LdaError, match=r"no column body.*title, story"):
        read(both, text_column="body")
    assert read(write("c.txt", "n\tstory\n1\tred fox\n"), text_column="story") == {
        "c.txt:1": "red fox"
    }


def test_a_table_with_no_header_is_not_guessed_at(write, read):
    with pytest.raises(LdaError, match="--no-header"):
        read(write("a.csv", "great product\nslow service\n"))
    path = write("a.csv", "1,the red fox ran far away\n2,a cold night it was\n")
    with pytest.raises(LdaError, match="--no-header"):
        read(path)
    assert list(read(path, header=False).values()) == [
        "the red fox ran far away",
        "a cold night it was",
    ]


def test_a_lone_column_keeps_its_commas_and_empty_cells(write, read):
    assert list(read(write("a.csv", 'text\nred, green\n""\nblue\n')).values()) == [
        "red green",
        "",
        "blue",
    ]


def test_a_quote_in_tsv_swallows_no_rows(write, read):
    path = write("a.tsv", 'id\ttext\n1\t"Open quote\n2\tsay "so" now\n3\t"never closed\n4\tend\n')
    assert read(path) == {"1": "open quote", "2": "say so now", "3": "never closed", "4": "end"}


def test_a_stray_byte_spoils_no_other_row(write, read):
    path = write("a.csv", "id,text\n1,Größe\n2,naïve Привет ".encode() + b"\xff x\n3,caf\xc3\xa9\n")
    found = read(path)
    assert (found["1"], found["3"], len(found)) == ("größe", "café", 3)


def test_cells_are_as_typed(write, corpus_of):
    rows = [("text", "when", "stars"), ("good", datetime.date(2020, 3, 1), 4.0), ("bad", None, 2.5)]
    fields = corpus_of(write("a.xlsx", workbook(rows)), keep_fields="when,stars").documents.fields
    assert [list(values) for values in fields.values()] == [["2020-03-01", ""], ["4", "2.5"]]
    nested = write("a.jsonl", '{"text": "a", "user": {"name": "Ann"}}\n{"Text": "b", "n": NaN}\n')
    documents = corpus_of(nested, keep_fields="user.name").documents
    assert (list(documents.fields["user.name"]), documents.lengths.tolist()) == (
        ["Ann", ""],
        [1, 1],
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n7,a\n8,b\n7,c\n", "a.csv repeats the id 7"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "a.csv, line 3: a quoted cell"),
        ("a.csv", "id,text\n1,a\n2,b, and c\n", "a.csv, row 2.*3 cells under 2"),
        ("a.csv", "text,text\na,b\n", "two columns named text"),
        ("a.csv", "id,text\n", "no documents in a.csv"),
        ("a.jsonl", '{"text": "a"}\n{"text": b}\n', "a.jsonl, line 2: this is not JSON"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "not closed"),
        ("a.json", "[" * 9 + '{"a":' * 5000, "too deep"),
        ("a.json", '[{"text": "a"}]\n{"text": "c"}', "line 2.*more follows"),
        ("a.xlsx", "not a workbook", "a.xlsx cannot be read"),
        ("a.parquet", "not a table", "a.parquet cannot be read"),
        ("a.parquet", parquet_file().replace(b"three", b"th\xa4ee"), "a.parquet cannot be read"),
        ("a.csv", "c,c\na,b\n", "two columns named c"),
    ],
    ids=range(13),
)
def test_a_bad_table_is_named(name, content, message, write, read):
    with pytest.raises(LdaError, match=message):
        read(write(name, content))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"a.txt": "red", "b.txt": "blue"}, ["red", "blue"]),
        ({"texts": ["red", "blue"]}, ["red", "blue"]),
        (
            {"body": "a red fox ran", "authors": [{"name": "Ann Brown of the Long Name"}]},
            ["a red fox ran"],
        ),
        ({"name": "Us", "messages": [{"text": ["a", {"type": "bold", "text": "b"}]}]}, ["a b"]),
        (
            {"data": {"children": [{"data": {"post": {"said": "a red fox"}, "n": 1}}]}},
            ["a red fox"],
        ),
        ([{"chat": [{"role": "user", "content": "red fox"}]}], ["red fox"]),
    ],
)
def test_shapes_of_json(value, expected, write, read):
    assert list(read(write("a.json", json.dumps(value))).values()) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("forms.csv", "Time,Please tell us about your visit\n1/2/2024 10:00,a red fox ran\n"),
        ("monkey.csv", "Who,Why?,Pick,\n,Open-Ended Response,Response,B\n1,a red fox ran,A,B\n"),
        ("series.csv", "0\na red fox ran\n"),
        ("typed.csv", 'n, text\n1, "a red, fox ran" \n'),
        ("markdown.csv", "| n | text |\n|---|---|\n| 1 | a red fox ran |\n"),
        ("tokens.jsonl", '["a", "red", "fox", "ran"]\n[]\n'),
    ],
)
def test_headers_and_rows_as_tools_write_them(name, content, write, read):
    assert read(write(name, content))[f"{name}:1"] == "a red fox ran"


def test_a_sum_with_no_label_is_no_document(write, read):
    rows = "n,text,cost\n1,a,2.5\n2,b,1\n3,c,4\n4,,\n"
    assert list(read(write("a.csv", rows + ",,7.5\n")).values()) == ["a", "b", "c", ""]
    assert len(read(write("a.csv", rows + ",,5\n"))) == 5


def test_a_short_key_is_not_taken_for_the_data(write, read):
    sheets = [("Q1",), *[("red",)] * 9], [("name", "description"), ("Q1", "colour")]
    with pytest.raises(LdaError, match="--sheet"):
        read(write("a.xlsx", workbook(*sheets)))


def test_a_row_that_only_looks_like_an_extra_stays(write, read):
    rows = "text,stars\nGood,n/a\nTotal,1\nBad,2\nTotal rubbish,1\nFine,3\n"
    assert len(read(write("a.csv", rows))) == 5
    ticked = (
        "text,Soup,Tea,n\nThe soup was very good indeed,Soup,Tea,1\nAverage,,,3\nIt was hot,,,2\n"
    )
    assert len(read(write("a.csv", ticked))) == 3


def test_a_folder_may_hold_tables_with_no_text(write, read, caplog):
    write("in/a.txt", "red")
    write("in/counts.csv", "year,count\n1999,3\n")
    write("in/bare.csv", "1,2\n3,4\n")
    write("in/one.csv", "n\n1\n")
    write("in/about.csv", "file,title\na.txt,On the colour of a fox\n")
    write("in/package.json", '{"name": "site", "version": 2}')
    assert read("in") == {"a.txt": "red"}
    assert "5 table with no text" in caplog.text
    with pytest.raises(LdaError, match="no obvious column"):
        read("in/counts.csv")


def test_sheets_are_not_guessed_at(write, read):
    path = write("a.xlsx", workbook([("text",), ("red",)], [("text",), ("blue",)]))
    with pytest.raises(LdaError, match="Sheet1, Sheet2; choose one with --sheet"):
        read(path)
    assert read(path, sheet="sheet2") == {"a.xlsx:1": "blue"}


@pytest.mark.parametrize(
    ("gap", "quote"), [("\t", '"'), ("\t", ""), (",", '"'), (";", '"'), (" ", '"')]
)
@pytest.mark.parametrize("names", ["12", "xy"])
def test_rs_row_names_shift_no_column(write, read, gap, quote, names):
    rows = [["id", "text"], [names[0], "a", "red fox"], [names[1], "b", "old hen"]]
    table = "".join(gap.join(quote + cell + quote for cell in row) + "\n" for row in rows)
    assert read(write("r.csv", table)) == {"a": "red fox", "b": "old hen"}


def test_a_bare_comma_in_every_row_is_not_taken_for_row_names(write, read):
    with pytest.raises(LdaError, match="3 cells under 2 names"):
        read(write("a.csv", "id,text\n1,red, fox\n2,old, hen\n"))


def test_every_list_of_like_records_in_an_object_is_read(write, read):
    lists = '{"test": [{"text": "ox"}], "by": [{"n": 1}], "train": [{"text": "red fox", "y": 1}]}'
    assert list(read(write("a.json", lists)).values()) == ["ox", "red fox"]
