"""Recognises the files that lda wrote, which a folder of documents may also hold."""

import os
import re
from pathlib import Path

from lda_cli.files.folders import exported_files
from lda_cli.files.storage import MAGIC

HEAD_BYTES = 2048
_HIDDEN = re.compile(r"\.lda-.*\.json|\..+\.(lock|partial|checkpoint)")
_LOG = re.compile(r"(?i)(?:^|[./])(?:log|(?:std)?(?:out|err))(?:\.\d+|\.txt)?$")
_MARKED = re.compile(
    re.escape(MAGIC) + rb'|<.{0,200}?<meta name="generator" content="lda">'
    rb"|<\?xml.{0,800}?<dc:title>lda</dc:title>|\x89PNG.{0,100}?tEXtSoftware\0lda"
    rb'|\{\s*"(generator":\s*"lda"|topic_term_dists")'
    rb"|perplexity +[\d,.]+ [^\n]*\nunigram baseline"
    rb"|lda: (warning|error): |iteration 1\niteration \d+:|Read [\d,]+ \w+: [\d,]+ tokens of "
    rb"|PK\x03\x04.{26}(topic_word|vocabulary|doc_topic|ids|alpha|topic_term_dists)\.npy",
    re.DOTALL,
)
_INFERRED = re.compile(rb"[^\n]{1,200}  tokens [\d,]+, unknown \d")
_COLUMNS = re.compile(
    rb"(\w+ )?("  # JSON may put its rows under a key
    rb"id (.* )?tokens unknown|id (name )?(time )?share (coherence|words)|rank id (.* )?distance"
    rb"|(.* )?documents topic_\d|perplexity standard_error|model topics perplexity"
    rb"|(word|id) tokens (.* )?topic_0|id name words share"
    rb"|key value kind (model|corpus)|kind (family topics|documents empty_documents))\b"
)
"""The first names in the tables of infer, topics, similar, perplexity, select, info, export."""
_TABLE = re.compile(rb"[\[{]|[^\n\t,]{1,80}+[\t,][\w\"]|[^\n]{1,400}+\n\xe2\x94\x80")
_PRINTED = re.compile(
    rb"(?![^\t]*\.(?:wav|mp[34]|flac|jpe?g|png)\t)"  # transcripts and captions are documents
    rb"([^\t\n\0]{1,400}?)(?:(?<=zip|tar|tgz)/[^\t\n]*|:\d+)?(?:#\d+)?\t[^\t\n.,]*(?:\n|\Z)"
)
_CELL = re.compile(rb"[^\t, ]+(?: [^\t, ]+)*")
_KEY = re.compile(rb'"([^"]*)":')


def starts_as_output(head: bytes) -> bool:
    """Whether a file that starts with these bytes is one of lda's."""
    if _MARKED.match(head) or (head.find(b"  tokens ", 0, 210) > 0 and _INFERRED.match(head)):
        return True
    if not _TABLE.match(head):
        return False
    head = head[:HEAD_BYTES]
    lines = head.replace("─".encode(), b"").split(b"\n", 3)[: 3 if head.startswith(b"key") else 1]
    names = _KEY.findall(head) if head[0] in b"[{" else _CELL.findall(b",".join(lines))
    return _COLUMNS.match(b" ".join(name.replace(b" ", b"_") for name in names)) is not None


def lists_tokens_of_its_neighbours(head: bytes, name: str, path: str) -> bool:
    """Whether the file that a walk calls `name` is what `tokenize --print` gave for that folder."""
    if head.find(b"\t", 0, 400) < 0 or not (line := _PRINTED.match(head)):
        return False
    first, folders = os.fsdecode(line[1]), Path(path).parents[: name.count("/") + 1]
    return any(os.path.isfile(folder / first) for folder in folders)  # noqa: PTH113


def is_empty_log(head: bytes, name: str) -> bool:
    """What a quiet run leaves where its messages were sent."""
    return not head and _LOG.search(name) is not None


def is_hidden_output(name: str) -> bool:
    return _HIDDEN.fullmatch(name) is not None


def written_by_lda(path: Path) -> bool:
    if is_hidden_output(path.name):
        return True
    with path.open("rb") as file:
        return starts_as_output(file.read(HEAD_BYTES)) or path.name in exported_files(path.parent)
