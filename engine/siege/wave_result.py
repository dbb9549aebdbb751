"""Carries the result of a wave into the campaign: damage, ruins, gold and points."""

import numpy as np
from msgspec.structs import replace

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import BREAKABLE, DEFAULT
from engine.scenario import Scenario, editing
from engine.scenario.model import WallHp
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin
from engine.siege.fight import Fight
from engine.siege.map_queries import Cell
from engine.siege.waves import WAVES
from engine.sim.events import Event
from engine.sim.unit_table import ATTACKERS, DEAD


def campaign_after(fight: Fight) -> Campaign:
    """The campaign after a wave. Raises `ValueError` if the wave is not over."""
    if fight.outcome is None:
        raise ValueError("the wave is not over")
    before = fight.campaign
    kill_points = _points_for_each_kill(fight)
    campaign = replace(
        before,
        score=before.score + int(kill_points.sum()),
        kills=before.kills + int(np.count_nonzero(kill_points)),  # A horde is worth no points, and is not counted.
        ticks=before.ticks + fight.world.tick,
        allies=fight.allies_left,
    )
    if fight.outcome != "held":
        return replace(campaign, ending=fight.outcome)

    fallen_walls = _fallen_walls(fight)
    new_ruins = [Ruin(x, y, before.map.rows[y][x]) for x, y in fallen_walls]
    waves_held = before.wave + 1
    campaign = replace(
        campaign,
        map=_damaged_map(fight, fallen_walls),
        ruins=(*before.ruins, *new_ruins),
        wave=waves_held,
        gold=before.gold + rules.wave_gold(before.wave),
        score=campaign.score + rules.POINTS_PER_WAVE_NUMBER * waves_held,
    )
    if waves_held < len(WAVES):
        return campaign
    victory_points = round(rules.UNDAMAGED_BASE_POINTS * campaign.base_health) + campaign.gold
    return replace(campaign, ending="won", score=campaign.score + victory_points)


def _points_for_each_kill(fight: Fight) -> np.ndarray:
    troops = fight.world.troops
    points_by_type = np.array([rules.KILL_POINTS.get(name, 0) for name in fight.scenario.unit_types])
    was_killed = (troops.state == DEAD) & (troops.team == ATTACKERS)
    return points_by_type[troops.type[was_killed]]


def _fallen_walls(fight: Fight) -> list[Cell]:
    log = fight.world.log
    entries = log.entries[: log.count]
    return entries[entries["event"] == Event.WALL_FELL][["x", "y"]].tolist()


def _damaged_map(fight: Fight, fallen_walls: list[Cell]) -> Scenario:
    """The campaign's map with the wave's damage, and with plain ground wherever something fell."""
    scenario = fight.campaign.map
    site = fight.world.site
    graph = site.graph
    cleared_cells = list(fallen_walls)
    buildings = []
    for building in scenario.buildings:
        cell = cell_at(graph, building.x, building.y)
        if graph.hp[cell] <= 0:
            offsets = range(scenario.building_types[building.type].size)
            cleared_cells += [(building.x + dx, building.y + dy) for dx in offsets for dy in offsets]
        elif site.damaged[cell]:
            buildings.append(replace(building, hp=float(graph.hp[cell])))
        else:
            buildings.append(building)
    hp_by_wall = {(wall.x, wall.y): wall.hp for wall in scenario.wall_hp}
    for cell in np.flatnonzero(site.damaged & (graph.access == BREAKABLE)).tolist():
        hp_by_wall[xy_of(graph, cell)] = float(graph.hp[cell]) / scenario.settings.wall_hp_multiplier
    wall_hp = tuple(WallHp(x, y, hp) for (x, y), hp in hp_by_wall.items())
    damaged = replace(scenario, buildings=tuple(buildings), wall_hp=wall_hp)
    return editing.paint(damaged, cleared_cells, DEFAULT.letter)
