import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import pypdfium2
import pytest

from lda_cli.errors import LdaError
from lda_cli.text import fetching, limits, streams, tokenizer
from lda_cli.text import lines as parts


def pdf(*lines):
    shown = b" T* ".join(b"(%s) Tj" % line.encode() for line in lines)
    content = b"BT /F1 12 Tf 14 TL 50 700 Td %s ET" % shown
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        b"/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(content), content),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    document = pypdfium2.PdfDocument(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF")
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def slides(*texts):
    page = '<p:sld xmlns:p="p" xmlns:a="a"><a:p><a:t>{}</a:t></a:p><a:x>no</a:x></p:sld>'
    parts = {f"ppt/slides/slide{n}.xml": page.format(text) for n, text in enumerate(texts, 9)}
    return zipped({"[Content_Types].xml": "", **parts})


def open_document():
    body = "<h>Red</h><p>f<span>o</span>x<s/>running<annotation><p>no</p></annotation></p>"
    content = f'<text xmlns="urn:oasis:names:tc:opendocument:xmlns:office:1.0">{body}</text>'
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def message(subject, body, **options):
    mail = EmailMessage()
    mail["Message-ID"], mail["From"], mail["Subject"] = "<1@a.org>", "Zoë <z@a.org>", subject
    mail["Date"] = "Wed, 25 Mar 2020 10:00:00 +0100"
    mail.set_content(body, **options)
    mail.add_alternative(f"<p>{body}</p>", subtype="html")
    mail.add_attachment("no words of this", filename="a.txt")
    return mail.as_bytes()


def word_file():
    document = docx.Document()
    document.add_paragraph("Red fo").add_run("x").bold = True
    document.add_table(1, 1).cell(0, 0).text = "running"
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


PAGE = "<!DOCTYPE html><style>p{}</style><p>Red</p><p><b>f</b>ox<script>no</script><li>running"
FILES = {
    "none": lambda: "Red fox\nrunning",
    "a.anything": lambda: "Red fox running".encode("utf-16"),
    "a.txt.gz": lambda: gzip.compress(b"Red fox running"),
    "a.bz2": lambda: bz2.compress(b"Red fox running"),
    "a.html.xz": lambda: lzma.compress(PAGE.encode()),
    "a.md": lambda: "---\ntitle: no\n---\n# Red\n[fox](a/no.md) <!-- no -->\n```no\n_running_\n```",
    "a.HTM": lambda: PAGE,
    "page": lambda: PAGE,
    "a.pdf": lambda: pdf("Red fox run-", "ning"),
    "a.docx": word_file,
    "signed": lambda: "Red fox \x02\x02\x02 running",
    "stray": lambda: "Red fox\0running" + " " * 20,
    "a.pptx": lambda: slides("Red fox", "running"),
    "a.odt": open_document,
    "a.epub": lambda: zipped(
        {
            "META-INF/container.xml": "<c><rootfile full-path='a.opf'/></c>",
            "a.opf": "<p><item id='a' href='a.xhtml'/><itemref idref='a'/></p>",
            "a.xhtml": f"<title/>{PAGE}",
        }
    ),
    "a.rtf": lambda: r"{\rtf1\ansi{\fonttbl\f0 Helvetica;}\f0 Red {\b f}\'6fx\par running}",
    "a.eml": lambda: message("Red", "fox running", cte="base64"),
    "1585.host": lambda: message("Red", "<style>no</style>fox running", subtype="html"),
    "mac.md": lambda: "---\rtitle: no\r---\rRed fox running",
    "old.html": lambda: b'<meta charset="iso-8859-1">Red\x85fox running',
    "renamed": word_file,
    "a.doc": lambda: "\x1b[1;32mRed\x1b[0m fox running",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_reads_the_same_named_found_or_packed(name, write, read):
    path = write(f"in/{name}", FILES[name]())
    assert read(path) == read("in") == {name: "red fox running"}
    assert read(write("a.zip", zipped({name: path.read_bytes()}))) == {
        f"a.zip/{name}": "red fox running"
    }


def test_a_mailbox_has_a_document_for_each_message(write, read, corpus_of, monkeypatch):
    monkeypatch.setattr(streams, "HEAD_BYTES", 300)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 37)
    mails = [message("Café", "naïve", charset="cp1252", cte="quoted-printable"), message("B", "c")]
    path = write("Inbox", b"".join(b"From - Wed Mar 25 10:00:00 2020\n%s\n" % m for m in mails))
    assert read(path) == {"Inbox:1": "café naïve", "Inbox:2": "b c"}
    fields = corpus_of(path, keep_fields="date,from").documents.fields
    assert (fields["date"][0], fields["from"][1]) == ("2020-03-25T10:00:00+01:00", "Zoë <z@a.org>")


