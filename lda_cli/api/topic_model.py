"""`load`, and what can be done with a fitted model.

Methods import what they need when called, so that `lda topics` loads no readers or kernels.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lda_cli.arrays import Floats
from lda_cli.evaluate.descriptions import Describer, Topic
from lda_cli.evaluate.documents import FieldShares, shares_by_field
from lda_cli.evaluate.words import Ranking
from lda_cli.model_file import ModelFile
from lda_cli.models.base import Predicts
from lda_cli.parallel.shards import Shard

if TYPE_CHECKING:
    from lda_cli.api.configuring import ConfigSource
    from lda_cli.api.sources import Source
    from lda_cli.evaluate.inference import Inference
    from lda_cli.evaluate.perplexity import DocumentScores, Method

Names = Mapping[int, str] | Sequence[str] | str | Path | None
"""Topic names by id or in order, or the YAML file that holds them."""


class TopicModel(ModelFile):
    """A fitted model of any family. Settings go by key, as in `model.infer(path, lines=True)`."""

    def __repr__(self) -> str:
        header = self.header
        sizes = f"topics={header.topics}, words={header.words}, documents={header.documents}"
        return f"<TopicModel {header.family}: {sizes}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the arrays themselves, so it needs no file."""
        return type(self), (self.header, dict(self.arrays), self.source)

    @property
    def words(self) -> list[str]:
        """The vocabulary, in the order of the columns of `topic_words`."""
        return list(self.vocabulary.words)

    @property
    def topic_words(self) -> Floats:
        """K×V: each word's probability in each topic, or its weight where a family has none."""
        return self.model.topic_words

    def topics(
        self,
        top: int = 10,
        *,
        rank: Ranking = "probability",
        balance: float | None = None,
        ids: Sequence[int] | None = None,
        names: Names = None,
        documents: int = 0,
        at: str | int | None = None,
        timeline: bool = False,
        trends: bool = False,
    ) -> list[Topic]:
        """The topics, or those in `ids`, as `lda topics --format json` lists them."""
        describer = Describer(self, top, rank, balance)
        chosen = describer.chosen(ids)
        topics = describer.describe(chosen, self.names(names), None if at is None else str(at))
        extras = {"documents": describer.documents(chosen, documents)} if documents > 0 else {}
        if timeline:
            extras["timeline"] = describer.timelines(chosen)
        if trends:
            extras["rising"] = describer.trends(chosen, rising=True)
            extras["falling"] = describer.trends(chosen, rising=False)
        return [
            topic | {key: values[place] for key, values in extras.items()}
            for place, topic in enumerate(topics)
        ]

    def names(self, names: Names = None) -> dict[int, str]:
        """The names that the fit gave the topics, with `names` over them."""
        if names is None:
            return dict(self.header.names)
        from lda_cli.files.names import checked_names, read_names

        if isinstance(names, str | Path):
            return {**self.header.names, **read_names(names, self.header.topics)}
        return {**self.header.names, **checked_names(names, self.header.topics, "names")}

    def shares_by(self, field: str) -> FieldShares:
        """The topics' shares in the training documents, for each value of a kept field."""
        return shares_by_field(self, field)

    def infer(
        self,
        source: "Source",
        *,
        words: bool = False,
        shard: str | None = None,
        config: "ConfigSource" = None,
        **settings: Any,
    ) -> "Inference":
        """Each document's proportions; with `words`, each token's topic too."""
        from lda_cli.evaluate.inference import Inference

        batches = self.infer_batches(source, words=words, shard=shard, config=config, **settings)
        return Inference.joined(list(batches))

    def infer_batches(
        self,
        source: "Source",
        *,
        words: bool = False,
        shard: str | None = None,
        config: "ConfigSource" = None,
        **settings: Any,
    ) -> Iterator["Inference"]:
        """`infer` in constant memory: each result is ready as soon as its documents are read."""
        from lda_cli.api.applying import inputs_for_model, sharded
        from lda_cli.api.configuring import config_from, workers_for
        from lda_cli.corpus.reading import read_batches
        from lda_cli.evaluate.inference import infer_batches

        config = config_from(config, settings)
        workers, kept = workers_for(config), dict.fromkeys(config.values.get("keep_fields", ()))
        batches = read_batches(inputs_for_model(self, source, config), workers)
        return infer_batches(self, sharded(batches, Shard.parse(shard)), workers, list(kept), words)

    def perplexity(
        self,
        source: "Source",
        *,
        method: "Method" = "completion",
        particles: int | None = None,
        on_batch: Callable[["DocumentScores"], object] | None = None,
        config: "ConfigSource" = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """What `lda perplexity --format json` gives. `on_batch` gets each document's scores."""
        from lda_cli.api.applying import inputs_for_model
        from lda_cli.api.configuring import config_from, workers_for
        from lda_cli.corpus.reading import read_batches
        from lda_cli.evaluate.perplexity import Scorer

        config = config_from(config, settings)
        workers = workers_for(config)
        # A config's seed is for fitting: models with different seeds must share the same halves.
        seed = config.values["seed"] if "seed" in config.explicit else 0
        scorer = Scorer(self, workers, method, particles, seed)
        response = (self.model.response,) if isinstance(self.model, Predicts) else ()
        for batch in read_batches(inputs_for_model(self, source, config, response), workers):
            scores = scorer.add(batch)
            if on_batch:
                on_batch(scores)
        summary = scorer.summary()
        scorer.warn_if_misleading()
        return summary

    def report(self, output: str | Path, source: "Source | None" = None, **options: Any) -> None:
        """Writes the HTML page; `lda_cli.api.reporting.report` lists the options."""
        from lda_cli.api.reporting import report

        report(self, output, source, **options)

    def similar(
        self, query: str | Path, source: "Source | None" = None, **options: Any
    ) -> list[dict[str, Any]]:
        """The documents nearest to an id, text or file; see `lda_cli.api.searching.similar`."""
        from lda_cli.api.searching import similar

        return similar(self, query, source, **options)

    def export(self, output: str | Path, source: "Source | None" = None, **options: Any) -> None:
        """Writes the model in another tool's format; see `lda_cli.api.exporting.export`."""
        from lda_cli.api.exporting import export

        export(self, output, source, **options)


def load(path: str | Path) -> TopicModel:
    return TopicModel.open(path)
