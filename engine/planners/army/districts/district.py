"""A district: its window on the map, its units, and the search for their plan."""

import math
from typing import Any

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, Floats, Ints, ints
from engine.planners.army.districts.clusters import add_clusters, new_clusters, release_members
from engine.planners.army.districts.layout import Layout, contains
from engine.planners.army.districts.orders import DistrictState
from engine.planners.army.districts.window import Box, new_window
from engine.planners.army.plan_search.plan import MAX_UNITS, MAX_VISITS
from engine.planners.army.plan_search.update import new_plan_search
from engine.planners.army.tours.assignments import Assignments, is_sapper
from engine.planners.army.tours.report import TourReport
from engine.planners.budget import new_context
from engine.sim.combat.reach import MELEE, is_ranged
from engine.sim.snapshot import Saved, load_bundle, save_bundle
from engine.sim.unit_table import UnitTable, planned_mask
from engine.sim.world import World

_MAX_SEARCHED_CELLS = 400_000
"""Each cluster and each building needs a search of the window whenever something falls. Past this many cells in all,
the plan search gets too little thinking done to improve on the tours."""
_CLUSTERS_TIMES_CELLS = 110_000
"""An army that is too large to plan unit by unit gets about this many clusters, divided by the window's cells."""
_MAX_REACH_CLASSES = 4


