"""The scores of each family and topic count across seeds, and the one to recommend."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from lda_cli.arrays import Ints
from lda_cli.evaluate.perplexity import error_per_token
from lda_cli.files.cells import printable
from lda_cli.selection.fits import Fit

Row = dict[str, Any]
PREDICTION_SCORES = ("r2", "accuracy")
FEW_DOCUMENTS = 10
LEAST_GAIN = 0.01
"""A perplexity lower by less than this share is not worth more topics, however sure it is."""


def compared(fits: Sequence[Fit], families: Sequence[str]) -> list[Row]:
    """A row for each family and topic count, with the means over its seeds."""
    groups: dict[tuple[int, int], dict[int, Fit]] = {}
    for fit in sorted(fits, key=lambda fit: fit.job):
        key = families.index(fit.job.family), len(fit.top_words)
        groups.setdefault(key, {}).setdefault(fit.job.seed, fit)
    added = [name for name in PREDICTION_SCORES if any(name in fit.holdout for fit in fits)]
    return [_row(list(groups[key].values()), added) for key in sorted(groups)]


def stability(one: Ints, other: Ints) -> float:
    """The share of top words that two fits' topics have in common, when best paired off."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csr_array

    shape = len(one), int(max(one.max(), other.max())) + 1
    starts = np.arange(0, one.size + 1, one.shape[1])
    first, second = (
        csr_array((np.ones(top.size, np.uint8), top.ravel(), starts), shape) for top in (one, other)
    )
    common = (first @ second.T).toarray()
    return float(common[linear_sum_assignment(common, maximize=True)].sum() / one.size)


def recommended(rows: Sequence[Row], fits: Sequence[Fit]) -> tuple[Row, str]:
    """The row to go with, and why."""
    scored = [row for row in rows if row["perplexity"] is not None]
    if len(rows) == 1:
        return rows[0], "it is the only one tried; give -k several counts to compare them"
    if not scored:
        chosen = max(rows, key=lambda row: row["coherence"])
        return chosen, "its topics are the most coherent, and there is no perplexity to go by"
    best = min(scored, key=lambda row: row["perplexity"])
    near = [row for row in scored if not _is_worse(row, best, fits)]
    chosen = min(near, key=lambda row: (row["topics"], row["perplexity"]))
    counts = [row["topics"] for row in scored if row["model"] == chosen["model"]]
    if chosen is not best:
        reason = (
            f"it has the fewest topics of those within {LEAST_GAIN:.0%}, or within chance, of the "
            f"lowest held-out perplexity ({best['model']} with {best['topics']:,})"
        )
    elif len(counts) > 1 and chosen["topics"] == max(counts):
        reason = "it has the lowest held-out perplexity, which more topics may lower further"
    else:
        reason = "it has the lowest held-out perplexity"
    readable = max(scored, key=lambda row: row["coherence"])
    if readable is not chosen:
        reason += f"; {readable['model']} with {readable['topics']:,} is the most coherent"
    if (held := max(fit.holdout.get("documents", 0) for fit in fits)) < FEW_DOCUMENTS:
        reason += f"; with only {held} held out, that is a rough guide"
    return chosen, reason


def _is_worse(row: Row, best: Row, fits: Sequence[Fit]) -> bool:
    """By more than two standard errors of the difference, which pairs the two by document."""
    own, bests = (
        [
            fit.by_document
            for fit in fits
            if fit.by_document
            and (fit.job.family, len(fit.top_words)) == (each["model"], each["topics"])
        ]
        for each in (row, best)
    )
    own_logs, best_logs = (np.mean([s.log_likelihoods for s in each], 0) for each in (own, bests))
    losses, sizes = best_logs - own_logs, own[0].scored
    return bool(losses.sum() / sizes.sum() > max(LEAST_GAIN, 2 * error_per_token(losses, sizes)))


def _row(fits: Sequence[Fit], added: Sequence[str]) -> Row:
    def mean(name: str) -> float | None:
        values = [fit.holdout.get(name) for fit in fits]
        return None if None in values else fmean(fit.holdout[name] for fit in fits)

    agreement = [stability(a.top_words, b.top_words) for a, b in combinations(fits, 2)]
    best = min(fits, key=lambda fit: fit.holdout.get("perplexity", -fit.coherence))
    return {
        "model": best.job.family,
        "topics": len(best.top_words),
        "perplexity": mean("perplexity"),
        "standard_error": mean("standard_error"),
        "coherence": fmean(fit.coherence for fit in fits),
        "stability": fmean(agreement) if agreement else None,
        **{name: mean(name) for name in added},
        "seeds": len(fits),
        "best_seed": best.job.seed,
        "file": printable(str(best.path)) if best.path else None,
    }
