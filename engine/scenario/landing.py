"""Where a unit may land. The validator and the editor both ask here, so they cannot disagree."""

from bisect import bisect_right
from collections.abc import Container
from operator import itemgetter

from engine.grid.kinds import BREAKABLE, PASSABLE, CellKind
from engine.scenario.model import Scenario
from engine.scenario.ticks import due_tick


class Landings:
    """Answers what a cell is at a given time, once the scenario's timed edits have applied."""

    def __init__(self, scenario: Scenario, only: Container[tuple[int, int]] | None = None) -> None:
        """`only` names the cells that will be asked about, if they are few."""
        self._rows = scenario.rows
        self._kinds = scenario.kinds()
        self._changes: dict[tuple[int, int], list[tuple[int, str]]] = {}
        for edit in scenario.edits:
            if only is None or (edit.x, edit.y) in only:
                self._changes.setdefault((edit.x, edit.y), []).append((due_tick(edit.time), edit.cell))
        for changes in self._changes.values():
            changes.sort(key=itemgetter(0))  # Stable: within a tick, the last edit in the list wins.

    def kind_at(self, x: int, y: int, time: float) -> CellKind:
        """The cell's kind once the edits due by this time have applied."""
        changes = self._changes.get((x, y), [])
        applied = bisect_right(changes, due_tick(time), key=itemgetter(0))
        return self._kinds[changes[applied - 1][1] if applied else self._rows[y][x]]

    def allows(self, x: int, y: int, time: float, *, on_building: bool) -> bool:
        """Whether a deployment here is valid. After the first tick, a wall or building may have fallen."""
        if on_building:
            return due_tick(time) > 1
        if self._kinds[self._rows[y][x]].access == PASSABLE:
            return True
        access = self.kind_at(x, y, time).access
        return access == PASSABLE or (access == BREAKABLE and due_tick(time) > 1)
