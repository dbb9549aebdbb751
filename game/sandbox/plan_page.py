"""The Plan page: the army's forecast finish, and a Gantt chart of who hits what and when."""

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
from game.ui.plurals import counted
from game.ui.theme import packed

_ROW_HEIGHT = 18
_LABEL_WIDTH = 84
_MAX_POINTS = 48
_MIN_CHART_HEIGHT = 44
_CHART_KEY = (
    "A colour is a group. A numbered bar is that building on the map, and is hollow if the building is optional. "
    "A thin one is a wall."
)
_AXIS_STEPS_SECONDS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600)


class PlanPage:
    """The cards of the Plan page. Each public method fills one card."""

    def __init__(self, panels: Sequence[Panel], settings: Settings, thinking_slider: Callable[[], None]) -> None:
        self._panels = panels
        self._settings = settings
        self._thinking_slider = thinking_slider

    def _shown_plan(self) -> tuple[Panel, Schedule] | None:
        """Return the rightmost panel that has a plan to show, with that plan."""
        if self._settings.debug:
            for panel in reversed(self._panels):
                if panel.tracker.schedule:
                    return panel, panel.tracker.schedule
        return None

    def forecast(self) -> None:
        """Show the forecast finish, and a graph of how it has changed."""
        if planned := self._shown_plan():
            panel, schedule = planned
            battle = panel.battle
            agenda = schedule.agenda
            widgets.heading(f"{widgets.literal(battle.planner_name)}: {messages.describe_forecast(battle, agenda)}")
            self._thinking_slider()
            if schedule.optional and not battle.outcome:
                widgets.paragraph(widgets.literal(schedule.optional))
            if not agenda.cannot_win:
                _draw_history(agenda, battle.seconds)
            elif not battle.outcome:
                widgets.paragraph(widgets.literal(schedule.harm))
            return
        widgets.heading("The army's plan")
        self._thinking_slider()
        if not self._settings.debug:
            self._settings.debug = widgets.button(f"{icons.DEBUG}  Show the plan")
        else:
            widgets.paragraph("Choose army above a panel, and play the battle.", palette.TEXT_DIM)

    def gantt(self) -> None:
        """Show a chart with rows for each group and a bar for each of its tasks."""
        planned = self._shown_plan()
        if not planned or planned[0].battle.outcome:
            widgets.paragraph("While army fights, this shows who hits what, and when.", palette.TEXT_DIM)
            return
        panel, schedule = planned
        if not schedule.rows:
            widgets.paragraph("No wall or building is forecast to fall.", palette.TEXT_DIM)
            return
        left, top = widgets.cursor()
        width = imgui.get_content_region_avail().x
        axis = Box(left + _LABEL_WIDTH, top, max(width - _LABEL_WIDTH - 16, 1), _ROW_HEIGHT)
        with theme.bold(13):
            widgets.text(counted(schedule.group_count, "group"), palette.ACCENT)
            widgets.tooltip(_CHART_KEY)
            _draw_axis(schedule, axis)
            imgui.begin_child("rows")
            clipper = imgui.ListClipper()
            clipper.begin(len(schedule.rows), _ROW_HEIGHT)
            imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
            hovered_task = None
            while clipper.step():
                for row in schedule.rows[clipper.display_start : clipper.display_end]:
                    hovered_task = _draw_row(schedule, axis, *row) or hovered_task
            imgui.pop_style_var()
            now = _time_to_x(schedule, axis, panel.battle.seconds)
            bottom = widgets.cursor()[1]
            imgui.get_window_draw_list().add_rect_filled((now - 1, top), (now + 1, bottom), packed(palette.CREAM))
            imgui.end_child()
        if hovered_task:
            panel.highlighted_target = hovered_task.target
            imgui.begin_tooltip()
            target = schedule.targets.get(hovered_task.target)
            widgets.text(widgets.literal(messages.describe_task(target.name if target else "the wall", hovered_task)))
            imgui.end_tooltip()


def _time_to_x(schedule: Schedule, axis: Box, seconds: float) -> float:
    return axis.left + axis.width * min(max(seconds - schedule.begins, 0) / (schedule.ends - schedule.begins), 1)


