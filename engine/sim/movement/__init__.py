"""How units move. A game picks one of these parts, and all three work on the same unit table.

| module | units | used by |
|---|---|---|
| `cell_to_cell` | walk from centre to centre, and do not collide | `Battle` |
| `steered` | are bodies in a crowd | Siege |
| `hosted` | are moved by another game, which reports where they are | `Raid` |

Each keeps a unit's `x`, `y` and `cell` up to date. `next_action` says what an order asks of a unit on a cell.
"""
