"""The atlas frames and colours that one scenario's kinds and types are drawn with."""

import numpy as np
from numpy.typing import NDArray

from assets_code import buildings, damage, effects, units, walls
from assets_code.tiles import Style
from engine.grid.kinds import BREAKABLE
from engine.scenario.model import Scenario
from game.render.atlas import Atlas
from game.render.sprites import tint

RUINED = len(damage.STAGE_THRESHOLDS) + 1
"""The stage after the last damage stage."""
_MASKS = 16


def building_frame(atlas: Atlas, scenario: Scenario, type_name: str, stage: int = 0) -> int:
    its = scenario.building_types[type_name]
    px, shoots = max(1, min(64, 192 // its.size)), its.range > 0 and its.dps > 0
    if stage == RUINED:
        return atlas.frame(buildings.ruin_image, type_name, its.size, px, shoots)
    return atlas.frame(buildings.building_image, type_name, its.size, stage, px, shoots)


class Wardrobe:
    """All that a battle can come to show is drawn beforehand, so that no frame waits for a picture."""

    def __init__(self, atlas: Atlas, scenario: Scenario) -> None:
        self.atlas, self.scenario = atlas, scenario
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
        self.cracks = np.array([atlas.frame(damage.crack_image, stage) for stage in range(RUINED)])
        self.rubble = np.array([atlas.frame(damage.rubble_image, variant) for variant in range(damage.RUBBLE_VARIANTS)])
        self.spark, self.dust = atlas.frame(effects.spark_image), atlas.frame(effects.dust_image)
        self.shadow, self.ring = atlas.frame(units.shadow_image), atlas.frame(effects.ring_image, 64, 0.24)
        self.flag = atlas.frame(effects.spawn_flag_image)
        landing = {wave.type for wave in scenario.deployments}
        self.units = np.array([atlas.frame(units.unit_image, n) if n in landing else 0 for n in scenario.unit_types])
        stages = {
            name: [building_frame(atlas, scenario, name, stage) for stage in range(RUINED + 1)]
            for name in dict.fromkeys(building.type for building in scenario.buildings)
        }
        self.buildings = np.array([stages[b.type] for b in scenario.buildings], np.int32).reshape(-1, RUINED + 1)
        """By building and stage."""
        self.spawns = np.array([(spawn.x, spawn.y) for spawn in scenario.spawns]).reshape(-1, 2) + 0.5
