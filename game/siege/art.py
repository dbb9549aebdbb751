"""What Siege's drawing kernels are told: the frames and tints to use, and which overlays are on."""

from engine.kernels import Bundle, Ints, Longs

SHOW_PATHS, SHOW_CLUSTERS, SHOW_FORCES, SHOW_STATES, SHOW_SLOTS, SHOW_DANGER, SHOW_HASH = (1 << bit for bit in range(7))
"""A set of overlays is a bit mask, in the order of `overlays.OVERLAYS`."""


class SiegeArt(Bundle):
    """`overlays.new_siege_art` makes one."""

    # Atlas frames. The badges are indexed by state.
    enemy_badges: Ints
    ally_badges: Ints
    commander: int
    archer: int
    flag: int

    # Tints. Those of the forces are indexed by behaviour.
    force_tints: Longs
    raw_path_tint: int
    smoothed_path_tint: int
    replanned_tint: int
    queueing_tint: int
    reserved_tint: int
