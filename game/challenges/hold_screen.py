"""The screen of a Hold level: the shop, the dial and the forecast."""

import functools
import math

from imgui_bundle import imgui

from assets_code import palette
from engine.battle import Event
from engine.challenges.forecast import Forecast, Ways
from engine.challenges.model import MAX_STARS, Attempt, Dial, Piece
from engine.grid.kinds import DEFAULT
from engine.scenario.shapes import Cell
from engine.scenario.ticks import due_tick
from game.challenges import controls, marks, wording
from game.challenges.controls import GAP
from game.challenges.hold_play import HoldPlay
from game.challenges.level_screen import CARD_PADDING, GOAL_HEIGHT, PICTURE_PX, LevelScreen
from game.operating_systems import key_names
from game.render import type_pictures
from game.render.camera import Box
from game.render.sprites import Sprites
from game.sandbox import tools as toolbox
from game.sandbox.preview import preview_sprites
from game.sandbox.type_options import building_tip, unit_tip
from game.tab import Host
from game.ui import backgrounds, icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut

_FORECAST_HEIGHT = 84
_WAYS_HEIGHT = 70
_WARE_WIDTH = 112
_SHAPES = (toolbox.STROKE, toolbox.LINE, toolbox.OUTLINE)
_WATCHING_SPEED = 2.0
"""The forecast has already told how the battle ends, so it is shown briskly."""


