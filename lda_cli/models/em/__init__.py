"""LDA and pLSA by expectation-maximisation, on one E-step."""

from typing import Annotated

from msgspec import Meta

from lda_cli.models.family import LEARNED, Alpha, Beta, Family, ModelSettings
from lda_cli.settings import setting

PseudoCount = Annotated[float, Meta(ge=0, le=1e6)]


class VariationalSettings(ModelSettings, frozen=True):
    alpha: Alpha = LEARNED
    beta: Beta = LEARNED


class MapSettings(ModelSettings, frozen=True):
    topic_pseudocount: Annotated[
        PseudoCount,
        setting("Tokens added to each topic of each document: alpha - 1.", metavar="COUNT"),
    ] = 0.01
    word_pseudocount: Annotated[
        PseudoCount, setting("Tokens added to each word of each topic: beta - 1.", metavar="COUNT")
    ] = 0.02


FAMILIES = [
    Family(
        "lda-vem",
        "latent Dirichlet allocation by variational EM",
        VariationalSettings,
        "lda_cli.models.em.variational:VariationalTrainer",
        "lda_cli.models.em.models:VariationalModel",
    ),
    Family(
        "lda-map",
        "latent Dirichlet allocation at its posterior mode, by EM",
        MapSettings,
        "lda_cli.models.em.point:MapTrainer",
        "lda_cli.models.em.models:MapModel",
    ),
    Family(
        "plsa",
        "probabilistic latent semantic analysis, by maximum-likelihood EM",
        ModelSettings,
        "lda_cli.models.em.point:PlsaTrainer",
        "lda_cli.models.em.models:PlsaModel",
    ),
]
