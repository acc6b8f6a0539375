"""The `fit` section."""

import re
from typing import Annotated

from msgspec import Meta

from lda_cli.settings import Section, setting

SECONDS_IN = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
NUMBER = r"(\d+\.?\d*|\.\d+)"
SPELLINGS = (
    rf"(?:{NUMBER}d(?:ays?)?)?(?:{NUMBER}h(?:ours?|rs?)?)?"
    rf"(?:{NUMBER}m(?:in(?:ute)?s?)?)?(?:{NUMBER}s(?:ec(?:ond)?s?)?)?",
    r"(?:(?:(\d+)-)?(\d+):)?(\d+):(\d\d)",  # as Slurm prints it
)


def parse_duration(typed: object) -> float:
    """Seconds, from `90`, `1h30m` or `[[D-]HH:]MM:SS`."""
    text = str(typed).lower().replace(" ", "")
    for spelling in SPELLINGS:
        if text and (found := re.fullmatch(spelling, text)):
            counts = zip(found.groups("0"), SECONDS_IN.values(), strict=True)
            return sum(float(count) * seconds for count, seconds in counts)
    try:
        return float(text)
    except ValueError:
        raise ValueError("give seconds, or a time such as 90m, 1h30m or 01:30:00") from None


class FitSettings(Section, frozen=True):
    """How a fit runs."""

    iterations: Annotated[
        Annotated[int, Meta(ge=1, le=10**7)] | None,
        setting("Sweeps or EM steps to run. Default: until more would not matter."),
    ] = None
    seed: Annotated[
        int, Meta(ge=0, le=2**63 - 1), setting("Seeds every random choice. Default: 0.")
    ] = 0
    holdout: Annotated[
        float,
        Meta(ge=0, lt=1),
        setting(
            "Keep this share of the documents out of the fit, and score them.", metavar="SHARE"
        ),
    ] = 0.0
    threads: Annotated[
        Annotated[int, Meta(ge=1, le=4096)] | None,
        setting(
            "Threads to use, which never change the result. Default: one for each usable CPU.",
            recorded=False,
        ),
    ] = None
    checkpoint_every: Annotated[
        Annotated[float, Meta(ge=0)] | None,
        setting(
            "Save progress this often, for the same command to resume from; 0 is after every "
            "iteration. Default: every minute, or less often where saving is slow.",
            metavar="SECONDS",
            recorded=False,
            parse=parse_duration,
        ),
    ] = None
    max_time: Annotated[
        Annotated[float, Meta(gt=0)] | None,
        setting(
            "Save progress and exit with status 75 before this much time has passed: "
            "seconds, 90m or 01:30:00.",
            metavar="TIME",
            recorded=False,
            parse=parse_duration,
        ),
    ] = None
