"""Looks for the next exploit: an evolutionary search over strategies, which starts from the scripts."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from engine.siege.campaign import Campaign
from engine.siege.map_queries import Cell
from engine.siege.players.scripts import SCRIPTS
from engine.siege.players.strategy import GATE, TAR, WALLS, Purchase, Strategy, play
from engine.siege.players.tactics import TACTICS

_POPULATION = 6
_TRIAL_SEEDS = (1_000_001, 1_000_002)
"""Strategies are tried on these seeds, so that the usual ones are a fair test of the one that is found."""
_MAX_MUTATIONS = 4
_MAX_SHIFT_CELLS = 3
_MAX_BOX_CELLS = 8
_MAX_PURCHASES = 80


class Trial(NamedTuple):
    strategy: Strategy
    waves_held: int
    score: int
    """Both are summed over the trial seeds. The score breaks ties."""


class StrategySearch:
    """`new_game` gives the campaign for a seed. Without `with_walls`, no strategy builds a wall or a gate."""

    def __init__(self, new_game: Callable[[int], Campaign], with_walls: bool, seed: int = 0) -> None:
        self._campaigns = [new_game(trial_seed) for trial_seed in _TRIAL_SEEDS]
        self._with_walls = with_walls
        self._random = random.Random(seed)
        self._guns = list(self._campaigns[0].rulebook.on_sale())
        self._population: list[Trial] = []
        self._untried = list(self._first_strategies())

    @property
    def best(self) -> Trial:
        return self._population[0]

    def _first_strategies(self) -> Iterator[Strategy]:
        """The scripts that build guns, each with the squad commanded, and with its walls left out if need be."""
        seen = set()
        for make in SCRIPTS.values():
            script = make(self._campaigns[0].map)
            allowed = tuple(purchase for purchase in script.purchases if self._is_allowed(purchase.what))
            if allowed not in seen and any(purchase.what in self._guns for purchase in allowed):
                seen.add(allowed)
                yield replace(script, purchases=allowed, tactics="command")

    def _is_allowed(self, what: str) -> bool:
        return self._with_walls or what not in (*WALLS, GATE)

    def step(self) -> None:
        """Try one more strategy. It joins the population if it is among the best."""
        strategy = self._untried.pop(0) if self._untried else self._child()
        records = [play(strategy, campaign) for campaign in self._campaigns]
        waves_held = sum(record.waves_held for record in records)
        self._population.append(Trial(strategy, waves_held, sum(record.score for record in records)))
        self._population.sort(key=lambda trial: (trial.waves_held, trial.score), reverse=True)
        del self._population[_POPULATION:]

    def _child(self) -> Strategy:
        """The better of two members, with a few changes."""
        rank = min(self._random.choices(range(len(self._population)), k=2))
        strategy = self._population[rank].strategy
        for _ in range(self._random.randint(1, _MAX_MUTATIONS)):
            strategy = self._mutated(strategy)
        return strategy

    def _mutated(self, strategy: Strategy) -> Strategy:
        rng = self._random
        change = rng.choice(("tactics", "post", "upgrades", "add", "add", "drop", "move", "shift", "swap", "reorder"))
        if change == "tactics":
            return replace(strategy, tactics=rng.choice(list(TACTICS)))
        if change == "post":
            return replace(strategy, post=self._near(strategy.post or self._campaigns[0].commander_cell))
        if change == "upgrades":
            favourite = rng.choice(list(self._campaigns[0].rulebook.upgrades))
            return replace(strategy, upgrades=tuple(dict.fromkeys((favourite, *strategy.upgrades))))
        return replace(strategy, purchases=tuple(self._changed_list(list(strategy.purchases), change)))

    def _changed_list(self, purchases: list[Purchase], change: str) -> list[Purchase]:
        rng = self._random
        # The early purchases are the ones that every game gets to, so they are picked more often.
        index = min(rng.choices(range(len(purchases)), k=2))
        what, corner, opposite = purchases[index]
        if change == "add":
            purchases.insert(index, self._new_purchase(corner))
        elif change == "drop" and len(purchases) > 1:
            del purchases[index]
        elif change == "move":
            purchases[index] = Purchase(what, self._near(corner), opposite and self._near(opposite))
        elif change == "shift":
            offset = self._near((0, 0))
            return [_shifted(purchase, offset) for purchase in purchases]
        elif change == "swap" and what in (*self._guns, *WALLS):
            purchases[index] = Purchase(rng.choice(self._guns if what in self._guns else list(WALLS)), corner, opposite)
        elif change == "reorder":
            purchases.insert(rng.randrange(len(purchases)), purchases.pop(index))
        return purchases[:_MAX_PURCHASES]

    def _new_purchase(self, beside: Cell) -> Purchase:
        """Something beside an earlier purchase, or beside one of the map's own buildings."""
        rng = self._random
        building = rng.choice(self._campaigns[0].map.buildings)
        x, y = self._near(rng.choice([beside, beside, (building.x, building.y)]))
        what = rng.choice([what for what in (*self._guns, TAR, *WALLS, GATE) if self._is_allowed(what)])
        if what in (*self._guns, GATE):
            return Purchase(what, (x, y))
        width, height = (rng.randint(-_MAX_BOX_CELLS, _MAX_BOX_CELLS) for _ in range(2))
        return Purchase(what, (x, y), (x + width, y + height))

    def _near(self, cell: Cell) -> Cell:
        dx, dy = (self._random.randint(-_MAX_SHIFT_CELLS, _MAX_SHIFT_CELLS) for _ in range(2))
        return cell[0] + dx, cell[1] + dy


def _shifted(purchase: Purchase, offset: Cell) -> Purchase:
    def moved(cell: Cell) -> Cell:
        return cell[0] + offset[0], cell[1] + offset[1]

    return Purchase(purchase.what, moved(purchase.corner), purchase.opposite and moved(purchase.opposite))
