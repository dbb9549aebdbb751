"""The sandbox's editor, held to the rules and the budget of a Hold level."""

import math
from collections.abc import Callable

from msgspec.structs import replace

from engine.challenges import limits
from engine.challenges.hold import Plot
from engine.challenges.model import Attempt, Level, Piece
from engine.challenges.scoring import ARMY
from engine.scenario import Scenario
from engine.scenario.shapes import Cell
from game.sandbox.document import Document
from game.sandbox.session import Session


class BuildEditor(Session):
    """The sandbox's tools edit this as they would any map, and only what the level allows is kept."""

    def __init__(self, level: Level, notify: Callable[[str], None]) -> None:
        self.plot = Plot(level)
        super().__init__(Document(self.plot.built(Attempt())), [ARMY])
        self._notify = notify
        self.anchor: Cell = (0, 0)
        """Where the drag began. If the coins run out, the part of a shape that is nearest to it is built."""

    @property
    def attempt(self) -> Attempt:
        return self.plot.build_in(self.scenario)

    def set_attempt(self, attempt: Attempt) -> bool:
        """Replace the build with a valid one. Returns whether that changed anything."""
        return super().edit(lambda _: self.plot.built(attempt))

    def edit(self, change: Callable[[Scenario], Scenario], pause: bool = True) -> bool:
        """Apply what is legal of an edit. Returns False only if the edit itself came to nothing."""
        edited = change(self.scenario)
        if edited == self.scenario:
            return False
        before = self.attempt
        wanted = self.plot.build_in(edited).pieces
        old_pieces = set(before.pieces)
        added = [piece for piece in wanted if piece not in old_pieces]
        repainted = {(piece.x, piece.y) for piece in added}
        kept = old_pieces.intersection(wanted) | {piece for piece in old_pieces if (piece.x, piece.y) in repainted}
        attempt = replace(before, pieces=tuple(kept))
        for piece in sorted(added, key=lambda piece: math.dist(self.anchor, (piece.x, piece.y))):
            attempt = self._with_piece(attempt, piece)
        self.set_attempt(attempt)
        return True

    def _with_piece(self, attempt: Attempt, piece: Piece) -> Attempt:
        """Add a piece in place of any that it covers, or tell the player why not."""
        plot = self.plot
        if not plot.allows(piece):
            is_old_wall = (piece.x, piece.y) in plot.old_walls
            self._notify("Only a stronger wall can replace this one." if is_old_wall else "You cannot build there.")
            return attempt
        cells = set(plot.cells_of(piece))
        others = [other for other in attempt.pieces if cells.isdisjoint(plot.cells_of(other))]
        extended = replace(attempt, pieces=(*others, piece))
        if plot.coins_left(extended) < 0 or len(extended.pieces) > limits.PIECES:
            self._notify("You are out of coins. Erase something (E) to get its price back.")
            return attempt
        return extended
