"""Carries the result of a wave into the campaign: damage, ruins, gold and points."""

import numpy as np
from msgspec.structs import replace

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import DEFAULT
from engine.kernels import NONE
from engine.scenario import editing
from engine.scenario.model import Building, WallHp
from engine.siege.campaign import Campaign, Ruin
from engine.siege.fight import Fight
from engine.siege.scoring import kill_count, wave_rewards
from engine.sim.events import Event


def campaign_after(fight: Fight) -> Campaign:
    """The campaign after a wave. Raises `ValueError` if the wave is not over."""
    if fight.outcome is None:
        raise ValueError("the wave is not over")
    before = fight.campaign
    rewards = wave_rewards(fight)
    campaign = replace(
        before,
        score=before.score + sum(reward.points for reward in rewards),
        gold=before.gold + sum(reward.gold for reward in rewards),
        kills=before.kills + kill_count(fight),
        ticks=before.ticks + fight.world.tick,
        allies=fight.allies_left,
        is_ranked=before.is_ranked and not fight.used_test_switch,
    )
    if fight.outcome != "held":
        return replace(campaign, ending=fight.outcome)
    campaign = _with_damaged_buildings(_with_damaged_walls(campaign, fight), fight)
    waves_held = before.wave + 1
    return replace(campaign, wave=waves_held, ending="won" if waves_held == before.wave_count else None)


def _with_damaged_walls(campaign: Campaign, fight: Fight) -> Campaign:
    scenario = campaign.map
    site = fight.world.site
    graph = site.graph
    hp_by_wall = {(wall.x, wall.y): wall.hp for wall in scenario.wall_hp}
    for cell in np.flatnonzero(site.damaged & (graph.hp > 0) & (site.building_at == NONE)).tolist():
        hp_by_wall[xy_of(graph, cell)] = float(graph.hp[cell]) / scenario.settings.wall_hp_multiplier
    damaged = replace(scenario, wall_hp=tuple(WallHp(x, y, hp) for (x, y), hp in hp_by_wall.items()))
    fallen = [cell for _, cell in fight.falls(Event.WALL_FELL)]
    new_ruins = [Ruin(x, y, scenario.rows[y][x]) for x, y in fallen]
    return replace(campaign, map=editing.paint(damaged, fallen, DEFAULT.letter), ruins=(*campaign.ruins, *new_ruins))


def _with_damaged_buildings(campaign: Campaign, fight: Fight) -> Campaign:
    """Mines are made good for nothing. A fallen gun leaves a wreck, and any other building only plain ground."""
    scenario = campaign.map
    site = fight.world.site
    mines = campaign.mines()
    standing = []
    fallen = []
    for index, building in enumerate(scenario.buildings):
        cell = cell_at(site.graph, building.x, building.y)
        hp = float(site.graph.hp[cell])
        if index in mines:
            standing.append(building)
        elif hp <= 0:
            fallen.append(Building(building.type, building.x, building.y))
        else:
            standing.append(replace(building, hp=hp) if site.damaged[cell] else building)
    cleared_cells = [cell for building in fallen for cell in editing.footprint(scenario, building)]
    new_map = editing.paint(replace(scenario, buildings=tuple(standing)), cleared_cells, DEFAULT.letter)
    new_wrecks = [building for building in fallen if building.type in campaign.rulebook.on_sale()]
    return replace(campaign, map=new_map, wrecks=(*campaign.wrecks, *new_wrecks))
