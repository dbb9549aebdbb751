"""The avoidance tool: groups that form lanes, take turns at a pass, make way for a walker, or gather and rest."""

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from engine.crowd import Crowd
from engine.crowd.bodies import WALKING
from game.lab import maps
from game.lab.crowd_tool import CrowdTool, force_legend, rings
from game.lab.terrain import Cell, Kinds, Terrain
from game.lab.tool import NO_PATH_NOTICE, Point, Table, radio_buttons
from game.render.atlas import Atlas
from game.render.sprites import Sprites
from game.ui import widgets

_LANES, _TURNS, _MASS, _GATHER = _SCENES = ("Lanes", "Turns", "Mass", "Gather")
_SCENE_TIPS = (
    "Two groups meet on a causeway, and each keeps to its right.",
    "Two groups meet on a bridge one cell wide. One backs off and waits.",
    "A heavy ogre walks through idle knights, who make way and go back.",
    "All are sent to the flag, and come to rest round it.",
)
_CAUSEWAY_CELLS = {_LANES: 6, _TURNS: 1}
_GROUP_UNITS = 18
_RADIUS_CELLS = 0.38
_OGRE_RADIUS_CELLS = 0.7
_OGRE_MASS = 10.0
_BLAST_CELLS = 5.0
"""How far a blast throws a unit of mass 1."""
_GIVING_WAY_COLOUR = (255, 70, 230)
_RESTING_COLOUR = (86, 180, 233)


class AvoidanceTool(CrowdTool):
    """Shows how units get past each other. Groups go from one marker to the other, and back when all are there."""

    title = "Avoidance"
    short_title = "Avoidance"
    icon = "\uf31e"
    hint = "Try each scene. Drag the flag, paint a narrower way, or knock them back with a blast."
    description = (
        "Units that are going to collide swerve early, the lighter one more. Where none can pass, one side gives way."
    )
    arrow_behaviours = ("separate",)
    legend = (*force_legend(*arrow_behaviours), (_GIVING_WAY_COLOUR, "Giving way"), (_RESTING_COLOUR, "At rest"))
    speed = 3.0
    force = 15.0
    weight = 1.0
    full_force_arrow_cells = 1.2
    trails = False
    scene = _LANES

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        if self.scene == _GATHER:
            return maps.meadow(), {"goal": (16, 10)}
        kinds = maps.meadow() if self.scene == _MASS else maps.causeway(_CAUSEWAY_CELLS[self.scene])
        return kinds, {"start": (4, 10), "goal": (27, 10)}

    def populate(self) -> None:
        self._outward = self._inward = self._ogres = np.empty(0, np.int32)
        self._ends = ["goal", "start"]
        """Where the outward group is going, and where the inward one is."""
        if self.scene == _GATHER:
            self._outward = self._add_group(self.random_open_points(2 * _GROUP_UNITS))
        elif self.scene == _MASS:
            self._ogres = self._outward = self.crowd.add(
                self.handles()["start"], speed=self.speed, force=self.force, radius=_OGRE_RADIUS_CELLS, mass=_OGRE_MASS
            )
            self._add_group(np.argwhere(np.ones((6, 7))) + np.array([13.5, 7.3]))
        else:
            ranks = np.argwhere(np.ones((_GROUP_UNITS // 6, 6))) - np.array([1, 2.5])
            self._outward = self._add_group(self.handles()["start"] + ranks)
            self._inward = self._add_group(self.handles()["goal"] + ranks)

    def _add_group(self, points: Point) -> NDArray[np.int32]:
        return self.crowd.add(points, speed=self.speed, force=self.force, radius=_RADIUS_CELLS)

    def _show_scene(self, scene: str) -> None:
        self.scene = scene
        kinds, ends = self.initial_map()
        self.set_map(Terrain(kinds), ends)
        self.crowd = Crowd(self.terrain.grid)
        self.populate()

    def solve(self) -> None:
        for group, end in zip((self._outward, self._inward), self._ends, strict=True):
            if len(group):
                self.crowd.travel(group, self.endpoints[end])
        start = self.endpoints.get("start", self.endpoints["goal"])
        self.notice = "" if self.terrain.grid.find_path(start, self.endpoints["goal"]) else NO_PATH_NOTICE

    def give_orders(self) -> None:
        self.crowd.set_weight(self.active_units, "separate", self.weight)
        arrived = self.crowd.arrived
        if self.scene != _GATHER and arrived[self._outward].all() and arrived[self._inward].all():
            self._ends.reverse()
            self.solve()

    def _blast(self) -> None:
        """Knock every unit away from the middle of the crowd."""
        offsets = self.crowd.positions - self.crowd.positions.mean(axis=0)
        directions = offsets / np.hypot(*offsets.T).clip(1e-9)[:, None]
        self.crowd.knock_back(self.active_units, _BLAST_CELLS * directions)

    def _giving_way(self) -> NDArray[np.bool_]:
        bodies = self.crowd.bodies
        return bodies.yield_until_s[: bodies.count] > bodies.time_s

    def _resting(self) -> NDArray[np.bool_]:
        bodies = self.crowd.bodies
        return (bodies.state[: bodies.count] != WALKING) & ~self._giving_way()

    def unit_types(self) -> dict[str, NDArray[np.int32]]:
        return {"fast": self._inward, "heavy": self._ogres}

    def extra_stats(self) -> Table:
        points = self.crowd.positions @ (1, 1j)
        radii = self.crowd.bodies.radius[: len(points)]
        gaps = abs(points - points[:, None]) - radii - radii[:, None]
        np.fill_diagonal(gaps, np.inf)
        return [
            ("Giving way, at rest", f"{self._giving_way().sum()}, {self._resting().sum()}"),
            ("Deepest overlap", f"{max(-gaps.min(), 0.0):.2f} cells"),
        ]

    def controls(self) -> None:
        if (scene := radio_buttons(_SCENES, self.scene, _SCENE_TIPS)) != self.scene:
            self._show_scene(scene)
        self.mode_buttons()
        weight = widgets.slider("Weight", self.weight, (0, 3), "%.1f", "At 0 they walk through each other.")
        if weight is not None:
            self.weight = weight
        if widgets.button("Blast", "Knock them all back. A heavy unit slides less far.", width=-1):
            self._blast()

    def guide_sprites(self, atlas: Atlas, width: float) -> list[Sprites]:
        points = self.crowd.positions
        return [
            rings(atlas, points[self._ogres], _OGRE_RADIUS_CELLS, palette.CREAM, 0.12),
            rings(atlas, points[self._resting()], _RADIUS_CELLS + width, _RESTING_COLOUR),
            rings(atlas, points[self._giving_way()], _RADIUS_CELLS + 2 * width, _GIVING_WAY_COLOUR, 0.3),
        ]
