"""Getting Siege's kernels compiled or loaded before they are needed, so that no tick pays for it."""

from engine.siege import works
from engine.siege.campaign import new_campaign
from engine.siege.fight import Fight, Stance
from engine.siege.maps import river_map


def warm_fight(level: str = "easy") -> Fight:
    """A first wave before its first tick, with a cannon."""
    game = new_campaign(river_map(), level, 0)
    return Fight(works.build_cannon(game, (game.post[0] - 3, game.post[1])), Stance())


def warm_level(level: str) -> None:
    """Play a few ticks, with every kind of order."""
    fight = warm_fight(level)
    fight.call_horde()
    base, grid = fight.scenario.buildings[0], fight.wayfinder.grid
    fight.send_commander(base.x, base.y)
    fight.step()
    fight.step()
    grid.set_cell((0, 0))
    grid.hierarchy.route((0, 0), fight.game.post)
    len(grid.hierarchy.entrances)
