"""The editor's actions, as pure functions from a valid scenario to a valid scenario.

They run on every mouse move, so each checks only what it touches. An action that has nowhere to act (a cell off the
map, a building that does not fit) returns the same object that it was given: `new is old` means "nothing to undo".
A wrong name or number, or a limit reached, raises `ScenarioError`. An action that leaves only optional buildings makes
the first of them required.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from engine.grid.kinds import BREAKABLE, DEFAULT, PASSABLE
from engine.scenario import limits, values
from engine.scenario.errors import ScenarioError, format_value, key_path
from engine.scenario.formats import needs_format_2
from engine.scenario.landing import Landings
from engine.scenario.model import (
    BUILDING_TYPES,
    FORMAT_2_BUILDINGS,
    FORMAT_2_UNITS,
    UNIT_TYPES,
    Building,
    BuildingType,
    Deployment,
    Edit,
    Scenario,
    Spawn,
    UnitType,
    WallHp,
)
from engine.scenario.shapes import Cell, line, rectangle
from engine.scenario.validation import check_known, check_types, validate

__all__ = [
    "Cell",
    "add_building_type",
    "add_edits",
    "add_unit_type",
    "blank",
    "building_at",
    "can_deploy",
    "can_place",
    "change_building_type",
    "change_settings",
    "change_unit_type",
    "clear_edits",
    "clear_units",
    "copy_region",
    "deploy",
    "erase",
    "line",
    "paint",
    "paste",
    "place_building",
    "rectangle",
    "rename",
    "resize",
    "restore_built_in_types",
    "set_hp",
    "set_required",
    "set_stacking",
    "to_opening_wave",
    "toggle_spawn",
]

_Placed = TypeVar("_Placed", bound=Building | Deployment | Edit | Spawn | WallHp)
_Type = TypeVar("_Type", UnitType, BuildingType)


def blank(width: int, height: int) -> Scenario:
    """An open map with nothing on it."""
    values.check_map_size(width, height)
    return Scenario(rows=(DEFAULT.letter * width,) * height)


def paint(scenario: Scenario, cells: Iterable[Cell], letter: str) -> Scenario:
    """Paint cells, except under buildings. Spawns and units that the paint buries are dropped."""
    kinds = scenario.kinds()
    check_known("paint", letter, kinds, "letter")
    changed = {(x, y) for x, y in _free_of_buildings(scenario, cells) if scenario.rows[y][x] != letter}
    if not changed:
        return scenario
    rows = {y: list(scenario.rows[y]) for y in {y for _, y in changed}}
    for x, y in changed:
        rows[y][x] = letter
    painted = replace(
        scenario,
        rows=tuple("".join(rows[y]) if y in rows else row for y, row in enumerate(scenario.rows)),
        wall_hp=_not_on(scenario.wall_hp, changed),
        spawns=scenario.spawns if kinds[letter].access == PASSABLE else _not_on(scenario.spawns, changed),
    )
    return _drop_blocked_deployments(painted, changed, on_building=False)


def erase(scenario: Scenario, cells: Iterable[Cell]) -> Scenario:
    """Clear cells of everything. A building goes if any of its cells does."""
    cleared = _on_map(scenario, cells)
    emptied = _emptied(scenario, cleared)
    return paint(scenario if emptied == scenario else _winnable(emptied), cleared, DEFAULT.letter)


def footprint(scenario: Scenario, building: Building) -> list[Cell]:
    """The cells that a building covers, row by row."""
    reach = scenario.building_types[building.type].size - 1
    return rectangle((building.x, building.y), (building.x + reach, building.y + reach), filled=True)


def building_at(scenario: Scenario, x: int, y: int) -> int | None:
    """The index of the building that covers a cell."""
    return next(iter(_buildings_in(scenario, x, y, x, y)), None)


def can_place(scenario: Scenario, type_name: str, x: int, y: int) -> bool:
    """Whether a building fits with its top-left cell here."""
    check_known("building", type_name.lower(), scenario.building_types, "building type")
    size = scenario.building_types[type_name.lower()].size
    if not (0 <= x <= scenario.width - size and 0 <= y <= scenario.height - size):
        return False
    kinds = scenario.kinds()
    return (
        len(scenario.buildings) < limits.ENTRIES["buildings"]
        and all(kinds[letter].access == PASSABLE for row in scenario.rows[y : y + size] for letter in row[x : x + size])
        and not _buildings_in(scenario, x, y, x + size - 1, y + size - 1)
    )


def place_building(scenario: Scenario, type_name: str, x: int, y: int, required: bool = True) -> Scenario:
    """Add a building if it fits. The spawns, timed edits and opening units under it are dropped."""
    if not can_place(scenario, type_name, x, y):
        return scenario
    building = Building(type_name.lower(), x, y, required=required or not scenario.buildings)
    covered = set(footprint(scenario, building))
    built = replace(
        scenario,
        buildings=(*scenario.buildings, building),
        spawns=_not_on(scenario.spawns, covered),
        edits=_not_on(scenario.edits, covered),
    )
    return _drop_blocked_deployments(built, covered, on_building=True)


def set_hp(scenario: Scenario, x: int, y: int, hp: float | None) -> Scenario:
    """Give the wall or building on a cell its own hit points, or with `None` those of its kind."""
    if (index := building_at(scenario, x, y)) is not None:
        if hp is not None:
            values.check_positive("hp", hp)
        buildings = list(scenario.buildings)
        buildings[index] = replace(buildings[index], hp=hp)
        return replace(scenario, buildings=tuple(buildings))
    if _access(scenario, x, y) != BREAKABLE:
        return scenario
    others = _not_on(scenario.wall_hp, {(x, y)})
    if hp is None:
        return replace(scenario, wall_hp=others)
    values.check_wall_hp("hp", hp, scenario.settings)
    return replace(scenario, wall_hp=_extended("wall_hp", others, [WallHp(x, y, hp)]))


def set_required(scenario: Scenario, x: int, y: int, required: bool) -> Scenario:
    """Say whether the building on a cell must fall for the battle to be won."""
    index = building_at(scenario, x, y)
    if index is None or scenario.buildings[index].required == required:
        return scenario
    buildings = list(scenario.buildings)
    buildings[index] = replace(buildings[index], required=required)
    if not any(building.required for building in buildings):
        raise ScenarioError("This is the last required building, and a battle needs one to win.")
    return replace(scenario, buildings=tuple(buildings))


def toggle_spawn(scenario: Scenario, x: int, y: int) -> Scenario:
    """Remove the spawn marker on a cell, or put one there if the cell is open."""
    if Spawn(x, y) in scenario.spawns:
        return replace(scenario, spawns=_not_on(scenario.spawns, {(x, y)}))
    if _access(scenario, x, y) != PASSABLE or building_at(scenario, x, y) is not None:
        return scenario
    return replace(scenario, spawns=_extended("spawns", scenario.spawns, [Spawn(x, y)]))


def can_deploy(scenario: Scenario, x: int, y: int, time: float = 0.0) -> bool:
    """Whether the format lets a unit land here then. Only the battle knows if a wall or building still stands."""
    values.check_time("time", time)
    if _access(scenario, x, y) is None:
        return False
    return Landings(scenario, {(x, y)}).allows(x, y, time, on_building=building_at(scenario, x, y) is not None)


def deploy(scenario: Scenario, type_name: str, x: int, y: int, time: float = 0.0, count: int = 1) -> Scenario:
    """Append a deployment if it can land. It is never merged, so earlier ones keep their indices and unit ids."""
    check_known("deployment", type_name.lower(), scenario.unit_types, "unit type")
    values.check_whole("count", count, limits.UNITS)
    if not can_deploy(scenario, x, y, time):
        return scenario
    values.check_count("deployments", scenario.unit_count + count, limits.UNITS, "units in all")
    return replace(scenario, deployments=(*scenario.deployments, Deployment(type_name.lower(), x, y, count, time)))


def add_edits(scenario: Scenario, cells: Iterable[Cell], letter: str, time: float) -> Scenario:
    """Paint cells at a time in the battle, except under buildings. Units that could then not land are dropped."""
    check_known("edit", letter, scenario.kinds(), "letter")
    values.check_time("time", time)
    chosen = _free_of_buildings(scenario, cells)
    if not chosen:
        return scenario
    added = [Edit(time, x, y, letter) for x, y in sorted(chosen, key=lambda cell: cell[::-1])]
    edited = replace(scenario, edits=_extended("edits", scenario.edits, added))
    return _drop_blocked_deployments(edited, chosen, on_building=False)


def to_opening_wave(scenario: Scenario, indices: Iterable[int]) -> Scenario:
    """Make these deployments land at time 0, on the nearest open cell. On a map with none, they are dropped."""
    chosen = set(indices).intersection(range(len(scenario.deployments)))
    if not chosen:
        return scenario
    is_open = np.array([kind.access == PASSABLE for kind in scenario.kinds().values()])[scenario.kind_ids()]
    for building in scenario.buildings:
        size = scenario.building_types[building.type].size
        is_open[building.y : building.y + size, building.x : building.x + size] = False
    ys, xs = np.nonzero(is_open)
    deployments = []
    for index, deployment in enumerate(scenario.deployments):
        if index not in chosen:
            deployments.append(deployment)
        elif is_open[deployment.y, deployment.x]:
            deployments.append(replace(deployment, time=0.0))
        elif len(xs):
            nearest = ((xs - deployment.x) ** 2 + (ys - deployment.y) ** 2).argmin()
            deployments.append(replace(deployment, x=int(xs[nearest]), y=int(ys[nearest]), time=0.0))
    return replace(scenario, deployments=tuple(deployments))


def resize(scenario: Scenario, width: int, height: int, shift: Cell = (0, 0)) -> Scenario:
    """Crop or extend the map, with its old top-left cell moved to `shift`. What no longer fits whole is dropped."""
    return _winnable(_cropped(scenario, width, height, shift))


def _cropped(scenario: Scenario, width: int, height: int, shift: Cell) -> Scenario:
    values.check_map_size(width, height)
    dx, dy = shift
    indent = DEFAULT.letter * min(max(dx, 0), width)
    skip = max(-dx, 0)
    rows = []
    for y in range(height):
        old_row = scenario.rows[y - dy] if 0 <= y - dy < scenario.height else ""
        rows.append((indent + old_row[skip:])[:width].ljust(width, DEFAULT.letter))

    def fits(item: Any) -> bool:
        size = scenario.building_types[item.type].size if isinstance(item, Building) else 1
        return 0 <= item.x + dx <= width - size and 0 <= item.y + dy <= height - size

    def shifted(_key: str, items: tuple[_Placed, ...]) -> tuple[_Placed, ...]:
        return tuple(replace(item, x=item.x + dx, y=item.y + dy) for item in items if fits(item))

    return replace(_map_entries(scenario, shifted), rows=tuple(rows))


def copy_region(scenario: Scenario, corner: Cell, opposite: Cell) -> Scenario:
    """Copy what lies wholly between two corners, as a small scenario for `paste`. Corners are clamped to the map."""
    left, right = sorted(min(max(x, 0), scenario.width - 1) for x in (corner[0], opposite[0]))
    top, bottom = sorted(min(max(y, 0), scenario.height - 1) for y in (corner[1], opposite[1]))
    return _cropped(scenario, right - left + 1, bottom - top + 1, (-left, -top))


def paste(scenario: Scenario, region: Scenario, x: int, y: int) -> Scenario:
    """Replace what lies under a copied region, its top-left cell at (x, y). What hangs over the edge is left out."""
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + region.width, scenario.width), min(y + region.height, scenario.height)
    if left >= right or top >= bottom:
        return scenario
    piece = _cropped(region, right - left, bottom - top, (x - left, y - top))
    covered = set(rectangle((left, top), (right - 1, bottom - 1), filled=True))
    host = _emptied(_with_definitions(scenario, piece), covered)
    rows = list(host.rows)
    rows[top:bottom] = [old[:left] + new + old[right:] for old, new in zip(rows[top:bottom], piece.rows, strict=True)]

    def joined(key: str, items: tuple[_Placed, ...]) -> tuple[_Placed, ...]:
        return _extended(key, items, [replace(item, x=item.x + left, y=item.y + top) for item in getattr(piece, key)])

    pasted = replace(_map_entries(host, joined), rows=tuple(rows))
    values.check_count("deployments", pasted.unit_count, limits.UNITS, "units in all")
    return _winnable(pasted)


def change_unit_type(scenario: Scenario, type_name: str, **changes: float | None) -> Scenario:
    """Set any of the fields of a unit type."""
    name = type_name.lower()
    check_known("unit_types", name, scenario.unit_types, "unit type")
    unit = replace(scenario.unit_types[name], **changes)
    values.check_unit_type(key_path("unit_types", name), unit)
    return replace(scenario, unit_types={**scenario.unit_types, name: unit})


def change_building_type(scenario: Scenario, type_name: str, **changes: float) -> Scenario:
    """Set any of the fields of a building type but its size, on which the placed buildings depend."""
    name = type_name.lower()
    check_known("building_types", name, scenario.building_types, "building type")
    place = key_path("building_types", name)
    building = replace(scenario.building_types[name], **changes)
    if building.size != scenario.building_types[name].size:
        raise ScenarioError(f"{place}.size: cannot be changed; add a new type")
    values.check_building_type(place, building)
    return replace(scenario, building_types={**scenario.building_types, name: building})


def add_unit_type(scenario: Scenario, type_name: str, unit_type: UnitType) -> Scenario:
    """Add a unit type under a name that is free."""
    extended = replace(scenario, unit_types=_with_new_type(scenario.unit_types, type_name, unit_type))
    check_types(extended)
    return extended


def add_building_type(scenario: Scenario, type_name: str, building_type: BuildingType) -> Scenario:
    """Add a building type under a name that is free."""
    extended = replace(scenario, building_types=_with_new_type(scenario.building_types, type_name, building_type))
    check_types(extended)
    return extended


def _with_new_type(types: dict[str, _Type], type_name: str, record: _Type) -> dict[str, _Type]:
    name = type_name.lower()
    if not name:
        raise ScenarioError("A type needs a name.")
    if name in types:
        raise ScenarioError(f"There is already a type called {format_value(name)}.")
    return {**types, name: record}


def restore_built_in_types(scenario: Scenario) -> Scenario:
    """Give the built-in types their usual values, except for a building's size."""
    units = _built_in_among(scenario.unit_types, UNIT_TYPES)
    buildings = {
        name: replace(usual, size=scenario.building_types[name].size)
        for name, usual in _built_in_among(scenario.building_types, BUILDING_TYPES).items()
    }
    return replace(scenario, unit_types=scenario.unit_types | units, building_types=scenario.building_types | buildings)


