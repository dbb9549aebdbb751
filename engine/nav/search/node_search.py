"""The bookkeeping of a best-first search over scattered nodes: jump points, entrances, corners or platforms."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import NONE, Bundle, Ints, helper, inlined, unsigned
from engine.nav.search.bucket_queue import BucketQueue, new_bucket_queue, pop_heap, push_heap

_VISIT = np.dtype([("cost", "f8"), ("stamp", "i8"), ("parent", "i4"), ("via", "i4")], align=True)
Visits: TypeAlias = Annotated[NDArray[np.void], _VISIT, 1]


class NodeSearch(Bundle):
    visits: Visits
    frontier: BucketQueue
    chain: Ints
    stamp: int = 0
    """A visit with this stamp is open, and one with the next is closed. Older visits are ignored, so none is cleared.
    """
    expanded: int = 0


def new_visits(node_count: int) -> Visits:
    return np.zeros(node_count, _VISIT)


def new_node_search(node_count: int) -> NodeSearch:
    return NodeSearch(new_visits(node_count), new_bucket_queue(node_count), np.empty(node_count, np.int32))


@inlined
def restart(nodes: NodeSearch) -> None:
    nodes.stamp += 2
    nodes.frontier.heap_size = 0
    nodes.expanded = 0


@inlined
def cost_of(nodes: NodeSearch, node: int) -> float:
    return nodes.visits[unsigned(node)]["cost"]


@inlined
def improves(nodes: NodeSearch, node: int, cost: float) -> bool:
    """Whether this is the cheapest path yet to a node that is not closed."""
    visit = nodes.visits[unsigned(node)]
    return (visit["stamp"] < nodes.stamp) | ((visit["stamp"] == nodes.stamp) & (cost < visit["cost"]))


@inlined
def record(nodes: NodeSearch, node: int, cost: float, parent: int, via: int) -> None:
    """Note a path to a node, which opens it. The caller can use `via` to note which edge it took."""
    visit = nodes.visits[unsigned(node)]
    visit["cost"] = cost
    visit["stamp"] = nodes.stamp
    visit["parent"] = parent
    visit["via"] = via


@inlined
def offer(nodes: NodeSearch, node: int, cost: float, estimate: float, parent: int, via: int) -> None:
    """Record and queue a path that `improves` accepted."""
    record(nodes, node, cost, parent, via)
    push_heap(nodes.frontier, cost + estimate, node)


@helper
def close_next(nodes: NodeSearch) -> int:
    """Close the most promising open node and return it, or NONE."""
    while nodes.frontier.heap_size > 0:
        _, node = pop_heap(nodes.frontier)
        visit = nodes.visits[unsigned(node)]
        if visit["stamp"] == nodes.stamp:
            visit["stamp"] += 1
            nodes.expanded += 1
            return node
    return NONE


@helper
def chain_to(nodes: NodeSearch, end: int) -> int:
    """Write the path to a node into `nodes.chain`, first node first, and return how many it has."""
    count = 0
    node = end
    while node != NONE:
        count += 1
        node = nodes.visits[node]["parent"]
    for at in range(count - 1, -1, -1):
        nodes.chain[at] = end
        end = nodes.visits[end]["parent"]
    return count
