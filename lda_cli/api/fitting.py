"""`fit`, on one machine or across the ranks of an MPI job."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from lda_cli.api.configuring import ConfigSource, config_from, workers_for
from lda_cli.api.sources import Source, inputs_for, source_of
from lda_cli.api.topic_model import TopicModel
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.corpus.reading import Inputs, read_corpus
from lda_cli.errors import LdaError, UsageError
from lda_cli.files.kinds import check_kind
from lda_cli.files.outputs import claim_output, is_stream
from lda_cli.model_file import ModelFile
from lda_cli.models.registry import FAMILIES
from lda_cli.parallel.workers import Workers
from lda_cli.training.checkpoints import Checkpoint, remove_checkpoint
from lda_cli.training.loop import Watcher, train
from lda_cli.training.pauses import Pauses
from lda_cli.training.preparation import prepare
from lda_cli.training.updates import inherited


def fit(
    source: Source,
    output: str | Path | None = None,
    *,
    config: ConfigSource = None,
    start_from: str | Path | TopicModel | None = None,
    allow_missing: bool = False,
    watch: Watcher | None = None,
    **settings: Any,
) -> TopicModel:
    """Fits a model, and saves it to `output` if given. Settings go by key: `topics=20`.

    `source` is a path or several, or a list of strings, of lists of tokens or of records.
    `start_from` is a model or its file, most of whose documents must still be in `source` unless
    `allow_missing`. With an `output`, a call that was stopped resumes from its checkpoint.
    """
    job = Job(
        source_of(source),
        None if output is None else Path(output),
        config_from(config, settings),
        Path(start_from) if isinstance(start_from, str) else start_from,
        allow_missing,
    )
    fitted = job.run(workers_for(job.config), watch).model
    return TopicModel(fitted.header, fitted.arrays)


class Outcome(NamedTuple):
    model: ModelFile
    is_new: bool


@dataclass(frozen=True)
class Job:
    source: Source
    output: Path | None
    config: Config
    start_from: Path | ModelFile | None = None
    allow_missing: bool = False
    started: float = field(default_factory=monotonic)

    def run(self, workers: Workers, watch: Watcher | None = None) -> Outcome:
        """Every rank calls this. The first one writes, and only its model is whole."""
        with ExitStack() as stack:
            # Before the earlier model is opened, so that no other run can be replacing it.
            read = [*inputs_for(self.source, self.config).paths, *self.config.files]
            workers.on_first_rank(lambda: stack.enter_context(claim_output(self.output, read)))
            earlier = self._earlier()
            config = inherited(self.config, earlier) if earlier else self.config
            fields = config.over(config.family.settings()).training_fields()
            inputs = inputs_for(self.source, config, fields, earlier)
            self._check(config, inputs, workers)
            outcome = self._fit(inputs, config, earlier, workers, watch)
            workers.on_first_rank(lambda: self._save(outcome))
            return outcome

    @property
    def _output_file(self) -> Path | None:
        return None if self.output is None or is_stream(self.output) else self.output

    def _earlier(self) -> ModelFile | None:
        if not isinstance(self.start_from, Path):
            return self.start_from
        if not self.start_from.exists():
            raise LdaError(
                f"--from {self.start_from} does not exist; fit the first model without --from"
            )
        return ModelFile.open(self.start_from)

    def _check(self, config: Config, inputs: Inputs, workers: Workers) -> None:
        check_kind(self.output, "model")
        config.check_flags_apply([config.family.name])
        if self.allow_missing and self.start_from is None:
            raise UsageError("--allow-missing applies only with --from; leave it out")
        if self._output_file is None and (
            workers.ranks > 1 or config.over(FitSettings()).max_time is not None
        ):
            flag = "--mpi" if workers.ranks > 1 else "--max-time"
            raise UsageError(f"{flag} keeps a checkpoint beside the model; give -o a file")
        if workers.is_distributed and not config.family.distributed:
            others = " or ".join(name for name, each in FAMILIES.items() if each.distributed)
            raise UsageError(
                f"{config.family.name} is not distributed; leave out --mpi, or use --model {others}"
            )
        if workers.ranks > 1 and any(is_stream(Path(path)) for path in inputs.paths):
            raise UsageError("ranks cannot share a pipe; give a corpus file from `lda tokenize`")

    def _fit(
        self,
        inputs: Inputs,
        config: Config,
        earlier: ModelFile | None,
        workers: Workers,
        watch: Watcher | None,
    ) -> Outcome:
        prepared = prepare(read_corpus(inputs, workers), config, workers, earlier)
        if update := prepared.update:
            if update.changes_nothing(config):
                return Outcome(update.earlier, is_new=False)
            if not self.allow_missing:
                update.check_most_remain()
        pauses = None
        if self._output_file:
            checkpoint = Checkpoint(self._output_file, prepared, config, workers)
            pauses = Pauses(checkpoint, config.over(FitSettings()), self.started)
        return Outcome(train(prepared, config, workers, watch, pauses), is_new=True)

    def _save(self, outcome: Outcome) -> None:
        file, start = self._output_file, self.start_from
        in_place = file and isinstance(start, Path) and file.exists() and file.samefile(start)
        if self.output and (outcome.is_new or not in_place):
            outcome.model.save(self.output)
        if file:
            remove_checkpoint(file)