def _built_in_among(types: dict[str, _Type], built_in: dict[str, _Type]) -> dict[str, _Type]:
    """The built-in types, without any whose name this map has for a type of its own, as a format 1 file may."""
    return {
        name: usual
        for name, usual in built_in.items()
        if name in types and (needs_format_2(types[name]) or not needs_format_2(usual))
    }


def change_settings(scenario: Scenario, **changes: float | None) -> Scenario:
    """Set any of the fields of `Settings`."""
    settings = replace(scenario.settings, **changes)
    values.check_settings(settings)
    if scenario.wall_hp:
        values.check_wall_hp("wall_hp", min(wall.hp for wall in scenario.wall_hp), settings)
    return replace(scenario, settings=settings)


def set_stacking(scenario: Scenario, stacking: bool) -> Scenario:
    """Say whether attackers may hit from the same cell."""
    return replace(scenario, stacking=bool(stacking))


def rename(scenario: Scenario, name: str, description: str) -> Scenario:
    """Give the map a name and a description."""
    renamed = replace(scenario, name=name, description=description)
    validate(renamed)
    return renamed


def clear_units(scenario: Scenario) -> Scenario:
    """Remove every deployment."""
    return replace(scenario, deployments=())


def clear_edits(scenario: Scenario) -> Scenario:
    """Remove every timed edit, and the units that could land only because of one."""
    edited = {(edit.x, edit.y) for edit in scenario.edits}
    return _drop_blocked_deployments(replace(scenario, edits=()), edited, on_building=False)


