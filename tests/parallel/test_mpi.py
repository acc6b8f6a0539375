"""Real jobs on this machine. Those that need MPI are run by `make test-mpi`."""

import signal
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from tests.planted import planted
from tests.processes import COMMAND, ENVIRONMENT, hidden_files

MPIEXEC = Path(sys.executable).with_name("mpiexec")
MODEL, CHECKPOINT = Path("m.model"), Path(".m.model.checkpoint")
mpi = pytest.mark.mpi


@pytest.fixture(scope="module")
def lines():
    return planted(topics=8, words=900, documents=1500, length=300).lines()


@pytest.fixture
def fit(lda, lines):
    """A corpus with work for more than three ranks."""
    Path("texts.txt").write_text("\n".join(lines))
    lda("tokenize", "texts.txt", "--lines", "-o", "texts.corpus")
    return ["fit", "texts.corpus", "-o", MODEL]


def launch(ranks, *arguments, command=COMMAND):
    command = [MPIEXEC, "-n", ranks, *command, *arguments, "--mpi"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(list(map(str, command)), env=ENVIRONMENT, **pipes)


def finish(job):
    try:
        out, err = job.communicate(timeout=120)
    finally:
        job.kill()
    return job.returncode, out, err


def writing_to(output, command):
    assert "-o" in command
    return [output if flag == "-o" else each for flag, each in pairwise(["", *command])]


def alone(lda, *arguments):
    """What one machine writes."""
    out = lda(*writing_to("alone.model", arguments)).out
    return out, Path("alone.model").read_bytes()


@mpi
@pytest.mark.parametrize(
    ("ranks", "flags"),
    [
        (1, []),
        (2, ["--threads", 2, "--holdout", 0.1]),
        (3, ["--checkpoint-every", 0]),
        (3, ["-k", 600]),
    ],
)
def test_the_same_bytes_on_any_ranks(lda, fit, ranks, flags):
    command = [*fit, "--iterations", 12, *flags]
    out, expected = alone(lda, *command)
    assert finish(launch(ranks, *command)) == (0, out, "")
    assert (MODEL.read_bytes(), hidden_files()) == (expected, [])


@mpi
@pytest.mark.parametrize("lengths", [[9] * 10, [400_000, 0, 5, 0, 7, 0, 0, 3]])
def test_more_ranks_than_there_is_work_for(lda, lines, lengths):
    words = " ".join(lines).split()
    Path("texts.txt").write_text(
        "".join(" ".join(words[n : 2 * n] or words[:n]) + "\n" for n in lengths)
    )
    command = ["fit", "texts.txt", "--lines", "--pretokenized", "--iterations", 4, "-o", MODEL]
    _, expected = alone(lda, *command)
    assert finish(launch(3, *command)) == (0, "", "")
    assert MODEL.read_bytes() == expected


@mpi
def test_an_update_has_the_same_bytes(lda, fit, lines):
    lda(*fit, "-k", 8, "--iterations", 40)
    Path("more.txt").write_text("\n".join(f"{line} quasar" for line in lines[:50]))
    command = ["fit", "texts.txt", "more.txt", "--lines", "--from", MODEL, "-o", MODEL]
    _, expected = alone(lda, *command)
    for _ in range(2):
        assert finish(launch(2, *command)) == (0, "", "")
        assert MODEL.read_bytes() == expected


@mpi
def test_a_checkpoint_serves_any_number_of_ranks(lda, fit):
    command = [*fit, "--iterations", 4]
    _, expected = alone(lda, *command)
    lda(*command, "--max-time", 1e-6, status=75)
    for done, ranks in enumerate([3, 2, 3], start=2):
        status, _, err = finish(launch(ranks, *command, "--max-time", 1e-6))
        assert (status, err.count(f"stopped for --max-time at iteration {done};")) == (75, 1)
    assert lda(*command).err == ""
    assert MODEL.read_bytes() == expected


@mpi
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_rank_that_is_killed_ends_the_job_and_the_rerun_resumes(lda, fit, number):
    command = [*fit, "--iterations", 40, "--checkpoint-every", 0]
    _, expected = alone(lda, *command)
    job = launch(2, *command)
    while not CHECKPOINT.exists() and job.poll() is None:
        time.sleep(0.005)
    ranks = [each for each in psutil.Process(job.pid).children(True) if not each.children()]
    ranks[-1].send_signal(number)
    assert finish(job)[0] != 0
    assert not psutil.wait_procs(ranks, 30)[1]
    assert not MODEL.exists()
    status, _, err = finish(launch(3, *command, "-v"))
    assert (status, err.count("resuming from iteration")) == (0, 1)
    assert (MODEL.read_bytes(), hidden_files()) == (expected, [])


@mpi
def test_an_error_on_one_rank_ends_the_job(fit):
    failing = (
        "from mpi4py import MPI; from lda_cli.models.trainer import Trainer\n"
        "def advance(self): raise MemoryError\n"
        "if MPI.COMM_WORLD.rank == 1: Trainer.advance = advance\n"
        "from lda_cli.cli.main import main; main()"
    )
    status, _, err = finish(launch(2, *fit, command=[sys.executable, "-c", failing]))
    assert (status != 0, "out of memory" in err, MODEL.exists()) == (True, True, False)


@mpi
@pytest.mark.parametrize(
    ("flags", "output", "status", "cause"),
    [
        (["--model", "lsi"], MODEL, 2, "lsi is not distributed"),
        ([], "nowhere/m", 1, "the folder nowhere does not exist"),
        (["missing.txt"], MODEL, 1, "missing.txt"),
        (["-"], MODEL, 2, "ranks cannot share a pipe"),
    ],
)
def test_an_error_that_all_ranks_share_is_said_once(fit, flags, output, status, cause):
    code, _, err = finish(launch(2, *writing_to(output, fit), *flags))
    assert (code, len(err.splitlines()), cause in err) == (status, 1, True)


@mpi
@pytest.mark.parametrize("variable", ["SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"])
def test_a_launcher_that_does_not_fit_the_library_is_caught(fit, variable):
    command = [*COMMAND, *map(str, fit), "--mpi"]
    done = subprocess.run(command, env=ENVIRONMENT | {variable: "4"}, capture_output=True)
    assert (done.returncode, b"rank 0 of 1" in done.stderr, MODEL.exists()) == (2, True, False)


def test_without_mpi4py_the_install_command_is_given(lda, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    assert 'pip install ".[mpi]"' in lda("fit", "texts", "--mpi", "-o", MODEL, status=1).err
