"""Takes many scattered pieces of a ragged array, which may be mapped from a file."""

import numpy as np

from lda_cli.arrays import Array, Longs, Strings, offsets_of, take_ragged
from lda_cli.files.storage import release_pages
from lda_cli.kernels import _recode
from lda_cli.parallel.workers import chunks

RUN_ITEMS = 1 << 20


def gather_ragged(values: Array, offsets: Longs, rows: Array | slice) -> tuple[Array, Longs]:
    if isinstance(rows, slice):
        return take_ragged(values, offsets, rows)
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
    assert rows.min(initial=0) >= 0
    ends = offsets_of(offsets[1:][rows] - offsets[rows])
    chosen = np.empty(ends[-1], values.dtype)
    for run in chunks(ends, RUN_ITEMS):
        target = chosen[ends[run.start] : ends[run.stop]].view(np.uint8)
        _recode.gather(values.view(np.uint8), values.itemsize, offsets, rows[run], target)
        release_pages(values)
    return chosen, ends


def gathered(strings: Strings, rows: Array | slice) -> Strings:
    return Strings(*gather_ragged(strings.data, strings.offsets, rows))
