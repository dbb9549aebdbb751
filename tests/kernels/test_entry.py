"""What happens between Python and a kernel: arguments, results and exceptions."""

import sys
import threading
from typing import NamedTuple

import numpy as np
import pytest

from engine.kernels import Bools, Bundle, Floats, FloatTable, Ints, IntTable, ints, kernel, lowest_bit
from engine.kernels.primitives import undercuts


class Counter(Bundle):
    count: int = 0


class Lookalike(Bundle):
    count: int = 0


class Scale(NamedTuple):
    factor: float
    shifts: tuple[int, int]


@kernel
def mix(
    counter: Counter, whole: int, real: float, flag: bool, scale: Scale, table: IntTable
) -> tuple[int, float, bool]:
    counter.count += 1
    table[-1, 0] = scale.shifts[1]
    return whole + table.shape[1], real * scale.factor, not flag


def arguments(**changes):
    given = {
        "counter": Counter(),
        "whole": 2,
        "real": 1.5,
        "flag": True,
        "scale": Scale(2.0, (0, 7)),
        "table": ints((2, 3)),
    }
    return list((given | changes).values())


def read_only(array):
    array.flags.writeable = False
    return array


def test_every_kind_of_value_goes_in_and_comes_out():
    given = arguments()
    result = mix(*given)
    assert result == (5, 3.0, False) and list(map(type, result)) == [int, float, bool]
    assert (given[0].count, given[-1].tolist()) == (1, [[0, 0, 0], [7, 0, 0]])


def test_numpys_numbers_and_whole_floats_are_taken():
    assert mix(*arguments(whole=np.int16(-1), real=-1, flag=np.False_)) == (2, -2.0, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("counter", Lookalike()),
        ("counter", None),
        ("whole", 1.5),
        ("whole", 2**63),
        ("real", "1"),
        ("flag", np.ones(2)),
        ("scale", (2.0,)),
        ("scale", (2.0, (0, 7, 1))),
        ("scale", [2.0, (0, 7)]),
        ("table", [[1]]),
        ("table", ints(6)),
        ("table", np.zeros((2, 3), np.int64)),
        ("table", np.zeros((2, 3), np.float32)),
        ("table", np.zeros((2, 3), np.uint32)),
        ("table", np.zeros((2, 3), ">i4")),
        ("table", ints((2, 6))[:, ::2]),
        ("table", ints((3, 2)).T),
        ("table", read_only(ints((2, 3)))),
    ],
)
def test_what_the_kernel_would_misread_is_refused_by_name(name, value):
    given = arguments(**{name: value})
    with pytest.raises(TypeError, match=rf"mix: {name}(\[1\])? must be"):
        mix(*given)
    assert name == "counter" or given[0].count == 0


def test_the_wrong_number_of_arguments_is_refused():
    with pytest.raises(TypeError, match="it takes 6 arguments"):
        mix(*arguments()[:-1])


@kernel
def count_up(first: Ints, second: Floats, step: int) -> int:
    total = 0
    for number in range(0, len(first) + len(second), step):
        total += number
    return total


def test_an_exception_comes_out_and_no_way_out_keeps_a_reference():
    first, second = ints(2), np.zeros(2)
    before = sys.getrefcount(first), sys.getrefcount(second)
    assert count_up(first, second, 1) == 0 + 1 + 2 + 3
    with pytest.raises(ValueError, match="must not be zero"):
        count_up(first, second, 0)
    for wrong in ((first, first, 1), (first, second, None)):
        with pytest.raises(TypeError):
            count_up(*wrong)
    del wrong
    assert (sys.getrefcount(first), sys.getrefcount(second)) == before


def test_a_kernel_lets_other_threads_run():
    @kernel
    def spin(flags: Bools, turns: Floats) -> None:
        while turns[0] < 1e9 and not flags[int(turns[0]) & 1]:
            turns[0] += 1

    flags, turns = np.zeros(2, np.bool_), np.zeros(1)
    spin(np.ones(2, np.bool_), turns)
    thread = threading.Thread(target=spin, args=(flags, turns))
    thread.start()
    while turns[0] == 0:
        pass
    flags[:] = True
    thread.join()
    assert 0 < turns[0] < 1e9


def test_a_kernel_without_annotations_says_which_are_missing():
    @kernel
    def add(first: int, second):
        return first + second

    with pytest.raises(TypeError, match="needs an annotation for second"):
        add(1, 2)


@kernel
def gather(table: FloatTable, places: IntTable, found: Floats) -> None:
    for i in range(len(places)):
        found[i] = table[places[i, 0], places[i, 1]] + table[places[i, 0]][places[i, 1]] + table.size


def test_items_are_indexed_as_numpy_does():
    random = np.random.default_rng(0)
    table, found = random.random((5, 7)), np.zeros(200)
    places = random.integers((-5, -7), (5, 7), (200, 2), np.int32)
    gather(table, places, found)
    assert found.tolist() == (2 * table[places[:, 0], places[:, 1]] + 35).tolist()


@kernel
def primitives(values: Floats, offer: float, bits: int) -> tuple[int, int]:
    return undercuts(values, 2, (-2, -1, 1, 2), offer), lowest_bit(bits)


def test_the_compiled_primitives_agree_with_their_python():
    random = np.random.default_rng(0)
    for _ in range(100):
        values, offer, bits = random.random(5), random.random(), int(random.integers(1, 99)) << int(random.integers(56))
        assert primitives(values, offer, bits) == (undercuts(values, 2, (-2, -1, 1, 2), offer), lowest_bit(bits))