def test_other_processes_give_the_same_words(write, read, monkeypatch, caplog):
    monkeypatch.setattr(fetching, "GROUP_PDF_BYTES", 1)
    monkeypatch.setattr(tokenizer, "WORTH_A_PROCESS", 1)
    write("in/a.pdf", pdf("Red fox"))
    write("in/b.pdf", "%PDF-1.4 broken")
    write("in/c.txt", "学生在北京")
    with monkeypatch.context() as here:
        here.setattr("icu4py.breakers.WordBreaker", None)
        assert read("in", skip_unreadable=True) == {"a.pdf": "red fox", "c.txt": "学生 在 北京"}
    assert "in/b.pdf cannot be read" in caplog.text


def test_folders_are_walked_in_one_order(write, read):
    for name in ["b.txt", "a/z.txt", "a.txt", "B.txt", "a-b/c", "e\u0301.txt"]:
        write(f"in/{name}", "")
    assert list(read("in")) == ["B.txt", "a/z.txt", "a-b/c", "a.txt", "b.txt", "é.txt"]


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: tarred(files, "w:xz")])
def test_archives_nest(pack, write, read):
    inner = pack({"t.csv": b"text\nblue\n"})
    files = {"./a.txt": b"red", "d/in": inner, "d/.hidden": b"no", "__MACOSX/x": b"no"}
    assert read(write("out", pack(files))) == {"out/a.txt": "red", "out/d/in/t.csv:1": "blue"}


def test_what_is_no_document_is_skipped_in_one_line(write, lda):
    write("in/a.txt", "red")
    for name in [".DS_Store", ".git/config", "Thumbs.db", "photo.JPG"]:
        write(f"in/{name}", "words")
    write("in/blob", bytes(range(256)) * 8)
    os.mkfifo("in/pipe")
    for name, target in [("loop", "."), ("up", ".."), ("self", "self"), ("gone", "nowhere")]:
        Path("in", name).symlink_to(target)
    result = lda("tokenize", "in", "--print")
    assert result.out == "a.txt\tred\n"
    assert result.err.count("\n") == 1
    assert all(part in result.err for part in ["3 hidden", "2 binary", "1 pipe", "2 link loop"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bad.pdf", b"%PDF-1.4 broken"),
        ("bad.docx", b"broken"),
        ("bad.docx", zipped({"a": "b"})),
        ("bad.txt.gz", gzip.compress(b"some words" * 99)[:-12]),
        ("bad.zip", zipped({"a": "b"})[:-9]),
        ("bad.tar", tarred({"a": b"b" * 2000})[:1000]),
        ("bad.doc", b"\xd0\xcf\x11\xe0\0"),
    ],
    ids=range(7),
)
def test_an_unreadable_file_fails_the_run_unless_skipped(name, content, write, lda):
    write("in/a.txt", "red")
    write(f"in/{name}", content)
    assert f"in/{name}" in lda("tokenize", "in", "-o", "c", status=1).err
    assert not Path("c").exists()
    result = lda("tokenize", "in", "--print", "--skip-unreadable")
    assert result.out == "a.txt\tred\n"
    assert name in result.err


