"""Errors whose message is written for the user: the cause, then the fix, on one line."""

from collections.abc import Iterable


class LdaError(Exception):
    """Bad data, or input or output that failed."""

    exit_code = 1


class UsageError(LdaError):
    """A bad flag or setting."""

    exit_code = 2


class UnfinishedError(LdaError):
    """A fit stopped early and saved a checkpoint; the same call goes on from there."""

    exit_code = 75  # EX_TEMPFAIL


def suggestion(typed: str, choices: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about a name that is not among `choices`."""
    from difflib import get_close_matches

    choices = list(choices)
    if close := get_close_matches(typed, choices, n=1):
        return f"did you mean {close[0]}?"
    return otherwise or f"choose from {', '.join(choices)}"


def brief(value: object) -> str:
    """A caller's value in a message, on one short line."""
    return " ".join(line.strip() for line in repr(value)[:100].splitlines())


def missing_extra(extra: str, purpose: str) -> LdaError:
    return LdaError(
        f'{purpose} needs the {extra} extra; in the lda checkout, pip install ".[{extra}]"'
    )
