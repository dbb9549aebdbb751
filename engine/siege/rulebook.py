"""Siege's units, buildings, abilities, waves and upgrades, as read from a file in `rulebooks/`."""

import functools
from collections.abc import Iterable
from importlib import resources
from typing import Annotated

import msgspec

from engine.scenario import ScenarioError, limits
from engine.scenario.errors import errors_prefixed_with, suggest
from engine.scenario.model import BuildingType, UnitType
from engine.siege.rules import LEVELS

STANDARD = "standard"
VERSION_1_0 = "1.0"
RULEBOOKS = (STANDARD, VERSION_1_0)
OFFERED_UPGRADES = 3
"""After each wave, the player chooses one of this many."""

_Positive = Annotated[float, msgspec.Meta(ge=0.001, le=1e6)]
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]
_Price = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
_Key = Annotated[str, msgspec.Meta(pattern="^[A-Z]$")]


class _Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Fighter(_Entry, frozen=True, kw_only=True):
    """A unit of either side. Its first five fields mean what they do in a `UnitType`."""

    speed: Annotated[float, msgspec.Meta(ge=0.1, le=20)]
    dps: _Positive
    hp: _Positive
    range: Annotated[float, msgspec.Meta(ge=0, le=limits.UNIT_RANGE)] = 0.0
    wall_dps: _Positive | None = None
    radius: Annotated[float, msgspec.Meta(ge=0.1, lt=0.5)] = 0.3
    """In cells. Every unit fits through a gap of one cell."""
    mass: _Positive = 1.0

    def unit_type(self) -> UnitType:
        return UnitType(self.speed, self.dps, self.hp, self.range, self.wall_dps)


class EnemyEntry(Fighter, frozen=True, kw_only=True):
    called: str
    """What the player sees it called. Its key chooses its picture."""
    hint: str
    threat: _Positive
    """How much of a wave's strength one of them takes up."""
    points: _Count
    fights: bool = True
    """Whether it turns aside to fight defenders."""
    retreats: bool = True
    raids: bool = False
    """Whether it attacks the buildings that pay gold before anything else."""


class BuildingEntry(_Entry, frozen=True, kw_only=True):
    """Its first six fields mean what they do in a `BuildingType`."""

    size: Annotated[int, msgspec.Meta(ge=1, le=limits.BUILDING_SIZE)]
    hp: _Positive
    range: _Amount = 0.0
    dps: _Amount = 0.0
    min_range: _Amount = 0.0
    splash: _Amount = 0.0
    income: _Amount = 0.0
    """The gold that it pays after a wave that it survives."""
    price: _Price | None = None
    key: _Key | None = None
    hint: str = ""
    """A building with a price is on sale, and needs a key and a hint."""

    def building_type(self) -> BuildingType:
        return BuildingType(self.size, self.hp, self.range, self.dps, self.min_range, self.splash)


class Ability(_Entry, frozen=True, kw_only=True):
    """Something that the Commander does to all within a circle."""

    hint: str
    key: _Key
    cooldown: _Positive
    """In seconds."""
    radius: _Positive
    reach: _Amount = 0.0
    """How far from him the circle's centre may be. With 0 it is centred on him."""
    damage: _Amount = 0.0
    knock_back: _Amount = 0.0
    """How many cells it throws an enemy of mass 1."""
    healing: _Amount = 0.0
    """The share of their full hit points that defenders regain."""
    gun_boost: _Amount = 0.0
    seconds: _Amount = 0.0
    """Guns deal this share more damage, for this long."""


class Wave(_Entry, frozen=True, kw_only=True):
    strength: _Positive
    """The sum of its enemies' threats."""
    themes: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """The seed picks one of these."""
    gold: _Count
    """The reward for holding it."""
    camps: Annotated[int, msgspec.Meta(ge=1)] = 1
    """From how many camps it comes."""


class Upgrade(_Entry, frozen=True, kw_only=True):
    hint: str
    factors: Annotated[dict[str, _Positive], msgspec.Meta(min_length=1)]
    """What it multiplies, by names such as "cannon.dps"."""


