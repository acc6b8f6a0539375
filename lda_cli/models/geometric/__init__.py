"""Models of tf-idf vectors: LSI and document clusters."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta

from lda_cli.errors import suggestion
from lda_cli.models.family import Family, ModelSettings
from lda_cli.settings import setting


def _one_of(*names: str, **aliases: str) -> Callable[[object], str]:
    """Reads a name whatever its case and punctuation: TF-IDF is tfidf."""
    known = {name.replace("-", ""): name for name in names} | aliases

    def parse(typed: object) -> str:
        letters = "".join(filter(str.isalnum, str(typed).lower()))
        if letters not in known:
            raise ValueError(suggestion(str(typed), names))
        return known[letters]

    return parse


Weighting = Annotated[
    str,
    setting(
        "What a word weighs in a document: tfidf, counts, or log-tfidf, which damps repeats. "
        "Default: tfidf for lsi, log-tfidf for clusters.",
        metavar="NAME",
        parse=_one_of("tfidf", "log-tfidf", "counts", count="counts"),
    ),
]


class VectorSettings(ModelSettings, frozen=True):
    weighting: Weighting = "log-tfidf"

    @property
    def unit_length(self) -> bool:
        """Whether each document's vector is scaled to a length of 1."""
        return True


class LsiSettings(VectorSettings, frozen=True):
    weighting: Weighting = "tfidf"

    @property
    def unit_length(self) -> bool:
        return self.weighting != "counts"


class SoftKMeansSettings(VectorSettings, frozen=True):
    sigma: Annotated[
        Annotated[float, Meta(ge=1e-6, le=1e3)] | None,
        setting(
            "Every cluster's standard deviation: larger is softer. "
            "Default: measured, then lowered until no two clusters merge."
        ),
    ] = None


class GmmSettings(VectorSettings, frozen=True):
    covariance: Annotated[
        str,
        setting(
            "A cluster's shape: spherical, diagonal or full.",
            metavar="SHAPE",
            parse=_one_of("spherical", "diagonal", "full", diag="diagonal"),
        ),
    ] = "diagonal"
    dimensions: Annotated[
        Annotated[int, Meta(ge=2, le=1000)] | None,
        setting("The LSI coordinates to cluster in. Default: twice K, from 10 to 100."),
    ] = None
    variance_floor: Annotated[
        float,
        Meta(ge=0, le=1),
        setting(
            "A cluster's least variance in any direction, as a share of the corpus's total: "
            "larger is softer.",
            metavar="SHARE",
        ),
    ] = 0.025


FAMILIES = [
    Family(
        "lsi",
        "latent semantic indexing: a truncated SVD, with signed loadings",
        LsiSettings,
        "lda_cli.models.geometric.lsi:LsiTrainer",
        "lda_cli.models.geometric.lsi:LsiModel",
    ),
    Family(
        "kmeans",
        "k-means: each document in one cluster",
        VectorSettings,
        "lda_cli.models.geometric.kmeans:KMeansTrainer",
        "lda_cli.models.geometric.kmeans:KMeansModel",
    ),
    Family(
        "soft-kmeans",
        "soft k-means: each document shared among the nearest clusters",
        SoftKMeansSettings,
        "lda_cli.models.geometric.soft_kmeans:SoftKMeansTrainer",
        "lda_cli.models.geometric.soft_kmeans:SoftKMeansModel",
    ),
    Family(
        "gmm",
        "a Gaussian mixture on LSI coordinates: soft clusters of their own size and shape",
        GmmSettings,
        "lda_cli.models.geometric.gmm:GmmTrainer",
        "lda_cli.models.geometric.gmm:GmmModel",
    ),
]
