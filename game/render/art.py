"""Gathers the frames, tints and measures that the rendering kernels draw with."""

import functools

import numpy as np

from assets_code import buildings, damage, effects, palette, units
from game.render.atlas import SOLID, Atlas
from game.render.kernels.sprite_buffer import Art
from game.render.sprites import tint


@functools.lru_cache(maxsize=1)
def art_of(atlas: Atlas) -> Art:
    frame = atlas.frame
    stages = range(len(damage.STAGE_THRESHOLDS) + 1)
    shadow = units.tight_shadow_image()
    shadow_cells_a_px = units.UNIT_SPAN_CELLS / units.shadow_image().width
    return Art(
        cracks=np.array([frame(damage.crack_image, stage) for stage in stages], np.int32),
        solid=SOLID,
        stroke=frame(effects.stroke_image),
        ring=frame(effects.ring_image, 64, 0.24),
        dot=frame(effects.dot_image),
        cross=frame(effects.cross_image),
        diamond=frame(effects.attack_marker_image),
        shadow=frame(units.tight_shadow_image),
        spark=frame(effects.spark_image),
        dust=frame(effects.dust_image),
        barrel=frame(buildings.barrel_image),
        flash=frame(effects.flash_image),
        skull=frame(effects.skull_image),
        grave=frame(effects.grave_image),
        groups=np.array([tint(colour) for colour in palette.GROUP_COLOURS], np.int64),
        no_group=tint(palette.PAVING),
        ink=tint(palette.INK),
        cream=tint(palette.CREAM),
        good=tint(palette.GOOD),
        warning=tint(palette.WARNING),
        bad=tint(palette.BAD),
        walking=tint(palette.ROUTE_WALK),
        breaking=tint(palette.ROUTE_BREAK),
        fire=tint(palette.FLAME),
        iron=tint(palette.GUNMETAL),
        sparkle=tint(palette.SPARK),
        dusty=tint(palette.DUST),
        stage_shares=np.array(damage.STAGE_THRESHOLDS),
        unit_cells=units.UNIT_SPAN_CELLS,
        feet_share=units.FEET_SHARE,
        shadow_width=shadow.width * shadow_cells_a_px,
        shadow_height=shadow.height * shadow_cells_a_px,
    )
