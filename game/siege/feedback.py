"""The sounds, effects and warnings that Siege adds to those of the scene: abilities, danger, victory and defeat."""

import math
import random

from assets_code import palette
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege.abilities import FLIGHT_SECONDS, Cast
from engine.siege.fight import Fight
from engine.siege.state import BASE
from engine.sim.site import centre_of, stands
from game.render.scene import Scene
from game.siege.session import Phase, Session

_WARN_BELOW_COMMANDER_HEALTH = 0.35
_WARNING_SECONDS = 2.0
"""A warning about a building stays this long after the last blow."""
_SECONDS_BETWEEN_ALARMS = 6.0
_SLAM_SHAKE = 0.45
_FIREWORK_SECONDS = 5.0
_FIREWORKS_PER_SECOND = 5
_FIREWORK_COLOURS = (palette.BRASS, palette.INFO, palette.GOOD, palette.WHITE)


class Feedback:
    """Call `update` in each frame, after the scene's own update."""

    def __init__(self, session: Session, scene: Scene) -> None:
        self._session = session
        self._scene = scene
        self._random = random.Random(0)
        self.warning = ""
        self.is_urgent = False
        """What the player should be told now, and whether it is grave enough for an alarm."""
        self._follow(session.fight)

    def _follow(self, fight: Fight) -> None:
        self._fight = fight
        self._casts_shown = 0
        self._has_begun = False
        self._seconds_since_end: float | None = None
        self._last_alarm_seconds = -math.inf
        site = fight.world.site
        self._watched_cells = [int(site.buildings.cell[index]) for index in (BASE, *fight.campaign.mines())]
        self._known_hp = {cell: site.graph.hp[cell] for cell in self._watched_cells}
        self._last_struck_tick = dict.fromkeys(self._watched_cells, -math.inf)

    def update(self, seconds: float) -> set[str]:
        """Show what is new, and return the names of the sounds to play."""
        if self._session.fight is not self._fight:
            self._follow(self._session.fight)
        fight = self._fight
        # The scene cheers when the attackers win, which in Siege is the player's defeat.
        sounds = self._scene.effects.sounds - {"victory"}
        self.warning = ""
        self.is_urgent = False
        if fight.outcome:
            sounds |= self._show_outcome(seconds)
        elif self._session.is_wave_running:
            sounds |= self._follow_wave()
        return sounds

    def _follow_wave(self) -> set[str]:
        fight = self._fight
        sounds = set() if self._has_begun else {"horn"}
        self._has_begun = True
        if fight.siege.combat.is_striking.any():
            sounds.add("hit")
        for cast in fight.abilities.casts[self._casts_shown :]:
            sounds.add(self._show_cast(cast))
        self._casts_shown = len(fight.abilities.casts)
        self.warning, self.is_urgent = self._gravest_warning()
        if self.is_urgent and fight.seconds - self._last_alarm_seconds >= _SECONDS_BETWEEN_ALARMS:
            self._last_alarm_seconds = fight.seconds
            sounds.add("alarm")
        return sounds

    def _show_cast(self, cast: Cast) -> str:
        """Show an ability by what it does, and return the name of its sound."""
        ability = self._fight.abilities.by_name[cast.name]
        effects = self._scene.effects
        if ability.reach:
            effects.volley(cast.x, cast.y, ability.radius, FLIGHT_SECONDS)
            return "volley"
        if ability.damage:
            effects.shock_wave(cast.x, cast.y, ability.radius)
            self._scene.shake.add(_SLAM_SHAKE)
            return "slam"
        effects.shock_wave(cast.x, cast.y, ability.radius, palette.BRASS)
        return "rally"

    def _gravest_warning(self) -> tuple[str, bool]:
        fight = self._fight
        is_base_struck, *are_mines_struck = (self._is_being_struck(cell) for cell in self._watched_cells)
        if is_base_struck:
            return "The base is under attack!", True
        if 0 < fight.commander_health < _WARN_BELOW_COMMANDER_HEALTH:
            return "The Commander is badly hurt. Get him away!", True
        if kills := fight.kills_to_end_frenzy:
            return f"They tear at the walls in a frenzy! Slay {kills} more to rout them.", True
        if seconds := fight.seconds_until_commander_returns:
            return f"The Commander has fallen. He returns in {math.ceil(seconds)} s.", False
        return "A gold mine is under attack." if any(are_mines_struck) else "", False

    def _is_being_struck(self, cell: int) -> bool:
        world = self._fight.world
        hp = world.site.graph.hp[cell]
        if hp != self._known_hp[cell]:
            self._known_hp[cell] = hp
            self._last_struck_tick[cell] = world.tick
        return bool(hp > 0 and world.tick - self._last_struck_tick[cell] < _WARNING_SECONDS * TICKS_PER_SECOND)

    def _show_outcome(self, seconds: float) -> set[str]:
        campaign = self._fight.campaign
        is_victory = self._fight.outcome == "held" and campaign.wave + 1 == campaign.wave_count
        if self._seconds_since_end is None:
            self._seconds_since_end = 0.0
            return self._show_end_of_wave(is_victory)
        before = self._seconds_since_end
        self._seconds_since_end += seconds
        is_due = int(before * _FIREWORKS_PER_SECOND) != int(self._seconds_since_end * _FIREWORKS_PER_SECOND)
        if is_victory and is_due and before < _FIREWORK_SECONDS and self._session.phase is not Phase.START:
            x = self._random.uniform(0, campaign.map.width)
            y = self._random.uniform(0, campaign.map.height)
            self._scene.effects.shock_wave(x, y, self._random.uniform(2, 4), self._random.choice(_FIREWORK_COLOURS))
            self._scene.effects.coins(x, y, 12)
        return set()

    def _show_end_of_wave(self, is_victory: bool) -> set[str]:
        fight = self._fight
        site = fight.world.site
        if fight.outcome != "held":
            self._scene.effects.shock_wave(*centre_of(site, self._watched_cells[0]), 9, palette.BAD)
            self._scene.shake.add(1.0)
            return {"defeat"}
        for cell in self._watched_cells:
            if stands(site, cell):
                self._scene.effects.coins(*centre_of(site, cell), 12)
        return {"fanfare"} if is_victory else {"victory", "coin"}
