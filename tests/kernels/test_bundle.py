import copy
import gc
import pickle

import numba
import numpy as np
import pytest

from engine.kernels import Bundle, FloatTable, Ints, helper, ints, kernel


class Inner(Bundle):
    table: FloatTable
    total: float = 0.0


class Outer(Bundle):
    inner: Inner
    items: Ints
    calls: int = 0
    seen: bool = False


@helper
def add(inner, row):
    for column in range(inner.table.shape[1]):
        inner.total += inner.table[row, column]


@kernel
def visit(outer: Outer):
    outer.calls += 1
    outer.seen = not outer.seen
    outer.items[-1] = len(outer.items)
    add(outer.inner, 1)


@pytest.fixture
def outer():
    return Outer(Inner(np.arange(6.0).reshape(2, 3)), ints(2))


def test_a_kernel_changes_a_bundle_in_place(outer):
    visit(outer)
    assert (outer.calls, outer.seen, outer.items.tolist(), outer.inner.total) == (1, True, [0, 2], 3 + 4 + 5)


def test_a_kernel_sees_what_python_has_replaced(outer):
    visit(outer)
    outer.items, outer.inner, outer.calls = ints(3), Inner(np.ones((2, 5))), 10
    gc.collect()
    visit(outer)
    assert (outer.calls, outer.items.tolist(), outer.inner.total) == (11, [0, 0, 3], 5)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda bundle: pickle.loads(pickle.dumps(bundle))])
def test_a_copy_has_memory_of_its_own(outer, duplicate):
    twin = duplicate(outer)
    visit(twin)
    assert (twin.items[1], twin.inner.total, outer.items[1], outer.inner.total, outer.calls) == (2, 12, 0, 0, 0)


@pytest.mark.parametrize(
    ("field", "value"), [("items", np.zeros(2)), ("items", ints((2, 2))), ("items", ints(4)[::2]), ("inner", ints(1))]
)
def test_a_value_that_a_kernel_would_misread_is_refused(outer, field, value):
    with pytest.raises(TypeError, match=f"{field} must be"):
        setattr(outer, field, value)


def test_a_kernel_cannot_replace_an_array(outer):
    @kernel
    def replace(outer: Outer, items: Ints):
        outer.items = items

    with pytest.raises(numba.TypingError, match="cannot replace items"):
        replace(outer, ints(1))
