import os
import random
import signal
import stat
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
import pytest

import lda_cli
from lda_cli.config.fit import parse_duration
from lda_cli.files.storage import Container, write_container
from lda_cli.training import pauses
from tests.processes import (
    NOBODY,
    as_ordinary_user,
    at_call,
    forked,
    hidden_files,
    on_calls,
    signalled,
    with_room_for,
)
from tests.training.conftest import LINES, write_table

MODEL, CHECKPOINT = Path("m.model"), Path(".m.model.checkpoint")
ONE_STEP = ["--max-time", 1e-6]
KILL_POINTS = {"advance", "flock", "write", "fsync", "replace", "unlink"}


@pytest.fixture
def command(fit):
    return [*fit, "-k", 4, "--iterations", 12, "-o", MODEL]


@pytest.fixture
def unbroken(lda, command):
    """The model's bytes. An older model is left in its place."""
    lda(*command)
    expected = MODEL.read_bytes()
    lda(*command, "--seed", 1)
    return expected


def assert_finishes(lda, command, unbroken):
    outcome = lda(*command)
    assert MODEL.read_bytes() == unbroken
    assert hidden_files() == []
    return outcome


def test_every_family_resumes_after_any_iteration_to_the_same_bytes(lda, fit, family_flags):
    command = [*fit, *family_flags, "--iterations", 4, "-o", MODEL]
    lda(*command)
    unbroken, iterations = MODEL.read_bytes(), lda_cli.load(MODEL).header.iterations
    MODEL.unlink()
    for done in range(1, iterations + 1):
        assert f"at iteration {done};" in lda(*command, *ONE_STEP, status=75).err
        assert not MODEL.exists()
    assert assert_finishes(lda, [*command, *ONE_STEP], unbroken).err == ""


def test_a_fit_with_a_stopping_rule_resumes_on_other_threads(lda, fit):
    command = [*fit, "-o", MODEL]
    lda(*command)
    unbroken = MODEL.read_bytes()
    forked(*command, before=at_call({"advance"}, 37, signalled(signal.SIGTERM)))
    outcome = assert_finishes(lda, [*command, "--threads", 3, "-v"], unbroken)
    assert "resuming from iteration 37" in outcome.err


@pytest.mark.parametrize("number", pauses.SIGNALS)
def test_a_signal_saves_a_checkpoint(lda, command, unbroken, number):
    old = MODEL.read_bytes()

    def before():
        signal.signal(number, signal.SIG_DFL)
        at_call({"advance"}, 7, signalled(number))()

    stopped = forked(*command, before=before)
    assert stopped.status == 128 + number
    assert f"stopped by {number.name} at iteration 7; progress is saved" in stopped.err
    assert (MODEL.read_bytes(), hidden_files()) == (old, [CHECKPOINT.name])
    assert "resuming from iteration 7" in assert_finishes(lda, [*command, "-v"], unbroken).err


def test_an_ignored_signal_stays_ignored(command):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        at_call({"advance"}, 7, signalled(signal.SIGHUP))()

    assert forked(*command, before=nohup).status == 0


def test_ctrl_c_in_python_saves_and_raises_keyboard_interrupt(fit):
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        lda_cli.fit("texts.csv", MODEL, watch=lambda _: signal.raise_signal(signal.SIGINT))
    assert signal.signal(signal.SIGINT, old) is signal.default_int_handler
    assert hidden_files() == [CHECKPOINT.name]


@pytest.mark.parametrize("count", [3, pytest.param(50, marks=pytest.mark.slow)])
def test_sigkill_anywhere_keeps_the_old_model_and_the_result(lda, command, unbroken, count):
    command, old, left = [*command, "--checkpoint-every", 0], MODEL.read_bytes(), set()
    last = len(forked(*command, before=on_calls(KILL_POINTS, lambda: sys.stderr.write("."))).err)
    # The last few are those of renaming the model and tidying up.
    points = [*random.Random(0).sample(range(1, last), count), *range(last, last - 8, -2)]
    # At the first fsync there is sure to be a partial file.
    for names, point in [({"fsync"}, 1), *((KILL_POINTS, point) for point in points)]:
        MODEL.write_bytes(old)
        before = at_call(names, point, signalled(signal.SIGKILL))
        assert forked(*command, before=before).status == -signal.SIGKILL
        assert MODEL.read_bytes() in (old, unbroken)
        left.update(hidden_files())
        assert assert_finishes(lda, command, unbroken).err == ""
    assert left == {".m.model.checkpoint", ".m.model.lock", ".m.model.partial"}


@pytest.mark.parametrize("points", [3, pytest.param(50, marks=pytest.mark.slow)])
def test_a_full_disk_keeps_the_old_model_and_checkpoint(lda, command, unbroken, points):
    old = MODEL.read_bytes()
    for size in random.Random(0).sample(range(len(unbroken)), points):
        MODEL.write_bytes(old)
        lda(*command, *ONE_STEP, status=75)
        full = forked(*command, "--checkpoint-every", 0, before=with_room_for(size))
        assert full.status == 1
        assert full.err.splitlines()[-1].startswith("lda: error: cannot write m.model: ")
        assert full.err.count("no checkpoint was saved") <= 1
        assert (MODEL.read_bytes(), hidden_files()) == (old, [CHECKPOINT.name])
        assert assert_finishes(lda, command, unbroken).err == ""


