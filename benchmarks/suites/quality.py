"""Time to the best peer's held-out perplexity after 1000 sweeps, and what the default fit reaches.

The peers take over an hour. With LDA_BENCH_REUSE_PEERS=1 their last runs are used again.
"""

import os
import pickle
from dataclasses import replace

from benchmarks.corpora import CACHE, split
from benchmarks.gibbs_ours import run_ours
from benchmarks.gibbs_peers import Job, Run, peers
from benchmarks.harness import show, wanted
from benchmarks.scoring import coherence, perplexity

LADDER = 100, 150, 200, 250, 300, 400, 500, 600, 700, 1000, 1500


def run(*filters: str) -> None:
    for name in "ap", "20news", "imdb":
        for topics in 50, 100:
            if wanted(case := f"{name} K={topics}", filters):
                race(case, Job(split(name), topics, 1000, learn_priors=True))


def peer_runs(job: Job) -> dict[str, Run]:
    files = {name: CACHE / f"{job.split.name}-{job.topics}-{name}.pkl" for name in peers()}
    if not os.environ.get("LDA_BENCH_REUSE_PEERS"):
        for name, run_peer in peers().items():
            files[name].write_bytes(pickle.dumps(run_peer(job)))
    return {name: pickle.loads(file.read_bytes()) for name, file in files.items() if file.exists()}


def race(case: str, job: Job) -> None:
    def scored(name: str, run: Run) -> float:
        score = perplexity(job.split, run.topic_word, run.alpha)
        npmi = coherence(job.split, run.topic_word)
        show(
            f"{case} {name}",
            sweeps=run.sweeps or job.sweeps,
            seconds=run.seconds,
            perplexity=score,
            NPMI=npmi,
        )
        return score

    target, seconds = min((scored(name, run), run.seconds) for name, run in peer_runs(job).items())
    scored("lda, default", run_ours(replace(job, sweeps=0)))
    for sweeps in LADDER:
        ours = run_ours(replace(job, sweeps=sweeps))
        if perplexity(job.split, ours.topic_word, ours.alpha) <= target:
            scored("lda, as good", ours)
            show(case, times_sooner=seconds / ours.seconds)
            return
    show(case, times_sooner="not reached")
