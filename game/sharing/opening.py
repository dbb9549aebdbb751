"""Opens a pasted code or a file that holds one. A result is checked first, and the player is told how it came out."""

import time
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from engine.kernels.preparation import prepare
from engine.scenario import ScenarioError
from engine.sharing.checking import ResultCheck, Verdict
from engine.sharing.codes import decode
from engine.sharing.envelope import MARKER, NoCode
from engine.sharing.files import read_code_file
from engine.sharing.model import Shared, SharedLevel
from game.sharing import clipboard, messages
from game.tab import Host
from game.ui import theme, widgets
from game.ui.dialogs import entered

_CHECK_SECONDS_PER_FRAME = 0.04
_REFUSED = "That code cannot be opened"
_VERDICT_COLOURS = {Verdict.CONFIRMED: palette.GOOD, Verdict.OTHER_RELEASE: palette.WARNING, Verdict.WRONG: palette.BAD}


def paste_code(host: Host) -> None:
    """Open the code that is on the clipboard."""
    open_pasted_text(host, clipboard.pasted())


def open_pasted_text(host: Host, text: str) -> None:
    try:
        _open(host, decode(text))
    except NoCode:
        host.dialogs.alert("There is no code on the clipboard", f"Copy one first. A code begins with {MARKER}.")
    except ScenarioError as error:
        host.dialogs.alert(_REFUSED, messages.as_sentence(error))


def open_code_file(host: Host, path: Path) -> None:
    try:
        _open(host, read_code_file(path))
    except ScenarioError as error:
        host.dialogs.alert("That file cannot be opened", str(error))


def _open(host: Host, shared: Shared) -> None:
    if shared.finishes:
        host.dialogs.open("Replaying the battle", _progress_dialog(host, shared))
    else:
        host.inbox.deliver(shared)


def _progress_dialog(host: Host, shared: Shared) -> Callable[[], bool]:
    check = ResultCheck(shared)
    kernels = prepare(*check.kernel_packages)
    steps = check.steps()
    progress = 0.0

    def body() -> bool:
        nonlocal progress
        deadline = time.perf_counter() + _CHECK_SECONDS_PER_FRAME
        if kernels.done:
            for progress in steps:  # noqa: B007 (it is shown below)
                if time.perf_counter() > deadline:
                    break
            else:
                host.dialogs.open(messages.VERDICT_TITLES[check.verdict], lambda: _verdict(host, shared, check))
                return True
        widgets.paragraph(widgets.literal(shared.name) if kernels.done else "Compiling for this computer…")
        imgui.progress_bar(progress if kernels.done else kernels.share, (-1, 14), "")
        return widgets.button("Cancel", width=110)

    return body


def _verdict(host: Host, shared: Shared, check: ResultCheck) -> bool:
    """The body of the dialog that compares the code's result with the replay's."""
    widgets.paragraph(widgets.literal(f"{messages.describe_kind(shared)}: {shared.name}"))
    if check.verdict is not Verdict.CONFIRMED:
        widgets.text("The code says", palette.TEXT_DIM)
        widgets.paragraph("\n".join(messages.describe_finishes(shared, shared.finishes)))
        widgets.text("The replay says", palette.TEXT_DIM)
    with theme.bold(20):
        lines = messages.describe_finishes(shared, check.finishes)
        widgets.paragraph("\n".join(lines), _VERDICT_COLOURS[check.verdict])
    widgets.paragraph(messages.explain_verdict(shared, check.verdict), palette.TEXT_DIM)
    imgui.dummy((0, 4))
    if widgets.button("Watch it", highlighted=True, width=110) or entered():
        host.inbox.deliver(shared)
        return True
    imgui.same_line()
    if isinstance(shared, SharedLevel):
        if widgets.button("Try to beat it"):
            host.inbox.deliver(SharedLevel(shared.level))
            return True
        imgui.same_line()
    return widgets.button("Close", width=110)
