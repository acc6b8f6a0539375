"""The functions, as people who come from gensim and scikit-learn call them."""

import pickle
from pathlib import Path

import msgspec
import numpy as np
import pytest

import lda_cli
from lda_cli.models.registry import FAMILIES

TEXTS = ["River stream bank, river.", "Money loan bank; money!", "stream river", "loan money"] * 3
QUICK = {"topics": 2, "iterations": 20}


@pytest.fixture
def model(lda):
    return lda_cli.fit(TEXTS, **QUICK)


def test_texts_give_what_their_file_gives(model):
    Path("texts").write_text("\n".join(TEXTS))
    filed = lda_cli.fit("texts", lines=True, **QUICK)
    assert (model.words, model.topics()) == (filed.words, filed.topics())
    assert np.array_equal(model.topic_words, filed.topic_words)
    assert np.array_equal(
        model.infer(iter(TEXTS)).proportions, model.infer("texts", lines=True).proportions
    )
    assert model.similar("river", TEXTS) == model.similar("river", "texts", lines=True)
    assert model.perplexity(TEXTS) == model.perplexity("texts", lines=True)


def test_an_iterator_serves_a_command_that_reads_twice(model):
    model.report("r.html", iter(TEXTS))
    assert '["River",' in Path("r.html").read_text()
    model.export("c.ldac", iter(TEXTS))
    assert len(Path("c.ldac").read_text().splitlines()) == len(TEXTS)
    assert lda_cli.select(iter(TEXTS), seeds=1, holdout=0.3, **QUICK).fitted == 1


def test_settings_go_by_key_by_flag_or_in_a_dict(model):
    for config in {"model": {"topics": 2}}, {"model": "lda", "topics": 2}, {"k": 2}:
        assert lda_cli.fit(TEXTS, config=config, iterations=20).header == model.header
    stopped = lda_cli.fit(TEXTS, stop_words={"river", "loan"}, **QUICK)
    assert stopped.header.settings["vocabulary"]["stop_words"] == ("loan", "river")
    with pytest.raises(lda_cli.UsageError, match="n_components; did you mean topics"):
        lda_cli.fit(TEXTS, n_components=2)


def test_a_model_in_memory_can_be_continued(model):
    model.save("m")
    texts = [*TEXTS, "river water"]
    lda_cli.fit(texts, "held", start_from=model)
    lda_cli.fit(texts, "filed", start_from="m")
    assert Path("held").read_bytes() == Path("filed").read_bytes()


@pytest.mark.parametrize("family", FAMILIES)
def test_a_pickle_needs_no_file(family):
    path = Path(__file__).parent / "fixtures" / "format-1" / f"{family}.model"
    model = lda_cli.load(path)
    text = [" ".join(model.words)]
    expected = model.infer(text).proportions
    again = pickle.loads(pickle.dumps(model))
    assert isinstance(again.arrays, dict)
    assert msgspec.to_builtins(again.header) == msgspec.to_builtins(model.header)
    assert np.array_equal(again.infer(text).proportions, expected)
