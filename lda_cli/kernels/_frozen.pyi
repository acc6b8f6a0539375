from lda_cli.arrays import Doubles, Floats, Ints, Longs

def transpose_words(
    topic_words: Floats, table: Floats, start: int, stop: int, least: float
) -> None: ...
def proportions(
    field: object, offsets: Longs, words: Ints, counts: Floats, result: Floats
) -> None: ...
def log_likelihoods(
    table: Floats, proportions: Floats, offsets: Longs, tokens: Ints, result: Doubles
) -> None: ...
def likeliest_topics(
    table: Floats, proportions: Floats, offsets: Longs, tokens: Ints, result: Ints
) -> None: ...
