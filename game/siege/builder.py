"""The tools of the time between waves, and what the pointer does with them."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assets_code import defenders, effects, palette, walls
from engine.grid.kinds import CellKind
from engine.scenario import shapes
from engine.siege import construction, rules
from engine.siege.campaign import Campaign
from engine.siege.maps import Cell
from game.render.atlas import SOLID, Atlas
from game.render.lines import dashed_circle
from game.render.sprite_set import building_frame
from game.render.sprites import Sprites, sprites, tint
from game.siege.session import Session


class Tool(NamedTuple):
    name: str
    key: str
    tip: str
    price: int = 0
    wall: CellKind | None = None

    @property
    def deed(self) -> str:
        """For the list of keys."""
        if self.price:
            return f"Build {self.name.lower()}{' walls' if self.wall else 's'}"
        return "Place the Commander" if self is POST else "Sell walls and cannons"


_WALL_TIP = "hit points. Drag for a line or a ring, also over weaker walls"
WALLS = [
    Tool(kind.name.capitalize(), key, f"A wall of {kind.hp:g} {_WALL_TIP}", rules.wall_price(kind), kind)
    for kind, key in zip(rules.walls_on_sale(), "QWE", strict=True)
]
CANNON = Tool("Cannon", "C", "It shoots the nearest attacker in its ring, also over walls", rules.CANNON_PRICE)
POST = Tool("Commander", "V", "Choose where the Commander and his squad begin the wave")
SELL = Tool("Sell", "X", "Drag over walls and cannons to get back half of what they are worth")
TOOLS = [*WALLS, CANNON, POST, SELL]
_REFUSED = tint(palette.BAD, 0.6)


class Builder:
    def __init__(self, session: Session, built: Callable[[], None]) -> None:
        self._session = session
        self._built = built
        self.tool = WALLS[1]
        self.point: tuple[float, float] | None = None
        """Where the pointer is on the map."""
        self.anchor: Cell | None = None
        self._ghost_of: tuple[object, ...] = ()
        self._ghost: list[Sprites] = []
        self.quote = ""
        """The price of what the pointer would build."""

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        self.anchor = None

    def _cell(self) -> Cell:
        """The pointer's cell; for a cannon, the top-left one of the footprint round it."""
        fort = self._session.game.fort
        x, y = self.point or (0, 0)
        back = (fort.building_types[rules.CANNON].size - 1) / 2 * (self.tool is CANNON)
        return int(min(max(x - back, 0), fort.width - 1)), int(min(max(y - back, 0), fort.height - 1))

    def _stroke(self) -> list[Cell]:
        end = self._cell()
        (x, y), (to_x, to_y) = start = self.anchor or end, end
        if self.tool is SELL:
            return list(shapes.rectangle(*start, filled=True))
        # A hand that strays by one cell meant a straight line.
        if abs(to_y - y) == 1 <= abs(to_x - x):
            to_y = y
        elif abs(to_x - x) == 1:
            to_x = x
        return list(shapes.rectangle((x, y), (to_x, to_y)))

    def press(self) -> None:
        self.anchor = self._cell()

    def release(self) -> None:
        if self.anchor is None:
            return
        change: Callable[[Campaign], Campaign]
        if self.tool.wall:
            change = functools.partial(construction.build_walls, cells=self._stroke(), letter=self.tool.wall.letter)
        elif self.tool is SELL:
            change = functools.partial(construction.sell, cells=self._stroke())
        elif self.tool is CANNON:
            change = functools.partial(construction.build_cannon, corner=self._cell())
        else:
            change = functools.partial(construction.post_commander, cell=self._cell())
        self.anchor = None
        if self._session.spend(change):
            self._built()

    def ghost(self, atlas: Atlas) -> list[Sprites]:
        """What a click, or letting go, would do."""
        of = (self.point and self._cell(), self.anchor, self.tool, self._session.jumps)
        if of != self._ghost_of:
            self._ghost_of = of
            self.quote = ""
            self._ghost = self._draw_ghost(atlas) if self.point else []
        return self._ghost

    def _draw_ghost(self, atlas: Atlas) -> list[Sprites]:
        game = self._session.game
        x, y = self._cell()
        if self.tool.wall:
            return self._wall_ghost(atlas, self.tool.wall)
        if self.tool is SELL:
            return [_on_cells(atlas.frame(effects.cross_image), self._stroke(), tint(palette.BAD, 0.8))]
        if self.tool is POST:
            colour = tint(palette.WHITE, 0.8) if construction.can_stand(game.fort, (x, y)) else _REFUSED
            return [sprites(atlas.frame(defenders.commander_image), x + 0.5, y + 0.1, 1.9, colour=colour)]
        its = game.fort.building_types[rules.CANNON]
        why = construction.why_cannot_build_cannon(game, (x, y))
        self.quote = why or ("" if game.gold >= self.tool.price else f"{self.tool.price} gold")
        middle = (x + its.size / 2, y + its.size / 2)
        colour = _REFUSED if self.quote else tint(palette.WHITE, 0.8)
        return [
            dashed_circle(atlas, *middle, its.range, 0.12, colour),
            sprites(building_frame(atlas, game.fort, rules.CANNON), *middle, its.size, colour=colour),
        ]

    def _wall_ghost(self, atlas: Atlas, kind: CellKind) -> list[Sprites]:
        game = self._session.game
        stroke = self._stroke()
        sites = construction.wall_sites(game, stroke, kind.letter)
        paid = sites[: game.gold // self.tool.price]
        if self.anchor and sites:
            short = f", and you have {game.gold}" * (len(paid) < len(sites))
            self.quote = f"{len(sites) * self.tool.price} gold{short}"
        post = atlas.frame(walls.wall_image, kind.pattern, kind.colour, 0)
        left_out = set(stroke) - set(paid)
        return [_on_cells(SOLID, list(left_out), _REFUSED), _on_cells(post, paid, tint(palette.WHITE, 0.85))]


def _on_cells(frame: int, cells: list[Cell], colour: int) -> Sprites:
    x, y = np.array(cells).reshape(-1, 2).T + 0.5
    return sprites(frame, x, y, colour=colour)
