"""A breadth-first flood over open cells, which goes only as far as the questions put to it need."""

from engine.crowd.wall_collision import is_open
from engine.grid.graph import Graph
from engine.kernels import NONE, Bundle, Ints, helper, ints


class Flood(Bundle):
    queue: Ints
    """The `count` cells that have been reached, nearest first. The first `expanded` have had their neighbours added."""
    steps: Ints
    """By cell: how many steps across and down it lies from the origin, or NONE if it has not been reached."""
    parent: Ints
    """By cell: the next cell on the way to the origin. The origin is its own parent."""
    count: int = 0
    expanded: int = 0


def new_flood(cells: int) -> Flood:
    return Flood(ints(cells), ints(cells, NONE), ints(cells))


@helper
def start_flood(flood: Flood, origin: int) -> None:
    for index in range(flood.count):
        flood.steps[flood.queue[index]] = NONE
    flood.queue[0] = origin
    flood.steps[origin] = 0
    flood.parent[origin] = origin
    flood.count = 1
    flood.expanded = 0


@helper
def reaches(flood: Flood, graph: Graph, cell: int, max_steps: int) -> bool:
    """Return whether a cell is within `max_steps` of the origin, and flood on if that is not known yet."""
    while flood.steps[cell] == NONE and flood.expanded < flood.count:
        front = flood.queue[flood.expanded]
        if flood.steps[front] >= max_steps:
            break
        flood.expanded += 1
        for neighbour in (front - 1, front + 1, front - graph.stride, front + graph.stride):
            if flood.steps[neighbour] == NONE and is_open(graph, neighbour):
                flood.steps[neighbour] = flood.steps[front] + 1
                flood.parent[neighbour] = front
                flood.queue[flood.count] = neighbour
                flood.count += 1
    return 0 <= flood.steps[cell] <= max_steps
