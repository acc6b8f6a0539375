"""The commands that use a model, on raw IMDB reviews and a model of them."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks.gibbs_peers import mallet_command
from benchmarks.harness import run_lda, run_process
from benchmarks.matrix import command_peers
from benchmarks.matrix.command_peers import COUNTS_TO_TRY, QUERY, SWEEPS, TOPICS
from benchmarks.matrix.formats import SIZES, source
from benchmarks.matrix.race import FOLDER, Job, peer_command

OUT = FOLDER / "out"
PEERS = {
    "topics": "tomotopy_topics",
    "info": "tomotopy_info",
    "infer": "sklearn_infer",
    "words": "tomotopy_words",
    "perplexity": "sklearn_perplexity",
    "marginal": "MALLET",
    "select": "tomotopy_select",
    "report": "tomotopy_pyldavis",
    "similar": "tomotopy_similar",
    "npz": "tomotopy_npz",
    "mallet": "MALLET",
    "simulate": None,
}


def cases() -> Iterator[tuple[str, Callable[[], Job]]]:
    for name in PEERS:
        for size in SIZES:
            yield f"command {name} {size}", partial(_job, name, size)


def _job(name: str, size: str) -> Job:
    shutil.rmtree(OUT, ignore_errors=True)
    arguments, python = _ours(size)[name]
    if not (peer := PEERS[name]):
        return Job(arguments, python, {})
    if peer == "MALLET":
        peers = {peer: _mallet(name, size)} if shutil.which("mallet") else None
        return Job(arguments, python, peers)
    tool, text = peer.partition("_")[0], source(size, "lines")
    if not (model := FOLDER / f"{size}.{tool}").exists():
        run_process(*peer_command(command_peers, f"fit_{tool}", text, model, OUT))
    command = peer_command(command_peers, peer, text, model, FOLDER / "out.peer")
    return Job(arguments, python, {peer: command})


@cache
def _ours(size: str) -> dict[str, tuple[list, str]]:
    model, text = FOLDER / f"{size}.model", source(size, "csv")
    run_lda("fit", text, "-k", TOPICS, "--iterations", SWEEPS, "-o", model)
    loaded, npz, page = f"load({model!r})", OUT.with_suffix(".npz"), OUT.with_suffix(".html")
    return {
        "topics": (["topics", model], f"{loaded}.topics()"),
        "info": (["info", model], f"{loaded}.header"),
        "infer": (["infer", model, text], f"{loaded}.infer({text!r})"),
        "words": (["infer", model, text, "--words"], f"{loaded}.infer({text!r}, words=True)"),
        "perplexity": (["perplexity", model, text], f"{loaded}.perplexity({text!r})"),
        "marginal": (
            ["perplexity", model, text, "--method", "marginal"],
            f"{loaded}.perplexity({text!r}, method='marginal')",
        ),
        "select": (
            ["select", text, "-k", ",".join(map(str, COUNTS_TO_TRY)), "--iterations", SWEEPS],
            f"select({text!r}, topics={COUNTS_TO_TRY}, iterations={SWEEPS})",
        ),
        "report": (["report", model, text, "-o", page], f"{loaded}.report({page!r}, {text!r})"),
        "similar": (["similar", model, QUERY], f"{loaded}.similar({QUERY!r})"),
        "npz": (["export", model, "-o", npz], f"{loaded}.export({npz!r})"),
        "mallet": (
            ["export", model, text, "--format", "mallet", "-o", OUT],
            f"{loaded}.export({OUT!r}, {text!r}, format='mallet')",
        ),
        "simulate": (
            ["simulate", model, "-n", SIZES[size], "-o", OUT],
            f"simulate({model!r}, {OUT!r}, documents={SIZES[size]})",
        ),
    }


def _mallet(name: str, size: str) -> tuple[object, ...]:
    def file(kind: str) -> Path:
        return FOLDER / f"{size}.mallet-{kind}"

    def importing(output: Path, *options: object) -> list[str]:
        lines = "--input", source(size, "lines"), "--line-regex", "^(.*)$", "--data", 1
        fields = "--name", 0, "--label", 0, "--output", output
        return mallet_command("classify.tui.Csv2Vectors", *lines, *fields, *options)

    def quietly(*commands: list[str]) -> tuple[object, ...]:
        return "sh", "-c", " && ".join(f"{shlex.join(each)} 2>&1" for each in commands)

    training = partial(mallet_command, "topics.tui.TopicTrainer", "--num-threads", 2)
    if not file("model").exists():
        sizes = "--input", file("corpus"), "--num-topics", TOPICS, "--num-iterations", SWEEPS
        saved = "--output-model", file("model"), "--evaluator-filename", file("evaluator")
        corpus = importing(file("corpus"), "--keep-sequence", "--remove-stopwords")
        run_process(*quietly(corpus, training(*sizes, *saved)))
    if name == "marginal":
        scored = "--input", file("new"), "--evaluator", file("evaluator"), "--num-particles", 100
        return quietly(
            importing(file("new"), "--use-pipe-from", file("corpus")),
            mallet_command("topics.tui.EvaluateTopics", *scored, "--output-prob", "-"),
        )
    tables = "--output-topic-keys", "--output-doc-topics", "--output-state"
    tables += "--topic-word-weights-file", "--word-topic-counts-file"
    outputs = (part for flag in tables for part in (flag, file(flag[2:])))
    return quietly(training("--input-model", file("model"), "--no-inference", *outputs))
