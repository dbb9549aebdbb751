"""Shares a level, a build or a result as a code."""

from engine.challenges.model import HOLD, Attempt
from engine.sharing.model import Finish, SharedLevel
from game.challenges.play import Play
from game.sharing.share_dialog import share
from game.tab import Host


def share_play(host: Host, play: Play) -> None:
    """Share the result if the battle has ended. Until then, share the level, and in Hold what has been built."""
    if result := play.result:
        share(host, SharedLevel(play.level, play.attempt, (Finish(result.outcome, result.ticks),)), result.stars)
    else:
        share(host, SharedLevel(play.level, play.attempt if play.level.kind == HOLD else Attempt()))
