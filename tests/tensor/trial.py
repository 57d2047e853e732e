"""Holds operations to NumPy. A trial gathers many results in one graph, which the interpreter and the CPU both run."""

import functools
import os

import numpy as np
from binding import Graph

from simul._arrays import Place
from simul._c import c

place_of = functools.cache(Place)


class Trial(Graph):
    def __init__(self, device, seed):
        super().__init__(place_of(*device))
        self.random = np.random.default_rng(seed)
        self.checks = []

    def shape(self, rank=None, cells=3000):
        """Extents on both sides of a vector's length, with about this many cells at most."""
        while True:
            count = self.random.integers(1, 4) if rank is None else rank
            shape = tuple(int(n) for n in self.random.choice([1, 2, 3, 7, 16, 17, 33, 64, 130, 401], count))
            if np.prod(shape) <= cells:
                return shape

    def array(self, dtype, shape, odd=False):
        """Random cells at random strides. With `odd`, some are the type's extremes, or infinite or NaN."""
        dtype, order = np.dtype(dtype), self.random.permutation(len(shape))
        steps = self.random.choice([1, 1, 1, 2, -1], len(shape)) if self.random.random() < 0.6 else [1] * len(shape)
        room = np.zeros([shape[axis] * abs(steps[axis]) for axis in order], dtype).transpose(np.argsort(order))
        array = room[(*(slice(None, None, step) for step in steps), ...)]
        if dtype.kind == "f":
            cells, extremes = self.random.normal(0, 3, shape), [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-41, 3e38, 2.5]
        elif dtype.kind == "b":
            cells, extremes = self.random.integers(0, 2, shape), [True]
        else:
            cells, extremes = self.random.integers(-9, 10, shape), [0, np.iinfo(dtype).min, np.iinfo(dtype).max]
        array[...] = np.asarray(cells).astype(dtype)
        rare = self.random.random(shape) < (0.05 if odd else 0)
        array[...] = np.where(rare, self.random.choice(np.array(extremes, dtype), shape), array)
        return array

    def both(self, dtype, shape, odd=False):
        array = self.array(dtype, shape, odd)
        return array, self.read(array)

    def expect(self, value, expected, rtol=0.0, atol=0.0):
        empty = self.empty_like(value)
        into = self.array(empty.dtype, empty.shape) if c.tn_shape_of(value).extent[0] >= 0 else empty
        self.checks.append((self.write(value, into), np.asarray(expected), rtol, atol))

    def finish(self):
        self.run()
        for number, (found, expected, rtol, atol) in enumerate(self.checks):
            assert found.shape == expected.shape, f"result {number}"
            if rtol or atol:
                np.testing.assert_allclose(found, expected, rtol, atol, err_msg=f"result {number}")
            else:
                np.testing.assert_array_equal(found, expected, f"result {number}")
        return [found for found, *_ in self.checks]


def on_every_device(build):
    """Makes a test of a function that fills a trial. The interpreter, and the CPU on 1 and 3 threads, give one result.
    SIMUL_TEST_SEED chooses other shapes and values."""

    def test():
        results = []
        for device in [("interpreter",), ("cpu", 1), ("cpu", 3)]:
            trial = Trial(device, [int(os.environ.get("SIMUL_TEST_SEED", "0")), *build.__name__.encode()])
            with np.errstate(all="ignore"):
                build(trial)
            results.append([found.tobytes() for found in trial.finish()])
        assert results[0] and results[0] == results[1] == results[2]

    return test
