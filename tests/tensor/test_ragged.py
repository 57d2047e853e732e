"""Ragged rows, segments and sparse products against NumPy, and what bad indices, offsets and shapes lead to."""

import numpy as np
import pytest
from binding import ANY, BATCH
from test_dense import F32, FOLDS, I32, softmax
from trial import Trial, on_every_device

DENSE, CSR, GATHERED = 1, 2, 3


def identity(name, dtype):
    low, high = (-np.inf, np.inf) if dtype == F32 else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return {"add": 0, "min": high, "max": low}[name]


def kinds_of_rows(t):
    """Short, long and skewed, each with empty rows at both ends."""
    for lengths in [t.random.integers(0, 4, 700), t.random.integers(0, 3000, 20), t.random.zipf(1.6, 300) % 20000]:
        yield np.concatenate([[0], lengths, [0]]).cumsum()


def rows_of(values, ends):
    return np.split(values, ends)[:-1]


@on_every_device
def test_one_result_for_each_row(t):
    for ends, features, dtype in zip(kinds_of_rows(t), [(), (), (19,)], [F32, np.dtype(np.int64), F32], strict=True):
        a, x = t.both(dtype, (ends[-1] + 5, *features))
        ragged, rows = t.ragged_from_offsets(x, t.read(np.concatenate([[0], ends]))), rows_of(a, ends)
        for name, fold in FOLDS.items():
            expected = [fold.reduce(row, initial=identity(name, dtype)) for row in rows]
            t.expect(t.ragged_reduce(name, ragged), expected, atol=0.02 * (name == "add" and dtype == F32))
        t.expect(t.ragged_mean(ragged), [row.sum(0, float) / np.float64(len(row)) for row in rows], atol=1e-5)
        t.expect(t.ragged_lengths(ragged), [len(row) for row in rows])
        t.expect(
            t.ragged_find_extreme("max", ragged), [row.argmax(0) if len(row) else np.full(features, -1) for row in rows]
        )


@on_every_device
def test_one_result_for_each_value(t):
    for ends, features in zip(kinds_of_rows(t), [(3,), (), ()], strict=True):
        a, x = t.both(F32, (ends[-1] + 5, *features))
        ragged, rows, rest = t.ragged_from_ends(x, t.read(ends)), rows_of(a, ends), a[ends[-1] :]
        b, y = t.both(I32, (len(ends), *features))
        t.expect(t.ragged_spread(ragged, y), np.concatenate([b.repeat([len(row) for row in rows], 0), 0 * rest]))
        t.expect(
            t.ragged_scan("add", ragged), np.concatenate([row.cumsum(0, float) for row in [*rows, rest]]), atol=0.01
        )
        chances = [softmax(row, True, 0) for row in rows if len(row)]
        t.expect(t.ragged_softmax(ragged), np.concatenate([*chances, 0 * rest]), rtol=1e-5, atol=1e-12)


@on_every_device
def test_rows_may_be_as_many_as_the_batch_and_draw_as_dense_ones_do(t):
    a = t.random.normal(0, 2, (501, 37)).astype(F32)
    ragged = t.ragged_from_ends(t.read(a.ravel(), ANY), t.read(np.arange(1, 502, dtype=I32) * 37, BATCH))
    drawn = t.ragged_sample(ragged, 11)
    t.expect(t.reduce_all("min", t.eq(drawn, t.sample(t.read(a, BATCH), True, 1, 11))), True)
    t.expect(t.mean(t.eq(drawn, t.ragged_find_extreme("max", ragged)), 0), softmax(a, True, 1).max(1).mean(), atol=0.08)
    t.expect(t.ragged_sample(t.ragged_from_ends(t.read(a[0]), t.read(np.array([0, 1, 1]))), 3), [-1, 0, -1])


@on_every_device
def test_masks_to_ragged_and_back(t):
    for shape in [(1, 1), (300, 7), (40, 64), (9000, 3), (33, 401)]:
        mask, allowed = t.both(bool, shape)
        places = t.ragged_from_mask(allowed, mask.size)
        t.expect(places.ends, mask.sum(1).cumsum())
        t.expect(places.values, np.pad(mask.nonzero()[1], (0, mask.size - mask.sum())))
        t.expect(t.ragged_to_mask(places, shape[1]), mask)