def _draw_axis(schedule: Schedule, axis: Box) -> None:
    min_step_seconds = (schedule.ends - schedule.begins) * 56 / axis.width
    step = next((step for step in _AXIS_STEPS_SECONDS if step >= min_step_seconds), math.ceil(min_step_seconds))
    draw_list = imgui.get_window_draw_list()
    for seconds in range(math.ceil(schedule.begins / step) * step, int(schedule.ends) + 1, step):
        x = round(_time_to_x(schedule, axis, seconds))
        draw_list.add_rect_filled((x, axis.top + 2), (x + 1, axis.bottom), packed(palette.BORDER))
        if x + 20 < axis.right:
            draw_list.add_text((x + 4, axis.top), packed(palette.TEXT_DIM), f"{seconds} s")


def _draw_row(schedule: Schedule, axis: Box, group: int, units: int, tasks: list[Task]) -> Task | None:
    """Draw one row, and return the task under the pointer, if any."""
    draw_list = imgui.get_window_draw_list()
    left, top = widgets.cursor()
    colour = palette.group_colour(group)
    imgui.dummy((axis.right - left, _ROW_HEIGHT))
    mouse_x = imgui.get_io().mouse_pos.x if imgui.is_item_hovered() else -math.inf
    hovered_task = None
    fill = packed(colour)
    draw_list.add_rect_filled((left, top + 3), (left + 10, top + 13), fill)
    draw_list.add_text((left + 15, top + 1), packed(palette.TEXT), counted(units, "unit"))
    for task in tasks:
        target = schedule.targets.get(task.target)
        end = _time_to_x(schedule, axis, task.ends)
        start = min(_time_to_x(schedule, axis, task.begins), end - 3)
        inset = 0 if target else 5
        is_hollow = bool(target and not target.required)
        text_colour = packed(palette.TEXT if is_hollow else palette.ink_on(colour))
        draw_list.add_rect_filled((start, top + inset), (end - 1, top + 16 - inset), fill)
        if is_hollow and end - start > 6:
            draw_list.add_rect_filled((start + 2, top + 2), (end - 3, top + 14), packed(palette.PANEL))
        if target:
            number = str(target.number)
            if end - start > 7 * len(number) + 2:
                draw_list.add_text(((start + end - 1) / 2 - 3.3 * len(number), top + 1), text_colour, number)
            elif task is tasks[-1]:
                draw_list.add_text((end + 3, top + 1), packed(palette.TEXT), number)
        if start - 2 <= mouse_x <= end:
            hovered_task = task
    return hovered_task


def _draw_history(agenda: Agenda, now: float) -> None:
    """Draw the forecast finish against the battle's clock, as a step graph."""
    if not agenda.history:
        return
    points = [*agenda.history[:: 1 + len(agenda.history) // _MAX_POINTS], agenda.history[-1]]
    left, top = widgets.cursor()
    available = imgui.get_content_region_avail()
    draw_list = imgui.get_window_draw_list()
    box = Box(left + 52, top + 6, available.x - 56, max(available.y, _MIN_CHART_HEIGHT) - 26)
    imgui.dummy((available.x, box.height + 24))
    low = min(finish for _, finish in points)
    high = max(finish for _, finish in points)
    x_scale = box.width / max(now, points[-1][0], 1e-3)
    y_scale = box.height / max(high - low, 1e-3)
    line: list[imgui.ImVec2Like] = []
    for (clock, finish), until in zip(points, [*(clock for clock, _ in points[1:]), math.inf], strict=True):
        y = box.bottom - (finish - low) * y_scale
        line += [(box.left + clock * x_scale, y), (min(box.left + until * x_scale, box.right), y)]
    for start, end in itertools.pairwise(line):
        draw_list.add_line(start, end, packed(palette.GOOD), 2)
    with theme.bold(13):
        dim = packed(palette.TEXT_DIM)
        draw_list.add_text((left, box.bottom - 7), dim, messages.format_seconds(low))
        if high > low:
            draw_list.add_text((left, box.top - 6), dim, messages.format_seconds(high))
        draw_list.add_text(
            (box.left, box.bottom + 6), dim, f"The forecast, from the start to {messages.format_seconds(now)}"
        )
