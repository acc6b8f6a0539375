import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lda_cli
from lda_cli.corpus.documents import Documents
from lda_cli.models.gibbs import GibbsSettings
from lda_cli.models.gibbs.lda import GibbsTrainer
from lda_cli.models.gibbs.phases import Phases
from lda_cli.models.gibbs.schedule import Schedule
from lda_cli.parallel.workers import Workers
from tests.models.gibbs.chains import FAST, owners
from tests.planted import WORDS, finished, matched, planted, task_for
from tests.reference import gibbs

TEXTBOOK = Path(__file__).parents[3] / "configs" / "textbook.yaml"
RIVER_AND_MONEY = np.array([[1, 1, 1, 0, 0], [0, 0, 1, 1, 1]]) / 3


def fitted(documents, topics, iterations=None, seed=0, **settings):
    task = task_for(documents, GibbsSettings(**settings), topics, iterations=iterations, seed=seed)
    return finished(GibbsTrainer(task))


def largest_error(trainer, true):
    found = trainer.model().topic_words
    return np.abs(found[matched(found, true)] - true).max()


def river_and_money(copies, seed):
    rng = np.random.default_rng(seed)
    shares = np.tile(np.r_[np.zeros(6), np.linspace(0.2, 0.8, 7), np.ones(3)], copies)
    return Documents.of([rng.choice(5, 16, p=[s, 1 - s] @ RIVER_AND_MONEY) for s in shares], 5)


def test_river_and_money():
    small = [fitted(river_and_money(1, seed), 2, 64) for seed in range(40)]
    assert np.median([largest_error(each, RIVER_AND_MONEY) for each in small]) < 0.1
    assert largest_error(fitted(river_and_money(100, 0), 2), RIVER_AND_MONEY) < 0.02


def test_planted_topics_proportions_and_alpha_are_recovered():
    truth = planted(documents=500, alpha=0.2)
    trainer = fitted(truth.documents, 4)
    found = trainer.model().topic_words
    order = matched(found, truth.topic_words)
    assert np.abs(found[order] - truth.topic_words).max() < 0.02
    assert (
        np.abs(trainer.document_topics(slice(0, 500))[:, order] - truth.proportions).mean() < 0.04
    )
    np.testing.assert_allclose(trainer.alpha, 0.2, rtol=0.25)


@pytest.mark.parametrize("priors", [{}, {"alpha": "0.1", "beta": "0.01"}])
@pytest.mark.parametrize("seed", range(6))
def test_two_planted_topics_do_not_settle_into_one(seed, priors):
    truth = planted(8, 400, 400, 60, alpha=0.02, seed=seed)
    trainer = fitted(truth.documents, 8, 300, seed, **priors)
    assert largest_error(trainer, truth.topic_words) < 0.02


@pytest.mark.parametrize(("priors", "least"), [({}, 0.9), ({"alpha": "0.5", "beta": "0.1"}, 0.7)])
@pytest.mark.parametrize("seed", range(4))
def test_the_topics_of_six_sentences_do_not_blur(seed, priors, least):
    pets = [[0, 1, 2, 3], [4, 0, 5, 3], [4, 6, 2]]
    stocks = [[7, 8, 9, 10], [11, 12, 7, 13], [14, 9, 15, 11]]
    trainer = fitted(Documents.of(pets + stocks, 16), 2, seed=seed, **priors)
    first = trainer.document_topics(slice(0, 6))[:, 0]
    agreement = np.r_[first[:3], 1 - first[3:]].mean()
    assert max(agreement, 1 - agreement) > least


