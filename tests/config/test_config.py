from pathlib import Path

import pytest

from lda_cli.config.catalog import SECTIONS, SETTINGS
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.errors import UsageError
from lda_cli.models.registry import FAMILIES

ROOT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path):
    def from_text(text, *assignments, encoding="utf-8", **flags):
        (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
        return Config.load(tmp_path / "c.yaml", assignments, **flags)

    return from_text


def test_a_flag_beats_set_which_beats_the_file(load):
    config = load(
        "fit: {seed: 1, iterations: 1, threads: 1}", "fit.seed=2", "fit.iterations=2", seed=3
    )
    fit = config.over(FitSettings())
    assert (fit.seed, fit.iterations, fit.threads, fit.holdout) == (3, 2, 1, 0)


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("model: {beta: 1e-3}", "beta", "0.001"),
        ("model: {alpha: 50 / k}", "alpha", "50/K"),
        ("model: {average: No}", "average", False),
        ("model: {average: FALSE}", "average", False),
        ("Model: {Name: LDA_VEM}", "name", "lda-vem"),
        ("model: {topics: '20'}", "topics", 20),
        ("model: {topics: }", "topics", None),
        ("fit: {holdout: .1}", "holdout", 0.1),
        ("fit: {holdout: 12.5%}", "holdout", 0.125),
        ("fit: {iterations: 1_000}", "iterations", 1000),
        ("input: {keep-fields: year}", "keep_fields", ("year",)),
        ("input: {keep_fields: [no, 2020]}", "keep_fields", ("no", "2020")),
    ],
)
def test_values_as_people_type_them(load, text, key, value):
    assert load(text).values[key] == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows(load, encoding):
    assert load("model:\r\n  topics: 7\r\n", encoding=encoding).values == {"topics": 7}


def test_an_empty_config_or_section_gives_the_defaults(load):
    assert load("# nothing\n").values == load("model:\nfit:\n").values == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {topcs: 3}", "did you mean model.topics"),
        ("modle: {topics: 3}", "did you mean model"),
        ("fit: {topics: 3}", "did you mean model.topics"),
        ("topics: 3", "did you mean model.topics"),
        ("k: 3", "did you mean model.topics"),
        ("fit: {random_state: 3}", "did you mean fit.seed"),
        ("colour: 3", "`lda fit --help` lists them$"),
        ('input: {path_pattern: "\\d"}', "single quotes"),
        ("model:\n  topics: 1\n\tname: lda", "line 3: .*indent"),
        ("model: lda", "must hold keys"),
        ("model: {topics: 0}", "model.topics cannot be '0'.*at least 1"),
        ("model: {topics: 2.5}", "whole number"),
        ("model: {alpha: -1}", "positive"),
        ("model: {beta: .inf}", "positive"),
        ("model: {beta: nan}", "positive"),
        ("model: {name: lsa}", "did you mean"),
        ("fit: {holdout: nan}", "fit.holdout"),
        ("model:\n  topics: 1\n  topics: 2", "line 3: topics is given twice"),
        ("model:\n  topics: 1\n name: lda", "line 3"),
    ],
)
def test_a_bad_config_names_its_cause(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


def test_paths_are_relative_to_the_config(load, tmp_path):
    config = load("input: {metadata: meta.csv}")
    assert set(config.files) == {tmp_path / "meta.csv", tmp_path / "c.yaml"}


def test_only_a_flag_must_apply_to_the_family(load):
    load("model: {name: lsi, alpha: 0.1}").check_flags_apply(["lsi"])
    load("", alpha=0.1).check_flags_apply(["lsi", "lda"])
    with pytest.raises(UsageError, match="--alpha does not apply to lsi"):
        load("", alpha=0.1).check_flags_apply(["lsi"])


def test_keys_and_flags_are_unique():
    flags = [flag for setting in SETTINGS.values() for flag in setting.flags]
    assert len(set(flags)) == len(flags)
    assert len(SETTINGS) == sum(map(len, SECTIONS.values()))


def test_every_shipped_config_loads_and_every_family_has_one():
    paths = [*ROOT.glob("configs/*.yaml"), *ROOT.glob("examples/*/config.yaml")]
    assert {Config.load(path).family.name for path in paths} == set(FAMILIES)
