"""The screen of a Storm level: the groups, their orders, and the ghost's battle."""

import functools
import math
from typing import NamedTuple

from imgui_bundle import imgui

from assets_code import palette
from engine.challenges.model import MAX_STARS, Attempt
from engine.challenges.scoring import ARMY
from engine.grid.graph import cell_at
from engine.kernels import NONE
from engine.scenario.shapes import Cell
from engine.scenario.ticks import due_tick
from engine.sim.site import size_of, target_at
from game.challenges import controls, marks, wording
from game.challenges.board import Board
from game.challenges.controls import GAP
from game.challenges.level_screen import CARD_PADDING, GOAL_HEIGHT, PICTURE_PX, LevelScreen
from game.challenges.storm_play import StormPlay
from game.operating_systems import key_names
from game.render import lines, type_pictures
from game.render.camera import Box
from game.render.sprites import Sprites, tint
from game.sandbox.type_options import unit_tip
from game.tab import Host
from game.ui import backgrounds, icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.plurals import counted
from game.ui.shortcuts import Shortcut

_GROUP_WIDTH = 168
_GHOST_HEADING_HEIGHT = 30
_MAX_GHOST_SHARE = 0.36
"""The ghost's map gets at most this share of the sidebar's height."""
_PICK_RADIUS_CELLS = 0.7
_ROUTE_SPACING_CELLS = 0.13
_BADGE_POINTS = 21


class _Step(NamedTuple):
    """The next step of the stored solution."""

    group: int
    cell: Cell
    is_landing: bool


