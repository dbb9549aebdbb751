"""A saved copy of a bundle leaves out the zeros at the end of a large array."""

import numpy as np
import pytest

from engine.kernels import Bundle, Floats
from engine.sim.snapshot import compressed, decompressed, load_bundle, save_bundle, saved_bytes


class Table(Bundle):
    values: Floats


@pytest.mark.parametrize("used", [0, 7, 100_000])
@pytest.mark.parametrize("length_at_restore", [5, 100_000, 100_003])
def test_a_large_array_comes_back_bit_for_bit(used, length_at_restore):
    values = np.zeros(100_000)
    values[:used] = np.resize([np.nan, 0.0, 2.5, 0.0, 0.0, 1.0, -0.0], used)
    values[used - 1 : used] = -0.0
    saved = save_bundle(Table(values))
    assert saved_bytes(saved) == 8 * used
    restored = Table(np.full(length_at_restore, 9.0))
    load_bundle(restored, decompressed(compressed(saved)))
    assert restored.values.tobytes() == np.append(values, [9.0] * 3)[:length_at_restore].tobytes()
