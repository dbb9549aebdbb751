"""Sets up the scene that `breachline profile --siege` times."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.siege import rules
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.scripts import SCRIPTS
from game.siege.overlays import OVERLAYS
from game.siege.play import SiegeTab

if TYPE_CHECKING:
    from game.window import GameWindow

_WAVES_HELD = 4
_HEAD_START_SECONDS = 12
"""By this time the wave has reached the walls."""


def stage_horde(window: "GameWindow", level: str, overlays: bool) -> SiegeTab:
    """Open Siege late in a game, with walls and cannons built, a wave under way and a horde just called."""
    window.play_frames([0])
    tab = SiegeTab(window.host)
    window.shell.set_tabs([tab], tab)
    gold = rules.STARTING_GOLD + sum(rules.wave_gold(wave) for wave in range(_WAVES_HELD))
    campaign = replace(new_campaign(river_map(), level, 0), wave=_WAVES_HELD, gold=gold)
    session = tab.session
    session.begin(SCRIPTS["sensible"].build(campaign))
    session.start_wave()
    while session.fight.seconds < _HEAD_START_SECONDS:
        session.fight.step()
    session.call_horde()
    if overlays:
        for index in range(len(OVERLAYS)):
            tab.pane.toggle_overlay(index)
    return tab
