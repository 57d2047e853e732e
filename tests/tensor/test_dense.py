"""Operations on whole tensors, against NumPy, at random shapes and strides."""

import numpy as np
from binding import ANY, TYPES
from trial import Trial, on_every_device

FOLDS = {"add": np.add, "min": np.minimum, "max": np.maximum}
F32, I32 = np.dtype(np.float32), np.dtype(np.int32)


def softmax(logits, mask, axis):
    logits = np.where(mask, logits.astype(float), -np.inf)
    weights = np.exp(logits - np.maximum(logits.max(axis, keepdims=True), -1e300))
    return weights / np.maximum(weights.sum(axis, keepdims=True), 1e-300)


def any_axis(t, shape):
    return int(t.random.integers(-len(shape), len(shape)))


@on_every_device
def test_arithmetic_and_comparison_broadcast(t):
    everywhere = FOLDS | {"sub": np.subtract, "mul": np.multiply, "eq": np.equal, "lt": np.less, "le": np.less_equal}
    integral = {
        "div": np.floor_divide,
        "mod": np.mod,
        "and": np.bitwise_and,
        "or": np.bitwise_or,
        "xor": np.bitwise_xor,
    }
    integral |= {"shl": np.left_shift, "shr": np.right_shift}
    cases = [(F32, *pair) for pair in (everywhere | {"div": np.divide}).items()]
    cases += [(TYPES[t.random.integers(1, 9)], *pair) for pair in (everywhere | integral).items()]
    cases += [(TYPES[0], name, (everywhere | integral)[name]) for name in ["and", "or", "xor", "eq", "min", "max"]]
    for dtype, name, function in cases:
        shape = t.shape()
        (a, x), (b, y) = (
            t.both(dtype, shape, True),
            t.both(dtype, [n if t.random.random() < 0.6 else 1 for n in shape[1:]], True),
        )
        t.expect(t.apply(name, x, y), function(a, b))


@on_every_device
def test_casts(t):
    for dtype in TYPES:
        a, x = t.both(F32, t.shape(), True)
        limits = np.iinfo(dtype) if dtype.kind in "iu" else None
        whole = [min(max(int(np.nan_to_num(n)), limits.min), limits.max) for n in a.flat] if limits else a
        t.expect(t.cast(x, dtype), np.array(whole, dtype).reshape(a.shape))
        b, y = t.both(dtype, t.shape(), True)
        other = TYPES[t.random.integers(0, 9)] if dtype != F32 else F32
        t.expect(t.cast(y, other), b.astype(other))
        t.expect(t.cast(y, F32), b.astype(F32))


@on_every_device
def test_functions(t):
    every_exponent = t.random.integers(0, 1 << 32, 20000, np.uint32).view(F32)
    a = np.concatenate([every_exponent, t.array(F32, (3000,), True), np.linspace(-110, 90, 9001, dtype=F32)])
    a = np.concatenate([a, np.linspace(-1.5, 1.5, 3001, dtype=F32)])
    x = t.read(a)
    for name, function in {
        "neg": np.negative,
        "abs": np.abs,
        "round": np.rint,
        "floor": np.floor,
        "sqrt": np.sqrt,
    }.items():
        t.expect(getattr(t, name)(x), function(a))
    for name in ["exp", "log", "tanh"]:
        t.expect(getattr(t, name)(x), getattr(np, name)(a.astype(float)).astype(F32), rtol=3 * 2.0**-23, atol=3e-45)
    t.expect(t.fma(x, x, -1.0), (a.astype(np.longdouble) ** 2 - 1).astype(F32))
    b, y = t.both(np.int16, t.shape(), True)
    t.expect(t.abs(y), np.abs(b))
    t.expect(t.popcount(y), np.bitwise_count(b.view(np.uint16)))
    t.expect(t.where(t.lt(y, 0), t.neg(y), 7), np.where(b < 0, -b, 7))


