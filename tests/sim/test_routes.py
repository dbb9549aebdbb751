from engine.battle import Battle
from engine.kernels import NONE, ints
from engine.sim.routes import compact, lay_cells, make_room, new_routes, node_in_batch, offer_as_tail
from tests.support.scenes import scene


def test_a_route_laid_where_an_old_one_was_is_not_taken_for_a_tail():
    routes = new_routes(9)
    make_room(routes, ints(0), 0, 10)
    offer_as_tail(routes, lay_cells(routes, [4, 5]))
    assert node_in_batch(routes, 4) == 0
    routes.used = 0  # as after a restore
    lay_cells(routes, [4, 5])
    assert node_in_batch(routes, 4) == NONE


def test_a_snapshot_in_mid_route_keeps_the_rest_of_the_route():
    battle = Battle(scene("......D", ("even", 0, 0)), "solo")
    battle.run(max_seconds=0.5)
    battle.restore(battle.snapshot())
    assert battle.explain(0).route == [(2, 0), (3, 0), (4, 0), (5, 0)]
    assert battle.run().ticks == 50 + 300


def test_compacting_drops_dead_nodes_and_keeps_the_pools_memory():
    routes = new_routes(9)
    make_room(routes, ints(0), 0, 10)
    lay_cells(routes, [0, 1, 2])
    heads = ints(1)
    heads[0] = lay_cells(routes, [4, 5])
    pool = routes.cell
    compact(routes, heads)
    assert routes.cell is pool
    assert (routes.used, heads[0]) == (2, 0)
    assert list(routes.cell[:2]) == [4, 5]
    assert list(routes.next[:2]) == [1, NONE]