def _access(scenario: Scenario, x: int, y: int) -> int | None:
    """A cell's PASSABLE, BREAKABLE or BLOCKED, or None off the map."""
    if 0 <= x < scenario.width and 0 <= y < scenario.height:
        return scenario.kinds()[scenario.rows[y][x]].access
    return None


def _on_map(scenario: Scenario, cells: Iterable[Cell]) -> set[Cell]:
    width, height = scenario.width, scenario.height
    return {(x, y) for x, y in cells if 0 <= x < width and 0 <= y < height}


def _buildings_in(scenario: Scenario, left: int, top: int, right: int, bottom: int) -> list[int]:
    """The indices of the buildings that reach into a box, its edges included."""
    types = scenario.building_types
    return [
        index
        for index, building in enumerate(scenario.buildings)
        if left - types[building.type].size < building.x <= right
        and top - types[building.type].size < building.y <= bottom
    ]


def _footprints_near(scenario: Scenario, cells: set[Cell]) -> dict[int, set[Cell]]:
    if not cells:
        return {}
    xs, ys = zip(*cells, strict=True)
    near = _buildings_in(scenario, min(xs), min(ys), max(xs), max(ys))
    return {index: set(footprint(scenario, scenario.buildings[index])) for index in near}


def _free_of_buildings(scenario: Scenario, cells: Iterable[Cell]) -> set[Cell]:
    chosen = _on_map(scenario, cells)
    return chosen.difference(*_footprints_near(scenario, chosen).values())


