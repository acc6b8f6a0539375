"""Office files, books, rich text and mail give the text that their reader sees."""

import zipfile

import pytest

from lda_cli.errors import LdaError


@pytest.fixture
def packed(write):
    def call(name, parts):
        with zipfile.ZipFile(write(name, ""), "w") as package:
            for part, content in parts.items():
                package.writestr(part, content)
        return name

    return call


def test_hidden_text_is_left_out_and_a_text_box_parts_words(packed, read):
    body = (
        "<p><r><rPr><vanish/></rPr><t>secret </t></r><r><rPr><vanish val='0'/></rPr><t>one</t></r>"
        "<r><txbxContent><p><r><t>two</t></r></p></txbxContent></r><r><t>three</t></r></p>"
    )
    name = packed("a.docx", {"word/document.xml": f"<document xmlns='w'>{body}</document>"})
    assert read(name) == {name: "one two three"}


def test_a_footnotes_number_is_no_part_of_a_word(packed, read):
    note = "<note><note-citation>1</note-citation><note-body><p>two</p></note-body></note>"
    name = packed("a.odt", {"content.xml": f"<d xmlns='opendocument'><p>one{note}three</p></d>"})
    assert read(name) == {name: "one two three"}


def test_a_presentation_is_read_without_its_speakers_notes(packed, read):
    page = "<page><p>one</p><notes><p>secret</p></notes></page>"
    name = packed("a.odp", {"content.xml": f"<d xmlns='opendocument'>{page}</d>"})
    assert read(name) == {name: "one"}


BOOK = {
    "META-INF/container.xml": "<c><rootfile full-path='text/book.opf'/></c>",
    "text/book.opf": (
        "<p><item id='a' href='a.xml'/><item id='z' href='../z%20z.html'/>"
        "<itemref idref='z'/><itemref idref='a'/></p>"
    ),
    "text/a.xml": "<head><title>ch002.xhtml</title></head><p>two</p>",
    "z z.html": "<p>one</p>",
}


def test_a_book_is_read_in_its_own_order(packed, read):
    assert read(packed("a.epub", BOOK)) == {"a.epub": "one two"}


def test_only_a_book_with_locked_pages_is_refused(packed, read):
    def locking(part):
        lock = f"<e><CipherReference URI='{part}'/></e>"
        return packed("a.epub", BOOK | {"META-INF/encryption.xml": lock})

    assert read(locking("font.otf")) == {"a.epub": "one two"}
    with pytest.raises(LdaError, match="encrypted"):
        read(locking("text/a.xml"))


def test_rich_text_loses_what_is_deleted_or_hidden(write, read):
    source = r"{\rtf1 one {\f0 \deleted\revauthdel1 old }{\v secret }{\v\v0 two }three}"
    assert read(write("a.rtf", source)) == {"a.rtf": "one two three"}


def test_rich_text_joins_the_halves_of_a_character(write, read):
    source = r"{\rtf1 one \u-10174?\u-8265? two}"
    assert read(write("a.rtf", source)) == {"a.rtf": "one 𠮷 two"}


LIST_LINE = "From ann at example.org  Mon Jan  3 10:00:00 2022"


@pytest.mark.parametrize(
    "line",
    [
        "From ",
        "From - ",
        "From -8412345678",
        "From a@b.org Mon, 03 Jan 2022 10:00:00",
        "From 17@xxx Mon Jan 03 10:00:00 +0000 2022",
        LIST_LINE,
    ],
)
def test_messages_are_parted_by_any_mailers_line(write, read, line):
    box = write("a.mbox", f"{line}\nSubject: one\n\nFrom here\nps: on\n\n" * 2)
    assert list(read(box).values()) == ["one from here ps on"] * 2


def test_a_lists_archive_is_known_by_its_start_and_prose_parts_no_message(write, read):
    box = write("2022-May.txt", f"{LIST_LINE}\nSubject: one\n\nFrom Monday, May 5 we shut\n\n" * 2)
    assert list(read(box).values()) == ["one from monday may 5 we shut"] * 2


@pytest.mark.parametrize("start", ["", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mail_that_an_editor_saved(write, read, start, encoding):
    message = "Subject: one\nTo: ann\n\ncafé\n"
    write("in/a.eml", (start + message).encode(encoding))
    write("in/b.mbox", (start + f"{LIST_LINE}\n{message}\n" * 2).encode(encoding))
    assert read("in") == dict.fromkeys(["a.eml", "b.mbox:1", "b.mbox:2"], "one café")


def test_sent_mail_is_known_by_its_headers_in_any_order(write, read):
    headers = "Date: today\nFrom: a@b.org\nMessage-ID:\n <1@b.org>\nMIME-Version: 1.0\n"
    write("in/1", f"{headers}Content-Transfer-Encoding: base64\n\ncmVkIGZveA==\n")
    write("in/2", "From: a@b.org\nSubject: memo\n\nhen\n")
    assert read("in") == {"1": "red fox", "2": "from subject memo hen"}


def test_a_folded_subject_keeps_its_words_apart(write, read):
    mail = write("a.eml", "Subject: one\n =?utf-8?q?caf?=\n =?utf-8?q?=C3=A9?=\n two\n\n")
    assert read(mail) == {"a.eml": "one café two"}


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("=?utf-8?q?caf=C3=A9?= über Åland", "café über åland"),
        ("voilà =?koi8-r?b?yMzFwg==?= =?utf-8?q?_one?=s", "voilà хлеб ones"),
        ("=?utf-8?q?red fox?= été", "red fox été"),
    ],
)
def test_a_subject_may_mix_encoded_words_with_raw_ones(write, read, subject, words):
    assert read(write("a.eml", f"SUBJECT: {subject}\n\n")) == {"a.eml": words}


def test_a_mailbox_whose_lines_end_in_returns(write, read):
    box = write("a.mbox", f"{LIST_LINE}\rSubject: one\r\rtwo\r\r" * 2)
    assert list(read(box).values()) == ["one two"] * 2


def test_apple_mails_size_and_notes_are_left_out(write, read):
    message = "Subject: one\nTo: ann\n\ncafé\n".encode()
    saved = write("1.emlx", b"%-10d\n%s<plist><key>flags</key></plist>" % (len(message), message))
    assert read(saved) == {"1.emlx": "one café"}


def test_rich_text_with_a_byte_order_mark(write, read):
    assert read(write("a.rtf", "\ufeff{\\rtf1\\ansi red fox\\par}")) == {"a.rtf": "red fox"}


def test_a_body_without_its_boundary_is_kept(write, read):
    mail = write("a.eml", "Subject: one\nContent-Type: multipart/mixed; boundary=b\n\ntwo\n")
    assert read(mail) == {"a.eml": "one two"}


def test_a_sheets_repeated_rows_count_toward_the_limit(packed, read):
    def sheet(repeats):
        rows = "".join(
            f'<table:table-row table:number-rows-repeated="{count}">'
            f'<table:table-cell office:value-type="string"><text:p>{text}</text:p>'
            "</table:table-cell></table:table-row>"
            for text, count in [("text", 1), ("fox " * 250, repeats)]
        )
        content = (
            '<d xmlns:table="t" xmlns:office="o" xmlns:text="x">'
            f'<table:table table:name="a">{rows}</table:table></d>'
        )
        kind = "application/vnd.oasis.opendocument.spreadsheet"
        parts = {"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content}
        return packed("a.ods", parts)

    assert list(read(sheet(2)).values()) == [" ".join(["fox"] * 250)] * 2
    with pytest.raises(LdaError, match="over 250 times its size"):
        read(sheet(200_000))
