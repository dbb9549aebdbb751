"""The choice of one upgrade in three that follows each wave."""

import random

from msgspec.structs import replace

from engine.scenario import Scenario, limits
from engine.siege.campaign import Campaign
from engine.siege.construction import Refused
from engine.siege.rulebook import OFFERED_UPGRADES

MAX_REPEATS = 2
"""No upgrade can be taken more often than this."""


def offered_upgrades(campaign: Campaign) -> list[str]:
    """The upgrades to choose from, or none if no choice is due. They depend on the seed and on the earlier choices."""
    if campaign.ending or len(campaign.upgrades) >= campaign.wave:
        return []
    available = [
        name
        for name in campaign.rulebook.upgrades
        if campaign.upgrades.count(name) < MAX_REPEATS and _is_of_use(campaign, name)
    ]
    rng = random.Random(f"upgrades {campaign.seed} {len(campaign.upgrades)}")
    return rng.sample(available, min(OFFERED_UPGRADES, len(available)))


def _is_of_use(campaign: Campaign, name: str) -> bool:
    """An upgrade is of no use if it is only for buildings that the map lacks and that are not on sale."""
    book = campaign.rulebook
    absent = set(book.buildings) - set(book.on_sale()) - {building.type for building in campaign.map.buildings}
    return any(statistic.partition(".")[0] not in absent for statistic in book.upgrades[name].factors)


def choose_upgrade(campaign: Campaign, name: str) -> Campaign:
    """Take one of the upgrades on offer."""
    if name not in offered_upgrades(campaign):
        raise Refused("That upgrade is not on offer.")
    chosen = replace(campaign, upgrades=(*campaign.upgrades, name))
    return replace(chosen, map=upgraded_map(chosen))


def upgraded_map(campaign: Campaign) -> Scenario:
    """The campaign's map, with the original map's walls and building types as the upgrades have changed them."""
    original = campaign.original_map
    types = dict(original.building_types)
    for name in campaign.rulebook.buildings:
        upgraded = campaign.upgraded(name, types[name])
        # A player's own map may define a type that is already at a limit.
        types[name] = replace(
            upgraded,
            hp=min(upgraded.hp, limits.HP),
            dps=min(upgraded.dps, limits.DPS),
            range=min(upgraded.range, limits.CELLS),
            splash=min(upgraded.splash, limits.CELLS),
        )
    multiplier = min(original.settings.wall_hp_multiplier * campaign.factor("walls.hp"), limits.WALL_HP_MULTIPLIER)
    return replace(
        campaign.map, building_types=types, settings=replace(original.settings, wall_hp_multiplier=multiplier)
    )
