"""Turns the pointer's presses and drags into purchases, and draws the ghost that shows what each would do."""

import functools
from collections.abc import Callable

import numpy as np

from assets_code import defenders, effects, palette, walls
from engine.grid.kinds import CellKind
from engine.scenario import shapes
from engine.scenario.model import Building
from engine.siege import construction
from engine.siege.campaign import Campaign
from engine.siege.map_queries import Cell
from game.render.atlas import SOLID, Atlas
from game.render.lines import dashed_circle
from game.render.sprite_set import building_frame
from game.render.sprites import Sprites, sprites, tint
from game.siege.session import Session
from game.siege.tools import Tool, Use, tools_under

_ALLOWED_TINT = tint(palette.WHITE, 0.8)
_REFUSED_TINT = tint(palette.BAD, 0.6)


class Builder:
    """`on_purchase` is called after each purchase that succeeds."""

    def __init__(self, session: Session, on_purchase: Callable[[], None]) -> None:
        self._session = session
        self._on_purchase = on_purchase
        self.tool = self.tools[0]
        self.pointer: tuple[float, float] | None = None
        """Where the pointer is on the map."""
        self.drag_start: Cell | None = None
        self.pointer_label = ""
        """The price of what the pointer would build, or the reason that it cannot be built."""
        self._ghost: list[Sprites] = []
        self._ghost_key: tuple[object, ...] = ()

    @property
    def tools(self) -> list[Tool]:
        return tools_under(self._session.campaign.rulebook_name)

    def select(self, tool: Tool) -> None:
        self.tool = tool
        self.drag_start = None

    def _pointed_cell(self) -> Cell:
        """The cell under the pointer. For a gun, it is the top-left cell of a footprint centred there."""
        scenario = self._session.campaign.map
        x, y = self.pointer or (0, 0)
        if self.tool.use is Use.GUN:
            offset = (scenario.building_types[self.tool.name].size - 1) / 2
            x -= offset
            y -= offset
        return int(min(max(x, 0), scenario.width - 1)), int(min(max(y, 0), scenario.height - 1))

    def _dragged_cells(self) -> list[Cell]:
        """The rectangle that the player is dragging. It is an outline for walls, and otherwise filled."""
        end_x, end_y = self._pointed_cell()
        start_x, start_y = self.drag_start or (end_x, end_y)
        if self.tool.use is not Use.WALL:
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
        tool = self.tool
        if tool.use is Use.WALL and tool.kind:
            return functools.partial(construction.build_walls, cells=self._dragged_cells(), letter=tool.kind.letter)
        if tool.use is Use.TAR:
            return functools.partial(construction.pour_tar, cells=self._dragged_cells())
        if tool.use is Use.SELL:
            return functools.partial(construction.sell, cells=self._dragged_cells())
        if tool.use is Use.GATE:
            return functools.partial(construction.build_gate, cell=self._pointed_cell())
        if tool.use is Use.GUN:
            return functools.partial(construction.build_gun, type_name=tool.name, corner=self._pointed_cell())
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
        tool = self.tool
        if tool.kind:
            return self._cells_ghost(atlas, tool.kind)
        if tool.use is Use.GUN:
            return self._gun_ghost(atlas, Building(tool.name, *cell))
        if tool.use is Use.SELL:
            return [_sprites_on_cells(atlas.frame(effects.cross_image), self._dragged_cells(), tint(palette.BAD, 0.8))]
        x, y = cell
        self.pointer_label = construction.why_cannot_post_commander(self._session.campaign, cell)
        colour = _REFUSED_TINT if self.pointer_label else _ALLOWED_TINT
        return [sprites(atlas.frame(defenders.commander_image), x + 0.5, y + 0.1, 1.9, colour=colour)]

    def _gun_ghost(self, atlas: Atlas, building: Building) -> list[Sprites]:
        campaign = self._session.campaign
        gun = campaign.map.building_types[building.type]
        self.pointer_label = construction.why_cannot_place(campaign, building)
        if not self.pointer_label and campaign.gold < self.tool.price:
            self.pointer_label = f"{self.tool.price} gold, and you have {campaign.gold}"
        x = building.x + gun.size / 2
        y = building.y + gun.size / 2
        colour = _REFUSED_TINT if self.pointer_label else _ALLOWED_TINT
        rings = [dashed_circle(atlas, x, y, radius, 0.12, colour) for radius in (gun.range, gun.min_range) if radius]
        frame = building_frame(atlas, campaign.map, building.type, teams=True)
        return [*rings, sprites(frame, x, y, gun.size, colour=colour)]

    def _cells_ghost(self, atlas: Atlas, kind: CellKind) -> list[Sprites]:
        campaign = self._session.campaign
        dragged = self._dragged_cells()
        price = self.tool.price
        if self.tool.use is Use.WALL:
            buildable = construction.buildable_wall_cells(campaign, dragged, kind.letter)
        elif self.tool.use is Use.TAR:
            buildable = construction.buildable_tar_cells(campaign, dragged)
        else:
            cell = self._pointed_cell()
            dragged = [cell]
            buildable = [] if construction.why_cannot_build_gate(campaign, cell) else [cell]
            price = construction.gate_price(campaign, cell)
        affordable = buildable[: campaign.gold // price]
        if buildable and (self.drag_start or self.tool.use is Use.GATE):
            self.pointer_label = f"{len(buildable) * price} gold"
            if len(affordable) < len(buildable):
                self.pointer_label += f", and you have {campaign.gold}"
        refused = _sprites_on_cells(SOLID, list(set(dragged) - set(affordable)), _REFUSED_TINT)
        if self.tool.use is Use.TAR:
            return [refused, _sprites_on_cells(SOLID, affordable, tint(kind.colour, 0.75))]
        wall_frame = atlas.frame(walls.wall_image, kind.pattern, kind.colour, 0)
        return [refused, _sprites_on_cells(wall_frame, affordable, tint(palette.WHITE, 0.85))]


def _sprites_on_cells(frame: int, cells: list[Cell], colour: int) -> Sprites:
    x, y = np.array(cells).reshape(-1, 2).T + 0.5
    return sprites(frame, x, y, colour=colour)