@on_every_device
def test_reductions_along_any_axis(t):
    for shape in [t.shape() for _ in range(5)] + [(70001,), (3, 20011), (9000, 5)]:
        dtype, axis, name = TYPES[t.random.integers(0, 10)], any_axis(t, shape), t.random.choice(["min", "max"])
        (a, x), (b, y) = t.both(dtype, shape, len(shape) > 1), t.both(F32, shape)
        t.expect(t.reduce(name, x, axis), FOLDS[name].reduce(a, axis))
        t.expect(t.find_extreme(name, x, axis), a.argmin(axis) if name == "min" else a.argmax(axis))
        t.expect(t.reduce("add", y, axis), b.sum(axis, float), atol=1e-3)
        t.expect(t.mean(y, axis), b.mean(axis, float), atol=1e-5)
        if dtype != F32:
            t.expect(t.reduce_all("add", x), a.sum(dtype=I32 if dtype.kind == "b" else dtype))


@on_every_device
def test_scans_along_any_axis(t):
    for shape in [t.shape() for _ in range(6)] + [(70001,), (3, 20011), (9000, 5)]:
        dtype, axis, name = TYPES[t.random.integers(0, 10)], any_axis(t, shape), t.random.choice(list(FOLDS))
        (a, x), (b, y) = t.both(dtype, shape, True), t.both(F32, shape)
        counted = I32 if dtype.kind == "b" and name == "add" else dtype
        if (dtype, name) != (F32, "add"):
            t.expect(t.scan(name, x, axis), FOLDS[name].accumulate(a, axis, counted))
        t.expect(t.scan("add", y, axis), b.cumsum(axis, float), atol=3e-3)


@on_every_device
def test_masked_softmax_along_any_axis(t):
    for shape in [t.shape() for _ in range(6)] + [(2, 20011)]:
        (a, x), (mask, allowed), axis = t.both(F32, shape), t.both(bool, shape[-2:]), any_axis(t, shape)
        a += 1000
        t.expect(t.softmax(x, allowed, axis), softmax(a, mask, axis), rtol=1e-5, atol=1e-12)
    t.expect(t.softmax(t.read(np.array([1, np.inf, -np.inf, np.inf], F32)), True, 0), [0, 0.5, 0, 0.5])


@on_every_device
def test_samples_follow_the_softmax(t):
    draws, logits = 40000, np.array([0, 1, -np.inf, 2, 9, -1, 0.5], F32) + 1e6
    mask = np.array([1, 1, 1, 1, 0, 1, 1], bool)
    chances = softmax(logits, mask, 0)
    for axis in [0, 1]:
        rows, allowed = (t.expand(t.read(row), 1 - axis, draws) for row in [logits, mask])
        drawn = t.sample(rows, allowed, axis, 5)
        counts = t.segment_reduce("add", t.full(t.handle, I32, (draws,), 1), drawn, len(mask))
        t.expect(counts, draws * chances, atol=4.5 * np.sqrt(draws / 4))
        t.expect(t.eq(counts, 0), chances == 0)
        repeats = t.mean(t.eq(drawn, t.sample(rows, allowed, axis, 6)), 0)
        t.expect(repeats, (chances**2).sum(), atol=0.012)
    t.expect(t.sample(t.read(logits), False, 0, 1), -1)


@on_every_device
def test_gathers_and_scatters_along_any_axis(t):
    for name in [*FOLDS, *FOLDS]:
        shape, dtype = t.shape(cells=800), TYPES[t.random.integers(1, 10)]
        (a, x), axis = t.both(dtype, shape), int(t.random.integers(len(shape)))
        index = t.random.integers(0, shape[axis], t.shape(2, 40)).astype(
            t.random.choice([np.int32, np.int64, np.uint16])
        )
        row, before = index.ravel(), (slice(None),) * axis
        t.expect(t.gather(x, t.read(index), axis), a.take(index, axis))
        b, y = t.both(dtype, a.take(row, axis).shape)
        along = t.random.integers(0, shape[axis], b.shape, np.int32)
        t.expect(t.gather_along(x, t.read(along), axis), np.take_along_axis(a, along, axis))
        replaced, folded = a.copy(), a.copy()
        for i, entry in enumerate(row):
            replaced[(*before, entry)] = b[(*before, i)]
        FOLDS[name].at(folded, (*before, row), b)
        t.expect(t.scatter(x, t.read(row), y, axis), replaced)
        t.expect(t.scatter_reduce(name, x, t.read(row), y, axis), folded, atol=1e-4 * (dtype == F32))