class Rulebook(_Entry, frozen=True, kw_only=True):
    starting_gold: _Count
    wave_seconds: Annotated[float, msgspec.Meta(ge=10, le=120)]
    withdraws_below: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0
    """After that long, a wave withdraws if at most this share of it is left. Otherwise it goes into a frenzy."""
    gate_price: _Price
    tar_price: _Price
    commander: Fighter
    archers: Fighter
    enemies: dict[str, EnemyEntry]
    test_horde: str
    """The enemy that the stress test adds."""
    buildings: dict[str, BuildingEntry]
    themes: dict[str, Annotated[dict[str, _Positive], msgspec.Meta(min_length=1)]]
    """For each, the relative shares of a wave's strength that go to its enemies."""
    waves: Annotated[tuple[Wave, ...], msgspec.Meta(min_length=1)]
    variation: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    """The seed changes each share of a theme by up to this part of it."""
    endless_growth: Annotated[float, msgspec.Meta(ge=1, le=2)] = 1.0
    """In an endless game, each wave after the last is this many times as strong as the one before."""
    level_strengths: dict[str, _Positive] = {}
    """What every wave's strength is multiplied by on each level. It is 1 on a level that is left out."""
    abilities: dict[str, Ability] = {}
    upgrades: dict[str, Upgrade] = {}

    def on_sale(self) -> dict[str, int]:
        """The price of each building that the player can buy."""
        return {name: entry.price for name, entry in self.buildings.items() if entry.price}


def parse_rulebook(text: str) -> Rulebook:
    """Read a rulebook. Raises `ScenarioError` for any entry that is wrong, or that could never come into play."""
    try:
        book = msgspec.toml.decode(text, type=Rulebook)
    except msgspec.DecodeError as error:
        raise ScenarioError(str(error)) from None
    _check_waves(book)
    _check_buildings(book)
    _check_keys("abilities", [ability.key for ability in book.abilities.values()])
    statistics = _statistics(book)
    for name, upgrade in book.upgrades.items():
        _check_known(f"upgrades.{name}", "statistic", upgrade.factors, statistics)
    return book


@functools.cache
def load_rulebook(name: str) -> Rulebook:
    """One of `RULEBOOKS`."""
    _check_known("rules", "rulebook", [name], RULEBOOKS)
    file = resources.files("engine.siege") / "rulebooks" / f"{name}.toml"
    with errors_prefixed_with(file.name):
        return parse_rulebook(file.read_text(encoding="utf-8"))


def _check_known(place: str, noun: str, names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise ScenarioError(f"{place}: there is no {noun} {name!r}; {suggest(name, known)}")


def _check_keys(place: str, keys: list[str]) -> None:
    for key in keys:
        if keys.count(key) > 1:
            raise ScenarioError(f"{place}: two have the key {key}")


def _check_waves(book: Rulebook) -> None:
    _check_known("level_strengths", "level", book.level_strengths, LEVELS)
    _check_known("test_horde", "enemy", [book.test_horde], book.enemies)
    for number, wave in enumerate(book.waves, 1):
        _check_known(f"waves[{number}]", "theme", wave.themes, book.themes)
    for name, shares in book.themes.items():
        _check_known(f"themes.{name}", "enemy", shares, book.enemies)
        if not any(name in wave.themes for wave in book.waves):
            raise ScenarioError(f"themes.{name}: no wave has this theme, so it would never come")
    for name in book.enemies:
        if name != book.test_horde and not any(name in shares for shares in book.themes.values()):
            raise ScenarioError(f"enemies.{name}: no theme has this enemy, so it would never come")


def _check_buildings(book: Rulebook) -> None:
    for name, entry in book.buildings.items():
        if entry.price and not (entry.key and entry.hint):
            raise ScenarioError(f"buildings.{name}: a building with a price needs a key and a hint")
        if not entry.price and not entry.income:
            raise ScenarioError(f"buildings.{name}: it has neither a price nor an income, so it would never be used")
        if entry.min_range > entry.range:
            raise ScenarioError(f"buildings.{name}: min_range is more than range")
    _check_keys("buildings", [entry.key for entry in book.buildings.values() if entry.key])


def _statistics(book: Rulebook) -> list[str]:
    """The names of all that an upgrade may multiply. A statistic that is 0 is not among them."""
    subjects = {"commander": book.commander, "archers": book.archers, **book.buildings, **book.abilities}
    names = ["walls.hp"]
    for subject, entry in subjects.items():
        values = msgspec.structs.asdict(entry)
        names += [f"{subject}.{field}" for field, value in values.items() if isinstance(value, float) and value]
    return names