@on_every_device
def test_segments_by_sorted_and_unsorted_ids(t):
    for name, count, features in [("add", 5, ()), ("max", 3000, ()), ("min", 40, (33,)), ("add", 9000, (2,))]:
        a, x = t.both(F32, (70000 // np.prod(features, dtype=int), *features))
        ids = t.random.zipf(1.3, len(a)) % count
        for order in [ids, np.sort(ids)]:
            expected = np.full((count, *features), identity(name, F32), float)
            FOLDS[name].at(expected, order, a)
            found = (
                t.segment_reduce(name, x, t.read(order), count)
                if order is ids
                else t.ragged_reduce(name, t.ragged_from_ids(x, t.read(order), count))
            )
            t.expect(found, expected, atol=0.02 * (name == "add"))


@on_every_device
def test_sorted_ids_give_the_ends_of_their_rows(t):
    for length, count in [(1, 7), (64, 64), (4096, 3), (8192, 30000), (70001, 9000), (70001, 12)]:
        ids = np.sort(t.random.integers(count // 7, count - count // 5, length))
        t.expect(t.ragged_from_ids(t.read(ids), t.read(ids), count).ends, np.bincount(ids, minlength=count).cumsum())


@on_every_device
def test_every_form_of_a_sparse_layer(t):
    for rows, inputs, outputs in [((70,), 130, 37), ((2, 3), 17, 64)]:
        ends = t.random.integers(0, 12, outputs).cumsum()
        (a, x), (b, w), (c, bias) = t.both(F32, (*rows, inputs)), t.both(F32, (ends[-1],)), t.both(F32, (outputs,))
        a.flat[5] = np.inf
        columns = t.random.integers(0, inputs, ends[-1])
        sums = np.stack([row.sum(0) for row in rows_of((a[..., columns].astype(float) * b).T, ends)]).T
        for form in [DENSE, CSR, GATHERED]:
            product = t.sparse_matmul(x, t.ragged_from_ends(w, t.read(ends)), t.read(columns), form)
            t.expect(t.max(t.add(product, bias), 0), np.maximum(sums + c, 0), atol=1e-4)
    (b, w), columns = t.both(F32, (outputs, 5)), t.random.integers(0, inputs, (outputs, 5))
    t.expect(t.gather_matmul(x, w, t.read(columns), 0), (a[..., columns].astype(float) * b).sum(-1), atol=1e-4)


def sum_by_offsets(t, x, offsets):
    return t.ragged_reduce("add", t.ragged_from_offsets(x, offsets))


def sum_by_sorted_ids(t, x, ids):
    return t.ragged_reduce("add", t.ragged_from_ids(t.slice(x, 0, 0, 4), ids, 1000))


def gather(t, x, index):
    return t.gather(x, index, 0)


def scatter(t, x, index):
    return t.scatter(x, index, 1.0, 0)


def sparse(t, x, columns):
    return t.gather_matmul(x, t.reshape(t.slice(x, 0, 0, 4), (2, 2)), t.reshape(columns, (2, 2)), 0)


def to_mask(t, x, places):
    return t.ragged_to_mask(t.ragged_from_ends(places, t.read(np.array([1, 4]))), 1000)


def from_mask(t, x, counts):
    return t.ragged_from_mask(
        t.lt(t.expand(t.cast(t.iota(t.handle, (9,)), np.dtype(np.int64)), 0, 4), t.expand(counts, 1, 9)), 10
    ).values


@pytest.mark.parametrize("device", ["interpreter", "cpu"])
@pytest.mark.parametrize(
    ("build", "numbers", "message"),
    [
        (sum_by_offsets, [1, 2, 3, 4], "offsets must start at 0.* entry 0"),
        (sum_by_offsets, [0, 9, 8, 1000], "offsets must .* entry 2"),
        (sum_by_offsets, [0, 1, 2, 1001], "offsets must .* entry 3"),
        (sum_by_offsets, [0, 1, 2, (1 << 32) + 5], "offsets must .* entry 3"),
        (sum_by_sorted_ids, [0, 5, 4, 9], "sorted ids must .* entry 2"),
        (sum_by_sorted_ids, [0, 5, 5, 1000], "sorted ids must .* entry 3"),
        (gather, [0, -1, 1000, 0], "out of range at entry 1"),
        (gather, [0, 999, 1 << 32, 0], "out of range at entry 2"),
        (scatter, [0, 1, 2, 1000], "out of range at entry 3"),
        (sparse, [0, 1000, 2, 3], "out of range at entry 1"),
        (to_mask, [0, 1, 1000, 3], "out of range at entry 2"),
        (from_mask, [3, 7, 1, 0], "no longer fit .* entry 2"),
    ],
)
def test_a_bad_index_or_offset_fails_the_run_but_not_the_next(device, build, numbers, message):
    t = Trial((device,), 0)
    given = np.array(numbers)
    out = t.write(build(t, t.read(np.ones(1000, F32)), t.read(given)))
    with pytest.raises(ValueError, match=message):
        t.run()
    out.view(np.uint8)[...] = 77
    given[...] = [0, 1, 2, 3]
    t.run()
    assert (out.view(np.uint8) != 77).any()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda t, x, i: t.ragged_from_offsets(x, x).values,
            r"a row of integer offsets, not f32\[4,5\] and f32\[4,5\]",
        ),
        (lambda t, x, i: t.segment_reduce("add", x, i, 9), r"an id for each value, not i32\[3\] for f32\[4,5\]"),
        (lambda t, x, i: t.segment_reduce("mul", i, i, 9), "takes TN_ADD, TN_MIN or TN_MAX"),
        (lambda t, x, i: t.segment_reduce("add", i, i, 0), "positive extents"),
        (lambda t, x, i: t.scatter(x, i, x, 0), r"cannot broadcast f32\[4,5\] to f32\[3,5\]"),
        (lambda t, x, i: t.gather(x, x, 0), "needs an integer index"),
        (lambda t, x, i: t.gather_along(x, i, 1), "cannot gather"),
        (lambda t, x, i: t.softmax(i, True, 0), r"needs f32 logits, not i32\[3\]"),
        (lambda t, x, i: t.scan("add", x, 2), "has no axis 2"),
        (lambda t, x, i: t.matmul(x, x), r"cannot matmul f32\[4,5\] by f32\[4,5\]"),
        (lambda t, x, i: t.assign(x, t.chip(t.neg(x), 0, 0), 0), "a view that was made from this very"),
        (lambda t, x, i: t.ragged_spread(t.ragged_from_ends(x, i), x), "an entry for each row"),
        (lambda t, x, i: t.flip(t.across(i), 0), "needs an axis of fixed length"),
    ],
)
def test_a_bad_shape_is_named(build, message):
    t = Trial(("cpu",), 0)
    value = build(t, t.read(np.zeros((4, 5), F32)), t.read(np.zeros(3, I32)))
    with pytest.raises(ValueError, match=message):
        t.write(value)
