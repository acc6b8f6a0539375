"""Rough topics from which to start a Gibbs chain.

From a random start, a fit often ends with two true topics in one and another split in two, and
no small step mends that. So this looks for more topics than are wanted, under pseudo-counts
large enough to flatten poor modes, and then merges those that are most nearly one.

Those pseudo-counts also give each word to too few topics. The sampler undoes that, and EM cannot.
"""

from typing import Any

import numpy as np

from lda_cli.arrays import Array, Floats
from lda_cli.models.em.estep import EStep
from lda_cli.models.em.mode import ModeSearch
from lda_cli.models.gibbs.model import GibbsModel
from lda_cli.models.proportions import normalised
from lda_cli.models.trainer import Task, WarmStart

STEPS = 24
MOST_SPARE_TOPICS = 50
MOST_TOPICS_TO_MERGE = 500
WORD_COUNT = 0.01
# A document's pseudo-counts start at three typical lengths in all, are held, and then fall.
FIRST_LENGTHS = 3
MOST_FIRST_TOKENS = 500
HELD_SHARE = 0.3
FALL = 0.05
FIRST_ALPHA_SUM = 5
MOST_WORK_AT_ONCE = 5 * 10**7
"""Tokens × topics, for a search that nothing can interrupt."""


def sampler_start(task: Task[Any]) -> WarmStart | None:
    """Rough topics for a Gibbs sampler to continue. None where they would take long to find."""
    if len(task.documents.tokens) * task.topics > MOST_WORK_AT_ONCE:
        return None
    n, c = _merged_counts(_annealed(task), task.topics)
    words, topics = np.nonzero(c > 0.5)
    arrays: dict[str, Array] = {
        "alpha": np.full(task.topics, FIRST_ALPHA_SUM / task.topics, np.float32),
        "beta": np.array(WORD_COUNT, np.float32),
        "count_words": words.astype(np.int32),
        "count_topics": topics.astype(np.uint16),
        "counts": np.rint(c[words, topics]).astype(np.int32),
    }
    model = GibbsModel(arrays, task.settings)
    return WarmStart(model, lambda rows: normalised(n[rows], arrays["alpha"]))


def _annealed(task: Task[Any]) -> ModeSearch:
    """A search with topics to spare, from topics that are nearly alike."""
    documents, lengths, topics = task.documents, task.documents.lengths, task.topics
    if 1 < topics <= MOST_TOPICS_TO_MERGE:
        topics += min(-(-topics // 2), MOST_SPARE_TOPICS)
    c = np.random.default_rng(task.seed).random((documents.n_words, topics), np.float32)
    c += 0.5
    c *= task.vocabulary.frequencies[:, None] / topics
    n = np.broadcast_to(lengths[:, None] / topics, (len(documents), topics))
    search = ModeSearch(EStep(documents, task.workers), n, c)
    first = min(FIRST_LENGTHS * float(np.median(lengths[lengths > 0])), MOST_FIRST_TOKENS)
    for step in range(STEPS):
        fallen = max(step / STEPS - HELD_SHARE, 0) / (1 - HELD_SHARE)
        search.step(first * FALL**fallen / topics, WORD_COUNT)
    return search


def _merged_counts(search: ModeSearch, topics: int) -> tuple[Floats, Floats]:
    """n and C, after merging the pair that costs the least likelihood until `topics` are left.

    A merger costs about the entropy of the choice between the two, less the share of it that is
    saved because they have the same words, or the same documents (Bhattacharyya's overlap).
    """
    n, c = search.theta.counts, search.phi.counts
    if (found := n.shape[1]) == topics:
        return n, c
    sizes = c.sum(0, np.float64) + 1e-9
    roots = (np.sqrt(counts / sizes.astype(np.float32)) for counts in (n, c))
    overlap = np.array([each.T @ each for each in roots], np.float64).sum(0)
    members, left = np.eye(found, dtype=np.float32), np.ones(found, bool)
    for _ in range(found - topics):
        pairs, own = sizes[:, None] + sizes, sizes * np.log(sizes)
        costs = (pairs * np.log(pairs) - own[:, None] - own) * (1 - overlap)
        costs[~np.triu(np.outer(left, left), 1)] = np.inf
        kept, gone = divmod(int(costs.argmin()), found)
        both = [kept, gone]
        overlap[kept] = overlap[:, kept] = np.average(overlap[both], axis=0, weights=sizes[both])
        sizes[kept] += sizes[gone]
        members[:, kept] += members[:, gone]
        left[gone] = False
    return n @ members[:, left], c @ members[:, left]