def max_clusters(layout: Layout) -> int:
    return min(MAX_UNITS, _MAX_SEARCHED_CELLS // layout.box.cells - len(layout.buildings))


def _distinct_ranges(ranges: Floats) -> set[float]:
    """The first call of `np.unique` imports a large module, which would hold up a tick."""
    return set(ranges[is_ranged(ranges)].tolist())


def class_ranges_of(world: World) -> Floats:
    """The ranges that a district would have hints for: none at all, and the shortest few that units have."""
    ranges = _distinct_ranges(world.troops.range[: world.troops.count][planned_mask(world.troops)])
    return np.array([MELEE, *sorted(ranges)][:_MAX_REACH_CLASSES])


def outsiders_in(world: World, assignments: Assignments, box: Box, as_attackers: bool = True) -> Ints:
    """The units in a box that belong to no district: those that go for buildings, or else the sappers and decoys."""
    troops = world.troops
    landed = np.s_[: troops.count]
    is_attacker = troops.dps[landed] > 0
    if assignments.has_sappers:
        is_attacker &= ~is_sapper(troops, landed)
    units = np.flatnonzero(planned_mask(troops) & (is_attacker == as_attackers) & ~assignments.in_district[landed])
    is_inside = contains(world.site, box, troops.cell[units]) & contains(world.site, box, troops.to[units])
    return units[is_inside].astype(np.int32)


def _cluster_by_cell(troops: UnitTable, units: Ints, most: int) -> tuple[Ints, np.ndarray]:
    """As `split_into_clusters`, for units that are in no party. Those beyond `most` clusters are left out."""
    units = units[np.lexsort((troops.to[units], troops.type[units]))]
    begins_cluster = np.arange(len(units)) % math.ceil(len(units) / most) == 0
    begins_cluster[1:] |= (np.diff(troops.to[units]) != 0) | (np.diff(troops.type[units]) != 0)
    fits = np.cumsum(begins_cluster) <= most
    return units[fits], begins_cluster[fits]


def split_into_clusters(units: Ints, report: TourReport, layout: Layout) -> tuple[Ints, np.ndarray] | None:
    """Units in order of cluster, with a mark on the first of each. None if there would be too many clusters.

    A cluster never mixes the parties of the tours' forecast, so the plan search can start from what those do.
    """
    most = max_clusters(layout)
    if len(units) <= most:
        return units, np.ones(len(units), bool)
    units = units[units < len(report.party_of)]
    units = units[report.party_of[units] != NONE]
    party_sizes = np.bincount(report.party_of[units])
    party_sizes = party_sizes[party_sizes > 0]
    if not 0 < len(party_sizes) <= most:
        return None
    wanted = min(MAX_UNITS // 2, max(_CLUSTERS_TIMES_CELLS // layout.box.cells, 1))
    size = math.ceil(len(units) / wanted)
    while np.ceil(party_sizes / size).sum() > most:
        size *= 2
    place_in_party = np.arange(len(units)) - np.repeat(np.cumsum(party_sizes) - party_sizes, party_sizes)
    return units[np.argsort(report.party_of[units], kind="stable")], place_in_party % size == 0


class District:
    def __init__(self, world: World, layout: Layout, first_group: int, class_ranges: Floats) -> None:
        self._world = world
        self._class_ranges = class_ranges
        self.layout = layout
        window = new_window(world, layout.box, layout.buildings)
        clusters = new_clusters(world, window)
        self.state = DistrictState(
            window=window,
            clusters=clusters,
            search=new_plan_search(clusters.search_world, clusters.member_count, class_ranges),
            context=new_context(clusters.search_world),
            has_old_route=np.zeros(MAX_UNITS, np.bool_),
            route=ints(len(window.real_cell)),
            first_group=first_group,
            edits_when_winning=world.edits_applied,
        )

    @property
    def room(self) -> int:
        """How many more clusters it can take."""
        return max_clusters(self.layout) - self.state.clusters.count

    def add_units(self, assignments: Assignments, units: Ints, begins_cluster: np.ndarray) -> None:
        add_clusters(self.state.clusters, units, begins_cluster)
        assignments.in_district[units] = True

    def enlist_helpers(self, assignments: Assignments) -> None:
        """Take in sappers and, where there are defences, decoys. Half of the room is kept for other units."""
        troops = self._world.troops
        has_defences = self.state.window.site.buildings.defences > 0
        if self.room < 2 or not (has_defences or assignments.has_sappers):
            return
        helpers = outsiders_in(self._world, assignments, self.layout.box, as_attackers=False)
        helpers = helpers[(troops.wall_dps[helpers] > 0) | has_defences]
        if len(helpers) > 0:
            self.add_units(assignments, *_cluster_by_cell(troops, helpers, self.room // 2))

    def has_hints_for(self, units: Ints) -> bool:
        """Whether the plan search knows these units' ranges, or as many as it can."""
        is_known = _distinct_ranges(self._world.troops.range[units]) <= set(self._class_ranges.tolist())
        return is_known or len(self._class_ranges) == _MAX_REACH_CLASSES

    def start_from_tours(self, report: TourReport) -> None:
        """Make each cluster's itinerary the walls and buildings that its party is forecast to hit."""
        state = self.state
        site = self._world.site
        box = self.layout.box
        plan = state.search.annealer.best
        is_usable = contains(site, box, report.visit_target) & (site.graph.hp[report.visit_target] > 0)
        x, y = xy_of(site.graph, report.visit_target[is_usable])
        targets = cell_at(state.window.site.graph, x - box.left, y - box.top)
        is_own = (site.building_at[report.visit_target[is_usable]] == NONE) | (
            state.window.site.building_at[targets] != NONE
        )
        targets = targets[is_own]
        parties = report.visit_party[is_usable][is_own]
        for cluster, unit in enumerate(state.clusters.first_member[: state.clusters.count].tolist()):
            party = report.party_of[unit] if unit < len(report.party_of) else NONE
            itinerary = targets[parties == party][:MAX_VISITS]
            plan.target[cluster, : len(itinerary)] = itinerary
            plan.cell[cluster, : len(itinerary)] = NONE
            plan.length[cluster] = len(itinerary)
        state.search.finish_tick = report.fall_ticks[self._required_buildings()].max()

    def _required_buildings(self) -> Ints:
        return self.layout.buildings[self.state.window.site.buildings.required]

    def has_standing_buildings(self) -> bool:
        """Optional buildings do not count."""
        site = self._world.site
        return bool(site.graph.hp[site.buildings.cell[self._required_buildings()]].any())

    def may_have_way_outside(self) -> bool:
        """Whether its plan has stopped winning after an edit. A way to win may then lead out of its window."""
        state = self.state
        search = state.search
        was_edited = self._world.edits_applied != state.edits_when_winning
        if search.planned_clusters > 0 and search.buildings_left == 0 and not search.needs_forecast:
            state.edits_when_winning = state.window.seen_edits
        graph = self._world.site.graph
        is_whole_map = self.layout.box == (0, 0, graph.width, graph.height)
        has_given_up = (
            search.buildings_left > 0 and search.annealer.greedy_plans_left == 0 and not search.needs_forecast
        )
        return was_edited and has_given_up and not is_whole_map

    def release(self, assignments: Assignments) -> None:
        """Hand its units and its buildings back to the tours."""
        release_members(self.state.clusters, assignments)
        assignments.building_in_district[self.layout.buildings] = False

    def snapshot(self) -> Saved:
        layout = {"box": tuple(self.layout.box), "buildings": self.layout.buildings}
        return layout | {"class ranges": self._class_ranges, "state": save_bundle(self.state)}

    @classmethod
    def restored(cls, world: World, saved: Any) -> "District":
        district = cls(world, Layout(Box(*saved["box"]), saved["buildings"]), NONE, saved["class ranges"])
        load_bundle(district.state, saved["state"])
        return district
