"""Storm's rules: which landings and orders are legal, and the scenario that comes of them."""

from msgspec.structs import replace

from engine.challenges import limits
from engine.challenges.model import Attempt, Level
from engine.challenges.zones import landing_cells
from engine.scenario import values
from engine.scenario.errors import ScenarioError, entry_path, format_value
from engine.scenario.model import Scenario
from engine.scenario.shapes import Cell
from engine.scenario.ticks import TICKS_PER_SECOND


def _format_cell(cell: Cell) -> str:
    return f"x = {format_value(cell[0])}, y = {format_value(cell[1])}"


def check_attack(level: Level, attempt: Attempt) -> None:
    """Raise `ScenarioError` if an attack breaks a rule."""
    scenario = level.scenario
    groups = len(scenario.deployments)
    if attempt.pieces or attempt.strength:
        raise ScenarioError("a Storm level takes no pieces or strength")
    if (attempt.landings or attempt.orders) and len(attempt.landings) != groups:
        raise ScenarioError(f"landings: there must be one for each group, so {groups}, not {len(attempt.landings):,}")
    allowed = landing_cells(level)
    for index, cell in enumerate(attempt.landings):
        if cell not in allowed:
            place = entry_path("landings", index)
            raise ScenarioError(f"{place}: {_format_cell(cell)} is not open ground in a landing zone")
    values.check_count("orders", len(attempt.orders), limits.ORDERS, "orders")
    last_tick = 0
    for index, order in enumerate(attempt.orders):
        place = entry_path("orders", index)
        values.check_whole(f"{place}.group", order.group, groups)
        values.check_number(f"{place}.tick", order.tick, 0, limits.SECONDS * TICKS_PER_SECOND)
        if order.tick < last_tick:
            raise ScenarioError(f"{place}.tick: is before that of the order above it; list the earliest first")
        last_tick = order.tick
        values.check_count(f"{place}.targets", len(order.targets), limits.TARGETS, "targets")
        for x, y in order.targets:
            if not (0 <= x < scenario.width and 0 <= y < scenario.height):
                raise ScenarioError(f"{place}.targets: {_format_cell((x, y))} is off the map")


def landed(level: Level, landings: tuple[Cell, ...]) -> Scenario:
    """The level's scenario with its groups at these cells. A group that has no cell stays away."""
    pairs = zip(level.scenario.deployments, landings, strict=False)
    return replace(level.scenario, deployments=tuple(replace(wave, x=x, y=y) for wave, (x, y) in pairs))