@pytest.mark.parametrize("step", [None, 5])
def test_a_read_only_folder_keeps_the_old_model(lda, command, unbroken, monkeypatch, step):
    old, texts = MODEL.read_bytes(), Path("texts.csv").read_bytes()
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to other users
        monkeypatch.chdir(name)
        Path().chmod(0o777)
        Path("texts.csv").write_bytes(texts)
        MODEL.write_bytes(old)
        forked(*command, *ONE_STEP)
        if os.geteuid() == 0:
            os.chown(name, NOBODY, NOBODY)

        def lock_folder():
            Path().chmod(0o555)

        def before():
            as_ordinary_user()
            at_call({"advance"}, step, lock_folder)() if step else lock_folder()

        refused = forked(*command, "--checkpoint-every", 0, before=before)
        assert refused.status == 1
        assert "cannot write m.model: its folder is read-only" in refused.err.splitlines()[-1]
        assert MODEL.read_bytes() == old
        Path().chmod(0o777)
        assert assert_finishes(lda, command, unbroken).err == ""


def test_checkpoints_start_after_a_minute_and_max_time_is_kept(fit, monkeypatch):
    start, clock, seen = time.monotonic(), [0.0], []
    monkeypatch.setattr(pauses, "monotonic", lambda: start + clock[0])

    def seven_seconds_a_step(_):
        seen.append(CHECKPOINT.exists())
        clock[0] += 7

    with pytest.raises(pauses.UnfinishedError):
        lda_cli.fit("texts.csv", MODEL, iterations=100, max_time="5m", watch=seven_seconds_a_step)
    assert seen.index(True) == 9
    assert 250 < clock[0] < 290


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seed", 5], "other settings"),
        (["--iterations", 13], "other settings"),
        (["--alpha", 0.3], "other settings"),
        (["--keep-field", "year"], "other input"),
    ],
)
def test_a_checkpoint_from_other_settings_is_not_used(lda, command, unbroken, flags, cause):
    lda(*command, *flags, *ONE_STEP, status=75)
    assert f"comes from {cause}; starting afresh" in assert_finishes(lda, command, unbroken).err


def test_a_checkpoint_from_reordered_words_is_not_used(lda, command, unbroken):
    write_table([" ".join(LINES[0].split()[::-1]), *LINES[1:120]])
    lda(*command, *ONE_STEP, status=75)
    write_table(LINES[:120])
    assert "comes from other input" in assert_finishes(lda, command, unbroken).err


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "a model"])
def test_a_damaged_checkpoint_is_not_used(lda, command, unbroken, damage):
    lda(*command, *ONE_STEP, status=75)
    saved = CHECKPOINT.read_bytes()
    flipped = saved[:999] + bytes([saved[999] ^ 1]) + saved[1000:]
    versions = {"empty": b"", "cut": saved[:-1], "flipped": flipped, "a model": unbroken}
    CHECKPOINT.write_bytes(versions[damage])
    assert "is damaged" in assert_finishes(lda, command, unbroken).err


@pytest.mark.slow
@pytest.mark.kernel
def test_a_checkpoint_with_a_valid_checksum_cannot_crash_a_kernel(lda, fit, family_flags):
    command = [*fit, *family_flags, "--iterations", 3, "-o", MODEL]
    if forked(*command, *ONE_STEP).status == 0:
        return
    saved = Container(CHECKPOINT)
    header = saved.header(msgspec.Raw)
    for name, array in saved.items():
        forgeries = [np.atleast_1d(array)[:-1]]
        if array.dtype.kind in "iu":
            forgeries.append(np.full_like(array, min(np.iinfo(array.dtype).max, 2**30)))
        for forged in forgeries:
            write_container(CHECKPOINT, "checkpoint", header, {**saved, name: forged})
            outcome = forked(*command)
            assert outcome.status == 0, (name, outcome.err)


def test_a_checkpoint_is_no_more_readable_than_its_model(lda, command):
    MODEL.touch(0o600)
    lda(*command, *ONE_STEP, status=75)
    assert stat.S_IMODE(CHECKPOINT.stat().st_mode) == 0o600


def test_max_time_needs_a_file(lda, fit):
    assert "give -o a file" in lda(*fit, "-o", os.devnull, *ONE_STEP, status=2).err


@pytest.mark.parametrize(
    ("typed", "seconds"),
    {
        90: 90,
        "1e3": 1000,
        "1.5h": 5400,
        "1h 30min": 5400,
        "4:05": 245,
        "1-02:00:30": 93_630,
    }.items(),
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize("typed", ["0", "-5", "soon", "inf", "nan", "1:2:3:4"])
def test_bad_durations(lda, command, typed):
    assert "--max-time cannot be" in lda(*command, "--max-time", typed, status=2).err
