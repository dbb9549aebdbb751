"""What a tab shows while its kernels compile."""

from imgui_bundle import imgui

from assets_code import palette
from game.lab.errand import Errand
from game.render.camera import Box
from game.ui import theme, widgets

WAITING_FRAME_SECONDS = 1 / 20
"""While kernels compile, frames would only take the interpreter from them."""


def show_progress(box: Box, warming: Errand, name: str, steps: int) -> None:
    middle, top, started = box.left + box.width / 2, box.top + box.height / 2 - 80, len(warming.steps)
    with theme.bold(28):
        widgets.centred(
            f"Could not start {name}" if warming.error else f"Preparing {name}", middle, top, palette.ACCENT
        )
    if warming.error:
        widgets.pill(repr(warming.error), middle, top + 130, box.width)
        return
    widgets.centred("The first visit compiles its code for this computer.", middle, top + 46, palette.TEXT)
    imgui.set_cursor_screen_pos((middle - 200, top + 80))
    imgui.push_style_color(imgui.Col_.frame_bg, theme.vector(palette.PANEL_LIGHT))
    imgui.progress_bar(started / (steps + 1), (400, 12), "")
    imgui.pop_style_color()
    step = f"{warming.steps[started - 1]} ({started} of {steps})" if started else ""
    widgets.centred(step + " " + "·" * (1 + int(imgui.get_time() * 2) % 3), middle, top + 102, palette.TEXT_DIM)