class HoldScreen(LevelScreen[HoldPlay]):
    def __init__(self, host: Host, pictures: Pictures, play: HoldPlay) -> None:
        super().__init__(host, pictures, play)
        play.clock.speed = _WATCHING_SPEED
        scenario = play.level.scenario
        ground = {(x, y) for y, row in enumerate(scenario.rows) for x, cell in enumerate(row) if cell == DEFAULT.letter}
        barred = ground - play.plot.ground - play.plot.under_buildings
        self._barred = marks.region(host.stage.atlas, barred, palette.BAD, 0.2) if play.level.challenge.prices else []

    def _own_shortcuts(self) -> list[Shortcut]:
        play = self.play
        challenge = play.level.challenge
        shortcuts = [Shortcut("Building", "Ctrl+Y", "Redo", play.redo, repeats=True)]
        for key, name in enumerate(challenge.prices, 1):
            shortcuts.append(Shortcut("Building", str(key), f"Build {name}", functools.partial(play.choose, name)))
        if challenge.prices:
            shortcuts.append(Shortcut("Building", "E", "Erase, for a full refund", lambda: play.choose(None)))
            shortcuts.append(Shortcut("Building", "Click, drag", "Build or erase"))
        if challenge.dial:
            step = challenge.dial.step
            for keys, name, change in (("Right", "Stronger wall", step), ("Left", "Weaker wall", -step)):
                shortcuts.append(Shortcut("Building", keys, name, functools.partial(self._turn_dial, change), True))
        return shortcuts

    def _turn_dial(self, change: int) -> None:
        self.play.set_strength(self.play.strength + change)

    @property
    def _stars(self) -> int:
        return self.play.forecast.result.stars if self.play.forecast else 0

    def _is_ready(self) -> bool:
        return self._stars == MAX_STARS if self.is_guided else self._stars > 0

    def _missing_pieces(self) -> list[Piece]:
        """The pieces of the stored solution that the guide has still to point out."""
        solution = self.play.level.solution
        if solution is None or not self.is_guided or self._stars == MAX_STARS:
            return []
        built = set(self.play.attempt.pieces)
        missing = [piece for piece in solution.pieces if piece not in built]
        return [piece for piece in missing if piece.type == missing[0].type]

    def _coach(self) -> str:
        play = self.play
        if play.has_started:
            return ""
        if self._stars == MAX_STARS:
            return "That is worth three stars. Press Space to start the battle."
        if missing := self._missing_pieces():
            name = widgets.printable(missing[0].type)
            if play.coins_left < play.level.challenge.prices[missing[0].type]:
                return "Erase (E) what is off the marked cells, to get your coins back."
            if play.chosen != missing[0].type:
                return f"Choose {name} below."
            return f"Click or drag over the marked cells to build {name}."
        if not play.level.challenge.prices:
            return "Drag the slider below to the right, and watch the two times."
        if self._stars:
            return "Keep building for more stars, or press Space to start the battle."
        return "Build on the grass. The line is the army's answer to each change."

    def _use_map(self) -> None:
        play = self.play
        board = self.board
        pointer = board.pointer()
        if pointer and not play.has_started and play.level.challenge.prices:
            with play.tools.reporting_errors():
                if pointer.released:
                    play.tools.release()
                if board.hovered and pointer.pressed:
                    play.editor.anchor = board.hovered
                    play.tools.press(board.hovered)
                elif board.hovered and pointer.held:
                    play.tools.drag(board.hovered)
        if not imgui.is_any_item_active():
            play.editor.document.end_gesture()
        self._label_army()
        if not play.has_started:
            self._label_plan()

    def _label_army(self) -> None:
        """Name each wave until it lands. Pointing at one tells its strength."""
        play = self.play
        board = self.board
        waves = [wave for wave in play.scenario.deployments if due_tick(wave.time) > play.world.tick]
        for wave in waves:
            name = widgets.printable(wave.type)
            delay = f", at {wave.time:g} s" if wave.time else ""
            is_below = any(other.x == wave.x and other.y == wave.y - 1 for other in waves)
            board.label(f"{wave.count} × {name}{delay}", wave.x + 0.5, wave.y + (1.6 if is_below else -0.9))
            if board.hovered and math.dist(board.hovered, (wave.x, wave.y)) < 1:
                imgui.set_tooltip(unit_tip(name, play.scenario.unit_types[wave.type]).replace("%", "%%"))

    def _label_plan(self) -> None:
        """Say when each building will fall, and how strong the walls on the dial are."""
        play = self.play
        scenario = play.scenario
        if forecast := play.partial or play.forecast:
            falls = forecast.events[forecast.events["event"] == Event.BUILDING_FELL]
            ticks = {(x, y): tick for tick, x, y in falls[["tick", "x", "y"]].tolist()}
            for building in scenario.buildings:
                if tick := ticks.get((building.x, building.y)):
                    size = scenario.building_types[building.type].size
                    self.board.label(wording.format_ticks(tick), building.x + size / 2, building.y + size + 0.35)
        if walls := play.plot.dial_walls:
            self.board.label(
                f"{icons.HEART} {play.strength:,}", walls[0][0] + 0.5, walls[0][1] - 0.5, palette.ACCENT, 16
            )

    def _tray(self, box: Box) -> None:
        challenge = self.play.level.challenge
        imgui.begin_disabled(self.play.has_started)
        if challenge.prices and challenge.dial:
            shop, dial = controls.columns(box, 2)
            self._shop(shop)
            self._slider(dial, challenge.dial)
        elif challenge.dial:
            self._slider(box, challenge.dial)
        else:
            self._shop(box)
        imgui.end_disabled()
        if self.play.has_started:
            veil = theme.packed(palette.BACKGROUND, 0.6)
            imgui.get_window_draw_list().add_rect_filled(box[:2], (box.right, box.bottom), veil)

    def _shop(self, box: Box) -> None:
        play = self.play
        prices = play.level.challenge.prices
        purse = Box(box.left, box.top, 84 * self.scale, box.height)
        backgrounds.add(purse, palette.PANEL, rounding=8)
        with theme.bold(round(22 * self.scale)):
            colour = palette.ACCENT if play.coins_left >= min(prices.values()) else palette.TEXT_DIM
            middle = box.top + box.height / 2
            controls.draw_text(f"{icons.COINS} {play.coins_left:,}", purse.left + purse.width / 2, middle, colour, 0.5)
        extras_left = self._extra_buttons(box)
        shelf = Box(purse.right + GAP, box.top, extras_left - purse.right - 2 * GAP, box.height)
        places = controls.columns(shelf, len(prices), _WARE_WIDTH * self.scale)
        for key, (name, place) in enumerate(zip(prices, places, strict=True), 1):
            self._ware(name, key, place)

    def _extra_buttons(self, box: Box) -> float:
        """Build the eraser and its neighbours at the right of the box. Returns their left edge."""
        play = self.play
        tools = play.tools
        next_shape = _SHAPES[(_SHAPES.index(tools.shape) + 1) % len(_SHAPES)]
        erase, shape, undo, clear = controls.small_buttons_at_right(box, 4, self.scale)
        if controls.big_button(icons.ERASER, "erase", erase, "Erase, for a full refund (E)", play.chosen is None):
            play.choose(None)
        tip = f"A drag draws a {tools.shape.lower()}. Click for a {next_shape.lower()}"
        if controls.big_button(toolbox.SHAPES[tools.shape], "shape", shape, tip):
            tools.shape = next_shape
        if controls.big_button(icons.UNDO, "undo build", undo, key_names("Undo (Ctrl+Z)")):
            play.undo()
        if controls.big_button(icons.TRASH, "clear build", clear, "Remove all that you have built"):
            play.load(Attempt())
        return erase.left

    def _ware(self, name: str, key: int, box: Box) -> None:
        play = self.play
        shown_name = widgets.printable(name)
        if play.plot.is_building(name):
            building_type = play.scenario.building_types[name]
            picture = self._pictures.of(type_pictures.building_picture, name, building_type, PICTURE_PX)
            tip = f"{building_tip(shown_name, building_type)}. The army must destroy it too"
        else:
            kind = play.plot.kinds_for_sale[name]
            picture = self._pictures.of(type_pictures.cell_picture, kind, PICTURE_PX)
            hp = kind.hp * play.scenario.settings.wall_hp_multiplier
            tip = f"{shown_name}: " + (
                f"a wall of {hp:,g} hit points" if hp else f"takes {kind.cost:g}× the time to cross"
            )
        fill = palette.ACCENT if play.chosen == name else palette.BUTTON
        if controls.tile(f"ware {key}", box, f"{tip} ({key})", fill):
            play.choose(name)
        price = play.level.challenge.prices[name]
        ink = palette.ink_on(fill)
        has_room = box.width > 96 * self.scale
        side = min(box.height * (0.7 if has_room else 0.55), box.width)
        left = box.left + (5 if has_room else (box.width - side) / 2)
        top = box.top + ((box.height - side) / 2 if has_room else 3)
        imgui.get_window_draw_list().add_image(picture, (left, top), (left + side, top + side))
        if has_room:
            left += side + 5
            controls.draw_text(widgets.shortened(shown_name, box.right - left), left, box.top + box.height * 0.3, ink)
            controls.draw_text(f"{icons.COINS} {price:,}", left, box.top + box.height * 0.72, ink)
        else:
            controls.draw_text(f"{price:,}", box.left + box.width / 2, box.top + box.height * 0.8, ink, 0.5)
        if not play.has_started and play.chosen != name and any(piece.type == name for piece in self._missing_pieces()):
            controls.beckon(box)

    def _slider(self, box: Box, dial: Dial) -> None:
        play = self.play
        backgrounds.add(box, palette.PANEL, rounding=8)
        middle = box.top + box.height / 2
        with theme.bold(round(17 * self.scale)):
            controls.draw_text("Wall strength", box.left + CARD_PADDING, middle)
            controls.draw_text(f"{icons.HEART} {play.strength:,}", box.right - CARD_PADDING, middle, palette.ACCENT, 1)
        left = box.left + 136 * self.scale
        width = max(box.right - 96 * self.scale - left, 1)
        radius = 13 * self.scale
        imgui.set_cursor_screen_pos((left - radius, box.top))
        imgui.invisible_button("strength", (width + 2 * radius, box.height))
        if imgui.is_item_active():
            play.set_strength(dial.least + (imgui.get_io().mouse_pos.x - left) / width * (dial.most - dial.least))
        knob = (left + width * (play.strength - dial.least) / (dial.most - dial.least), middle)
        draw_list = imgui.get_window_draw_list()
        for right, colour in ((left + width, palette.BACKGROUND), (knob[0], palette.ACCENT)):
            draw_list.add_rect_filled((left, middle - 5), (right, middle + 5), theme.packed(colour), 5)
        if self.is_guided and not self._is_ready():
            halo = radius + 2 + 7 * marks.pulse(self._seconds)
            draw_list.add_circle_filled(knob, halo, theme.packed(palette.ACCENT, 0.5))
        draw_list.add_circle_filled(knob, radius, theme.packed(palette.CREAM))

    def _scoreboard(self, box: Box) -> float:
        play = self.play
        scale = self.scale
        ways_height = (_WAYS_HEIGHT * scale + GAP) if play.ways else 0
        height = round((_FORECAST_HEIGHT + MAX_STARS * GOAL_HEIGHT) * scale + ways_height + CARD_PADDING)
        card = Box(box.left, box.bottom - height, box.width, height)
        backgrounds.add(card, palette.PANEL, rounding=10)
        left = card.left + CARD_PADDING
        width = card.width - 2 * CARD_PADDING
        self._forecast(Box(left, card.top, width, _FORECAST_HEIGHT * scale))
        top = card.top + _FORECAST_HEIGHT * scale
        if play.ways and play.forecast:
            self._ways(Box(left, top, width, _WAYS_HEIGHT * scale), play.ways, play.forecast)
        self._goals(left, top + ways_height, width, [self._stars > index for index in range(MAX_STARS)])
        return card.top

    def _forecast(self, box: Box) -> None:
        play = self.play
        result = play.forecast.result if play.forecast else None
        stands = result is not None and result.outcome != "won"
        caption = wording.prediction(result) if result else ""
        figure = "You hold!" if stands else wording.format_ticks(result.ticks) if result else "…"
        if play.partial:
            caption = "The army will need more than"
            figure = f"{play.partial.result.seconds:.0f} s…"
        colour = palette.GOOD if self._stars == MAX_STARS else palette.TEXT
        controls.draw_text(caption, box.left, box.top + 20 * self.scale, palette.TEXT_DIM)
        with theme.bold(round(40 * self.scale)):
            controls.draw_text(
                figure, box.left, box.top + 54 * self.scale, palette.TEXT_DIM if play.is_forecasting else colour
            )

    def _breaks_through(self, forecast: Forecast) -> bool:
        return not set(forecast.cells_of(Event.WALL_FELL)).isdisjoint(self.play.plot.dial_walls)

    def _ways(self, box: Box, ways: Ways, forecast: Forecast) -> None:
        """Show the times of breaking through and of walking round side by side. The army's choice is lit."""
        breaks = self._breaks_through(forecast)
        options = (
            ("Break through", forecast if breaks else ways.through, breaks, palette.ROUTE_BREAK),
            ("Walk round", ways.around if breaks else forecast, not breaks, palette.ROUTE_WALK),
        )
        for (name, way, is_chosen, colour), place in zip(options, controls.columns(box, 2), strict=True):
            fill = colour if is_chosen else palette.BACKGROUND
            imgui.get_window_draw_list().add_rect_filled(place[:2], (place.right, place.bottom), theme.packed(fill), 8)
            ink = palette.INK if is_chosen else palette.TEXT_DIM
            middle = place.left + place.width / 2
            controls.draw_text(name, middle, place.top + place.height * 0.25, ink, 0.5)
            with theme.bold(round(27 * self.scale)):
                time = wording.format_ticks(way.result.won_in_ticks)
                controls.draw_text(time, middle, place.top + place.height * 0.66, ink, 0.5)

    def _marks(self) -> tuple[list[Sprites], list[Sprites]]:
        play = self.play
        atlas = self._host.stage.atlas
        on_top = [
            marks.troops(atlas, play.scenario, wave, (wave.x, wave.y))
            for wave in play.scenario.deployments
            if 0 < play.world.tick < due_tick(wave.time)
        ]
        if play.has_started:
            return [], on_top
        under = [*self._barred]
        if forecast := play.partial or play.forecast:
            breaks = play.ways is not None and self._breaks_through(forecast)
            if play.ways:
                under.append(marks.dotted_route(atlas, play.ways.around if breaks else play.ways.through))
            colour = palette.ROUTE_BREAK if breaks else palette.ROUTE_WALK
            under += marks.route(atlas, forecast.starts, forecast.ends, colour)
            under.append(marks.flow(atlas, forecast.starts, forecast.ends, self._seconds))
            on_top += [marks.breaches(atlas, forecast), marks.deaths(atlas, forecast)]
        marked: set[Cell] = {cell for piece in self._missing_pieces() for cell in play.plot.cells_of(piece)}
        on_top += marks.region(atlas, marked, palette.WHITE, 0.2 + 0.45 * marks.pulse(self._seconds))
        if play.level.challenge.prices:
            on_top += preview_sprites(atlas, play.tools, play.editor, self.board.hovered, self.board.camera.zoom)
        return under, on_top
