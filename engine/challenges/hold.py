"""Hold's rules: what may be built where, what it costs, and the scenario that comes of it."""

from msgspec.structs import replace

from engine.challenges import limits
from engine.challenges.model import Attempt, Level, Piece
from engine.challenges.zones import building_cells
from engine.grid.kinds import BLOCKED, BREAKABLE, DEFAULT, CellKind
from engine.scenario import values
from engine.scenario.editing import footprint
from engine.scenario.errors import ScenarioError, entry_path, format_value
from engine.scenario.model import Building, Scenario, WallHp
from engine.scenario.shapes import Cell
from engine.scenario.validation import check_known


def kinds_for_sale(scenario: Scenario) -> dict[str, CellKind]:
    """The kinds of cell that a level can sell, by name. With a solid kind, any base could be sealed for good."""
    return {kind.name.lower(): kind for kind in scenario.kinds().values() if kind.access != BLOCKED and kind != DEFAULT}


class Plot:
    """The ground of one Hold level, and the rules for building on it."""

    def __init__(self, level: Level) -> None:
        self._base = level.scenario
        self._challenge = level.challenge
        self._kinds = level.scenario.kinds()
        self.kinds_for_sale = kinds_for_sale(level.scenario)
        cells = building_cells(level)
        self.ground = {(x, y) for x, y in cells if self._base.rows[y][x] == DEFAULT.letter}
        """The cells on which anything may be built."""
        self.old_walls = {cell for cell in cells if self._kind_at(cell).access == BREAKABLE}
        """The level's own walls that may be replaced by stronger ones."""
        self.under_buildings = {cell for each in self._base.buildings for cell in footprint(self._base, each)}
        dial_cells = level.challenge.dial.cells if level.challenge.dial else []
        self.dial_walls = [cell for cell in dial_cells if self._kind_at(cell).access == BREAKABLE]

    def _kind_at(self, cell: Cell) -> CellKind:
        return self._kinds[self._base.rows[cell[1]][cell[0]]]

    def is_building(self, type_name: str) -> bool:
        return type_name not in self.kinds_for_sale

    def cells_of(self, piece: Piece) -> list[Cell]:
        if self.is_building(piece.type):
            return footprint(self._base, Building(piece.type, piece.x, piece.y))
        return [(piece.x, piece.y)]

    def allows(self, piece: Piece) -> bool:
        """Whether a piece that is on sale may stand here, if nothing else has been built."""
        cell = (piece.x, piece.y)
        if cell in self.old_walls and not self.is_building(piece.type):
            return self.kinds_for_sale[piece.type].hp > self._kind_at(cell).hp
        return self.ground.issuperset(self.cells_of(piece))

    def coins_left(self, attempt: Attempt) -> int:
        """The budget less the attempt's cost."""
        cost = sum(self._challenge.prices[piece.type] for piece in attempt.pieces)
        if (dial := self._challenge.dial) and attempt.strength:
            cost += dial.price * (attempt.strength - dial.least) // dial.step
        return self._challenge.budget - cost

    def check(self, attempt: Attempt) -> None:
        """Raise `ScenarioError` if a build breaks a rule."""
        if attempt.landings or attempt.orders:
            raise ScenarioError("a Hold level takes no landings or orders")
        values.check_count("pieces", len(attempt.pieces), limits.PIECES, "pieces")
        taken: set[Cell] = set()
        for index, piece in enumerate(attempt.pieces):
            place = entry_path("pieces", index)
            if not self._challenge.prices:
                raise ScenarioError(f"{place}: this level has nothing on sale")
            check_known(f"{place}.type", piece.type, self._challenge.prices, "thing on sale")
            subject = f"{place}: {format_value(piece.type)} at x = {format_value(piece.x)}, y = {format_value(piece.y)}"
            if not self.allows(piece):
                raise ScenarioError(f"{subject} is not on ground that may be built on")
            if not taken.isdisjoint(self.cells_of(piece)):
                raise ScenarioError(f"{subject} overlaps an earlier piece")
            taken.update(self.cells_of(piece))
        self._check_strength(attempt.strength)
        if (left := self.coins_left(attempt)) < 0:
            budget = self._challenge.budget
            raise ScenarioError(f"it costs {budget - left:,}, which is over the budget of {budget:,}")

    def _check_strength(self, strength: int) -> None:
        dial = self._challenge.dial
        if not strength:
            return
        if dial is None:
            raise ScenarioError("strength: this level has no dial")
        if not dial.least <= strength <= dial.most or (strength - dial.least) % dial.step:
            raise ScenarioError(
                f"strength: must be from {dial.least:,} to {dial.most:,} in steps of {dial.step:,}, "
                f"not {format_value(strength)}"
            )

    def built(self, attempt: Attempt) -> Scenario:
        """The level's scenario with a valid build on it. The order of the pieces makes no difference."""
        base = self._base
        rows = [list(row) for row in base.rows]
        buildings = list(base.buildings)
        for piece in sorted(attempt.pieces, key=lambda piece: (piece.y, piece.x)):
            if self.is_building(piece.type):
                buildings.append(Building(piece.type, piece.x, piece.y))
            else:
                rows[piece.y][piece.x] = self.kinds_for_sale[piece.type].letter
        changed = {*self.dial_walls, *((piece.x, piece.y) for piece in attempt.pieces)}
        wall_hp = [wall for wall in base.wall_hp if (wall.x, wall.y) not in changed]
        if dial := self._challenge.dial:
            wall_hp += [WallHp(x, y, attempt.strength or dial.least) for x, y in self.dial_walls]
        return replace(base, rows=tuple(map("".join, rows)), buildings=tuple(buildings), wall_hp=tuple(wall_hp))

    def build_in(self, scenario: Scenario) -> Attempt:
        """What an edited scenario adds to the level, legal or not. Whatever it has removed is ignored."""
        names = {kind.letter: name for name, kind in self.kinds_for_sale.items()}
        pieces = [
            Piece(names[letter], x, y)
            for y, (row, base_row) in enumerate(zip(scenario.rows, self._base.rows, strict=True))
            if row != base_row
            for x, letter in enumerate(row)
            if letter != base_row[x] and letter in names
        ]
        added = (building for building in scenario.buildings if building not in self._base.buildings)
        pieces += [Piece(building.type, building.x, building.y) for building in added]
        strength = 0
        if dial := self._challenge.dial:
            dialled = (round(wall.hp) for wall in scenario.wall_hp if (wall.x, wall.y) in self.dial_walls)
            strength = next((hp for hp in dialled if hp != dial.least), 0)
        return Attempt(tuple(pieces), strength)
