"""The card with the sliders of the chosen unit type or building type."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from engine.scenario import Scenario, editing, limits
from game.sandbox.session import Session
from game.sandbox.tools import BUILD, Tools
from game.ui import widgets


class _Slider(NamedTuple):
    title: str
    value_range: tuple[float, float]
    value_format: str
    tip: str
    logarithmic: bool = True

    def show(self, value: float) -> float | None:
        """Returns the new value if the slider was moved."""
        return widgets.slider(self.title, value, self.value_range, self.value_format, self.tip, self.logarithmic)


_UNIT_SLIDERS = {
    "speed": _Slider("Speed", (0.5, 10), "%.1f cells/s", "How fast this type walks."),
    "dps": _Slider("Damage", (0, 500), "%.0f dps", "The hit points that it takes from its target each second."),
    "wall_dps": _Slider("To walls", (0, 1000), "%.0f dps", "Its damage to walls. With 0 it breaks none."),
    "range": _Slider(
        "Range", (0, limits.UNIT_RANGE), "%.1f cells", "How far it shoots. Shots pass over everything.", False
    ),
    "hp": _Slider("Hit points", (10, 2000), "%.0f", "How much fire from defences it survives."),
}
_BUILDING_SLIDERS = {
    "hp": _Slider("Hit points", (10, 10_000), "%.0f", "How much damage destroys it."),
    "dps": _Slider("Damage", (0, 500), "%.0f dps", "With damage and a range, it shoots the nearest unit."),
    "range": _Slider("Range", (0, 32), "%.1f cells", "How far from its centre it shoots.", False),
    "min_range": _Slider("Dead zone", (0, 32), "%.1f cells", "It cannot shoot a unit that is nearer than this.", False),
    "splash": _Slider("Splash", (0, 8), "%.1f cells", "Units this near its victim take the same damage.", False),
}


class TypeCard:
    """Shows the building type while the Buildings tool is chosen, and otherwise the unit type."""

    def __init__(self, session: Session, tools: Tools) -> None:
        self._session = session
        self._tools = tools

    def sliders(self) -> None:
        if self._tools.tool is BUILD:
            with widgets.fitted_rows(1 + len(_BUILDING_SLIDERS)):
                self._building_sliders(self._tools.building_type)
        else:
            with widgets.fitted_rows(1 + len(_UNIT_SLIDERS)):
                self._unit_sliders(self._tools.unit_type)

    def _edit(self, change: Callable[[Scenario], Scenario]) -> None:
        with self._tools.reporting_errors():
            self._session.edit(change, pause=False)

    def _unit_sliders(self, name: str) -> None:
        unit_type = self._session.scenario.unit_types[name]
        widgets.heading(f"The {widgets.literal(name)} unit")
        widgets.tooltip("Choose another type with the Units tool, or a building with the Buildings tool")
        if unit_type.wall_dps is not None:
            imgui.same_line(0, 12)
            if imgui.small_button("Same damage to walls"):
                self._set_unit(name, {"wall_dps": None})
            widgets.tooltip("Make its damage to walls follow its damage to buildings")
        for field, slider in _UNIT_SLIDERS.items():
            value = slider.show(unit_type.dps_to_walls if field == "wall_dps" else getattr(unit_type, field))
            if value is not None:
                self._set_unit(name, {field: value})

    def _set_unit(self, name: str, changes: dict[str, float | None]) -> None:
        self._edit(lambda scenario: editing.change_unit_type(scenario, name, **changes))

    def _building_sliders(self, name: str) -> None:
        building_type = self._session.scenario.building_types[name]
        widgets.heading(f"The {widgets.literal(name)} building")
        widgets.tooltip("Choose another type in the toolbar")
        for field, slider in _BUILDING_SLIDERS.items():
            value = slider.show(getattr(building_type, field))
            if value is None:
                continue
            changes = {field: value}
            # The dead zone and the range push each other along, so that neither slider can give an error.
            if field == "range":
                changes["min_range"] = min(building_type.min_range, value)
            elif field == "min_range":
                changes["range"] = max(building_type.range, value)
            self._set_building(name, changes)

    def _set_building(self, name: str, changes: dict[str, float]) -> None:
        self._edit(lambda scenario: editing.change_building_type(scenario, name, **changes))