@on_every_device
def test_a_gather_from_a_table_larger_than_the_cache(t):
    table = np.arange(7_000_000, dtype=np.int32)[::-1].copy()
    x = t.read(table)
    for count in (5, 33, 1000):
        index = t.random.integers(0, len(table), count, np.int32)
        t.expect(t.gather(x, t.read(index), 0), table[index])


@on_every_device
def test_views_and_assignment_through_them(t):
    for _ in range(10):
        shape = t.shape(3)
        a, x = t.both(I32, shape)
        expected = a.copy()
        shown, view = expected, x
        for kind in t.random.permutation(4)[:3]:
            axis = int(t.random.integers(shown.ndim))
            start, before = int(t.random.integers(shown.shape[axis])), (slice(None),) * axis
            length = int(t.random.integers(1, shown.shape[axis] - start + 1))
            shown, view = [
                (shown[(*before, slice(start, start + length))], t.slice(view, axis, start, length)),
                (shown[(*before, start)], t.chip(view, axis, start)),
                (np.flip(shown, axis), t.flip(view, axis)),
                (shown.swapaxes(0, axis), t.transpose(view, 0, axis)),
            ][kind]
        t.expect(t.reshape(view, (shown.size,)), shown.flatten())
        b, y = t.both(I32, shown.shape)
        shown[...] = b * 2 + shown
        t.expect(t.assign(x, view, t.add(t.mul(y, 2), view)), expected)
    (a, x), (b, y) = t.both(F32, (500,)), t.both(F32, (3, 500))
    t.expect(t.assign(x, t.broadcast(x, b.shape), y), b[-1])
    t.expect(t.assign(x, t.slice(x, 0, -2, 500), t.chip(y, 0, 0)), np.concatenate([b[0, 2:], a[-2:]]))


@on_every_device
def test_concatenation(t):
    for _ in range(5):
        shape = t.shape(2)
        (a, x), (b, y), axis = t.both(F32, shape), t.both(F32, shape), int(t.random.integers(2))
        sums = t.scan("max", y, 0)
        parts = t.join(axis, [t.mul(x, y), x, sums, t.neg(sums)])
        expected = np.concatenate([a * b, a, np.maximum.accumulate(b), -np.maximum.accumulate(b)], axis)
        t.expect(parts, expected)
        t.expect(
            t.reduce("max", t.join(1 - axis, [parts, t.abs(parts)]), 0),
            np.concatenate([expected, abs(expected)], 1 - axis).max(0),
        )


@on_every_device
def test_dense_products(t):
    for rows, inputs, outputs in [(1, 401, 130), (33, 64, 1), (130, 17, 7), (37, 401, 401), (100, 9000, 3)]:
        (a, x), (b, w), (c, bias) = t.both(F32, (rows, inputs)), t.both(F32, (inputs, outputs)), t.both(F32, (outputs,))
        t.expect(t.max(t.add(t.matmul(x, w), bias), 0), np.maximum(a.astype(float) @ b + c, 0), atol=2e-5 * inputs)
    (a, x), (b, w) = t.both(I32, (3, 33, 17)), t.both(I32, (17, 64))
    t.expect(t.matmul(x, w), a @ b)


def test_a_run_time_length_may_be_anything():
    for length in [0, 1, 17, 5000, 100_003]:
        for device in ["interpreter", "cpu"]:
            t = Trial((device,), 0)
            (b, w), a = t.both(I32, (3, 5)), t.random.integers(-9, 9, (length, 3), np.int32)
            x = t.read(a, ANY)
            t.expect(t.reduce("add", x, 0), a.sum(0))
            t.expect(t.reduce_all("add", x), a.sum())
            t.expect(t.scan("add", t.matmul(x, w), 0), (a @ b).cumsum(0))
            t.expect(t.sub(x, t.slice(x, 0, -1, ANY)), np.diff(a, axis=0, prepend=0))
            t.finish()


@on_every_device
def test_items_and_whole_tensors_meet(t):
    a, (b, w) = t.array(F32, (1003, 20)), t.both(F32, (20, 9))
    x = t.read_items(a)
    centred = t.sub(x, t.mean(t.across(x), 0))
    expected = softmax((a - a.mean(0, float)) @ b / 9, True, 1)
    t.checks.append((t.write_items(t.softmax(t.div(t.matmul(centred, w), 9), True, 0)), expected, 1e-4, 1e-7))
    t.expect(t.find_extreme("max", t.across(x), 0), a.argmax(0))
