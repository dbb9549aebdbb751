"""The atlas frames and colours for one scenario's cell kinds, unit types and buildings."""

import numpy as np
from numpy.typing import NDArray

from assets_code import buildings, damage, effects, gates, units, walls
from assets_code.palette import ACCENT, DEFENDER_BLUE, ROOF_RED, Colour
from assets_code.tiles import Style
from assets_code.weapon_layout import Weapon
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE
from engine.scenario.model import Scenario
from game.render.art import art_of
from game.render.atlas import Atlas
from game.render.kernels.scenery import Flags
from game.render.kernels.site import BuildingSprites
from game.render.kernels.traces import FLAT, RAISED, STANDS
from game.render.kernels.troops import Armament
from game.render.looks import building_look, has_gun, weapon_of
from game.render.sprites import tint

RUINED = len(damage.STAGE_THRESHOLDS) + 1
"""The index of a building's ruin, which comes after its last damage stage."""
_JOIN_MASKS = 16
"""A wall has a picture for each combination of its four neighbours that it joins."""
_RAISED_PATTERNS = ("trees", "boulders")
_SPAWN_FLAG_CELLS = 1.1
_BUILDING_FLAG_SHARE = 0.4
_RESTING_RADIANS = 3.5
"""This is where a barrel points before it has had a target."""


