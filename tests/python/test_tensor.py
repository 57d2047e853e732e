"""simul.tensor reads as NumPy does. The operations themselves are held to NumPy in tests/tensor."""

import numpy as np
import pytest

from simul import tensor as st

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(6, 10, 14)).astype(np.float32)[:, ::-1, ::2]
N = RANDOM.integers(-100, 100, (6, 10, 7), np.int8)
ROWS = np.array([5, 0, 0, 2])

EXPRESSIONS = [
    lambda xp, x, n: (2 - x * n / 3) ** 3 + abs(-x) // 0.7,
    lambda xp, x, n: (n // 7 + n % 5 - (n >> 2 ^ ~n & 3)) * (x > 0) + (n != 4),
    lambda xp, x, n: xp.where((x < n) | (n == 3), xp.clip(x, -1, None), xp.maximum(xp.tanh(x), 0.5)),
    lambda xp, x, n: xp.exp(x).sum((0, 2), keepdims=True) / n.max(1).mean() + (n > 0).sum() + n.sum(),
    lambda xp, x, n: xp.stack([x.argmax(1), n.argmin(1), (n > 90).any(1), n.cumsum(0)[:, 3]], -1),
    lambda xp, x, n: xp.concatenate([x[1:, None, -1, ::-2], x[:0:-1, 2:4, 3:]], 1).T.reshape(-1, 5),
    lambda xp, x, n: xp.pad(xp.flip(x.transpose(2, 0, 1), (0, 2))[..., 0], ((1, 0), (2, 3))),
    lambda xp, x, n: x @ x[0].T @ xp.arange(10).astype(np.float32),
    lambda xp, x, n: x[ROWS][:, ROWS] + xp.take_along_axis(x, n % 7, 2)[:4, :4],
    lambda xp, x, n: xp.roll(xp.sign(x), 3, 1) + xp.roll(xp.sign(n), -8) + xp.roll(x, 7, -1),
    lambda xp, x, n: np.where(np.logical_or(n, np.float64(0.5) < x), np.abs(x), X).sum(1) * np.count_nonzero(n, 1),
    lambda xp, x, n: xp.concatenate([x[0, :2, :2], [[x[1, 0, 0], n[0, 0, 0]]], xp.asarray([x[2, 0, :2]])]),
    lambda xp, x, n: np.stack([N[0] & n[1], np.maximum(n[2], 3), np.int8(2) * np.sum(n, axis=0)]),
]


def test_expressions_agree_with_numpy():
    lazy = [expression(st, st.asarray(X), st.asarray(N)) for expression in EXPRESSIONS]
    for expression, tensor, found in zip(EXPRESSIONS, lazy, st.evaluate(*lazy), strict=True):
        expected = expression(np, X, N)
        assert isinstance(tensor, st.Tensor)
        assert tensor.shape == expected.shape and found.dtype.kind == expected.dtype.kind
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-3)


def test_other_functions_of_numpy_evaluate_a_tensor():
    assert np.allclose(np.sin(st.asarray(X) + 1), np.sin(X + 1)) and np.allclose(st.asarray(X), X)


def test_assignment_agrees_with_numpy_and_leaves_earlier_results_alone():
    expected, x = X.copy(), st.asarray(X)
    before = x + 0
    for each in (expected, x):
        each[1:4, ::-1, 2] = each[0, :, 3]
        each[..., ::3] += 1
        each[ROWS[1:], 2:4] = 7
        each[each > 1.5] = -1
        each[None, 5, 9] = N[0, 0]
    assert (x.numpy() == expected).all() and (np.asarray(before) == X).all()


def test_a_loop_of_assignments_is_one_pass_and_reads_the_array_in_place():
    source, scale = np.zeros((1000, 8), np.float32), np.arange(1, 9, dtype=np.float32)
    x, out = st.asarray(source), st.zeros((1000, 8))
    for channel in range(8):
        out[:, channel] = (x[:, channel] / float(scale[channel])).round().clip(-3, 3)
    source += 9
    told = out.explain()
    assert (told.kernels, told.peak_bytes, told.bytes_written) == (1, 0, source.nbytes) and "test_tensor.py:" in str(
        told
    )
    assert (out.numpy() == (source / scale).round().clip(-3, 3)).all()


def test_a_function_is_traced_once_for_each_shape():
    traces = []

    @st.jit
    def halve_until_odd(x, limit):
        traces.append(x.shape)
        return st.while_loop(lambda x, n: (x % 2 == 0).all(), lambda x, n: (x // 2, n + 1), (x, 0), limit)

    for numbers, halved in [([8, 24], [1, 3]), ([6, 4], [3, 2]), ([1024], [32])]:
        assert halve_until_odd(np.int32(numbers), 5)[0].tolist() == halved
    assert traces == [(2,), (1,)]


def test_ragged_rows_and_sparse_products():
    mask = N[0] > 0
    places = st.Ragged.from_mask(mask)
    rows = st.Ragged.from_offsets(X[0, 0], [0, 3, 3, 7])
    columns = np.abs(N[0, :4, :2].astype(np.int32)) % 7
    lazy = [places.to_mask(7), rows.sum(), rows.argmax(), st.segment_reduce(X[0, 0, :4], ROWS, 6)]
    again, sums, best, segments, product = st.evaluate(*lazy, st.sparse_matmul(X[1], X[2, :4, :2], columns))
    assert (again == mask).all() and best.tolist() == [X[0, 0, :3].argmax(), -1, X[0, 0, 3:].argmax()]
    np.testing.assert_allclose(sums, [X[0, 0, :3].sum(), 0, X[0, 0, 3:].sum()], atol=1e-5)
    np.testing.assert_allclose(segments, np.bincount(ROWS, X[0, 0, :4]), atol=1e-5)
    np.testing.assert_allclose(product, (X[1][:, columns] * X[2, :4, :2]).sum(-1), atol=1e-5)


def leak():
    kept = []
    st.jit(lambda x: kept.append(x) or x)(X)
    return kept[0] + 1


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda x: x + x[:, :3], ValueError, r"test_tensor.py:\d+: add of f32\[6,10,7\] and f32\[6,3,7\]"),
        (lambda x: x[6], IndexError, "index 6 is out of range"),
        (lambda x: x[ROWS + 1].numpy(), ValueError, r"test_tensor.py:\d+: an index is out of range at entry 0"),
        (lambda x: x + np.zeros(7), TypeError, "no tensor type float64"),
        (lambda x: x.sum(3), ValueError, "axis 3 is out of bounds"),
        (lambda x: st.asarray(N) + 300, ValueError, "300 does not fit in i8"),
        (lambda x: st.asarray(N).__setitem__(0, x[0]), TypeError, "cannot be given float32"),
        (lambda x: st.jit(lambda y: y if y.sum() > 0 else -y)(X), TypeError, r"Write where\(condition, a, b\)"),
        (lambda x: st.when(True, abs, x), RuntimeError, "only in a game's rules, or in a function"),
        (lambda x: st.jit(np.sort)(X), TypeError, "numpy.sort cannot take a traced tensor"),
        (lambda x: X.copy().__iadd__(x), TypeError, r"write a = a \+ t"),
        (lambda x: leak(), RuntimeError, "traced in another call"),
    ],
)
def test_a_mistake_is_named(mistake, kind, words):
    with pytest.raises(kind, match=words):
        mistake(st.asarray(X))