class StormScreen(LevelScreen[StormPlay]):
    def __init__(self, host: Host, pictures: Pictures, play: StormPlay) -> None:
        super().__init__(host, pictures, play)
        self._ghost_board = Board(host, play.level.scenario)
        self._zone = marks.region(host.stage.atlas, play.zone, palette.WHITE, 0.28)
        self._dragged: int | None = None
        self.board.scene.by_group = True

    def _own_shortcuts(self) -> list[Shortcut]:
        play = self.play
        return [
            Shortcut("Orders", "Click", "Land; add a target or a place to walk to; take one off"),
            Shortcut("Orders", "Shift+click", "Do this first"),
            *(
                Shortcut("Orders", str(group + 1), f"Select group {group + 1}", functools.partial(play.select, group))
                for group in play.groups
            ),
            Shortcut("Orders", "A", "Select all the groups", self._select_all),
            Shortcut("Orders", "Backspace", "Clear the selected groups' targets", play.clear_targets),
        ]

    def _select_all(self) -> None:
        self.play.selected = list(self.play.groups)

    def _next_step(self) -> _Step | None:
        play = self.play
        solution = play.level.solution
        if solution is None or not self.is_guided or not play.takes_orders:
            return None
        if play.has_started:
            return self._next_order(solution)
        for group, landing in enumerate(solution.landings):
            if play.landings[group] is None:
                return _Step(group, landing, True)
            if stop := self._stop_to_click(solution, group):
                return _Step(group, stop, False)
        return None

    def _stop_to_click(self, solution: Attempt, group: int) -> Cell | None:
        """The first stop of a group's list that is out of place, or else the next of the solution's opening."""
        given = self.play.targets_of(group)
        orders = [order for order in solution.orders if order.group == group + 1]
        wanted = [self.play.stop_at(cell) for order in orders for cell in order.targets]
        opening = wanted[: sum(len(order.targets) for order in orders if not order.tick)]
        strays = (stop for index, stop in enumerate(given) if wanted[index : index + 1] != [stop])
        return next(strays, None) or next((stop for stop in opening if stop not in given), None)

    def _next_order(self, solution: Attempt) -> _Step | None:
        """In mid-battle: the first target in the solution that still stands, for a selected group that is idle."""
        play = self.play
        for order in solution.orders:
            group = order.group - 1
            standing = (cell for cell in order.targets if self._target_at(cell) != NONE)
            is_idle = play.battle.is_idle(play.battle.groups[group])
            if group in play.selected and is_idle and (cell := next(standing, None)):
                return _Step(group, play.stop_at(cell) or cell, False)
        return None

    def _is_ready(self) -> bool:
        play = self.play
        return all(play.landings) and any(map(play.targets_of, play.groups)) and self._next_step() is None

    def _coach(self) -> str:
        play = self.play
        if play.is_replay:
            return ""
        if play.has_started:
            return self._battle_advice()
        if step := self._next_step():
            if step.is_landing:
                return f"Click the marked cell to land group {step.group + 1}."
            if step.group not in play.selected:
                return f"Select group {step.group + 1}: press {step.group + 1}, or click its card below."
            change = "take it off" if step.cell in play.targets_of(step.group) else "put it on"
            return f"Click the marked {self._name_of(step.cell)}, to {change} group {step.group + 1}'s list."
        group = play.selected[0]
        if play.landings[group] is None:
            return f"Click in the landing zone to land group {group + 1}."
        if not play.targets_of(group):
            return f"Click the walls and buildings that group {group + 1} should hit, in order."
        if None in play.landings:
            return f"Add more targets, or click in the zone to land group {play.landings.index(None) + 1}."
        if idle := [each for each in play.groups if not play.targets_of(each)]:
            return f"Group {idle[0] + 1} has no targets yet. Press {idle[0] + 1} to select it."
        return "Press Space to start. You can pause and change orders at any time."

    def _battle_advice(self) -> str:
        play = self.play
        waiting = play.waiting_groups()
        group = next((each for each in (*play.selected, *waiting) if each in waiting), None)
        if group is None:
            return "Paused. Change any orders, then press Space." if play.is_paused else ""
        if play.targets_of(group):
            return f"Group {group + 1} cannot get at its target. Open a way, or change its list."
        return f"Group {group + 1} is idle. Click its next target" + (", then press Space." if play.is_paused else ".")

    def _target_at(self, cell: Cell) -> int:
        site = self.play.world.site
        return int(target_at(site, cell_at(site.graph, *cell)))

    def _name_of(self, cell: Cell) -> str:
        target = self._target_at(cell)
        if target == NONE:
            return "cell"
        return "wall" if self.play.world.site.building_at[target] == NONE else "building"

    def _square_of(self, stop: Cell) -> tuple[float, float, int]:
        """The centre and the side of what stands at a stop."""
        target = self._target_at(stop)
        size = 1 if target == NONE else int(size_of(self.play.world.site, target))
        return stop[0] + size / 2, stop[1] + size / 2, size

    def _position_of(self, group: int) -> tuple[float, float] | None:
        """Where a group is, or is to land. It is None if it has no landing or is dead."""
        play = self.play
        units = play.battle.groups[group].units
        if len(units):
            x, y = marks.positions(play.world, units[:1], play.blend)
            return float(x[0]), float(y[0])
        cell = play.landings[group]
        return (cell[0] + 0.5, cell[1] + 0.5) if cell and self._is_to_land(group) else None

    def _is_to_land(self, group: int) -> bool:
        return due_tick(self.play.scenario.deployments[group].time) > self.play.world.tick

    def _group_at(self, place: tuple[float, float]) -> int | None:
        positions = {group: position for group in self.play.groups if (position := self._position_of(group))}
        nearest = min(positions, key=lambda group: math.dist(positions[group], place), default=None)
        return nearest if nearest is not None and math.dist(positions[nearest], place) < _PICK_RADIUS_CELLS else None

    def _use_map(self) -> None:
        play = self.play
        pointer = self.board.pointer()
        cell = self.board.hovered
        if pointer is None or not pointer.held:
            self._dragged = None
        if pointer and cell and play.takes_orders:
            if pointer.pressed:
                self._click(cell, pointer.place)
            elif self._dragged is not None:
                play.move_landing(self._dragged, cell)
        if play.result is None:
            self._label_map()

    def _click(self, cell: Cell, place: tuple[float, float]) -> None:
        play = self.play
        group = self._group_at(place)
        if not play.has_started and cell in play.zone:
            if group is None or None in play.landings:
                self._dragged = play.land(cell)
            else:
                play.pick_up(group)
                self._dragged = group
        elif group is not None and self._target_at(cell) == NONE:
            play.select(group, add=imgui.get_io().key_shift)
        else:
            play.toggle_target(cell, first=imgui.get_io().key_shift)

    def _label_map(self) -> None:
        """Name the groups, number the stops of each, and tell the hit points of what the pointer is on."""
        play = self.play
        board = self.board
        badges: dict[Cell, list[tuple[int, int]]] = {}
        for group in play.groups:
            for number, stop in enumerate(play.targets_of(group), 1):
                badges.setdefault(stop, []).append((group, number))
            if (position := self._position_of(group)) and len(play.groups) > 1:
                board.label(
                    f"{icons.FLAG} {group + 1}", position[0] - 1.1, position[1], palette.group_colour(group), 12
                )
        pitch = _BADGE_POINTS * self.scale / board.camera.zoom
        for stop, entries in badges.items():
            x, y, size = self._square_of(stop)
            for index, (group, number) in enumerate(entries):
                shift = (index - (len(entries) - 1) / 2) * pitch
                board.label(str(number), x + shift, y - size / 2 - pitch * 0.4, palette.group_colour(group))
        if not play.has_started and None in play.landings:
            top = min(y for _, y in play.zone)
            columns = [x for x, y in play.zone if y == top]
            board.label("Landing zone", (min(columns) + max(columns) + 1) / 2, top - 0.5, palette.CREAM)
        hovered = play.stop_at(board.hovered) if board.hovered else None
        if hovered and (target := self._target_at(hovered)) != NONE:
            x, y, size = self._square_of(hovered)
            board.label(f"{icons.HEART} {play.world.site.graph.hp[target]:,.0f}", x, y + size / 2 + pitch / 2)

    def _tray(self, box: Box) -> None:
        play = self.play
        everyone, undo, clear = controls.small_buttons_at_right(box, 3, self.scale)
        shelf = Box(box.left, box.top, everyone.left - GAP - box.left, box.height)
        for group, place in enumerate(controls.columns(shelf, len(play.groups), _GROUP_WIDTH * self.scale)):
            self._group_card(group, place)
        if controls.big_button(icons.UNITS, "all groups", everyone, "Select all the groups (A)"):
            self._select_all()
        if controls.big_button(icons.UNDO, "undo order", undo, key_names("Take back the last order (Ctrl+Z)")):
            play.undo()
        if controls.big_button(icons.TRASH, "clear targets", clear, "Clear the selected groups' targets (Backspace)"):
            play.clear_targets()

    def _status_of(self, group: int) -> str:
        play = self.play
        if play.landings[group] is None:
            return "not landed"
        if self._position_of(group) is None:
            return "all dead"
        targets = play.targets_of(group)
        return counted(len(targets), "target") if targets else "no targets"

    def _group_card(self, group: int, box: Box) -> None:
        play = self.play
        wave = play.scenario.deployments[group]
        unit_type = play.scenario.unit_types[wave.type]
        name = widgets.printable(wave.type)
        colour = palette.group_colour(group)
        is_selected = group in play.selected
        delay = f". It lands at {wave.time:g} s" if wave.time else ""
        tip = f"{unit_tip(name, unit_type)}{delay}. Press {group + 1} to select it; Shift+click selects several"
        if controls.tile(f"group {group + 1}", box, tip, palette.BUTTON if is_selected else palette.PANEL):
            play.select(group, add=imgui.get_io().key_shift)
        draw_list = imgui.get_window_draw_list()
        tab_right = box.left + 20 * self.scale
        corners = imgui.ImDrawFlags_.round_left
        draw_list.add_rect_filled(box[:2], (tab_right, box.bottom), theme.packed(colour), 8, corners)
        with theme.bold(round(17 * self.scale)):
            middle = box.top + box.height / 2
            controls.draw_text(str(group + 1), (box.left + tab_right) / 2, middle, palette.ink_on(colour), 0.5)
        side = min(box.height * 0.8, box.right - tab_right)
        picture = self._pictures.of(type_pictures.unit_picture, wave.type, unit_type, PICTURE_PX)
        draw_list.add_image(picture, (tab_right, middle - side / 2), (tab_right + side, middle + side / 2))
        left = tab_right + side
        room = box.right - left - 2
        if room > 40:
            count = wave.count if self._is_to_land(group) else len(play.battle.groups[group].units)
            with controls.text_size(round((16 if room > 84 * self.scale else 13) * self.scale)):
                controls.draw_text(widgets.shortened(f"{count} × {name}", room), left, box.top + box.height * 0.3)
                status = widgets.shortened(self._status_of(group), room)
                controls.draw_text(status, left, box.top + box.height * 0.7, palette.TEXT_DIM)
        step = self._next_step()
        if is_selected:
            controls.outline(box, colour)
        elif step and step.group == group and not step.is_landing:
            controls.beckon(box)

    def _scoreboard(self, box: Box) -> float:
        play = self.play
        scenario = play.scenario
        map_height = round(min(box.width * scenario.height / scenario.width, box.height * _MAX_GHOST_SHARE))
        self._ghost_board.place(Box(box.left, box.bottom - map_height, box.width, map_height))
        heading_height = round(_GHOST_HEADING_HEIGHT * self.scale)
        height = round(MAX_STARS * GOAL_HEIGHT * self.scale) + CARD_PADDING + heading_height
        card = Box(box.left, box.bottom - map_height - height, box.width, height)
        backgrounds.add(card, palette.PANEL, rounding=10)
        backgrounds.add(Box(card.left, card.bottom - 10, card.width, 10), palette.PANEL)
        left = card.left + CARD_PADDING
        right = card.right - CARD_PADDING
        if play.result:
            reached = [play.result.stars > index for index in range(MAX_STARS)]
        else:
            reached = [play.world.tick <= goal for goal in play.goals.ticks]
        self._goals(left, card.top + GAP, right - left, reached)
        imgui.set_cursor_screen_pos(card[:2])
        imgui.dummy(card[2:])
        widgets.tooltip(wording.RIVALS_TIP)
        ghost = play.ghost
        middle = card.bottom - heading_height / 2
        with theme.bold(round(theme.TEXT_SIZE * self.scale)):
            controls.draw_text(f"{icons.GHOST}  {ARMY}", left, middle, palette.INFO)
        army_time = wording.format_ticks(play.goals.rival_ticks[-1])
        if ghost.outcome:
            status = f"won in {army_time}" if ghost.outcome == "won" else "failed"
        elif play.has_started:
            status = f"{counted(ghost.world.site.buildings.required_standing, 'building')} left"
        else:
            status = "cannot win" if play.goals.rival_ticks[-1] == math.inf else f"takes {army_time}"
        controls.draw_text(status, right, middle, palette.INFO, align=1)
        return card.top

    def _marks(self) -> tuple[list[Sprites], list[Sprites]]:
        play = self.play
        atlas = self._host.stage.atlas
        if play.result:
            return [], []
        under = self._routes() if play.has_started else [*self._zone, *self._routes()]
        under.append(
            marks.ghosts(atlas, play.ghost.scenario, play.ghost.world, 1.0 if play.ghost.outcome else play.blend)
        )
        on_top = []
        for group, wave in enumerate(play.scenario.deployments):
            colour = palette.group_colour(group)
            if (position := self._position_of(group)) and group in play.selected:
                under.append(marks.ring(atlas, *position, 1.9, colour))
            if (cell := play.landings[group]) and 0 < play.world.tick < due_tick(wave.time):
                on_top.append(marks.troops(atlas, play.scenario, wave, cell))
        if step := self._next_step():
            x, y, size = self._square_of(step.cell)
            swing = marks.pulse(self._seconds)
            on_top.append(marks.ring(atlas, x, y, size + 0.9 + 0.5 * swing, palette.INK, 0.7))
            on_top.append(marks.ring(atlas, x, y, size + 0.8 + 0.5 * swing, palette.WHITE))
        return under, [*on_top, *self._pointer_marks()]

    def _routes(self) -> list[Sprites]:
        """The way that each group will go. It is shown while the player can study it."""
        play = self.play
        atlas = self._host.stage.atlas
        forecast = play.forecast
        if forecast is None or play.is_running or (play.has_started and play.is_forecasting):
            return []
        parts = []
        for group in sorted(play.groups, key=lambda group: group in play.selected):
            own = forecast.groups == group
            shift = (group - (len(play.groups) - 1) / 2) * _ROUTE_SPACING_CELLS
            if play.landings[group]:
                colour = palette.group_colour(group)
                parts += marks.route(atlas, forecast.starts[own], forecast.ends[own], colour, shift)
                if group in play.selected:
                    parts.append(marks.flow(atlas, forecast.starts[own], forecast.ends[own], self._seconds, shift))
        return parts

    def _pointer_marks(self) -> list[Sprites]:
        """Show what a click would do: land a group, or add a stop. A group that shoots shows its range."""
        play = self.play
        atlas = self._host.stage.atlas
        cell = self.board.hovered
        if cell is None or not play.takes_orders or self._dragged is not None:
            return []
        if not play.has_started and cell in play.zone:
            return [marks.troops(atlas, play.scenario, play.scenario.deployments[play.next_to_land], cell)]
        stop = play.stop_at(cell)
        if stop is None:
            return marks.region(atlas, {cell}, palette.BAD, 0.3)
        x, y, size = self._square_of(stop)
        colour = palette.group_colour(play.selected[0])
        parts = marks.region(
            atlas, {(stop[0] + dx, stop[1] + dy) for dx in range(size) for dy in range(size)}, colour, 0.3
        )
        reach = play.scenario.unit_types[play.scenario.deployments[play.selected[0]].type].range
        if reach and self._target_at(stop) != NONE:
            parts.append(
                lines.dashed_circle(atlas, x, y, reach + (size - 1) / 2, 2 / self.board.camera.zoom, tint(colour))
            )
        return parts

    def fill(self, seconds: float) -> None:
        super().fill(seconds)
        play = self.play
        ghost = play.ghost
        blend = 1.0 if ghost.outcome else play.blend
        self._ghost_board.fill(ghost.world, ghost.scenario, (blend, seconds, play.jumps))

    def draw(self) -> None:
        super().draw()
        self._ghost_board.draw()
