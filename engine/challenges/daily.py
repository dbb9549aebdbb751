"""The daily level, which comes from the date alone. It is played before it is offered, so it can always be won."""

import datetime
import functools
import itertools
import math
import re
from collections.abc import Iterator

from msgspec.structs import replace

from engine.challenges.hold import Plot, kinds_for_sale
from engine.challenges.imitation import imitate_army
from engine.challenges.model import HOLD, MAX_STARS, STORM, Attempt, Challenge, Level, Piece, Zone
from engine.challenges.replay import replay
from engine.challenges.scoring import goals_of, rivals_differ
from engine.grid.kinds import DEFAULT
from engine.scenario.errors import ScenarioError, format_value
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around, inflated
from engine.scenario.model import UNIT_TYPES, Deployment, Scenario
from engine.scenario.shapes import Cell

_ID = re.compile(r"daily-(\d{4}-\d\d-\d\d)", re.ASCII)
_WIDTH = 28
_HEIGHT = 17
_CAMP = (1, 4, 3, 12)
_HINTERLAND = (18, 1, 26, 15)
_STORM_TRIES = 12
"""Few Storm maps both tell the rivals apart and let a player match `army`. After this many, the day is one of Hold."""
_LEAST_GAIN = 1.2
"""A Hold map is kept if building can make the army take this many times as long."""
_SHARES_OF_GAIN = (0.35, 0.7, 0.97)
"""Hold's stars lie this far along the way from doing nothing to the best build that was found."""
_THICKEST_PLUG = 3


def daily_id(date: datetime.date) -> str:
    return f"daily-{date.isoformat()}"


def date_of(level_id: str) -> datetime.date | None:
    """The date in a daily level's id, or None for another id. A date that does not exist raises `ScenarioError`."""
    found = _ID.fullmatch(level_id)
    try:
        return datetime.date.fromisoformat(found[1]) if found else None
    except ValueError:
        raise ScenarioError(f"{format_value(level_id)}: there is no such date") from None


@functools.lru_cache(maxsize=4)
def daily_level(date: datetime.date) -> Level:
    """The level of a day. Days of Hold and Storm take turns."""
    name = f"Daily: {date.isoformat()}"
    builders = (MapBuilder(_WIDTH, _HEIGHT, f"{name} {number}") for number in itertools.count())
    storms = map(_storm, itertools.islice(builders, _STORM_TRIES * (date.toordinal() % 2)))
    level = next(filter(None, itertools.chain(storms, map(_hold, builders))))
    return replace(level, id=daily_id(date), scenario=replace(level.scenario, name=name))


def _scenario(builder: MapBuilder, description: str) -> Scenario:
    return replace(builder.scenario("", description), spawns=(), unit_types=dict(UNIT_TYPES))


def _storm(builder: MapBuilder) -> Level | None:
    """A walled village and three lone attackers, if `army`'s way of taking it earns a player three stars."""
    random = builder.random
    landscape.scatter(builder, landscape.TREES, 0.1, 4)
    landscape.scatter(builder, landscape.WAVES, 0.04, 4)
    builder.fill(_CAMP, DEFAULT.letter)
    yard = (random.randint(8, 12), random.randint(2, 4), random.randint(20, 24), random.randint(12, 14))
    builder.fill(inflated(yard, 1), DEFAULT.letter)
    builder.outline(yard, random.choice(builder.walls[1:3]))
    builder.put_gate(yard, builder.walls[0])
    for building_type in ("tower", "depot", "depot"):
        builder.build(building_type, inflated(yard, -1))
    for _ in range(2):
        builder.build("depot", (6, 1, _WIDTH - 2, _HEIGHT - 2))
    for unit_type in ("heavy", "balanced", random.choice(("heavy", "balanced"))):
        builder.land(unit_type, (_CAMP[0], _CAMP[1], _CAMP[2] - 1, _CAMP[3]))
    left, top, right, bottom = _CAMP
    zone = Zone(left, top, right - left + 1, bottom - top + 1)
    hint = "Give each unit its own part of the village, so that all three finish together."
    scenario = _scenario(builder, "Everyone gets this village today. Raze it as quickly as the planner does.")
    level = Level("", scenario, Challenge(STORM, hint, zones=(zone,)))
    goals = goals_of(level)
    if not rivals_differ(goals):
        return None
    solution = imitate_army(level)
    return replace(level, solution=solution) if replay(level, solution, goals).stars == MAX_STARS else None


