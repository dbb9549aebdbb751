"""Sets up the scene that `breachline profile --siege` times."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.siege import rules
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.scripts import SCRIPTS
from game.siege.overlays import OVERLAYS
from game.siege.play import Play

if TYPE_CHECKING:
    from game.window import GameWindow

_WAVE = 4
_HEAD_START_SECONDS = 12


def stage_horde(window: "GameWindow", level: str, overlays: bool) -> Play:
    """A sensible fort late in a game, with the wave at its walls and T just pressed."""
    window.play_frames([0])
    play = Play(window.host)
    window.shell.tabs = [play]
    gold = rules.FIRST_GOLD + sum(map(rules.wave_gold, range(_WAVE)))
    play.session.begin(SCRIPTS["sensible"].build(replace(new_campaign(river_map(), level, 0), wave=_WAVE, gold=gold)))
    play.session.start_wave()
    while play.session.fight.seconds < _HEAD_START_SECONDS:
        play.session.fight.step()
    play.hud.call_horde()
    play.pane.shown = (2 ** len(OVERLAYS) - 1) * overlays
    return play
