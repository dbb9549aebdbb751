"""The rows above and below the map, and the words on it."""

from collections.abc import Callable
from dataclasses import replace

from imgui_bundle import imgui

from assets_code import buildings, defenders, palette, walls
from engine.crowd.formations import SHAPES
from engine.siege import construction, rules
from game.platforms import key_names
from game.render.camera import Box
from game.siege import builder as tools
from game.siege import messages, overlays
from game.siege.builder import Builder
from game.siege.drawing import STATES
from game.siege.pane import Pane
from game.siege.session import Phase, Session
from game.ui import icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.theme import CONTROL_HEIGHT, packed

ROW_HEIGHT = CONTROL_HEIGHT + 6
_ROOMY = 1000
_ONE_ROW = 1330
_REPAIR = "\uf0ad"
_SHIELD = "\uf3ed"
_FASTER = "\uf04e"
_LINE_HEIGHT = 21


def rows_below(width: float) -> int:
    return 1 if width >= _ONE_ROW else 2


class Hud:
    def __init__(
        self, session: Session, builder: Builder, pane: Pane, pictures: Pictures, notify: Callable[[str], None]
    ) -> None:
        self._session = session
        self._builder = builder
        self._pane = pane
        self._pictures = pictures
        self._notify = notify
        self._repairs = (-1, 0)
        """The repairs' price, and the session's `jumps` when it was worked out."""

    def next_formation(self) -> None:
        stance = self._session.stance
        self._session.take_stance(replace(stance, formation=(stance.formation + 1) % len(SHAPES)))

    def switch(self, name: str) -> None:
        stance = self._session.stance
        self._session.take_stance(replace(stance, **{name: not getattr(stance, name)}))

    def call_horde(self) -> None:
        if not self._session.running:
            self._notify(f"T adds {rules.HORDE} enemies while a wave is under way.")
        elif not self._session.fight.call_horde() and not self._session.fight.verdict:
            self._notify(f"A wave takes at most {rules.HORDES_A_WAVE * rules.HORDE} more enemies.")

    def change_speed(self) -> None:
        clock = self._session.clock
        clock.speed = 1.0 if clock.speed > 1 else 2.5

    def status(self, box: Box) -> None:
        session = self._session
        draw = imgui.get_window_draw_list()
        roomy = box.width >= _ROOMY
        game = session.game
        fight = session.fight
        top = box.top
        gap = 22 if roomy else 10
        with theme.bold(19):
            wave = min(game.wave + 1, len(rules.WAVES))
            x = (
                _write(
                    f"Wave {wave} of {len(rules.WAVES)}" if roomy else f"{wave}/{len(rules.WAVES)}",
                    box.left + 2,
                    top + 5,
                )
                + gap
            )
            draw.add_image(self._pictures.of(defenders.coin_image), (x, top + 4), (x + 22, top + 26))
            x = max(_write(f"{game.gold:,}", x + 26, top + 5, palette.ACCENT), x + 60) + gap
        for name, share in (("Base", fight.base_health), ("Commander", fight.commander_health)):
            x = _meter(name, share, x, top, 170 if roomy else 104) + gap / 2
        draw.add_image(self._pictures.of(defenders.archer_image), (x, top - 3), (x + 32, top + 29))
        x = _write(f"{fight.allies_left}/{rules.ALLIES}", x + 33, top + 7) + gap
        _write(f"{icons.TROPHY} {game.score:,}", x, top + 7, palette.TEXT_DIM)
        if session.phase is Phase.BUILD:
            width = 190 if roomy else 124
            imgui.set_cursor_screen_pos((box.right - width, top))
            words = f"{icons.PLAY}  Start wave{' (Space)' * roomy}###start wave"
            if widgets.button(words, f"{messages.coming(game)} (Space)", highlighted=True, width=width):
                session.start_wave()
            coming = f"Next: {messages.coming(game)}"
            if box.width >= _ONE_ROW - 130:
                _write(coming, box.right - width - 14 - imgui.calc_text_size(coming).x, top + 7, palette.TEXT_DIM)
        else:
            clock = messages.clock(rules.WAVE_SECONDS - fight.seconds)
            left = f"{fight.enemies_left}{' enemies' if roomy else ' left'}  ·  {icons.CLOCK} {clock}"
            with theme.bold():
                _write(left, box.right - imgui.calc_text_size(left).x - 2, top + 7)

    def controls(self, box: Box) -> None:
        imgui.set_cursor_screen_pos(box[:2])
        named = box.width >= _ROOMY
        self._building(named) if self._session.phase is Phase.BUILD else self._commanding(named)
        alone = rows_below(box.width) > 1
        for index, overlay in enumerate(overlays.OVERLAYS):
            if index == 0:
                imgui.set_cursor_screen_pos(
                    (box.left, box.top + ROW_HEIGHT) if alone else (box.right - 7 * 36 + 6, box.top)
                )
            words = f"{index + 1} {overlay.name}" if alone else str(index + 1)
            lit = self._pane.shown >> index & 1
            if widgets.button(
                f"{words}###overlay {index + 1}", f"{overlay.tip} ({index + 1})", bool(lit), 30 * (not alone)
            ):
                self._pane.toggle(index)
            imgui.same_line()
        if not alone:
            _write("Overlays", box.right - 7 * 36 - 62, box.top + 7, palette.TEXT_DIM)
        imgui.new_line()

    def _picture(self, tool: tools.Tool) -> imgui.ImTextureRef:
        if tool.wall:
            return self._pictures.of(walls.wall_image, tool.wall.pattern, tool.wall.colour, 0)
        if tool is tools.CANNON:
            return self._pictures.of(buildings.building_image, rules.CANNON, 2, 0, 32, True)
        return self._pictures.of(defenders.commander_image if tool is tools.POST else defenders.coin_image)

    def _building(self, named: bool) -> None:
        session = self._session
        builder = self._builder
        for tool in tools.TOOLS:
            words = f"{tool.name * (named or tool is tools.SELL)} {tool.price or ''}".strip()
            tip = f"{tool.tip}{f'. {tool.price} gold' * bool(tool.price)} ({tool.key})"
            if widgets.picture_button(self._picture(tool), tool.name, tip, builder.tool is tool, words):
                builder.choose(tool)
            imgui.same_line()
        if self._repairs[0] != session.jumps:
            self._repairs = session.jumps, construction.repair_price(session.game)
        price = self._repairs[1]
        tip = "Mend buildings and walls, raise fallen walls and replace archers (R)"
        imgui.same_line(0, 18)
        if widgets.button(
            f"{_REPAIR}  Repair {price or ''}###repair", tip, 0 < price <= session.game.gold, enabled=price > 0
        ):
            session.spend(construction.repair)
        imgui.same_line()
        if widgets.icon_button(
            icons.UNDO, "undo purchase", key_names("Undo, for the whole price (Ctrl+Z)"), enabled=session.can_undo
        ):
            session.undo()

    def _commanding(self, named: bool) -> None:
        stance = self._session.stance
        wide = 1.25 if named else 1
        formation = f"F  {'Formation:' if named else icons.UNITS} {SHAPES[stance.formation].capitalize()}###formation"
        if widgets.button(formation, "Line, V or box (F)", width=150 if named else 92):
            self.next_formation()
        for name, key, off, on, tip in (
            ("guarding", "G", "Following", "Guarding", "The archers follow the Commander, or guard the base"),
            ("kinematic", "K", "Steering", "Kinematic", "Units are steered by forces, or have their velocity set"),
            ("predictable", "P", "Uncertain", "Predictable", "Enemies roll dice, or keep to three fixed rules"),
        ):
            imgui.same_line()
            lit = getattr(stance, name)
            if widgets.button(f"{key}  {on if lit else off}###{name}", f"{tip} ({key})", lit, 114 * wide):
                self.switch(name)
        imgui.same_line()
        if widgets.button(f"T  +{rules.HORDE}{' enemies' * named}###horde", "A stress test, worth no points (T)"):
            self.call_horde()
        imgui.same_line()
        if widgets.button(
            f"{_FASTER}{'  Faster' * named}###faster", "Speed the wave up (S)", self._session.clock.speed > 1
        ):
            self.change_speed()

    def on_the_map(self) -> None:
        session = self._session
        pane = self._pane
        draw = imgui.get_window_draw_list()
        box = pane.box
        fight = session.fight
        draw.push_clip_rect(box[:2], (box.right, box.bottom), True)
        for x, y, words in overlays.rolls(fight) if pane.shown & STATES else ():
            widgets.pill(words, *pane.camera.to_screen(box, x, y - 2.1), 200, padding=2)
        top = box.top + 6
        for index, overlay in enumerate(overlays.OVERLAYS):
            if pane.shown >> index & 1:
                top = _legend(
                    f"{index + 1} {overlay.name}", overlay.legend(fight), Box(box.left + 6, top, box.width - 12, 0)
                )
        self._banners(box, top)
        draw.pop_clip_rect()

    def _banners(self, box: Box, top: float) -> None:
        session = self._session
        middle = box.left + box.width / 2
        room = box.width - 20
        if session.phase is Phase.BUILD:
            widgets.pill(messages.forecast(session.preview), middle, box.bottom - 8, room)
            untouched = session.game.wave == 0 and session.game.gold == rules.FIRST_GOLD
            if news := messages.FIRST_HINT if untouched else session.report * (not session.can_undo):
                with theme.bold():
                    widgets.pill(news, middle, top + 34, room, palette.ACCENT, palette.INK)
            if self._builder.quote and self._builder.point:
                x, y = imgui.get_mouse_pos()
                half = imgui.calc_text_size(self._builder.quote).x / 2 + 14
                widgets.pill(
                    self._builder.quote, min(max(x, box.left + half), box.right - half), y - 22, room, padding=4
                )
        elif session.phase is Phase.WAVE and session.fight.verdict == "held":
            with theme.bold(28):
                widgets.pill("Wave held", middle, box.top + box.height / 3, room, palette.ACCENT, palette.INK, 10)
        elif session.running and session.game.wave == 0 and session.fight.seconds < 8:
            widgets.pill(
                "Click to move the Commander. His archers shoot while they stand still.", middle, box.bottom - 8, room
            )
        elif session.running and 0 < session.fight.commander_health < 0.35:
            widgets.pill(
                "The Commander is badly hurt. Get him away!", middle, box.bottom - 8, room, palette.BAD, palette.INK
            )