def _not_on(items: tuple[_Placed, ...], cells: Collection[Cell]) -> tuple[_Placed, ...]:
    return tuple(item for item in items if (item.x, item.y) not in cells)


def _extended(key: str, items: tuple[_Placed, ...], added: list[_Placed]) -> tuple[_Placed, ...]:
    values.check_count(key, len(items) + len(added), limits.ENTRIES[key], "entries")
    return (*items, *added)


def _map_entries(scenario: Scenario, change: Callable[[str, Any], Any]) -> Scenario:
    """Apply `change(key, items)` to the buildings, deployments, spawns, wall hit points and edits."""
    return replace(scenario, **{key: change(key, getattr(scenario, key)) for key in limits.ENTRIES})


def _emptied(scenario: Scenario, cells: set[Cell]) -> Scenario:
    """Remove everything that stands on these cells, but keep their letters."""
    removed = {index for index, footprint in _footprints_near(scenario, cells).items() if footprint & cells}
    standing = tuple(building for index, building in enumerate(scenario.buildings) if index not in removed)
    return replace(_map_entries(scenario, lambda _, items: _not_on(items, cells)), buildings=standing)


def _winnable(scenario: Scenario) -> Scenario:
    """Make the first building required if none is."""
    if not scenario.buildings or any(building.required for building in scenario.buildings):
        return scenario
    first, *others = scenario.buildings
    return replace(scenario, buildings=(replace(first, required=True), *others))