def _barrier(builder: MapBuilder) -> list[list[Cell]]:
    """Draw a river or a ridge down the map. Returns the cells across each of its gaps."""
    random = builder.random
    letter = random.choice((landscape.WAVES, landscape.BOULDERS))
    first_rows = (random.randint(1, 3), random.randint(6, 9), random.randint(12, 14))
    gap_rows = [range(first, first + random.randint(1, 2)) for first in first_rows]
    gaps: list[list[Cell]] = [[] for _ in gap_rows]
    x = random.randint(10, 13)
    for y in range(_HEIGHT):
        if not any(rows.start <= y <= rows.stop for rows in gap_rows):  # The banks of a gap face each other.
            x = min(max(x + random.randint(-1, 1), 9), 14)
        builder.fill((x - 1, y, x + 2, y), letter)
        for rows, gap in zip(gap_rows, gaps, strict=True):
            if y in rows:
                builder.fill((x - 2, y, x + 3, y), DEFAULT.letter)
                gap.append((x, y))
    return gaps


def _hold(builder: MapBuilder) -> Level | None:
    """A barrier with three gaps between an army and a base, if walls in the gaps make enough of a difference."""
    random = builder.random
    landscape.scatter(builder, landscape.TREES, 0.12, 4)
    gaps = _barrier(builder)
    camp_row = random.randint(2, _HEIGHT - 4)
    builder.fill(around(3, camp_row, 2), DEFAULT.letter)
    builder.deployments.append(Deployment("balanced", 3, camp_row, random.randint(2, 3)))
    builder.deployments.append(Deployment(random.choice(("fast", "heavy")), 3, camp_row + 1))
    for building_type in ("tower", "depot"):
        builder.build(building_type, _HINTERLAND)
    if not builder.buildings:
        return None
    scenario = _scenario(builder, "Everyone gets this map today. Hold the army up for as long as you can.")
    names = {kind.letter: name for name, kind in kinds_for_sale(scenario).items()}
    prices = {names[letter]: price for price, letter in enumerate(builder.walls[1:4], 1)}
    hint = "The army takes the quickest gap, so spend the most on those that lie nearest to its route."
    level = Level("", scenario, Challenge(HOLD, hint, budget=random.randint(12, 20), prices=prices))
    idle_seconds = replay(level, Attempt()).seconds
    best_seconds, solution = max(
        ((replay(level, build).seconds, build) for build in _plugs(level, gaps)), key=lambda tried: tried[0]
    )
    if best_seconds < _LEAST_GAIN * idle_seconds:
        return None
    stars = tuple(
        math.floor(10 * (idle_seconds + share * (best_seconds - idle_seconds))) / 10 for share in _SHARES_OF_GAIN
    )
    return replace(level, challenge=replace(level.challenge, stars=stars), solution=solution)


def _plugs(level: Level, gaps: list[list[Cell]]) -> Iterator[Attempt]:
    """Builds that spend the budget on layers of wall across the one, two or three gaps nearest to the army."""
    plot = Plot(level)
    prices = level.challenge.prices
    army_row = level.scenario.deployments[0].y
    nearest_first = sorted(gaps, key=lambda gap: abs(gap[0][1] - army_row))
    for count, dearest in itertools.product(range(1, len(gaps) + 1), sorted(prices.values())[1:]):
        pieces: tuple[Piece, ...] = ()
        for layer, gap in itertools.product(range(_THICKEST_PLUG), nearest_first[:count]):
            each = min(plot.coins_left(Attempt(pieces)) // len(gap), dearest)
            affordable = [name for name, price in prices.items() if price <= each]
            if affordable:
                pieces += tuple(Piece(affordable[-1], x + layer, y) for x, y in gap)
        yield Attempt(pieces)
