import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import subspace_angles

from lda_cli.models.geometric import lanczos
from lda_cli.models.geometric.lanczos import Lanczos
from lda_cli.models.products import Sparse
from lda_cli.parallel.workers import Workers

pytestmark = pytest.mark.kernel


def solver_for(dense, rank, tolerance=1e-4, threads=1):
    csr = sparse.csr_array(dense.astype(np.float32))
    matrix = Sparse(csr.indptr.astype(np.int64), csr.indices, csr.data, dense.shape[1])
    return Lanczos(matrix, rank, tolerance, 0, Workers(threads))


def solved(solver):
    while not solver.converged:
        solver.cycle()
        assert solver.cycles < 30
    return solver.right_vectors()


def counts(rows, columns, seed=0):
    return np.random.default_rng(seed).poisson(
        3 / np.arange(2, columns + 2) ** 0.7, (rows, columns)
    )


def assert_is_the_svd(dense, rank, lanczos_runs=True):
    solver = solver_for(dense, rank)
    assert solver.exact != lanczos_runs
    values, vectors = solved(solver)
    dense = dense.astype(np.float64)
    true = np.r_[np.linalg.svd(dense, compute_uv=False), np.zeros(rank)][:rank]
    kept = true > 1e-9 * true[0]
    np.testing.assert_allclose(values[kept], true[kept], rtol=1e-5)
    assert not values[~kept].any()
    assert not vectors[~kept].any()
    vectors = vectors[kept].astype(np.float64)
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(kept.sum()), atol=2e-4)
    np.testing.assert_allclose(np.linalg.norm(dense @ vectors.T, axis=0), true[kept], rtol=1e-4)
    return vectors


@pytest.mark.parametrize("shape", [(400, 600), (600, 400), (40, 300), (300, 40)])
@pytest.mark.parametrize("rank", [1, 25])
def test_values_and_subspace_match_a_dense_svd(shape, rank):
    dense = counts(*shape)
    vectors = assert_is_the_svd(dense, rank, lanczos_runs=min(shape) > 40)
    true = np.linalg.svd(dense, full_matrices=False)[2][:rank]
    assert subspace_angles(vectors.T, true.T).max() < 2e-3


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("distinct", [1, 5, 16, 21, 70])
def test_a_matrix_of_low_rank(distinct, turned):
    dense = counts(distinct, 450)[np.arange(400) % distinct]
    assert_is_the_svd(dense.T if turned else dense, 30)


def test_a_rank_above_both_sides():
    assert_is_the_svd(counts(3, 8)[[0, 1, 2, 0, 1]], 20, lanczos_runs=False)


def test_copies_of_one_row_add_no_false_dimension():
    dense = np.repeat(np.random.default_rng(0).random((2, 60), np.float32), [900, 1], axis=0)
    assert_is_the_svd(dense, 17, lanczos_runs=False)


def test_a_flat_spectrum_takes_several_cycles():
    dense = np.random.default_rng(0).random((700, 800)) < 0.02
    assert_is_the_svd(dense, 10)
    solved(solver := solver_for(dense, 10))
    assert solver.cycles > 1


def test_the_basis_stays_orthogonal_after_a_restart_under_a_dominant_value():
    solver = solver_for(np.diag(np.r_[12, np.linspace(2, 1, 1500)]), 120)
    solver.cycle()
    solver.cycle()
    basis = solver.basis[:, : len(solver.values) + lanczos.BLOCK]
    np.testing.assert_allclose(basis.T @ basis, np.eye(basis.shape[1]), atol=2e-5)


def test_a_value_repeated_more_often_than_a_block_is_wide():
    assert_is_the_svd(np.diag(np.repeat([3, 2, 1], [40, 60, 400])), 50)


def test_documents_that_share_no_word():
    assert_is_the_svd(np.eye(400), 20)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("huge", [3, 20])
def test_a_few_huge_rows_do_not_drown_the_rest(huge, turned):
    dense = counts(400, 500)
    dense[:huge] *= 3000
    assert_is_the_svd(dense.T if turned else dense, 30)


def test_threads_and_a_restored_state_change_no_bit(monkeypatch):
    monkeypatch.setattr(lanczos, "CHUNK_ROWS", 100)
    dense = np.random.default_rng(0).random((700, 800)) < 0.02
    first, resumed = solver_for(dense, 10, threads=3), solver_for(dense, 10, threads=2)
    first.cycle()
    resumed.restore(first.state())
    assert not resumed.converged
    assert solved(resumed)[1].tobytes() == solved(solver_for(dense, 10))[1].tobytes()
