import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lda_cli.arrays import Strings
from lda_cli.text.languages import LANGUAGES, function_words
from lda_cli.text.numbering import StringTable
from lda_cli.text.settings import TextSettings
from lda_cli.text.tokenizer import Tokenizer
from lda_cli.text.words import normalised

pytestmark = pytest.mark.kernel

PIECES = [
    *"aB7 '’_-.,<>/@:&;=\"\n\u00ad\u0301\u200béİßΣЯ\u094d½ﬁＡ北京コーกำहिंم٣😀",
    *["<br />", "<a href=", "http://", "www.", "&amp;", "&eacute;", "&lt;", "'s", "l'", "a.org"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=30)


def batch(texts, **chosen):
    words, tokens, offsets = Tokenizer(TextSettings(**chosen)).tokenize([t.encode() for t in texts])
    return [[words[w] for w in tokens[offsets[d] : offsets[d + 1]]] for d in range(len(texts))]


def cut(text, **chosen):
    return " ".join(batch([text], **chosen)[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The CAT, the hat-stand; 2 B2B.", "the cat the hat stand 2 b2b"),
        ("cafe\u0301 CAFÉ caf&eacute; caf&#233;", "café café café café"),
        ("ﬁnance Ｆｉｎａｎｃｅ fi\u00adnance fi\u200dnance", "finance finance finance finance"),
        ("we’ve we've WE&#39;VE ‘quoted’ 'quoted'", "we've we've we've quoted quoted"),
        ("Ann's Ann’s dogs' l'homme qu’il o'clock", "ann ann dogs homme il o'clock"),
        ("new_york _stress_ a__b", "new_york stress a b"),
        ("हिन्दी भाषा। مُحَمَّد كتـــاب", unicodedata.normalize("NFC", "हिन्दी भाषा مُحَمَّد كتاب")),
        ("İstanbul STRAßE ΟΔΟΣ", "istanbul straße οδος"),
        ("学生在北京，用iPhone。", "学生 在 北京 用 iphone"),
        ("東京で猫とｺｰﾋｰ", "東京 で 猫 と コーヒー"),
        ("ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ"),
        ("one<br /><br/>two <a href='x y' hidden>three</a> &lt;p&gt;four", "one two three four"),
        ("<!DOCTYPE><![CDATA[one]]>", "one"),
        ("if a<b and c>d", "if a b and c d"),
        ("see https://x.org/a?b=c, WWW.x.org (jo.e+f@mail.x.org) mailto:a@b.c now", "see now"),
        ("见http://x.cn/a北京 @name awww. nice", "见 北京 name awww nice"),
        ("dash—here\u00a0there\u200bnow™ 😀\ufe0f", "dash here there now"),
    ],
)
def test_words(text, expected):
    assert cut(text) == expected


def test_settings():
    assert cut("Big <b>Über</b>", keep_case=True) == "Big Über"
    assert cut("<b>a@b.org</b>", keep_markup=True) == "b a b org b"
    assert cut("#Tag x-Ray ﬁx <b>", token_pattern=r"#?[a-z]+(-[a-z]+)?") == "#tag x-ray fix"


@settings(max_examples=150)
@given(st.lists(texts, max_size=4), st.booleans())
def test_the_kernel_agrees_with_the_rules_one_text_at_a_time(texts, keep_case):
    tokenizer = Tokenizer(TextSettings(keep_case=keep_case))
    expected = [[word for _, _, word in tokenizer.spans(text)] for text in texts]
    assert batch(texts, keep_case=keep_case) == expected


@settings(max_examples=100)
@given(texts, st.sampled_from([None, r"\w+"]))
def test_spans_are_in_order_and_inside_the_text(text, pattern):
    spans = Tokenizer(TextSettings(token_pattern=pattern)).spans(text)
    assert [word for _, _, word in spans] == batch([text], token_pattern=pattern)[0]
    assert all(0 <= start <= stop <= len(text) and word for start, stop, word in spans)
    assert [start for start, _, _ in spans] == sorted(start for start, _, _ in spans)


@given(st.text("abéüñçÅǺ한글が ,'", max_size=30))
def test_composed_and_decomposed_text_agree(text):
    assert cut(unicodedata.normalize("NFD", text)) == cut(unicodedata.normalize("NFC", text))


@given(st.text("abXY09 .,-\n", max_size=60))
def test_ascii_is_what_a_regular_expression_finds(text):
    assert cut(text).split() == re.findall("[a-z0-9]+", text.lower())


@given(texts.filter(lambda text: "\0" not in text))
def test_pretokenized_text_is_only_split(text):
    assert batch([text], pretokenized=True) == [text.split()]


def test_the_table_numbers_as_a_dict_does():
    strings = [f"{'a long prefix' * (n % 3)}{n * n % 1999}" for n in range(9000)] + [""]
    table, numbers = StringTable(), {}
    expected = [numbers.setdefault(each, len(numbers)) for each in strings]
    assert table.add(Strings.of(strings)).tolist() == expected
    assert list(table.strings()) == list(numbers)
    assert table.find(Strings.of(["0", "absent", "0\0"])).tolist() == [0, -1, -1]


def test_stop_words_are_spelt_as_tokens_are():
    assert set(function_words()) == set(LANGUAGES)
    assert [w for words in function_words().values() for w in words if normalised(w) != w] == []
