"""The cards for a plan of the whole battle: its forecast finish, and a Gantt chart of who hits what and when."""

import itertools
import math
from collections.abc import Callable, Sequence

from imgui_bundle import imgui

from assets_code import palette
from engine.planners.protocol import Agenda, Task
from game.render.camera import Box
from game.sandbox import messages
from game.sandbox.panel import Panel
from game.sandbox.schedule import Schedule
from game.settings import Settings
from game.ui import icons, theme, widgets
from game.ui.theme import packed
from game.ui.words import counted

_ROW_HEIGHT = 18
_LABEL_WIDTH = 84
_MOST_POINTS = 48
_LEAST_CHART_HEIGHT = 44
_AXIS_STEPS_SECONDS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600)


class PlanCards:
    def __init__(self, panels: Sequence[Panel], settings: Settings, thinking: Callable[[], None]) -> None:
        self._panels = panels
        self._settings = settings
        self._thinking = thinking

    def _planned(self) -> tuple[Panel, Schedule] | None:
        shown = reversed(self._panels) if self._settings.debug else ()
        return next(((panel, plan) for panel in shown if (plan := panel.follower.schedule)), None)

    def forecast(self) -> None:
        if planned := self._planned():
            battle = planned[0].battle
            agenda = planned[1].agenda
            widgets.heading(f"{widgets.literal(battle.planner_name)}: {messages.forecast(battle, agenda)}")
            self._thinking()
            _history(agenda, battle.seconds)
            return
        widgets.heading("The army's plan")
        self._thinking()
        if not self._settings.debug:
            self._settings.debug = widgets.button(f"{icons.DEBUG}  Show the plan")
        else:
            widgets.paragraph("Choose army above a panel, and play the battle.", palette.TEXT_DIM)

    def gantt(self) -> None:
        planned = self._planned()
        if not planned or not planned[1].rows or planned[0].battle.outcome:
            widgets.paragraph("While army fights, this shows who hits what, and when.", palette.TEXT_DIM)
            return
        panel, schedule = planned
        left, top = widgets.cursor()
        width = imgui.get_content_region_avail().x
        axis = Box(left + _LABEL_WIDTH, top, max(width - _LABEL_WIDTH - 16, 1), _ROW_HEIGHT)
        with theme.bold(13):
            widgets.text(counted(len(schedule.rows), "group"), palette.ACCENT)
            widgets.tooltip("A row is a group. A numbered bar is a building, as on the map, and a thin one is a wall.")
            _axis(schedule, axis)
            imgui.begin_child("rows")
            clipper = imgui.ListClipper()
            clipper.begin(len(schedule.rows), _ROW_HEIGHT)
            imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
            pointed = None
            while clipper.step():
                for row in schedule.rows[clipper.display_start : clipper.display_end]:
                    pointed = _row(schedule, axis, *row) or pointed
            imgui.pop_style_var()
            now = _x_of(schedule, axis, panel.battle.seconds)
            bottom = widgets.cursor()[1]
            imgui.get_window_draw_list().add_rect_filled((now - 1, top), (now + 1, bottom), packed(palette.CREAM))
            imgui.end_child()
        if pointed:
            panel.pointed = pointed.target
            imgui.begin_tooltip()
            widgets.text(widgets.literal(messages.task_words(panel.battle, pointed)))
            imgui.end_tooltip()


def _x_of(schedule: Schedule, axis: Box, seconds: float) -> float:
    return axis.left + axis.width * min(max(seconds - schedule.begins, 0) / (schedule.ends - schedule.begins), 1)


def _axis(schedule: Schedule, axis: Box) -> None:
    least = (schedule.ends - schedule.begins) * 56 / axis.width
    step = next((s for s in _AXIS_STEPS_SECONDS if s >= least), math.ceil(least))
    draw = imgui.get_window_draw_list()
    for seconds in range(math.ceil(schedule.begins / step) * step, int(schedule.ends) + 1, step):
        x = round(_x_of(schedule, axis, seconds))
        draw.add_rect_filled((x, axis.top + 2), (x + 1, axis.bottom), packed(palette.BORDER))
        if x + 20 < axis.right:
            draw.add_text((x + 4, axis.top), packed(palette.TEXT_DIM), f"{seconds} s")


def _row(schedule: Schedule, axis: Box, group: int, units: int, tasks: list[Task]) -> Task | None:
    """Returns the task under the pointer."""
    draw = imgui.get_window_draw_list()
    left, top = widgets.cursor()
    colour = palette.group_colour(group)
    imgui.dummy((axis.right - left, _ROW_HEIGHT))
    mouse_x = imgui.get_io().mouse_pos.x if imgui.is_item_hovered() else -math.inf
    pointed = None
    fill = packed(colour)
    ink = packed(palette.ink_on(colour))
    draw.add_rect_filled((left, top + 3), (left + 10, top + 13), fill)
    draw.add_text((left + 15, top + 1), packed(palette.TEXT), counted(units, "unit"))
    for task in tasks:
        target = schedule.targets.get(task.target)
        end = _x_of(schedule, axis, task.ends)
        start = min(_x_of(schedule, axis, task.begins), end - 3)
        inset = 0 if target else 5
        draw.add_rect_filled((start, top + inset), (end - 1, top + 16 - inset), fill)
        if target and end - start > 7 * len(number := str(target.number)) + 2:
            draw.add_text(((start + end - 1) / 2 - 3.3 * len(number), top + 1), ink, number)
        elif target and task is tasks[-1]:
            draw.add_text((end + 3, top + 1), packed(palette.TEXT), str(target.number))
        if start - 2 <= mouse_x <= end:
            pointed = task
    return pointed


def _history(agenda: Agenda, now: float) -> None:
    """The forecast finish against the battle's clock, as steps."""
    if not agenda.history:
        return
    points = [*agenda.history[:: 1 + len(agenda.history) // _MOST_POINTS], agenda.history[-1]]
    left, top = widgets.cursor()
    room = imgui.get_content_region_avail()
    draw = imgui.get_window_draw_list()
    box = Box(left + 52, top + 6, room.x - 56, max(room.y, _LEAST_CHART_HEIGHT) - 26)
    imgui.dummy((room.x, box.height + 24))
    low = min(finish for _, finish in points)
    high = max(finish for _, finish in points)
    across, down = box.width / max(now, points[-1][0], 1e-3), box.height / max(high - low, 1e-3)
    line: list[imgui.ImVec2Like] = []
    for (clock, finish), until in zip(points, [*(clock for clock, _ in points[1:]), math.inf], strict=True):
        y = box.bottom - (finish - low) * down
        line += [(box.left + clock * across, y), (min(box.left + until * across, box.right), y)]
    for start, end in itertools.pairwise(line):
        draw.add_line(start, end, packed(palette.GOOD), 2)
    with theme.bold(13):
        dim = packed(palette.TEXT_DIM)
        draw.add_text((left, box.bottom - 7), dim, messages.seconds(low))
        if high > low:
            draw.add_text((left, box.top - 6), dim, messages.seconds(high))
        draw.add_text((box.left, box.bottom + 6), dim, f"The forecast, from the start to {messages.seconds(now)}")
