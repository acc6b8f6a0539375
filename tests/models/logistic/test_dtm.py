import json

import numpy as np
import pytest

from lda_cli import LdaError, load
from lda_cli.corpus.documents import Documents
from lda_cli.errors import UsageError
from lda_cli.models.logistic import DynamicSettings
from lda_cli.models.logistic.dtm import DynamicTrainer
from lda_cli.models.trainer import WarmStart
from lda_cli.parallel.workers import Workers, one_blas_thread
from tests.planted import WORDS as SPELLINGS
from tests.planted import finished, matched, task_for

TOPICS, WORDS = 3, 90
YEARS = np.array([2000, 2001, 2002, 2004, 2005, 2006, 2007])
SIZES = 60, 100, 30, 80, 120, 50, 70
ONE = Workers(1)


def topics_in(year):
    """Each topic slides along its own words, so that none of its early ones lasts to the end."""
    own = np.arange(WORDS) % TOPICS == np.arange(TOPICS)[:, None]
    weights = own * np.exp(-((np.arange(WORDS) / WORDS - (year - 2000) / 7) ** 2) / 0.08)
    return weights / weights.sum(1, keepdims=True)


def shares_in(year):
    rise = (year - 2000) / 7 * 0.4
    return np.array([0.15 + rise, 0.3, 0.55 - rise])


def drawn(years, seed=0, topics_in=topics_in):
    rng = np.random.default_rng(seed)
    rows = [rng.choice(WORDS, 60, p=rng.dirichlet(shares_in(y)) @ topics_in(y)) for y in years]
    return Documents.of(rows, WORDS, year=map(str, years))


DOCUMENTS = drawn(np.random.default_rng(0).permutation(np.repeat(YEARS, SIZES)))
TRUTH = np.array([topics_in(year) for year in YEARS])


def fit(documents=DOCUMENTS, start=None, **settings):
    task = task_for(documents, DynamicSettings(time="year", **settings), TOPICS, start=start)
    with one_blas_thread():
        return finished(DynamicTrainer(task)).model()


@pytest.fixture(scope="module")
def model():
    model = fit()
    return model.renumbered(matched(model.topic_words, TRUTH.mean(0)))


def test_planted_drift_is_recovered_across_an_empty_slice(model):
    assert model.slice_labels == [str(year) for year in YEARS]
    assert np.abs(model.topic_words_by_time - TRUTH).sum(2).mean() < 0.13
    assert np.abs(TRUTH.mean(0) - TRUTH).sum(2).mean() > 0.7


def test_planted_prevalence_is_recovered(model):
    shares, alpha = np.array([shares_in(year) for year in YEARS]), model.arrays["alpha_by_time"]
    assert np.abs(model.shares_by_time - shares).mean() < 0.04
    assert np.abs(alpha / alpha.sum(1, keepdims=True) - shares).mean() < 0.04


def test_no_drift_freezes_the_topics_and_predicts_worse(model):
    frozen = fit(drift=0, alpha="0.3")
    np.testing.assert_allclose(frozen.topic_words_by_time - frozen.topic_words, 0, atol=1e-6)
    np.testing.assert_allclose(frozen.arrays["alpha_by_time"], 0.3, rtol=1e-5)
    unseen = drawn(np.repeat(YEARS, 10), seed=1)
    ours, static = (each.log_marginal(unseen, 16, 0, ONE).sum() for each in (model, frozen))
    assert (ours - static) / len(unseen.tokens) > 0.15


def test_topics_that_stand_still_are_found_to(model):
    still = fit(drawn(np.repeat(YEARS, SIZES), topics_in=lambda _: TRUTH.mean(0)))
    assert still.arrays["drift"] < 0.002 < 0.3 < model.arrays["drift"]


