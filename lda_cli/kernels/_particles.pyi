from lda_cli.arrays import Doubles, Floats, Ints, Longs

def log_marginals(
    field: object,
    offsets: Longs,
    words: Ints,
    counts: Floats,
    n_topics: int,
    sure: float,
    particles: int,
    seed: int,
    result: Doubles,
) -> None: ...
