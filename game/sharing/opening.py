"""Opens a pasted code or a file that holds one. A result is checked first, and the player is told how it came out."""

from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from engine.scenario import ScenarioError
from engine.sharing.checking import ResultCheck, Verdict
from engine.sharing.codes import decode
from engine.sharing.envelope import MARKER, NoCode
from engine.sharing.files import read_code_file
from engine.sharing.model import Shared, SharedLevel
from game.sharing import messages
from game.sharing.progress_dialog import show_progress
from game.tab import Host
from game.ui import theme, widgets
from game.ui.dialogs import entered

_REFUSED = "That code cannot be opened"
_VERDICT_COLOURS = {Verdict.CONFIRMED: palette.GOOD, Verdict.OTHER_RELEASE: palette.WARNING, Verdict.WRONG: palette.BAD}


def paste_code(host: Host) -> None:
    """Open the code that is on the clipboard."""
    open_pasted_text(host, imgui.get_clipboard_text())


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
    if not shared.finishes:
        host.inbox.deliver(shared)
        return
    check = ResultCheck(shared)

    def show_verdict(_: None) -> None:
        host.dialogs.open(messages.VERDICT_TITLES[check.verdict], lambda: _verdict(host, shared, check))

    show_progress(host.dialogs, "Replaying the battle", shared.name, check.steps(), show_verdict, check.kernel_packages)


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
