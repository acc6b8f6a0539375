"""`export`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lda_cli.api.applying import files_read, optional_inputs, read_for_model
from lda_cli.api.configuring import ConfigSource, config_from, workers_for
from lda_cli.api.sources import Source, inputs_for
from lda_cli.config.catalog import SECTIONS, SETTINGS
from lda_cli.config.config import Config
from lda_cli.corpus.reading import read_corpus
from lda_cli.corpus.vocabulary import learn_vocabulary
from lda_cli.errors import UsageError
from lda_cli.export import formats
from lda_cli.export.subject import Subject
from lda_cli.export.writing import corpus_files, write_corpus, write_file, write_folder
from lda_cli.files.folders import check_folder, record_exports
from lda_cli.files.outputs import claim_output
from lda_cli.files.storage import is_container
from lda_cli.models.base import ScoresWords
from lda_cli.parallel.workers import one_blas_thread

if TYPE_CHECKING:
    from lda_cli.api.topic_model import Names, TopicModel


def export(
    fitted: "TopicModel | None",
    output: str | Path,
    source: Source | None = None,
    *,
    format: str | None = None,
    part: str | None = None,
    names: "Names" = None,
    config: ConfigSource = None,
    **settings: Any,
) -> None:
    """Writes a model in another tool's format, or `source` as word counts, which needs no model."""
    config, output = config_from(config, settings).reading(names), Path(output)
    kind = formats.chosen_format(format, output)
    writer = formats.chosen_writer(kind, part, output, source is not None)
    if fitted and (unused := sorted(config.explicit & SECTIONS["vocabulary"].keys())):
        raise UsageError(
            f"{SETTINGS[unused[0]].flags[-1]} does not apply, since the words are those of "
            f"{fitted.source}; leave it out"
        )
    if is_container(output):
        raise UsageError(f"{output} is a model or corpus, and would be lost; choose another name")
    if kind in formats.CORPORA or fitted is None:
        _export_corpus(fitted, output, source, kind, config)
        return
    if kind in formats.NEED_PROBABILITIES and not isinstance(fitted.model, ScoresWords):
        raise UsageError(
            f"{kind} files hold word probabilities, and {fitted.source} ({fitted.header.family}) "
            "has none; use --format npz or csv"
        )
    workers, named = workers_for(config), fitted.names(names)
    inputs = optional_inputs(fitted, source, config)
    read = files_read(fitted, inputs, config)
    if writer is None:
        check_folder(output)
    with claim_output(output if writer else None, read), one_blas_thread():
        documents = read_for_model(fitted, inputs, workers)[1] if inputs else None
        subject = Subject(fitted, workers, documents, named)
        if writer:
            write_file(subject, writer, output)
            if part:
                record_exports([output], read)
        else:
            write_folder(subject, kind, output, read)


def _export_corpus(
    fitted: "TopicModel | None", output: Path, source: Source | None, kind: str, config: Config
) -> None:
    if kind not in formats.CORPORA:
        raise UsageError(f"--format {kind} is made from a model; give one")
    if source is None:
        raise UsageError(f"a model holds no text, so --format {kind} needs INPUT; give it")
    workers = workers_for(config)
    inputs = inputs_for(source, config, fitted=fitted)
    with ExitStack() as stack:
        for path in corpus_files(output):
            stack.enter_context(claim_output(path, files_read(fitted, inputs, config)))
        corpus = read_corpus(inputs, workers)
        if fitted:
            vocabulary = fitted.vocabulary
        else:
            vocabulary = learn_vocabulary(corpus, config.over(corpus.vocabulary), workers)
        write_corpus(vocabulary.encode(corpus, workers).documents, vocabulary.words, kind, output)
        record_exports(corpus_files(output), inputs.paths)
