"""A default `lda fit` of every family, from the same tokens as its peers get.

| Input | Corpus | K |
| --- | --- | --- |
| small | the inaugural addresses, in passages | 13 |
| large | the State of the Union addresses, in passages | 37 |
| wide | half of the Daily Kos posts of the UCI collection | 230 |
| short | a third of the State of the Union addresses' sentences | 23 |
| long | those addresses whole | 23 |

The year is both the response and the time; the posts get made-up ones.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import lda_cli
from benchmarks import scoring
from benchmarks.corpora import CORPORA, records, tokenized
from benchmarks.matrix import family_peers
from benchmarks.matrix.race import FOLDER, OURS, Job, peer_command
from lda_cli.models.base import Evolves, ScoresWords
from lda_cli.models.registry import FAMILIES

FIELDS = {"response": "year", "time": "year", "slice": "decade"}
SHAPES = "wide", "short", "long"
MOST_SCORED = 250
SCORING_ALPHA = 0.1
"""Every tool's topics are scored under one prior, so that only the topics differ."""


def _passages(name: str, size: int = 200) -> list[dict]:
    return [
        {"text": " ".join(words[first : first + size]), "year": row["year"]}
        for row in records(name)
        for words in [row["text"].split()]
        for first in range(0, len(words), size)
    ]


def _posts() -> list[dict]:
    words = np.array((CORPORA / "bag-of-words/vocab.kos.txt").read_text().split())
    posts, numbers, counts = np.loadtxt(CORPORA / "bag-of-words/docword.kos.txt", int, skiprows=3).T
    ends = np.cumsum(np.bincount(posts, counts)[1:-1]).astype(int)
    texts = map(" ".join, np.split(words[np.repeat(numbers - 1, counts)], ends))
    return [{"text": text, "year": 1900 + row // 100} for row, text in enumerate(texts)][::2]


@dataclass
class Input:
    name: str
    topics: int
    rows: Callable[[], list[dict]]

    def file(self, part: str) -> Path:
        """`train` or `test`: JSON Lines of tokens and a year."""
        paths = {each: FOLDER / f"{self.name}.{each}.jsonl" for each in ("train", "test")}
        if not paths[part].exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            for path, rows in zip(paths.values(), tokenized(self.rows()), strict=True):
                kept = (
                    {"text": " ".join(row["words"]), "year": row.get("year", 0)} for row in rows
                )
                path.write_text("".join(json.dumps(row) + "\n" for row in kept))
        return paths[part]

    @cached_property
    def parts(self) -> dict[str, list[dict]]:
        lines = {part: self.file(part).read_text().splitlines() for part in ("train", "test")}
        lines["test"] = lines["test"][:: -(-len(lines["test"]) // MOST_SCORED)]
        return {part: list(map(json.loads, each)) for part, each in lines.items()}


INPUTS = [
    Input("small", 13, partial(_passages, "inaugural")),
    Input("large", 37, partial(_passages, "sotu")),
    Input("wide", 230, _posts),
    Input("short", 23, lambda: records("sotu-sentences")[::3]),
    Input("long", 23, partial(records, "sotu")),
]


def cases() -> Iterator[tuple[str, Callable[[], Job]]]:
    for data in INPUTS:
        for name in FAMILIES:
            yield f"family {name} {data.name}", partial(fit_job, name, data)
            if data.name == "large":
                yield f"family {name} large infer", partial(_infer, name, data)


def _model(name: str, data: Input) -> Path:
    return FOLDER / f"{data.name}.{name}.model"


def fit_job(name: str, data: Input) -> Job:
    keys, table, out = (
        FAMILIES[name].settings.__struct_fields__,
        data.file("train"),
        _model(name, data),
    )
    settings = {"model": name, "topics": data.topics} | {
        k: v for k, v in FIELDS.items() if k in keys
    }
    flags = [part for key, value in settings.items() for part in (f"--{key}", value)]
    results = {
        peer.__name__: FOLDER / f"{data.name}.{peer.__name__}.npz"
        for peer in family_peers.PEERS.get(name, ())
    }

    @cache
    def score(tool: str) -> str:
        result = _our_result(out, table) if tool == OURS else dict(np.load(results[tool]))
        if "labels" in result:
            vectors, _ = family_peers.vectors(data.parts["train"], log=True)
            return f"inertia {inertia(vectors, result['labels']):.4f}"
        if FAMILIES[name].model.SIGNED:
            return f"norm kept {_norm_kept(data, **result):.4f}"
        return f"perplexity {_perplexity(data, **result):.0f}"

    python = f"fit({table!r}, {out!r}, pretokenized=True, **{settings})"
    routine = data.name not in SHAPES
    return Job(
        ["fit", table, "--pretokenized", "-o", out, *flags],
        python if routine else None,
        {
            peer: peer_command(family_peers, peer, table, data.topics, result)
            for peer, result in results.items()
        },
        score,
        routine,
    )


def _infer(name: str, data: Input) -> Job:
    """`command infer` is the one that is raced."""
    model, table = _model(name, data), data.file("train")
    return Job(["infer", model, table], f"load({model!r}).infer({table!r})", None)


def _our_result(path: Path, table: Path) -> dict:
    fitted = lda_cli.load(path)
    model = fitted.model
    if not isinstance(model, ScoresWords) and not model.SIGNED:
        return {"labels": fitted.infer(table).proportions.argmax(1)}
    phi = model.topic_words_by_time if isinstance(model, Evolves) else model.topic_words
    return {"topic_word": phi, "words": list(fitted.vocabulary.words)}


def _perplexity(data: Input, topic_word: np.ndarray, words: list[str]) -> float:
    """Topics by decade score each held-out document in its own decade, or in the next."""
    phi = topic_word.reshape(-1, *topic_word.shape[-2:])
    decades = np.unique([row["year"] // 10 for row in data.parts["train"]])[: len(phi) - 1]
    held_out = data.parts["test"]
    slices = np.searchsorted(decades, [row["year"] // 10 for row in held_out])
    logs, tokens, alpha = [], [], np.full(phi.shape[1], SCORING_ALPHA)
    for at in np.unique(slices):
        own = [held_out[row]["text"].split() for row in np.flatnonzero(slices == at)]
        if scored := sum(len(each) // 2 for each in own):
            part, weights = SimpleNamespace(vocabulary=list(words), test=own), phi[at]
            logs.append(np.log(scoring.perplexity(part, weights / weights.sum(1)[:, None], alpha)))
            tokens.append(scored)
    return float(np.exp(np.average(logs, weights=tokens)))


def _norm_kept(data: Input, topic_word: np.ndarray, words: list[str]) -> float:
    """The share of the tf-idf vectors' squared length that lies along the axes."""
    vectors, _ = family_peers.vectors(data.parts["train"], log=False)
    return float(np.square(vectors @ topic_word[:, np.argsort(words)].T).sum() / vectors.shape[0])


def inertia(vectors, labels: np.ndarray) -> float:
    """The mean squared distance of a unit-length row from its cluster's mean."""
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    sums = (members @ vectors).toarray()
    return float(1 - ((sums**2).sum(1) / members.sum(1).clip(1)).sum() / len(labels))
