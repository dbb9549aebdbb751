"""The tools that the player uses between waves, and the ghost that shows what each would do."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assets_code import defenders, effects, palette, walls
from engine.grid.kinds import CellKind
from engine.scenario import shapes
from engine.siege import construction, rules
from engine.siege.campaign import Campaign
from engine.siege.map_queries import Cell, can_stand
from game.render.atlas import SOLID, Atlas
from game.render.lines import dashed_circle
from game.render.sprite_set import building_frame
from game.render.sprites import Sprites, sprites, tint
from game.siege.session import Session


class Tool(NamedTuple):
    name: str
    key: str
    description: str
    """What the list of keys says about it."""
    tooltip: str
    price: int = 0
    wall: CellKind | None = None


def _wall_tool(kind: CellKind, key: str) -> Tool:
    tooltip = f"A wall of {kind.hp:g} hit points. Drag for a line or a ring, also over weaker walls"
    return Tool(kind.name.capitalize(), key, f"Build {kind.name.lower()} walls", tooltip, rules.wall_price(kind), kind)


WALL_TOOLS = [_wall_tool(kind, key) for kind, key in zip(rules.walls_on_sale(), "QWE", strict=True)]
CANNON_TOOL = Tool(
    "Cannon", "C", "Build cannons", "It shoots the nearest attacker in its ring, also over walls", rules.CANNON_PRICE
)
COMMANDER_TOOL = Tool(
    "Commander", "V", "Place the Commander", "Choose where the Commander and his squad begin the wave"
)
SELL_TOOL = Tool(
    "Sell", "X", "Sell walls and cannons", "Drag over walls and cannons to get back half of what they are worth"
)
TOOLS = [*WALL_TOOLS, CANNON_TOOL, COMMANDER_TOOL, SELL_TOOL]
_DEFAULT_TOOL = WALL_TOOLS[1]
_ALLOWED_TINT = tint(palette.WHITE, 0.8)
_REFUSED_TINT = tint(palette.BAD, 0.6)


class Builder:
    """Turns the pointer's presses and drags into purchases. `on_purchase` is called after each that succeeds."""

    def __init__(self, session: Session, on_purchase: Callable[[], None]) -> None:
        self._session = session
        self._on_purchase = on_purchase
        self.tool = _DEFAULT_TOOL
        self.pointer: tuple[float, float] | None = None
        """Where the pointer is on the map."""
        self.drag_start: Cell | None = None
        self.pointer_label = ""
        """The price of what the pointer would build, or the reason that it cannot be built."""
        self._ghost: list[Sprites] = []
        self._ghost_key: tuple[object, ...] = ()

    def select(self, tool: Tool) -> None:
        self.tool = tool
        self.drag_start = None

    def _pointed_cell(self) -> Cell:
        """The cell under the pointer. For a cannon, it is the top-left cell of a footprint centred there."""
        scenario = self._session.campaign.map
        x, y = self.pointer or (0, 0)
        if self.tool is CANNON_TOOL:
            offset = (scenario.building_types[rules.CANNON].size - 1) / 2
            x -= offset
            y -= offset
        return int(min(max(x, 0), scenario.width - 1)), int(min(max(y, 0), scenario.height - 1))

    def _dragged_cells(self) -> list[Cell]:
        """The rectangle that the player is dragging. It is filled for selling, and an outline for walls."""
        end_x, end_y = self._pointed_cell()
        start_x, start_y = self.drag_start or (end_x, end_y)
        if self.tool is SELL_TOOL:
            return list(shapes.rectangle((start_x, start_y), (end_x, end_y), filled=True))
        # A drag that strays sideways by one cell was meant as a straight line.
        if abs(end_y - start_y) == 1 and end_x != start_x:
            end_y = start_y
        elif abs(end_x - start_x) == 1:
            end_x = start_x
        return list(shapes.rectangle((start_x, start_y), (end_x, end_y)))

    def press(self) -> None:
        self.drag_start = self._pointed_cell()

    def release(self) -> None:
        if self.drag_start is None:
            return
        action = self._action()
        self.drag_start = None
        if self._session.purchase(action):
            self._on_purchase()

    def _action(self) -> Callable[[Campaign], Campaign]:
        if self.tool.wall:
            return functools.partial(
                construction.build_walls, cells=self._dragged_cells(), letter=self.tool.wall.letter
            )
        if self.tool is SELL_TOOL:
            return functools.partial(construction.sell, cells=self._dragged_cells())
        if self.tool is CANNON_TOOL:
            return functools.partial(construction.build_cannon, corner=self._pointed_cell())
        return functools.partial(construction.place_commander, cell=self._pointed_cell())

    def ghost(self, atlas: Atlas) -> list[Sprites]:
        """Sprites that show what a click, or the end of the drag, would do. This also updates `pointer_label`."""
        cell = self._pointed_cell() if self.pointer else None
        key = (cell, self.drag_start, self.tool, self._session.revision)
        if key != self._ghost_key:
            self._ghost_key = key
            self.pointer_label = ""
            self._ghost = self._new_ghost(atlas, cell) if cell else []
        return self._ghost

    def _new_ghost(self, atlas: Atlas, cell: Cell) -> list[Sprites]:
        if self.tool.wall:
            return self._wall_ghost(atlas, self.tool.wall)
        if self.tool is CANNON_TOOL:
            return self._cannon_ghost(atlas, cell)
        if self.tool is SELL_TOOL:
            return [_sprites_on_cells(atlas.frame(effects.cross_image), self._dragged_cells(), tint(palette.BAD, 0.8))]
        x, y = cell
        colour = _ALLOWED_TINT if can_stand(self._session.campaign.map, cell) else _REFUSED_TINT
        return [sprites(atlas.frame(defenders.commander_image), x + 0.5, y + 0.1, 1.9, colour=colour)]

    def _cannon_ghost(self, atlas: Atlas, corner: Cell) -> list[Sprites]:
        campaign = self._session.campaign
        cannon = campaign.map.building_types[rules.CANNON]
        self.pointer_label = construction.why_cannot_build_cannon(campaign, corner)
        if not self.pointer_label and campaign.gold < self.tool.price:
            self.pointer_label = f"{self.tool.price} gold"
        x = corner[0] + cannon.size / 2
        y = corner[1] + cannon.size / 2
        colour = _REFUSED_TINT if self.pointer_label else _ALLOWED_TINT
        return [
            dashed_circle(atlas, x, y, cannon.range, 0.12, colour),
            sprites(building_frame(atlas, campaign.map, rules.CANNON), x, y, cannon.size, colour=colour),
        ]

    def _wall_ghost(self, atlas: Atlas, kind: CellKind) -> list[Sprites]:
        campaign = self._session.campaign
        dragged = self._dragged_cells()
        buildable = construction.buildable_wall_cells(campaign, dragged, kind.letter)
        affordable = buildable[: campaign.gold // self.tool.price]
        if self.drag_start and buildable:
            self.pointer_label = f"{len(buildable) * self.tool.price} gold"
            if len(affordable) < len(buildable):
                self.pointer_label += f", and you have {campaign.gold}"
        wall_frame = atlas.frame(walls.wall_image, kind.pattern, kind.colour, 0)
        refused = list(set(dragged) - set(affordable))
        return [
            _sprites_on_cells(SOLID, refused, _REFUSED_TINT),
            _sprites_on_cells(wall_frame, affordable, tint(palette.WHITE, 0.85)),
        ]


def _sprites_on_cells(frame: int, cells: list[Cell], colour: int) -> Sprites:
    x, y = np.array(cells).reshape(-1, 2).T + 0.5
    return sprites(frame, x, y, colour=colour)