@pytest.mark.parametrize("layout", FAST)
@pytest.mark.parametrize(("documents", "length"), [(8, 3000), (4000, 6)])
def test_the_fast_schedule_matches_one_token_at_a_time(monkeypatch, layout, documents, length):
    corpus = planted(4, 80, documents + documents // 2, length, seed=1).documents
    train, test = corpus.take(slice(documents)), corpus.take(slice(documents, None))
    rows = range(len(test))
    observed, scored = (Documents.of([test[d][half::2] for d in rows], 80) for half in (0, 1))

    def scores(schedule):
        monkeypatch.setattr(Schedule, "for_corpus", lambda *_: schedule)
        runs = [fitted(train, 4, 120, seed, alpha="0.1", beta="0.05") for seed in range(5)]
        logs = [run.model().log_predictive(observed, scored, Workers(1)).sum() for run in runs]
        return np.array([[run.trace[-1][1] for run in runs], np.array(logs) / len(scored.tokens)])

    slow, fast = scores(Schedule()), scores(FAST[layout])
    standard_error = np.sqrt((slow.var(1, ddof=1) + fast.var(1, ddof=1)) / 5)
    assert (np.abs(slow.mean(1) - fast.mean(1)) < 3 * standard_error + 0.003).all()


def test_without_averaging_the_estimates_are_the_last_sample():
    documents = planted().documents
    trainer = fitted(documents, 4, 30, alpha="50/K", beta="200/V", average=False)
    by_document, by_word = gibbs.counts(
        *owners(trainer.chain.grid), trainer.chain.topics, (120, 60, 4)
    )
    model = trainer.model()
    np.testing.assert_allclose(
        model.topic_words.T, (by_word + 200 / 60) / (by_word.sum(0) + 200), 1e-6
    )
    theta = (by_document + 12.5) / (documents.lengths[:, None] + 50)
    np.testing.assert_allclose(trainer.document_topics(slice(0, 120)), theta, 1e-6)
    kept = np.zeros_like(by_word)
    kept[model.arrays["count_words"], model.arrays["count_topics"]] = model.arrays["counts"]
    assert (kept == by_word).all()


def test_the_burn_in_ends_when_the_likelihood_levels_off():
    def phases(curve, sweeps):
        return Phases.of(None, [(t, curve(t)) for t in range(10, sweeps + 1, 10)], True, False)

    assert phases(lambda t: 0.0, 390).end is None
    assert phases(lambda t: 0.0, 400).burn_in == 400
    assert phases(lambda t: min(t, 300) / 100, 590).end is None
    assert 600 <= phases(lambda t: min(t, 300) / 100, 2000).burn_in <= 650
    assert "limit" in phases(lambda t: t / 100, 2000).reason


@pytest.mark.parametrize("iterations", [1, 2, 7, 1000, 100_000])
def test_samples_come_from_the_later_half_and_include_the_last(iterations):
    phases = Phases.of(iterations, [], True, False)
    sampled = [sweep for sweep in range(1, iterations + 1) if phases.is_sampled(sweep, 10**6)]
    assert sampled[0] > iterations // 2
    assert sampled[-1] == iterations
    assert len(sampled) <= Phases.MOST_SAMPLES
    assert not replace(phases, burn_in=iterations - 1).is_sampled(iterations - 1, 1)


@pytest.mark.parametrize("topics", [30, 1000])
def test_same_bytes_on_1_2_and_7_threads(lda, tmp_path, topics):
    words = np.random.default_rng(0).zipf(1.3, (2000, 100)) % 1500
    (tmp_path / "in.txt").write_text("\n".join(" ".join(map(str, row)) for row in words))
    for threads in 1, 2, 7:
        lda(
            "fit",
            "in.txt",
            "--lines",
            "--pretokenized",
            "-k",
            topics,
            "--iterations",
            12,
            "--threads",
            threads,
            "-o",
            threads,
        )
    assert len({(tmp_path / name).read_bytes() for name in "127"}) == 1
    shares = lda_cli.load("1").shares
    assert (np.diff(shares) <= 0).all()


def test_the_textbook_config(lda, tmp_path):
    planted().write_folder(tmp_path / "texts")
    lda("fit", "texts", "-c", TEXTBOOK, "-k", 5, "-o", "m")
    model = lda_cli.load("m").model
    assert model.arrays["alpha"].tolist() == [10] * 5
    assert model.arrays["beta"] == pytest.approx(200 / model.topic_words.shape[1])
    assert not model.settings.average


def test_a_seeded_topic_takes_its_words_and_keeps_its_name(lda, tmp_path):
    truth = planted(documents=300)
    truth.write_folder(tmp_path / "texts")
    (tmp_path / "c.yaml").write_text(
        f"model:\n  seed_topics:\n    first: [{WORDS[0]}, {WORDS[4].upper()}, absent]\n"
    )
    warned = lda("fit", "texts", "-c", "c.yaml", "-k", 4, "-o", "m").err
    assert "absent" in warned
    topics = json.loads(lda("topics", "m", "--top", 60, "--format", "json").out)["topics"]
    (named,) = [topic for topic in topics if topic.get("name") == "first"]
    expected = [truth.topic_words[0, WORDS.index(each["word"])] for each in named["words"]]
    assert [each["weight"] for each in named["words"]] == pytest.approx(expected, abs=0.02)


def test_a_seed_word_is_found_in_any_of_its_forms():
    texts = ["The runner runs and they run", "Bankers bank money in banks"] * 5
    seeds = {"sport": ["Running"], "money": ["banking"]}
    model = lda_cli.fit(texts, k=2, stem=True, language="en", seed_topics=seeds)
    tops = {topic["name"]: topic["words"][0]["word"] for topic in model.topics(1)}
    assert tops["sport"].startswith("run")
    assert tops["money"].startswith("bank")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seed-topic", "a: absent"], "no seed word of a"),
        (["--seed-topic", "no words"], "its own name and some words"),
        (["--seed-topic", "a: x", "--seed-topic", "b: y", "-k", 1], "2 seed topics"),
    ],
)
def test_unusable_seeds_are_refused(lda, tmp_path, flags, cause):
    planted().write_folder(tmp_path / "texts")
    assert cause in lda("fit", "texts", *flags, "-o", "m", status=2).err
