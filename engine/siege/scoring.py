"""The points and the gold that a wave earns, item by item."""

from typing import NamedTuple

import numpy as np

from engine.siege.fight import Fight
from engine.siege.state import BASE
from engine.siege.waves import wave_entry
from engine.sim.site import stands
from engine.sim.unit_table import ATTACKERS, DEAD

POINTS_PER_WAVE_NUMBER = 100
POINTS_PER_SPARE_SECOND = 4
UNTOUCHED_BASE_POINTS = 150
POINTS_PER_MINE = 75
POINTS_LOST_PER_FALL = 150
UNDAMAGED_BASE_POINTS = 1000
"""A victory adds this, in proportion to what is left of the base."""


class Reward(NamedTuple):
    reason: str
    points: int
    gold: int = 0


def _slain(fight: Fight) -> np.ndarray:
    troops = fight.world.troops
    return np.flatnonzero((troops.state == DEAD) & (troops.team == ATTACKERS))


def kill_count(fight: Fight) -> int:
    return len(_slain(fight))


def kill_rewards(fight: Fight) -> list[Reward]:
    """The points for the enemies slain so far. Those whom the squad slew count twice."""
    points_by_type = np.array([entry.points for entry in fight.campaign.rulebook.enemies.values()])
    slain = _slain(fight)
    points = points_by_type[fight.world.troops.type[slain]]
    by_squad = fight.siege.combat.was_slain_by_squad[slain]
    return [
        Reward(f"{len(slain):,} slain", int(points.sum())),
        Reward(f"{by_squad.sum():,} of them by your squad", int(points[by_squad].sum())),
    ]


def wave_rewards(fight: Fight) -> list[Reward]:
    """All that a wave has earned, once it is over. Items that are worth nothing are left out."""
    rewards = kill_rewards(fight)
    if fight.outcome == "held":
        rewards += _rewards_for_holding(fight)
    earned = sum(reward.points for reward in rewards)
    falls = fight.siege.commander_falls
    reason = "The Commander fell" if falls == 1 else f"The Commander fell {falls} times"
    rewards.append(Reward(reason, -min(POINTS_LOST_PER_FALL * falls, earned)))
    return [reward for reward in rewards if reward.points or reward.gold]


def _rewards_for_holding(fight: Fight) -> list[Reward]:
    campaign = fight.campaign
    site = fight.world.site
    number = campaign.wave + 1
    mines = campaign.mines()
    saved = [index for index in mines if stands(site, site.buildings.cell[index])]
    income = sum(campaign.income_of(campaign.map.buildings[index]) for index in saved)
    spare_seconds = int(fight.seconds_left)
    is_untouched = not site.damaged[site.buildings.cell[BASE]]
    rewards = [
        Reward(f"Wave {number} held", POINTS_PER_WAVE_NUMBER * number, wave_entry(campaign).gold),
        Reward(f"{len(saved)} of {len(mines)} mines saved", POINTS_PER_MINE * len(saved), income),
        Reward(f"{spare_seconds} s to spare", POINTS_PER_SPARE_SECOND * spare_seconds),
        Reward("Base untouched", UNTOUCHED_BASE_POINTS if is_untouched else 0),
    ]
    if number == campaign.wave_count:
        gold = campaign.gold + sum(reward.gold for reward in rewards)
        rewards.append(
            Reward(f"{fight.base_health:.0%} of the base left", round(UNDAMAGED_BASE_POINTS * fight.base_health))
        )
        rewards.append(Reward("Gold in hand", gold))
    return rewards
