"""The leading singular vectors of a sparse matrix, by block Lanczos with thick restarts.

It works on G = X Xᵀ, with X turned so that G is the smaller of its two Gram matrices. Between
cycles the basis holds the best Ritz vectors, and then the block that continues from them.
"""

import math
from collections.abc import Mapping
from itertools import count

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats
from lda_cli.models.products import Sparse
from lda_cli.models.tables import LANES, padded, table
from lda_cli.parallel.workers import Workers

BLOCK = LANES
CHUNK_ROWS = 4096
FAR = 1e9
NEGLIGIBLE = 1e-5
"""A singular value below this share of the largest is rounding error."""


def basis_size(rank: int) -> int:
    """Enough for one cycle to converge on ordinary text, up to a rank of about a hundred."""
    return BLOCK * (math.ceil(min(3.4 * rank, 2 * rank + 150) / BLOCK) + 7)


def memory_needed(size: int, rank: int) -> int:
    """In bytes, for a matrix whose shorter side is `size`."""
    columns = min(size, basis_size(rank) + 4 * BLOCK)
    return 4 * size * columns + 32 * columns**2


class Lanczos:
    def __init__(
        self, matrix: Sparse, rank: int, tolerance: float, seed: int, workers: Workers
    ) -> None:
        """`tolerance` bounds ‖Xv − σu‖ / σ for each of the `rank` leading triples."""
        self.rank, self.tolerance, self.seed, self.workers = rank, tolerance, seed, workers
        self.by_rows = len(matrix) <= matrix.width
        self.transposed = transposed = matrix.transposed(workers)
        self.short, self.long = (matrix, transposed) if self.by_rows else (transposed, matrix)
        size = len(self.short)
        self.exact = size <= basis_size(rank) + 4 * BLOCK
        self.basis = table(size, size if self.exact else basis_size(rank) + BLOCK)
        self.values: Doubles = np.zeros(0)
        """The Ritz values σ², falling."""
        self.cycles, self._excess = 0, FAR
        """The worst residual, as a multiple of what is allowed."""
        self._sum_at_probe = 0.0
        step = math.ceil(size / 2 ** math.ceil(math.log2(max(size / CHUNK_ROWS, 1))))
        self._runs = [slice(first, first + step) for first in range(0, size, step)]

    @property
    def converged(self) -> bool:
        return self._excess <= 1

    def cycle(self) -> None:
        if self.converged:
            return
        if self.exact:
            self._solve_whole()
        else:
            self._extend_and_restart(np.random.default_rng([self.seed, self.cycles]))
        self.cycles += 1

    def state(self) -> dict[str, Array]:
        return {
            "basis": self.basis[:, : len(self.values) + BLOCK].copy(),
            "ritz_values": self.values,
            "progress": np.array([self.cycles, self._excess, self._sum_at_probe]),
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        self.basis[:, : state["basis"].shape[1]] = state["basis"]
        self.values = state["ritz_values"]
        cycles, self._excess, self._sum_at_probe = state["progress"].tolist()
        self.cycles = int(cycles)

    def right_vectors(self) -> tuple[Doubles, Floats]:
        """The singular values, and a row for each; past the matrix's rank, both are zero."""
        found = min(self.rank, len(self.values))
        near = self.basis[:, :found]
        far = self.long.times(near, self.workers)
        # Lengths lose half as many digits as the square roots of the Ritz values would.
        lengths = np.sqrt(np.einsum("ij,ij->j", far, far, dtype=np.float64))
        kept = lengths > NEGLIGIBLE * lengths.max()
        values, vectors = (
            np.zeros(self.rank),
            np.zeros((self.rank, len(self.transposed)), np.float32),
        )
        values[:found] = np.minimum.accumulate(lengths * kept)
        scales = kept / lengths.clip(1e-30) if self.by_rows else kept
        vectors[:found] = (far if self.by_rows else near).T
        vectors[:found] *= scales.astype(np.float32)[:, None]
        return values, vectors

    def _gram_times(self, block: Floats) -> Floats:
        return self.short.multiply(self.long.multiply(block, self.workers), self.workers)

    def _solve_whole(self) -> None:
        """A matrix hardly larger than the basis is decomposed directly."""
        size = len(self.short)
        np.fill_diagonal(self.basis, 1)
        # The first turn parts the strong directions from the weak, which the second can then see.
        for _ in range(2):
            basis = self.basis[:, :size].astype(np.float64)
            projected = basis.T @ self._gram_times(self.basis)[:, :size]
            values, vectors = np.linalg.eigh(projected, "U")
            self.basis[:, :size] = basis @ vectors[:, ::-1]
            if values[-min(self.rank, size)] > 1e-3 * values[-1]:
                break
        self.values = values[::-1][: self.rank].copy()
        self._excess = 0

    def _extend_and_restart(self, rng: np.random.Generator) -> None:
        size = self.basis.shape[1] - BLOCK
        if self._excess < 10:  # nearly there
            size = min(size, len(self.values) + BLOCK * (3 + self.rank // 100))
        projected, link = self._extend(size, rng)
        values, vectors = np.linalg.eigh(projected, "U")
        values, vectors = values[::-1], vectors[:, ::-1]
        residuals = np.linalg.norm(link @ vectors[-BLOCK:, : self.rank], axis=0)
        allowed = self.tolerance * values[: self.rank].clip(0) + NEGLIGIBLE**2 * values[0]
        self._excess = float((residuals / allowed).max())
        probe = self.converged and self._may_lack_copies(values[: self.rank])
        spare = 0 if self.converged else self.rank // 4 + BLOCK
        kept = BLOCK * math.ceil((self.rank + spare) / BLOCK)
        self.values, rotation = values[:kept].copy(), vectors[:, :kept].astype(np.float32)

        def rotate(rows: slice) -> None:
            self.basis[rows, :kept] = self.basis[rows, :size] @ rotation
            self.basis[rows, kept : kept + BLOCK] = self.basis[rows, size : size + BLOCK]

        self.workers.map(rotate, self._runs)
        if probe:
            self._excess, self._sum_at_probe = FAR, float(values[: self.rank].sum())
            self._start_block(kept, rng)

    def _extend(self, size: int, rng: np.random.Generator) -> tuple[Doubles, Doubles]:
        """Grows the basis Q. Returns the upper triangle of QᵀGQ, and its link to the next block."""
        kept = len(self.values)
        if not kept:
            self._start_block(0, rng)
        projected = np.zeros((size, size))
        projected[range(kept), range(kept)] = self.values
        block, cleaned = padded(self.basis[:, kept : kept + BLOCK]), False
        for first in range(kept, size, BLOCK):
            stop, block = first + BLOCK, self._gram_times(block)
            # In exact arithmetic the product lies along the last two blocks and the next alone.
            recent = 0 if first == kept else first - BLOCK
            along, gram = self._remove(block, self.basis[:, recent:stop])
            projected[recent:stop, first:stop] = along
            # Rounding adds about ε‖G‖ along the rest. While that is slight beside the block, it
            # is enough to clean every other block: the error cannot compound through a clean one.
            # A restart discards the vectors that balanced that error, so it is no longer slight.
            squares, axes = np.linalg.eigh(gram)
            slight = squares[0] > max((projected.diagonal().max() / 300) ** 2, 0.02 * squares[-1])
            cleaned = not (cleaned and slight and stop < size and not kept)
            if cleaned:
                along, link = self._clean(block, stop, rng)
                projected[:stop, first:stop] += along
            else:
                link = self._store(block, stop, axes, squares)
        return projected, link

    def _may_lack_copies(self, values: Doubles) -> bool:
        """A block finds at most BLOCK copies of a repeated value; a fresh one looks for more."""
        if len(values) <= BLOCK or values.sum() <= self._sum_at_probe * (1 + 1e-6):
            return False
        highest, lowest = values[: 1 - BLOCK], values[BLOCK - 1 :]
        above_the_last = lowest > values[-1] * (1 + 1e-4) + NEGLIGIBLE**2 * values[0]
        return bool(((highest <= lowest * (1 + 1e-4)) & above_the_last).any())

    def _start_block(self, first: int, rng: np.random.Generator) -> None:
        # One product gives any dominant direction a column of its own, so that its rounding
        # errors stay out of the others.
        noise = rng.random((len(self.basis), BLOCK), np.float32) - 0.5
        self._clean(self._gram_times(noise), first, rng)

    def _clean(
        self, block: Floats, first: int, rng: np.random.Generator
    ) -> tuple[Doubles, Doubles]:
        """Makes `block` orthonormal to the `first` columns of the basis, and stores it after them.

        Returns C and R such that the block as given equals basis × C + the new block × R.
        """
        along, link = np.zeros((first, BLOCK)), np.eye(BLOCK)
        for attempt in count():
            removed, gram = self._remove(block, self.basis[:, :first])
            along += removed @ link
            squares, axes = np.linalg.eigh(gram)
            before = squares[-1] + np.square(removed).sum(0).max()
            link = self._store(block, first, axes, squares.clip(1e-6 * before + 1e-30)) @ link
            if squares[0] > 0.02 * before + 1e-30:
                break
            if attempt:
                # Where nothing but rounding was left, the search goes on in a random direction.
                spent = squares <= 1e-6 * before + 1e-30
                block[:, spent] = rng.normal(0, len(block) ** -0.5, (len(block), spent.sum()))
                link[spent] = 0
        if attempt:
            # Strong and weak directions get separate columns, or rounding would drown the weak.
            link = self._store(block, first, np.linalg.svd(link)[0], np.ones(BLOCK)) @ link
        return along, link

    def _store(self, block: Floats, first: int, axes: Doubles, squares: Doubles) -> Doubles:
        """Makes `block` orthonormal, given its Gram's eigenpairs. Returns the way back."""
        lengths = np.sqrt(squares)
        turn = (axes / lengths).astype(np.float32)

        def store(rows: slice) -> None:
            block[rows] = self.basis[rows, first : first + BLOCK] = block[rows] @ turn

        self.workers.map(store, self._runs)
        back: Doubles = (axes * lengths).T
        return back

    def _remove(self, block: Floats, basis: Floats) -> tuple[Doubles, Doubles]:
        """Takes from `block` its parts along `basis`. Returns those, and the Gram of the rest."""
        parts = self.workers.map(lambda rows: basis[rows].T @ block[rows], self._runs)
        along = np.sum(parts, axis=0)

        def subtract(rows: slice) -> Floats:
            block[rows] -= basis[rows] @ along
            return block[rows].T @ block[rows]

        grams = self.workers.map(subtract, self._runs)
        return along.astype(np.float64), np.sum(grams, axis=0, dtype=np.float64)