def building_frame(
    atlas: Atlas, scenario: Scenario, type_name: str, stage: int = 0, without_barrel: bool = False, teams: bool = False
) -> int:
    """Return the atlas frame of a building. `without_barrel` leaves off a gun's barrel, which turns separately."""
    building_type = scenario.building_types[type_name]
    px = max(1, min(64, 192 // building_type.size))
    look = building_look(type_name, building_type, without_barrel)
    if stage == RUINED:
        return atlas.frame(buildings.ruin_image, look, building_type.size, px, building_type.shoots)
    return atlas.frame(buildings.building_image, look, building_type.size, stage, px, building_type.shoots, teams)


def unit_frame(atlas: Atlas, scenario: Scenario, type_name: str, whole: bool = True, teams: bool = False) -> int:
    """Return the atlas frame of a unit type. Unless `whole`, it lacks the parts that move separately."""
    weapon = weapon_of(type_name, scenario.unit_types[type_name])
    return atlas.frame(units.unit_image, type_name, units.UNIT_PX, weapon, whole or weapon == Weapon.BLADE, teams)


def _wall_frame(atlas: Atlas, style: Style, mask: int) -> int:
    """Return the frame of a wall. A gate lacks its doors, which move."""
    if style[0] == gates.GATE:
        return atlas.frame(gates.gateway_image, walls.runs_north_south(mask))
    return atlas.frame(walls.wall_image, *style, mask)


def _door_frames(atlas: Atlas, colour: Colour, north_south: bool) -> list[int]:
    """Return the frames of a gate's doors: shut in each damage stage, and then further and further open."""
    shut = [atlas.frame(gates.doors_image, colour, north_south, stage, 0) for stage in range(RUINED)]
    steps = range(1, gates.OPENING_STEPS + 1)
    return shut + [atlas.frame(gates.doors_image, colour, north_south, 0, step) for step in steps]


def _flags(atlas: Atlas, scenario: Scenario, building_colour: Colour) -> Flags:
    """Return a flag for each spawn point, and for each building that flies one."""
    poles = [(spawn.x + 0.4, spawn.y + 0.8, _SPAWN_FLAG_CELLS, NONE) for spawn in scenario.spawns]
    for index, building in enumerate(scenario.buildings):
        if mount := buildings.FLAG_MOUNTS.get(building.type):
            size = scenario.building_types[building.type].size
            poles.append(
                (building.x + size * mount[0], building.y + size * mount[1], _BUILDING_FLAG_SHARE * size, index)
            )
    x, y, sizes, owners = np.array(poles).reshape(-1, 4).T
    spawn_frames, building_frames = (
        [atlas.frame(effects.waving_flag_image, colour, frame) for frame in range(effects.FLAG_FRAMES)]
        for colour in (ACCENT, building_colour)
    )
    frames = np.where(owners[:, None] == NONE, spawn_frames, building_frames).astype(np.int32)
    foot_x, foot_y = effects.FLAG_FOOT
    return Flags(x + sizes * (0.5 - foot_x), y + sizes * (0.5 - foot_y), sizes.copy(), owners.astype(np.int32), frames)


class SpriteSet:
    """Every frame that a battle on one scenario can need. They are drawn up front, so that no frame waits for one."""

    def __init__(
        self, atlas: Atlas, scenario: Scenario, previous: "SpriteSet | None" = None, teams: bool = False
    ) -> None:
        """If the buildings are the same as in the `previous` set, their barrels keep pointing the same way.

        With `teams`, the attackers are red and the buildings blue, and every unit type is drawn, deployed or not.
        """
        self.atlas = atlas
        self.scenario = scenario
        self.art = art_of(atlas)
        kinds = list(scenario.kinds().values())
        self.styles: list[Style] = [(kind.pattern, kind.colour) for kind in kinds]
        self.kind_ids = scenario.kind_ids()
        self.kind_tints = np.array([tint(kind.colour) for kind in kinds], np.uint32)
        self.is_gate = np.array([kind.pattern == gates.GATE for kind in kinds])
        self.is_wall = np.array([kind.access == BREAKABLE for kind in kinds]) | self.is_gate
        self.walls: NDArray[np.int32] = np.zeros((len(kinds), _JOIN_MASKS), np.int32)
        """The walls' frames, indexed by cell kind and join mask."""
        self.debris: NDArray[np.int32] = np.zeros(len(kinds), np.int32)
        self.doors = np.zeros((len(kinds), 2, RUINED + gates.OPENING_STEPS), np.int32)
        """The gates' doors, indexed by cell kind, by whether they run from north to south, and by `_door_frames`."""
        painted = {edit.cell for edit in scenario.edits}
        for index, kind in enumerate(kinds):
            if self.is_wall[index] and (kind.letter in painted or (self.kind_ids == index).any()):
                self.walls[index] = [_wall_frame(atlas, self.styles[index], mask) for mask in range(_JOIN_MASKS)]
                self.debris[index] = atlas.frame(damage.debris_image, kind.colour)
                if self.is_gate[index]:
                    self.doors[index] = [_door_frames(atlas, kind.colour, turned) for turned in (False, True)]
        self.rubble = np.array([atlas.frame(damage.rubble_image, variant) for variant in range(damage.RUBBLE_VARIANTS)])
        self.spark = self.art.spark
        self.dust = self.art.dust
        self.ring = self.art.ring
        self.posts = np.where(self.is_gate, NONE, self.walls[:, 0]).astype(np.int32)
        self.is_water = np.array([kind.pattern == "waves" for kind in kinds])
        is_raised = [kind.pattern in _RAISED_PATTERNS for kind in kinds]
        self.reliefs = np.select([self.is_wall, is_raised], [STANDS, RAISED], FLAT).astype(np.uint8)
        self.flags = _flags(atlas, scenario, DEFENDER_BLUE if teams else ROOF_RED)
        deployed_types = {wave.type for wave in scenario.deployments}
        self.units = np.zeros(len(scenario.unit_types), np.int32)
        self.armament = Armament(np.zeros(len(self.units), np.uint8), np.zeros_like(self.units))
        for index, (name, unit_type) in enumerate(scenario.unit_types.items()):
            if teams or name in deployed_types:
                self.units[index] = unit_frame(atlas, scenario, name, teams=teams)
                self.armament.weapon[index] = weapon_of(name, unit_type)
                self.armament.body_frame[index] = unit_frame(atlas, scenario, name, whole=False, teams=teams)
        self.has_weapons = bool((self.armament.weapon != Weapon.BLADE).any())
        """Whether any unit has more than a blade."""
        stages = {
            name: [
                building_frame(atlas, scenario, name, stage, without_barrel=True, teams=teams)
                for stage in range(RUINED + 1)
            ]
            for name in dict.fromkeys(building.type for building in scenario.buildings)
        }
        self.buildings = np.array([stages[building.type] for building in scenario.buildings], np.int32).reshape(
            -1, RUINED + 1
        )
        """The buildings' frames, indexed by building and damage stage."""
        self.has_defences = any(scenario.building_types[name].range > 0 for name in stages)
        guns = {name: has_gun(name, scenario.building_types[name]) for name in stages}
        barrels = np.array([guns[building.type] for building in scenario.buildings], np.bool_)
        self.building_sprites = BuildingSprites(
            self.buildings, barrels, np.full(len(barrels), _RESTING_RADIANS), marks_optional=not teams
        )
        if previous and previous.scenario.buildings == scenario.buildings:
            self.building_sprites.bearing = previous.building_sprites.bearing
