"""Modal dialogs, and notices that disappear by themselves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from imgui_bundle import imgui

from assets_code import palette
from game.ui import theme, widgets

_FLAGS = imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_title_bar


@dataclass(eq=False)
class _Dialog:
    title: str
    body: Callable[[], bool]
    width: float
    escapable: bool


class Dialogs:
    """A stack of modal dialogs, of which only the newest shows, and the current notice."""

    def __init__(self) -> None:
        self._stack: list[_Dialog] = []
        self._shown: _Dialog | None = None
        self.notice = ""
        self._notice_until = 0.0
        self._notice_bottom: float | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._stack)

    @property
    def title(self) -> str | None:
        """The title of the dialog in front, if there is one."""
        return self._stack[-1].title if self._stack else None

    def open(self, title: str, body: Callable[[], bool], width: float = 460, escapable: bool = True) -> None:
        """Open a dialog, unless it is already in front.

        `body` builds it in each frame, and returns True to close it.
        """
        if title != self.title:
            self._stack.append(_Dialog(title, body, width, escapable))

    def ask(
        self, title: str, message: str, answers: Mapping[str, Callable[[], object] | None], escapable: bool = True
    ) -> None:
        """Show a message with a button for each answer. Enter chooses the first, and Escape chooses none."""

        def body() -> bool:
            widgets.paragraph(widgets.literal(message))
            imgui.dummy((0, 4))
            for index, (answer, action) in enumerate(answers.items()):
                if widgets.button(answer, highlighted=index == 0, width=110) or (index == 0 and entered()):
                    if action:
                        action()
                    return True
                imgui.same_line()
            return False

        self.open(title, body, escapable=escapable)

    def alert(self, title: str, message: str) -> None:
        """Show a message with an OK button."""
        self.ask(title, message, {"OK": None})

    def notify(self, message: str, seconds: float = 3.5) -> None:
        """Show a notice at the bottom of the window for a few seconds."""
        self.notice = widgets.literal(message)
        self._notice_until = imgui.get_time() + seconds

    def keep_notice_above(self, y: float) -> None:
        """Raise the notice in this frame, for a tab that has controls along the bottom of the window."""
        self._notice_bottom = y

    def show(self) -> None:
        """Build the notice and the dialog in front. Call this last in each frame."""
        size = imgui.get_io().display_size
        if imgui.get_time() < self._notice_until:
            layer = imgui.get_foreground_draw_list()
            bottom = self._notice_bottom or size.y - 24
            widgets.pill(self.notice, size.x / 2, bottom, size.x - 40, palette.CREAM, palette.INK, 9, layer)
        self._notice_bottom = None
        if not self._stack:
            return
        dialog = self._stack[-1]
        name = f"dialog {dialog.title}"  # ImGui keeps a window for every name that it has seen.
        if dialog is not self._shown:
            imgui.open_popup(name)
        self._shown = dialog
        width = min(dialog.width, size.x - 24)
        imgui.set_next_window_pos((size.x / 2, size.y / 2), imgui.Cond_.always, (0.5, 0.5))
        imgui.set_next_window_size_constraints((width, 0), (width, size.y - 24))
        imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(20, 16))
        visible = imgui.begin_popup_modal(name, None, _FLAGS | imgui.WindowFlags_.always_auto_resize)[0]
        imgui.pop_style_var()
        if not visible:
            self._shown = None
            return
        with theme.bold(21):
            widgets.text(dialog.title, palette.ACCENT)
        imgui.dummy((0, 2))
        if dialog.body() or (dialog.escapable and imgui.is_key_pressed(imgui.Key.escape, False)):
            self._stack.remove(dialog)
            self._shown = None
            imgui.close_current_popup()
        imgui.end_popup()


def entered() -> bool:
    """Whether Enter was pressed in this dialog, and not in the one that opened it."""
    pressed = imgui.is_key_pressed(imgui.Key.enter, False) or imgui.is_key_pressed(imgui.Key.keypad_enter, False)
    return pressed and not imgui.is_window_appearing()
