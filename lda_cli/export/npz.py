"""NumPy's npz, with no pickles and no timestamps."""

from collections.abc import Iterable, Mapping
from typing import BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from numpy.lib.format import write_array_header_1_0

from lda_cli.arrays import Array, Strings
from lda_cli.errors import UsageError
from lda_cli.export.subject import Subject
from lda_cli.models.base import Evolves, Predicts
from lda_cli.parallel.workers import row_runs


class Streamed(NamedTuple):
    """An array that comes a run of rows at a time."""

    dtype: str
    shape: tuple[int, ...]
    pieces: Iterable[Array]


def streamed(values: Array | Strings) -> Streamed:
    if isinstance(values, Strings):
        width = max(map(len, values), default=1) or 1
        pieces = (np.array(list(values[rows])) for rows in row_runs(len(values), width))
        return Streamed(f"<U{width}", (len(values),), pieces)
    return Streamed(values.dtype.str, values.shape, [values])


def streamed_proportions(subject: Subject) -> Streamed:
    shape = len(subject.ids), subject.fitted.header.topics
    return Streamed("<f4", shape, (values for _, values in subject.proportions()))


def write_arrays(file: BinaryIO, arrays: Mapping[str, Streamed]) -> None:
    if file.isatty():
        raise UsageError("an npz file is not for a terminal; give -o a file")
    with ZipFile(file, "w") as archive:
        for name, (dtype, shape, pieces) in arrays.items():
            entry = ZipInfo(f"{name}.npy")
            if np.dtype(dtype).kind == "U":  # mostly padding
                entry.compress_type = ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as member:
                header = {"descr": dtype, "fortran_order": False, "shape": shape}
                write_array_header_1_0(member, header)
                for piece in pieces:
                    member.write(np.ascontiguousarray(piece, dtype).reshape(-1).view(np.uint8).data)


def write_npz(subject: Subject, file: BinaryIO) -> None:
    fitted, model = subject.fitted, subject.fitted.model
    whole: dict[str, Array | Strings] = {
        "topic_word": model.topic_words,
        "vocabulary": fitted.vocabulary.words,
        "ids": subject.ids,
        "doc_lengths": subject.lengths,
        "shares": fitted.shares,
        **{name: model.arrays[name] for name in model.EXPORTED},
    }
    if isinstance(model, Predicts):
        whole["coefficients"] = model.coefficients
        whole |= {"classes": Strings.of(model.classes)} if model.classes else {}
    if isinstance(model, Evolves):
        whole["slice_labels"] = Strings.of(model.slice_labels)
    arrays = {name: streamed(each) for name, each in whole.items()}
    write_arrays(file, arrays | {"doc_topic": streamed_proportions(subject)})
