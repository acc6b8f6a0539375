"""`simulate`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lda_cli.api.configuring import ConfigSource, config_from
from lda_cli.config.fit import FitSettings
from lda_cli.files.storage import is_container
from lda_cli.files.yaml_file import read_yaml
from lda_cli.model_file import ModelFile
from lda_cli.simulation.drawing import write_simulation
from lda_cli.simulation.recipe import Given, recipe_from_model, recipe_from_spec


def simulate(
    spec: str | Path | ModelFile | None,
    output: str | Path,
    *,
    documents: int | None = None,
    length: int | None = None,
    topics: int | None = None,
    words: int | None = None,
    alpha: str | float | Sequence[float] | None = None,
    beta: str | float | None = None,
    seed: int | None = None,
    config: ConfigSource = None,
) -> None:
    """Writes a folder of documents and their `truth.json`.

    `spec` is a YAML file or a model. With None, `topics` are drawn from the priors.
    """
    rng = np.random.default_rng(config_from(config, {"seed": seed}).over(FitSettings()).seed)
    flags = {"documents": documents, "length": length, "topics": topics, "words": words}
    given = flags | {"alpha": alpha, "beta": beta}
    inputs = [Path(spec)] if isinstance(spec, str | Path) else []
    if inputs and is_container(inputs[0]):
        spec = ModelFile.open(inputs[0])
    if isinstance(spec, ModelFile):
        recipe = recipe_from_model(spec, Given({}, spec.source, given), rng)
    else:
        content = {} if spec is None else read_yaml(Path(spec))
        recipe = recipe_from_spec(Given(content, str(spec), given), rng)
    write_simulation(recipe, Path(output), rng, inputs)
