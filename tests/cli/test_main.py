"""Shell manners, through real processes."""

import os
import pty
import subprocess
import sys

import pytest

from lda_cli.cli.main import COMMANDS
from tests.planted import planted

LDA = [sys.executable, "-m", "lda_cli"]


def run(*arguments, **options):
    return subprocess.run([*LDA, *map(str, arguments)], **{"capture_output": True} | options)


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    return planted().write_folder(tmp_path_factory.mktemp("main") / "texts")


@pytest.fixture(scope="module")
def model(texts):
    path = texts.parent / "m.model"
    done = run("fit", texts, "-k", 4, "-o", path, env=os.environ | {"LC_ALL": "C"})
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    return path


def test_help_imports_no_numerics():
    script = "import sys; from lda_cli.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    for arguments in ["--help"], ["fit", "--help"]:
        printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
        assert not {"numpy", "scipy", "rich"} & set(printed.splitlines()[-1].split())


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_in_its_help(lda, command):
    assert f"  lda {command} " in lda(command, "--help").out == lda("help", command).out


def test_a_misspelt_command_or_flag_gets_one_line(lda):
    assert "did you mean topics?" in lda("topcs", status=2).err
    message = lda("fit", "x", "-o", "m", "--iteration", 3, status=2).err
    assert "--iterations" in message
    assert message.count("\n") == 1


def test_a_closed_pipe_is_silent(model):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("topics", model, capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_standard_output_is_an_error(model):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = run("topics", model, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr
    assert done.stderr.count(b"\n") == 1


def test_a_terminal_gets_a_progress_bar(texts, tmp_path):
    screen, terminal = pty.openpty()
    command = [*LDA, "fit", texts, "-k", "4", "--iterations", "50", "-o", tmp_path / "m"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        shown = b""
        while b"Stopped" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"50/50" in shown
    assert b"tokens/s" in shown


@pytest.mark.parametrize(
    ("words", "expected"), [("lda to", "plain,topics"), ("lda fit --iter", "plain,--iterations")]
)
def test_shell_completion(words, expected):
    cursor = str(words.count(" "))
    asked = {"_LDA_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": cursor}
    assert expected in run(env=os.environ | asked, text=True).stdout.splitlines()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing"], 1, "missing"),
        (["empty"], 1, "empty"),
        (["stop.txt", "--lines"], 1, "no words"),
        (["texts", "-k", 0], 2, "--topics"),
        (["texts", "--alpha", -1], 2, "--alpha"),
        (["texts", "--beta", "inf"], 2, "--beta"),
        (["texts", "--set", "model.topcs=3"], 2, "model.topics"),
        (["texts", "-c", "absent.yaml"], 2, "absent.yaml"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(lda, tmp_path, arguments, status, cause):
    planted(documents=10).write_folder(tmp_path / "texts")
    (tmp_path / "empty").mkdir()
    (tmp_path / "stop.txt").write_text("the and of\nit is the\n")
    before = set(tmp_path.iterdir())
    outcome = lda("fit", *arguments, "-o", "m", status=status)
    assert cause in outcome.err
    assert (outcome.out, outcome.err.count("\n")) == ("", 1)
    assert set(tmp_path.iterdir()) == before


def test_closed_streams_stop_only_a_command_that_needs_them(lda, tmp_path):
    planted(documents=10).write_folder(tmp_path / "texts")
    script = '"$0" -m lda_cli fit texts -o m <&- >&- 2>&- && "$0" -m lda_cli topics m >&-'
    done = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, check=False)
    assert (tmp_path / "m").exists()
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_every_command_takes_threads_and_a_seed(lda):
    for command in COMMANDS:
        lda(command, "--threads", 1, "--seed", 1, "--help")


def test_a_refused_flag_is_named_as_typed(lda):
    outcome = lda("fit", "texts", "--model", "lsi", "--no-average", "-o", "m", status=2)
    assert "--no-average does not apply" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "-c", "a.yaml", "--config", "b.yaml"], "-c is given more than once"),
        (["fit", "--metadata", "a.csv", "--metadata", "b.csv"], "--metadata is given more than"),
        (["fit", "-k", ""], "-k is empty"),
        (["fit", "--seed="], "--seed is empty"),
        (["select", "-k", ""], "-k is empty"),
        (["infer", "m.model", "--shard", ""], "--shard is empty"),
    ],
)
def test_no_flag_goes_unheeded(lda, arguments, message):
    assert message in lda(*arguments, ".", "-o", "m.model", status=2).err
