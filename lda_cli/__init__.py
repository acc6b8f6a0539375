"""Topic models from a folder of text or a list of texts. Start with `fit` or `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lda_cli.errors import LdaError, UnfinishedError, UsageError
from lda_cli.kernels import BUILD_FOLDER
from lda_cli.version import VERSION

if TYPE_CHECKING:
    from lda_cli.api.fitting import fit
    from lda_cli.api.selecting import select
    from lda_cli.api.simulating import simulate
    from lda_cli.api.tokenizing import tokenize
    from lda_cli.api.topic_model import TopicModel, load

__all__ = [
    "LdaError",
    "TopicModel",
    "UnfinishedError",
    "UsageError",
    "fit",
    "load",
    "select",
    "simulate",
    "tokenize",
]
__version__ = VERSION

# `from lda_cli import _gibbs` finds the build for this CPU.
__path__.insert(0, BUILD_FOLDER)

_API_MODULES = {
    "TopicModel": "topic_model",
    "fit": "fitting",
    "load": "topic_model",
    "select": "selecting",
    "simulate": "simulating",
    "tokenize": "tokenizing",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    """Imports the API on first use, so that `lda --help` stays quick."""
    if name not in _API_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"lda_cli.api.{_API_MODULES[name]}"), name)
