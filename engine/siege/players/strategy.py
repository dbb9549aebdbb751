"""A whole way of playing as plain data, and the game that it plays."""

import contextlib
import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from engine.scenario import shapes
from engine.scenario.model import Building
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege import construction, rules
from engine.siege.campaign import Campaign, Ending
from engine.siege.fight import Fight, FightOptions
from engine.siege.map_queries import Cell
from engine.siege.players.tactics import TACTICS
from engine.siege.repairs import repair
from engine.siege.upgrades import choose_upgrade, offered_upgrades
from engine.siege.wave_result import campaign_after

WALLS = {kind.name: kind for kind in rules.walls_on_sale()}
GATE = "gate"
TAR = "tar"
_ORDER_PERIOD_TICKS = TICKS_PER_SECOND // 2


class Purchase(NamedTuple):
    """A gun or a gate on a cell, the outline of a box in walls, or a box full of tar."""

    what: str
    corner: Cell
    opposite: Cell | None = None

    def __str__(self) -> str:
        return f"{self.what} {self.corner}" + (f" to {self.opposite}" if self.opposite else "")


@dataclass(frozen=True)
class Strategy:
    purchases: tuple[Purchase, ...] = ()
    """Before each wave it repairs, and then buys down this list until it comes to something that it cannot afford."""
    post: Cell | None = None
    """Where the Commander begins, if not where the game puts him."""
    tactics: str = "idle"
    """A key of `TACTICS`."""
    upgrades: tuple[str, ...] = ()
    """It takes the first of these that is on offer, and otherwise the first on offer."""

    def __str__(self) -> str:
        purchases = ", ".join(map(str, self.purchases)) or "nothing"
        upgrades = ", ".join(self.upgrades) or "any"
        return f"Buys {purchases}. Post: {self.post or 'as given'}. Tactics: {self.tactics}. Upgrades: {upgrades}."


@dataclass(frozen=True)
class Record:
    """The result of one game."""

    seed: int
    level: str
    ending: Ending
    waves_held: int
    score: int
    base_health: float
    seconds: float
    """The total length of the waves."""
    state_hash: str


def _bought(campaign: Campaign, purchase: Purchase) -> Campaign:
    """Buy what is missing of a purchase. Raises `Refused` if the gold does not cover all of that."""
    what, corner, opposite = purchase
    if what in WALLS:
        outline = shapes.rectangle(corner, opposite or corner)
        cells = construction.buildable_wall_cells(campaign, outline, WALLS[what].letter)
        _check_gold(campaign, len(cells) * rules.wall_price(WALLS[what]))
        return construction.build_walls(campaign, cells, WALLS[what].letter) if cells else campaign
    if what == TAR:
        cells = construction.buildable_tar_cells(campaign, shapes.rectangle(corner, opposite or corner, filled=True))
        _check_gold(campaign, len(cells) * campaign.rulebook.tar_price)
        return construction.pour_tar(campaign, cells) if cells else campaign
    if what == GATE:
        is_missing = corner not in campaign.gates and not construction.why_cannot_build(campaign, corner, True)
        return construction.build_gate(campaign, corner) if is_missing else campaign
    if what not in campaign.rulebook.on_sale() or construction.why_cannot_place(campaign, Building(what, *corner)):
        return campaign
    return construction.build_gun(campaign, what, corner)


def _check_gold(campaign: Campaign, price: int) -> None:
    if price > campaign.gold:
        raise construction.Refused("It must wait for more gold.")


def prepare(strategy: Strategy, campaign: Campaign) -> Campaign:
    """Do all that a strategy does between two waves."""
    while offer := offered_upgrades(campaign):
        wanted = [name for name in strategy.upgrades if name in offer]
        campaign = choose_upgrade(campaign, (wanted or offer)[0])
    if strategy.post:
        with contextlib.suppress(construction.Refused):
            campaign = construction.place_commander(campaign, strategy.post)
    with contextlib.suppress(construction.Refused):
        campaign = repair(campaign)
    with contextlib.suppress(construction.Refused):
        for purchase in strategy.purchases:
            campaign = _bought(campaign, purchase)
    return campaign


def fight_wave(strategy: Strategy, campaign: Campaign) -> Fight:
    """Prepare for the next wave, and play it to its end."""
    fight = Fight(prepare(strategy, campaign), FightOptions())
    give_orders = TACTICS[strategy.tactics]
    while fight.outcome is None:
        if fight.world.tick % _ORDER_PERIOD_TICKS == 0:
            give_orders(fight)
        fight.step()
    return fight


def play(strategy: Strategy, campaign: Campaign) -> Record:
    """Play a game to its end."""
    digest = hashlib.blake2b(digest_size=16)
    while campaign.ending is None:
        fight = fight_wave(strategy, campaign)
        campaign = campaign_after(fight)
        digest.update(fight.state_hash().encode())
    return Record(
        seed=campaign.seed,
        level=campaign.level,
        ending=campaign.ending,
        waves_held=campaign.wave,
        score=campaign.score,
        base_health=campaign.base_health,
        seconds=campaign.ticks / TICKS_PER_SECOND,
        state_hash=digest.hexdigest(),
    )
