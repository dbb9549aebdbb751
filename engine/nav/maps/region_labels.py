"""Connected regions of passable cells, which tell at once whether a walk exists."""

from engine.grid.graph import Graph, can_move
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Ints, helper


@helper
def label_regions(graph: Graph, region: Ints, stack: Ints) -> None:
    """Give each passable cell its region's first cell as a label, and the others NONE. `stack` is scratch."""
    region[:] = NONE
    for first in range(len(region)):
        if graph.access[first] != PASSABLE or region[first] != NONE:
            continue
        region[first] = first
        stack[0] = first
        size = 1
        while size > 0:
            size -= 1
            cell = stack[size]
            for k in range(DIRECTIONS):
                if graph.neighbours.flank[k] != 0:
                    continue  # a diagonal joins nothing that its two flanks do not
                neighbour = cell + graph.neighbours.offset[k]
                if region[neighbour] == NONE and graph.access[neighbour] == PASSABLE and can_move(graph, cell, k):
                    region[neighbour] = first
                    stack[size] = neighbour
                    size += 1
