"""The atlas frames and colours that one scenario's kinds and types are drawn with."""

import numpy as np
from numpy.typing import NDArray

from assets_code import buildings, damage, effects, units, walls
from assets_code.tiles import Style
from engine.grid.kinds import BREAKABLE
from engine.scenario.model import Scenario
from game.render.art import art_of
from game.render.atlas import Atlas
from game.render.kernels.site import Works
from game.render.sprites import tint

RUINED = len(damage.STAGE_THRESHOLDS) + 1
"""The stage after the last damage stage."""
_MASKS = 16
_RESTING_RADIANS = 3.5


def _has_barrel(scenario: Scenario, type_name: str) -> bool:
    its = scenario.building_types[type_name]
    return its.range > 0 and its.dps > 0 and buildings.is_cannon(type_name)


def building_frame(atlas: Atlas, scenario: Scenario, type_name: str, stage: int = 0, bare: bool = False) -> int:
    """A `bare` cannon lacks its barrel, which is drawn apart so that it can turn."""
    its = scenario.building_types[type_name]
    px = max(1, min(64, 192 // its.size))
    shoots = its.range > 0 and its.dps > 0
    if stage == RUINED:
        return atlas.frame(buildings.ruin_image, type_name, its.size, px, shoots)
    look = buildings.MOUNT if bare and _has_barrel(scenario, type_name) else type_name
    return atlas.frame(buildings.building_image, look, its.size, stage, px, shoots)


class SpriteSet:
    """All that a battle can come to show is drawn beforehand, so that no frame waits for a picture."""

    def __init__(self, atlas: Atlas, scenario: Scenario, before: "SpriteSet | None" = None) -> None:
        """Barrels keep the bearings that they had `before`, if the buildings are the same."""
        self.atlas, self.scenario, self.art = atlas, scenario, art_of(atlas)
        kinds = list(scenario.kinds().values())
        self.styles: list[Style] = [(kind.pattern, kind.colour) for kind in kinds]
        self.kind_ids = scenario.kind_ids()
        self.kind_tints = np.array([tint(kind.colour) for kind in kinds], np.uint32)
        self.is_wall = np.array([kind.access == BREAKABLE for kind in kinds])
        self.walls: NDArray[np.int32] = np.zeros((len(kinds), _MASKS), np.int32)
        """By kind and join mask."""
        self.debris: NDArray[np.int32] = np.zeros(len(kinds), np.int32)
        painted = {edit.cell for edit in scenario.edits}
        for index, kind in enumerate(kinds):
            if kind.access == BREAKABLE and (kind.letter in painted or (self.kind_ids == index).any()):
                self.walls[index] = [atlas.frame(walls.wall_image, *self.styles[index], mask) for mask in range(_MASKS)]
                self.debris[index] = atlas.frame(damage.debris_image, kind.colour)
        self.rubble = np.array([atlas.frame(damage.rubble_image, variant) for variant in range(damage.RUBBLE_VARIANTS)])
        self.spark = self.art.spark
        self.dust = self.art.dust
        self.ring = self.art.ring
        self.flag = atlas.frame(effects.spawn_flag_image)
        landing = {wave.type for wave in scenario.deployments}
        frames = [atlas.frame(units.unit_image, name) if name in landing else 0 for name in scenario.unit_types]
        self.units = np.array(frames, np.int32)
        stages = {
            name: [building_frame(atlas, scenario, name, stage, bare=True) for stage in range(RUINED + 1)]
            for name in dict.fromkeys(building.type for building in scenario.buildings)
        }
        self.buildings = np.array([stages[b.type] for b in scenario.buildings], np.int32).reshape(-1, RUINED + 1)
        """By building and stage."""
        self.armed = any(scenario.building_types[name].range > 0 for name in stages)
        barrels = np.array([_has_barrel(scenario, b.type) for b in scenario.buildings], np.bool_)
        self.works = Works(self.buildings, barrels, np.full(len(barrels), _RESTING_RADIANS))
        if before and before.scenario.buildings == scenario.buildings:
            self.works.bearing = before.works.bearing
        self.spawns = np.array([(spawn.x, spawn.y) for spawn in scenario.spawns]).reshape(-1, 2) + 0.5
