"""Sets up the scene that `breachline profile --siege` times."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.players.scripts import SCRIPTS
from engine.siege.players.strategy import prepare
from game.siege.overlays import OVERLAYS
from game.siege.play import SiegeTab

if TYPE_CHECKING:
    from game.window import GameWindow

_WAVES_HELD = 5
_HEAD_START_SECONDS = 12
"""By this time the wave has reached the walls."""


def stage_horde(window: "GameWindow", level: str, overlays: bool) -> SiegeTab:
    """Open Siege late in a game, with walls and guns built, a wave under way and a horde just called."""
    window.play_frames([0])
    tab = SiegeTab(window.host)
    window.shell.set_tabs([tab], tab)
    campaign = new_campaign(river_map(), level, 0)
    gold = campaign.gold + sum(wave.gold for wave in campaign.rulebook.waves[:_WAVES_HELD])
    tab.begin(prepare(SCRIPTS["sensible"](campaign.map), replace(campaign, wave=_WAVES_HELD, gold=gold)))
    session = tab.session
    session.start_wave()
    while session.fight.seconds < _HEAD_START_SECONDS:
        session.fight.step()
    session.call_horde()
    if overlays:
        for index in range(len(OVERLAYS)):
            tab.drawer.toggle_overlay(index)
    return tab
