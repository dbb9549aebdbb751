"""The map on which a wave is fought. Gates and tar are kinds of cell here, though no scenario file has them."""

import dataclasses

import msgspec

from engine.grid.kinds import BREAKABLE, CellKind
from engine.scenario import Scenario
from engine.scenario.model import WallHp
from engine.siege.campaign import Campaign
from engine.siege.construction import gate_wall, tar_cells
from engine.siege.map_queries import Cell, is_wall, kind_at

# The letters are control characters, which no map can use for a terrain of its own.
GATE = CellKind("\x01", "gate", BREAKABLE, hp=gate_wall().hp, colour=(186, 130, 74), pattern="gate")
TAR = CellKind("\x02", "tar", cost=4, colour=(44, 36, 50), pattern="tar")


class Battlefield(Scenario, frozen=True):
    """A scenario that has two more kinds of cell. It is never saved."""

    def kinds(self) -> dict[str, CellKind]:
        kinds = super().kinds()
        gate = dataclasses.replace(GATE, cost=kinds[gate_wall().letter].cost)
        return {**kinds, GATE.letter: gate, TAR.letter: TAR}


def standing_gates(campaign: Campaign) -> list[Cell]:
    return [gate for gate in campaign.gates if is_wall(campaign.map, gate)]


def battlefield_of(campaign: Campaign) -> Scenario:
    """The campaign's map with its gates and its tar. A gate has the hit points of the wall that it was made from."""
    scenario = campaign.map
    gates = standing_gates(campaign)
    hp_by_wall = {gate: kind_at(scenario, gate).hp for gate in gates}
    hp_by_wall.update(((wall.x, wall.y), wall.hp) for wall in scenario.wall_hp)
    rows = [list(row) for row in scenario.rows]
    for kind, cells in ((GATE, gates), (TAR, tar_cells(campaign))):
        for x, y in cells:
            rows[y][x] = kind.letter
    fields = msgspec.structs.asdict(scenario)
    fields["rows"] = tuple("".join(row) for row in rows)
    fields["wall_hp"] = tuple(WallHp(x, y, hp) for (x, y), hp in hp_by_wall.items())
    return Battlefield(**fields)
