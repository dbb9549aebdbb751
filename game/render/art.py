"""Collects the atlas frames, tints and sizes that the rendering kernels draw with."""

import functools

import numpy as np

from assets_code import buildings, damage, effects, palette, units, weapons
from assets_code.weapon_layout import Weapon
from engine.kernels import Ints
from game.render.atlas import SOLID, Atlas
from game.render.kernels.sprite_buffer import Art
from game.render.sprites import tint


def _weapon_frames(atlas: Atlas, loaded: bool) -> Ints:
    """Return a frame for each weapon. A blade has none, since it is part of its bearer's picture."""
    frames = [
        SOLID if weapon == Weapon.BLADE else atlas.frame(weapons.weapon_image, weapon, loaded) for weapon in Weapon
    ]
    return np.array(frames, np.int32)


@functools.lru_cache(maxsize=1)
def art_of(atlas: Atlas) -> Art:
    """Return the `Art` for an atlas, adding its frames to the atlas on the first call."""
    frame = atlas.frame
    stages = range(len(damage.STAGE_THRESHOLDS) + 1)
    shadow = units.tight_shadow_image()
    shadow_cells_per_px = units.UNIT_SPAN_CELLS / units.shadow_image().width
    return Art(
        cracks=np.array([frame(damage.crack_image, stage) for stage in stages], np.int32),
        weapons=_weapon_frames(atlas, loaded=False),
        loaded_weapons=_weapon_frames(atlas, loaded=True),
        solid=SOLID,
        stroke=frame(effects.stroke_image),
        ring=frame(effects.ring_image, 64, 0.24),
        dot=frame(effects.dot_image),
        speck=frame(effects.ring_image, 32, 1.0),
        head=frame(effects.head_image),
        cross=frame(effects.cross_image),
        diamond=frame(effects.attack_marker_image),
        shadow=frame(units.tight_shadow_image),
        spark=frame(effects.spark_image),
        dust=frame(effects.dust_image),
        barrel=frame(buildings.barrel_image),
        flash=frame(effects.flash_image),
        skull=frame(effects.skull_image),
        grave=frame(effects.grave_image),
        wheel=frame(weapons.wheel_image),
        arrow=frame(weapons.arrow_image),
        stone=frame(weapons.stone_image),
        tube=frame(buildings.tube_image),
        shell=frame(weapons.shell_image),
        blast=frame(effects.blast_image),
        disc=frame(effects.ring_image, 256, 1.0),
        ripple=frame(effects.ripple_image),
        optional_tag=frame(effects.optional_tag_image),
        group_tints=np.array([tint(colour) for colour in palette.GROUP_COLOURS], np.int64),
        no_group_tint=tint(palette.PAVING),
        ink=tint(palette.INK),
        cream=tint(palette.CREAM),
        good=tint(palette.GOOD),
        warning=tint(palette.WARNING),
        bad=tint(palette.BAD),
        walking=tint(palette.ROUTE_WALK),
        breaking=tint(palette.ROUTE_BREAK),
        flame_tint=tint(palette.FLAME),
        splash_tint=tint(palette.BLAST),
        cannonball_tint=tint(palette.GUNMETAL),
        spark_tint=tint(palette.SPARK),
        dust_tint=tint(palette.DUST),
        attacker_tint=tint(palette.mix(palette.ATTACKER_RED, palette.FLAME, 0.3)),
        defender_tint=tint(palette.DEFENDER_BLUE),
        damage_thresholds=np.array(damage.STAGE_THRESHOLDS),
        unit_size_cells=units.UNIT_SPAN_CELLS,
        feet_fraction=units.FEET_SHARE,
        shadow_width=shadow.width * shadow_cells_per_px,
        shadow_height=shadow.height * shadow_cells_per_px,
        tag_aspect=float(effects.TAG_ASPECT),
    )
