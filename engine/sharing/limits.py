"""What a code may hold. Anyone can make one, so these bound the time and memory that pasting it can cost."""

from engine.scenario.ticks import TICKS_PER_SECOND

TEXT_CHARACTERS = 4 * 2**20
"""The text that is searched for a code, such as a whole e-mail or a result card's file."""
CODES_TRIED = 8
"""A reply may quote one code several times, and some of them only in part."""
PACKED_BYTES = 100_000
"""A longer code would pass the size at which X11 sends the clipboard in pieces, which the window cannot receive."""
UNPACKED_BYTES = 2**19
MAP_CELLS = 512 * 512
UNITS = 20_000
UNITS_TIMES_GUNS = 4_000_000
"""With splash, every gun may hurt every unit in every tick."""
REPLAY_TICKS = 600 * TICKS_PER_SECOND
"""A sandbox battle's length, times `army_thinking` if that is above 1. Levels have lower limits of their own."""