def _write(words: str, x: float, y: float, colour: palette.Colour = palette.TEXT) -> float:
    """Returns where the words end."""
    imgui.get_window_draw_list().add_text((round(x), y), packed(colour), words)
    return x + imgui.calc_text_size(words).x


def _meter(name: str, share: float, x: float, top: float, width: float) -> float:
    draw = imgui.get_window_draw_list()
    colour = palette.GOOD if share > 0.5 else palette.WARNING if share > 0.25 else palette.BAD
    draw.add_rect_filled((x, top + 21), (x + width, top + 29), packed(palette.PANEL_LIGHT))
    draw.add_rect_filled((x, top + 21), (x + width * max(share, 0), top + 29), packed(colour))
    _write(name, x, top + 2)
    if width > 140:
        percent = f"{max(share, 0):.0%}"
        _write(percent, x + width - imgui.calc_text_size(percent).x, top + 2, palette.TEXT_DIM)
    return x + width


def _legend(title: str, legend: overlays.Legend, room: Box) -> float:
    """A plate of colours and words that wraps. Returns where the next may begin."""
    places: list[tuple[palette.Colour | None, str, float, float]] = []
    draw = imgui.get_window_draw_list()
    x, y = room.left + 8, room.top + 4
    right = 0.0
    for colour, words in ((None, title), *(entry for entry in legend if entry[1])):
        width = imgui.calc_text_size(words).x + 15 * (colour is not None)
        if x + width > room.right - 8 and places:
            x, y = room.left + 8, y + _LINE_HEIGHT
        places.append((colour, words, x, y))
        right = max(right, x + width)
        x = x + width + 12
    draw.add_rect_filled(room[:2], (right + 8, y + _LINE_HEIGHT), packed(palette.PANEL, 0.9))
    for colour, words, x, top in places:
        if colour:
            draw.add_rect_filled((x, top + 3), (x + 11, top + 14), packed(colour))
        _write(words, x + 15 * (colour is not None), top, palette.ACCENT if words is title else palette.TEXT)
    return y + _LINE_HEIGHT + 3
