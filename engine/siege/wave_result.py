"""What a wave leaves behind: damage, ruins, pay and points."""

import numpy as np
from msgspec.structs import replace

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import BREAKABLE, DEFAULT
from engine.scenario import Scenario, editing
from engine.scenario.model import WallHp
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin
from engine.siege.fight import Fight
from engine.sim.events import Event
from engine.sim.unit_table import ATTACKERS, DEAD


def campaign_after(fight: Fight) -> Campaign:
    """The campaign after a wave that has been decided."""
    if fight.verdict is None:
        raise ValueError("the wave is not over")
    game = fight.game
    troops = fight.world.troops
    points = np.array([rules.KILL_POINTS.get(name, 0) for name in fight.scenario.unit_types])
    earned = points[troops.type[(troops.state == DEAD) & (troops.team == ATTACKERS)]]
    game = replace(
        game,
        score=game.score + int(earned.sum()),
        kills=game.kills + int(np.count_nonzero(earned)),
        ticks=game.ticks + fight.world.tick,
        allies=fight.allies_left,
    )
    if fight.verdict != "held":
        return replace(game, ending=fight.verdict)
    fort, ruins = _what_stands(fight)
    game = replace(
        game,
        fort=fort,
        ruins=(*game.ruins, *ruins),
        wave=game.wave + 1,
        gold=game.gold + rules.wave_gold(game.wave),
        score=game.score + rules.WAVE_POINTS * (game.wave + 1),
    )
    if game.wave < len(rules.WAVES):
        return game
    return replace(game, ending="won", score=game.score + round(rules.BASE_POINTS * game.base_health) + game.gold)


def _what_stands(fight: Fight) -> tuple[Scenario, list[Ruin]]:
    fort = fight.game.fort
    site = fight.world.site
    log = fight.world.log
    graph = site.graph
    events = log.entries[: log.count]
    fallen = events[events["event"] == Event.WALL_FELL][["x", "y"]].tolist()
    ruins = [Ruin(x, y, fort.rows[y][x]) for x, y in fallen]
    buildings = []
    for building in fort.buildings:
        cell = cell_at(graph, building.x, building.y)
        if graph.hp[cell] > 0:
            buildings.append(replace(building, hp=float(graph.hp[cell])) if site.damaged[cell] else building)
        else:
            span = range(fort.building_types[building.type].size)
            fallen += [(building.x + dx, building.y + dy) for dx in span for dy in span]
    walls = {(wall.x, wall.y): wall.hp for wall in fort.wall_hp}
    for cell in np.flatnonzero(site.damaged & (graph.access == BREAKABLE)).tolist():
        walls[xy_of(graph, cell)] = float(graph.hp[cell]) / fort.settings.wall_hp_multiplier
    fort = replace(fort, buildings=tuple(buildings), wall_hp=tuple(WallHp(*at, hp) for at, hp in walls.items()))
    return editing.paint(fort, fallen, DEFAULT.letter), ruins
