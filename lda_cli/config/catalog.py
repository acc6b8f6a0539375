"""Every setting, gathered from the layers that declare them."""

from typing import Annotated

from lda_cli.config.fit import FitSettings
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.errors import suggestion
from lda_cli.models.registry import DEFAULT_FAMILY, FAMILIES
from lda_cli.settings import Section, Setting, declared, setting
from lda_cli.text.settings import InputSettings, TextSettings


def parse_family(typed: object) -> str:
    name = str(typed).strip().lower().replace("_", "-")
    if name not in FAMILIES:
        raise ValueError(suggestion(name, FAMILIES))
    return name


class FamilyChoice(Section, frozen=True):
    name: Annotated[
        str,
        setting(
            f"The family: {', '.join(FAMILIES)}.", "--model", metavar="NAME", parse=parse_family
        ),
    ] = DEFAULT_FAMILY


def _by_key(*sections: type[Section]) -> dict[str, Setting]:
    found: dict[str, Setting] = {}
    for section in sections:
        for each in declared(section):
            found.setdefault(each.key, each)
    return found


SECTIONS = {
    "input": _by_key(InputSettings),
    "text": _by_key(TextSettings),
    "vocabulary": _by_key(VocabularySettings),
    "model": _by_key(FamilyChoice, *(family.settings for family in FAMILIES.values())),
    "fit": _by_key(FitSettings),
}
SETTINGS = {key: each for section in SECTIONS.values() for key, each in section.items()}
KEYWORDS = SETTINGS | {
    flag.lstrip("-").replace("-", "_"): each for each in SETTINGS.values() for flag in each.flags
}
"""In Python a setting goes by its key or by its flag: `topics` or `k`, `name` or `model`."""
OTHER_TOOLS = {
    **dict.fromkeys(["num_topics", "n_topics", "n_components"], "topics"),
    **dict.fromkeys(["num_iterations", "passes", "max_iter"], "iterations"),
    **dict.fromkeys(["random_seed", "random_state"], "seed"),
    **dict.fromkeys(["num_threads", "workers", "n_jobs"], "threads"),
}
"""What MALLET, gensim and scikit-learn call a setting, for the message that corrects it."""


def families_using(key: str) -> list[str]:
    return [name for name, family in FAMILIES.items() if key in family.settings.__struct_fields__]
