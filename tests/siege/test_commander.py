"""The Commander's abilities, his fall and his return."""

import numpy as np
import pytest

from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege import rules
from engine.siege.fight import Fight, FightOptions
from engine.siege.scoring import wave_rewards
from engine.siege.state import COMMANDER
from engine.siege.transitions import Ally
from tests.support.sieges import OBSIDIAN, RING, built_by, campaign_at, painted, run


def crowd_at_the_wall():
    """The Commander has no archers, and stands just inside a wall that a crowd is beating on."""
    campaign = painted(campaign_at(allies=0, commander_cell=(34, 14)), RING, OBSIDIAN)
    return run(Fight(campaign, FightOptions()), 14)


@pytest.mark.parametrize(("name", "aim"), [("slam", None), ("volley", (31.5, 14.5))])
def test_an_ability_hurts_exactly_those_in_its_circle_and_must_then_cool_down(name, aim):
    fight = crowd_at_the_wall()
    bodies = fight.siege.bodies
    troops = fight.world.troops
    ability = fight.abilities.by_name[name]
    assert fight.abilities.use(name, aim)
    (cast,) = fight.abilities.casts
    while fight.world.tick < cast.lands_tick - 1:
        fight.step()
    is_inside = bodies.active & (np.hypot(bodies.x - cast.x, bodies.y - cast.y) <= ability.radius)
    is_inside[COMMANDER] = False
    expected = np.maximum(troops.hp - ability.damage * is_inside, 0)
    fight.step()
    assert 2 < is_inside.sum() < fight.enemies_alive + is_inside.sum()
    assert troops.hp == pytest.approx(expected)
    assert (fight.siege.combat.was_slain_by_squad == (is_inside & (expected == 0))).all()
    assert not fight.abilities.use(name, aim)
    assert run(fight, ability.cooldown).abilities.use(name, aim)


def test_a_slam_throws_the_survivors_back():
    slammed, left_alone = crowd_at_the_wall(), crowd_at_the_wall()
    bodies = slammed.siege.bodies
    slammed.world.troops.hp[bodies.active] += 100
    near = bodies.active & (np.hypot(bodies.x - 34.5, bodies.y - 14.5) < 2.4) & (bodies.x < 33)
    slammed.abilities.use("slam")
    gaps = [33 - run(fight, 0.5).siege.bodies.x[near].mean() for fight in (slammed, left_alone)]
    assert gaps[0] > gaps[1] + 0.4


def test_a_volley_falls_no_farther_than_its_reach():
    abilities = Fight(campaign_at(), FightOptions()).abilities
    assert abilities.centre_for("volley", (0, 14.5)) == pytest.approx((36.5 - 9, 14.5))
    assert abilities.centre_for("slam", (0, 14.5)) == pytest.approx((36.5, 14.5))


def test_a_rally_heals_and_boosts_the_guns_nearby_for_a_while():
    fight = Fight(built_by("cannons", campaign_at()), FightOptions())
    rally = fight.abilities.by_name["rally"]
    dps = fight.world.site.buildings.dps
    usual = dps.copy()
    fight.world.troops.hp[COMMANDER] /= 2
    fight.abilities.use("rally")
    run(fight, rally.seconds - 0.1)
    assert fight.commander_health == pytest.approx(0.5 + rally.healing)
    assert dps[3] == pytest.approx(usual[3] * (1 + rally.gun_boost))
    run(fight, 0.2)
    assert (dps == usual).all()


def test_a_fallen_commander_returns_and_costs_points():
    fight = Fight(built_by("cannons", campaign_at()), FightOptions())
    fight.world.troops.hp[COMMANDER] = 1
    fight.send_commander(10, 14)
    while fight.siege.bodies.active[COMMANDER]:
        fight.step()
    fell_tick = fight.world.tick
    run(fight, 1)
    assert fight.outcome is None
    assert not fight.abilities.use("slam")
    assert Ally.FOLLOW not in fight.siege.ally_machine.state[1:7][fight.siege.bodies.active[1:7]]
    while not fight.siege.bodies.active[COMMANDER]:
        fight.step()
    assert (fight.world.tick - fell_tick) / TICKS_PER_SECOND == pytest.approx(rules.COMMANDER_RETURN_SECONDS, abs=0.1)
    assert fight.commander_health > 0.95
    assert fight.siege.bodies.x[COMMANDER] == pytest.approx(37.5, abs=0.5)
    assert run(fight).outcome == "held"
    assert wave_rewards(fight)[-1][:2] == ("The Commander fell", -150)