def _drop_blocked_deployments(scenario: Scenario, cells: set[Cell], *, on_building: bool) -> Scenario:
    """Remove the deployments on these cells that can no longer land."""
    landings = Landings(scenario, cells)
    kept = tuple(
        unit
        for unit in scenario.deployments
        if (unit.x, unit.y) not in cells or landings.allows(unit.x, unit.y, unit.time, on_building=on_building)
    )
    return replace(scenario, deployments=kept)


def _with_definitions(scenario: Scenario, piece: Scenario) -> Scenario:
    """Add the types and terrains that a piece of another map uses. Where both have a name, this map's meaning wins."""
    own_units = _claimed_types(scenario.unit_types, UNIT_TYPES, FORMAT_2_UNITS, scenario.deployments)
    own_buildings = _claimed_types(scenario.building_types, BUILDING_TYPES, FORMAT_2_BUILDINGS, scenario.buildings)
    buildings = {building.type: piece.building_types[building.type] for building in piece.buildings}
    for name, pasted_type in buildings.items():
        if own_buildings.get(name, pasted_type).size != pasted_type.size:
            raise ScenarioError(f"cannot paste: {format_value(name)} buildings have another size on this map")
    units = {deployment.type: piece.unit_types[deployment.type] for deployment in piece.deployments}
    letters = set().union(*piece.rows, (edit.cell for edit in piece.edits)).difference(scenario.kinds())
    merged = replace(
        scenario,
        unit_types=scenario.unit_types | units | own_units,
        building_types=scenario.building_types | buildings | own_buildings,
        terrain=scenario.terrain | {letter: own for letter, own in piece.terrain.items() if letter in letters},
    )
    # Validate only the piece, under the merged definitions. It is small, and is all that they can make invalid.
    validate(_winnable(replace(_map_entries(merged, lambda key, _: getattr(piece, key)), rows=piece.rows)))
    return merged


def _claimed_types(
    types: dict[str, _Type], built_in: dict[str, _Type], newer: Iterable[str], users: Iterable[Building | Deployment]
) -> dict[str, _Type]:
    """A map's types without the newer built-in ones that it neither uses nor changes. Those names are still free."""
    used = {user.type for user in users}
    free = {name for name in newer if name not in used and types.get(name) == built_in[name]}
    return {name: record for name, record in types.items() if name not in free}
