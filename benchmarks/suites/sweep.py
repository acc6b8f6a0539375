"""Tokens a second in the first sweeps, on two threads, with the same tokens and fixed priors."""

from dataclasses import replace

from benchmarks.corpora import CACHE, split
from benchmarks.gibbs_ours import run_ours
from benchmarks.gibbs_peers import Job, peers
from benchmarks.harness import run_lda, show, wanted

CASES = {
    "20news": (2, 20, 50, 100, 200, 300, 500, 1000),
    "imdb": (20, 50, 100, 200, 300, 1000),
    "inaugural": (20, 100, 1000),
    "sotu": (20, 100, 1000),
    "sotu-sentences": (20, 100, 1000),
}
SWEEPS = {"imdb": 50}
PROCESS_SWEEPS = 300


def run(*filters: str) -> None:
    for name, counts in CASES.items():
        for topics in counts:
            if wanted(case := f"{name} K={topics}", filters):
                race(case, Job(split(name), topics, SWEEPS.get(name, 100)))


def race(case: str, job: Job) -> None:
    work = job.split.tokens * job.sweeps / 1e6
    ours = run_ours(job)
    show(f"{case} lda", M_tokens_a_second=work / ours.seconds, log_likelihood=ours.log_likelihood)
    best = 0.0
    for name, run_peer in peers().items():
        if name == "tomotopy" and job.topics > 300:
            continue  # its rate falls as 1/K, and it is last by then
        theirs = run_peer(job)
        best = max(best, work / theirs.seconds)
        show(
            f"{case} {name}",
            M_tokens_a_second=work / theirs.seconds,
            log_likelihood=theirs.log_likelihood,
        )
    ratios = {"ratio": work / ours.seconds / best}
    if job.topics <= 100:
        ratios["two_threads_over_one"] = run_ours(replace(job, threads=1)).seconds / ours.seconds
        process = run_lda(
            *(
                "fit",
                job.split.train_file,
                "--lines",
                "--pretokenized",
                "-o",
                CACHE / "sweep.model",
            ),
            *("-k", job.topics, "--iterations", PROCESS_SWEEPS, "--threads", job.threads),
            *("--alpha", f"{job.alpha_sum}/K", "--beta", job.beta),
        )
        ratios["ratio_as_a_process"] = (
            job.split.tokens * PROCESS_SWEEPS / 1e6 / process.seconds / best
        )
    show(case, **ratios)