def test_a_missing_extra_gives_its_command(write, read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(LdaError, match=r'a\.pdf needs.*pip install "\.\[docs\]"'):
        read(write("a.pdf", "%PDF-1.4"))


def test_a_scan_is_reported_and_keeps_its_row(write, read, caplog):
    assert read(write("scan.pdf", pdf())) == {"scan.pdf": ""}
    assert "no text in scan.pdf" in caplog.text


SAMPLES = {
    "cp1252": "Die Bürger müssen für größere Straßen zahlen, sagte der Präsident – „schön“.",
    "cp1251": "Правительство объявило о новых мерах поддержки малого бизнеса в этом году.",
    "cp1256": "أعلنت الحكومة عن إجراءات جديدة لدعم الشركات الصغيرة في هذا العام.",
    "cp932": "政府は今年、中小企業を支援するための新しい対策を発表しました。",
    "gbk": "政府今年宣布了支持小型企业发展的新措施，受到了广泛的欢迎。",
    "utf-16-le": "The café opened in the spring, and closed in the autumn.",
    "utf-16-be": "The shop opened in the spring, and closed in the autumn.",
    "utf-32": "政府 café",
}


@pytest.mark.parametrize("encoding", SAMPLES)
def test_encodings_give_the_same_tokens(encoding, write, read):
    expected = read(write("a/x", SAMPLES[encoding]))
    path = write("b/x", SAMPLES[encoding].encode(encoding))
    assert read(path) == read(path, encoding=encoding) == expected


@pytest.mark.parametrize("word", ["café", "naïve", "josé", "señor", "façade", "zürich"])
def test_one_legacy_letter_is_read_by_its_surroundings(word, write, read):
    prose = "The council met on Monday to talk about the new bridge over the river.\n" * 2
    assert word in read(write("a", f"{prose}the {word}\n{prose}".encode("cp1252")))["a"].split()


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("спасибо москва", "cp1251"),
        ("北京 学生 政府", "gbk"),
        ("ありがとう 東京", "cp932"),
        ("josé zürich café", "cp1252"),
    ],
)
def test_a_few_legacy_words_in_a_long_english_table(words, encoding, write, read):
    prose = "the council met on monday to talk about the new bridge over the river"
    texts = [f"{prose} {prose}"] * 300
    for number, word in enumerate(words.split()):
        texts[70 * number] = f"{prose} {word} {prose}"
    table = "n,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts))
    assert list(read(write("a.csv", table.encode(encoding))).values()) == texts


def test_text_that_was_cut_inside_a_letter_keeps_its_other_words(write, read):
    assert read(write("a", "Привет дорогой друг".encode()[:-1])) == {"a": "привет дорогой дру"}


def test_bytes_that_no_encoding_fits_are_reported_by_file(write, read, monkeypatch, caplog):
    monkeypatch.setattr("chardet.detect", lambda _: {"encoding": None})
    assert read(write("a.txt", b"red \x81 fox")) == {"a.txt": "red fox"}
    assert "some bytes of a.txt are not text" in caplog.text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_long_files_and_lines_stream(ending, encoding, write, read, monkeypatch):
    monkeypatch.setattr(streams, "HEAD_BYTES", 300)
    for module in (streams, parts):
        monkeypatch.setattr(module, "BLOCK_BYTES", 101)
    lines = [
        "one",
        "",
        " ".join(f"é{n}" for n in range(300)),
        *["two three"] * 40,
        "end " * 99 + "x",
    ]
    path = write("a", ending.join(lines).encode(encoding))
    assert read(path, lines=True) == {f"a:{n}": line for n, line in enumerate(lines, 1)}
    assert read(path) == {"a": " ".join(filter(None, lines))}


def test_limits(write, read, monkeypatch):
    with pytest.raises(LdaError, match=r"a\.txt has over 1 MiB of text with no space"):
        read(write("a.txt", b"ok " + b"x" * (limits.TOKEN_BYTES + 1)))
    with pytest.raises(LdaError, match="nests elements over 20,000 deep"):
        read(write("a.html", "<div>" * 20_001))
    assert read(write("a.html", "<div>a</div><br><path/>" * 20_001))
    assert len(read(write("a.txt", "a" + "\u0301\u0316" * 10**5))["a.txt"]) == 30
    nested = b"words"
    for _ in range(limits.NESTING + 1):
        nested = gzip.compress(nested)
    with pytest.raises(LdaError, match="over 4 levels deep"):
        read(write("a.gz", nested))
    monkeypatch.setattr(limits, "FREE_BYTES", 1000)
    monkeypatch.setattr(limits, "EXPANSION", 50)
    for name, bomb in [
        ("b.bz2", bz2.compress(b"a " * 10**5)),
        ("b.zip", zipped({"a": "a " * 10**5})),
    ]:
        with pytest.raises(LdaError, match=f"{name} expands to over 50 times"):
            read(write(name, bomb))
    monkeypatch.setattr(limits, "WHOLE_BYTES", limits.MIB)
    with pytest.raises(LdaError, match=r"a\.html is over 1 MiB"):
        read(write("a.html", "<p>word " * 200_000))


def test_ids_never_repeat_across_inputs(write, read):
    for folder in ["a", "b", "x/b"]:
        write(f"{folder}/1.txt", folder)
    assert list(read(["a", "b", "x/b", "a/1.txt"])) == ["1.txt", "b/1.txt", "b~2/1.txt", "a/1.txt"]


def test_an_empty_log_is_no_document(write, read):
    for name in "fit.log", "slurm-7.out", "log.txt", "blog.txt":
        write(f"texts/{name}", "")
    write("texts/ship.log", "calm sea")
    assert read("texts") == {"blog.txt": "", "ship.log": "calm sea"}