def test_a_document_takes_its_own_slice_or_the_nearest(model):
    typed = ["1850", "2001-12-31", "2003", "July 4, 2004", "2999", ""]
    documents = Documents.of([[]] * 6, WORDS, year=typed)
    assert model.slices_of(documents).tolist() == [0, 1, 2, 3, 6, -1]
    assert [model.slice_at(time) for time in typed[:-1]] == [0, 1, 2, 3, 6]
    alpha = np.vstack([model.arrays["alpha_by_time"][[0, 1, 2, 3, 6]], model.arrays["alpha"]])
    np.testing.assert_allclose(
        model.infer(documents, ONE), alpha / alpha.sum(1)[:, None], rtol=1e-5
    )
    with pytest.raises(UsageError, match="'soon' is not a clear time"):
        model.slice_at("soon")


def test_a_continued_fit_follows_its_topics_into_new_slices(model):
    documents = drawn(np.repeat([*YEARS, 2008], 60), seed=2)
    later = fit(documents, WarmStart(model, model.infer(documents, ONE).__getitem__))
    assert later.slice_labels[-1] == "2008"
    assert np.abs(later.topic_words_by_time[-1] - topics_in(2008)).sum(1).max() < 0.2


@pytest.fixture
def fit_table(lda, tmp_path):
    def run(dates, *flags, status=0):
        texts = (
            " ".join(SPELLINGS[word] for word in DOCUMENTS[row % 500]) for row in range(len(dates))
        )
        rows = [
            {"id": f"d{row}", "text": text, "when": dates[row]} for row, text in enumerate(texts)
        ]
        (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
        fixed = "--model", "dtm", "-k", 2, "--iterations", 4, "-o", "m.model"
        return lda("fit", "t.jsonl", *fixed, *flags, status=status).err

    return run


def test_an_undated_document_is_named_once_and_keeps_its_row(lda, fit_table):
    assert fit_table([1999, 2000.0, None, "2001"] * 3, "--time", "when").count("d2 and 2 more") == 1
    rows = lda("infer", "m.model", "t.jsonl", "--format", "tsv").out.splitlines()[1:]
    assert [row.split("\t")[0] for row in rows] == [f"d{row}" for row in range(12)]


def test_new_documents_are_read_in_the_order_of_the_fit(lda, fit_table):
    fit_table(["01/02/2020", "01/03/2020"] * 4, "--time", "when", "--date-order", "dmy")
    model = load("m.model").model
    assert model.slice_labels == ["2020-02", "2020-03"]
    assert model.slices_of(Documents.of([[]], 1, when=["02/03/2020"])).tolist() == [1]
    with pytest.raises(LdaError, match="'02/13/2020' in document 1 is not a date in the order dmy"):
        model.slices_of(Documents.of([[], []], 1, when=["01/02/2020", "02/13/2020"]))


MANY_DAYS = (np.datetime64("1990-01-01") + np.arange(5001)).astype(str).tolist()


@pytest.mark.parametrize(
    ("dates", "flags", "status", "message"),
    [
        ([1999, 2000] * 4, [], 2, "--time FIELD"),
        ([1999, 2000] * 4, ["--time", "then"], 1, "then"),
        (["01/02/2020"] * 8, ["--time", "when"], 1, "in document d0 is ambiguous"),
        ([1999, "later"] * 4, ["--time", "when"], 1, "in document d1 is not a date"),
        ([""] * 8, ["--time", "when"], 1, "when"),
        ([1999, 2000] * 4, ["--time", "when", "--slice", "day"], 1, "give --slice year"),
        ([1999, 2000] * 4, ["--time", "when", "--slice", "eon"], 2, "give decade"),
        ([1999] * 8, ["--time", "when"], 0, "one slice, 1999, so the topics cannot change"),
        (MANY_DAYS, ["--time", "when", "--slice", "day"], 2, "5,001 slices"),
    ],
)
def test_trouble_with_times_is_explained(fit_table, dates, flags, status, message):
    assert message in fit_table(dates, *flags, status=status)
