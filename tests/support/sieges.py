"""Games of Siege for tests."""

from msgspec.structs import replace

from engine.scenario import editing, shapes
from engine.siege import rules
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.players.scripts import SCRIPTS
from engine.siege.players.strategy import prepare

WOOD, STONE, IRON = (kind.letter for kind in rules.walls_on_sale())
OBSIDIAN = "5"
RING = shapes.rectangle((33, 8), (45, 20))
"""Round River's base, whose centre is (39, 14)."""


def campaign_at(level="normal", seed=0, wave=0, scenario=None, **changes):
    return replace(new_campaign(scenario or river_map(), level, seed), wave=wave, **changes)


def built_by(script, campaign):
    return prepare(SCRIPTS[script](campaign.map), campaign)


def painted(campaign, cells, letter):
    return replace(campaign, map=editing.paint(campaign.map, cells, letter))


def run(fight, seconds=1000):
    until = fight.seconds + seconds
    while not fight.outcome and fight.seconds < until:
        fight.step()
    return fight
