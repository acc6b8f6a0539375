from lda_cli.arrays import Floats, Longs, Strings

def formatted_rows(
    heads: Strings, counts: Longs, values: Floats, tails: Strings, labels: Strings
) -> memoryview: ...
