"""Shares the sandbox's map or result as a code."""

from engine.planners.registry import is_built_in
from engine.sharing.checking import finish_of
from engine.sharing.codes import longest_replay
from engine.sharing.model import SharedMap
from game.sandbox.document import with_own_title
from game.sandbox.session import Session
from game.sharing.share_dialog import share
from game.tab import Host


def share_map(host: Host, session: Session, note: str = "") -> None:
    share(host, SharedMap(with_own_title(session.scenario, "")), note=note)


def has_result(session: Session) -> bool:
    return session.timeline.finished and not session.cannot_start


def share_result(host: Host, session: Session) -> None:
    """Share the map with both planners' times. If nobody else could check those, share the map alone."""
    planners = tuple(battle.planner_name for battle in session.battles)
    finishes = tuple(map(finish_of, session.battles))
    if not all(map(is_built_in, planners)):
        share_map(host, session, "The result is left out, since only those of built-in planners can be checked.")
    elif max(finish.ticks for finish in finishes) > longest_replay(session.scenario):
        share_map(host, session, "The result is left out, since the battle is too long to replay.")
    else:
        share(host, SharedMap(with_own_title(session.scenario, ""), planners, finishes))
