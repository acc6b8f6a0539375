"""Correlated and dynamic topics against topica and tomotopy, as whole processes run to their end.

Filters: ctm, lda-vem, dtm or addresses; `alone` leaves out the peers.
"""

import json
from functools import partial

import lda_cli
from benchmarks.corpora import CACHE, records
from benchmarks.harness import run_lda, show, wanted
from benchmarks.matrix.families import Input, fit_job
from benchmarks.matrix.race import Race

AP = Input("ap", 50, partial(records, "ap"))
PASSAGES = Input("passages", 10, partial(records, "sotu_passages"))


def addresses(topics: int = 20) -> None:
    """From raw text. A tenth of the addresses are held out whole."""
    CACHE.mkdir(parents=True, exist_ok=True)
    table, out = CACHE / "addresses.jsonl", CACHE / "addresses.model"
    table.write_text("".join(json.dumps(row) + "\n" for row in records("sotu")))
    dated, cut = ("dtm", "--time", "year", "--slice"), ("--passage-words", 200, "--holdout", 0.1)
    for flags in ("lda",), (*dated, "decade"), (*dated, "year"):
        process = run_lda("fit", table, "-k", topics, "-o", out, *cut, "--model", *flags)
        perplexity = lda_cli.load(out).header.holdout["perplexity"]
        case = " ".join([f"addresses K={topics}", flags[0], *flags[4:]])
        show(case, **process._asdict(), perplexity=perplexity)


def run(*filters: str) -> None:
    alone, filters = "alone" in filters, tuple(set(filters) - {"alone"})
    for family, data, raced in ("ctm", AP, True), ("lda-vem", AP, False), ("dtm", PASSAGES, True):
        if wanted(case := f"{family} {data.name} K={data.topics}", filters):
            Race(alone or not raced, patient=True).run(case, fit_job(family, data))
    if wanted("addresses", filters):
        addresses()
