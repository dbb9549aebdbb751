import pytest
from msgspec.structs import replace
from PIL import Image

from engine.battle import Battle
from engine.challenges.catalogue import built_in
from engine.scenario import load
from engine.sharing.codes import decode, encode
from engine.sharing.model import Finish, SharedLevel, SharedMap


def paste(player, text):
    """Paste, and wait for any replay."""
    player.window.set_clipboard_text(text)
    player.press("ctrl+v")
    finish_work(player)


def finish_work(player):
    player.wait(3)
    while player.dialogs.title in ("Replaying the battle", "Timing the rivals"):
        player.wait()
    player.wait()


def test_a_result_goes_through_the_clipboard_and_through_its_card(start, tmp_path):
    player = start()
    player.wait(3, 0.25)
    player.drag(player.cell(2, 2))
    player.finish()
    played = player.session.scenario
    seconds = [battle.seconds for battle in player.session.battles]
    player.press("ctrl+shift+c")
    code = player.window.get_clipboard_text()
    assert [finish.seconds for finish in decode(code).finishes] == seconds
    player.click("Save the picture…")
    player.enter(str(tmp_path / "card"))
    player.click("Done", "maps", "Maze")
    with Image.open(tmp_path / "card.png") as card:
        assert card.size == (1200, 630) and card.getpixel((380, 100)) != card.getpixel((2, 2))
    player.visit("Lab")
    paste(player, f"> {code[:50]}\n> {code[50:]}")
    assert player.dialogs.title == "The result is confirmed"
    player.click("Watch it")
    assert player.window.shell.tab is player.tab and player.session.scenario == played
    player.drop(tmp_path / "card.png")
    assert player.dialogs.title in ("Replaying the battle", "The result is confirmed")


def test_a_pasted_map_asks_before_it_replaces_work_and_a_bad_code_changes_nothing(start):
    player = start()
    player.change_the_map()
    drawn = player.session.scenario
    odd = replace(load("maze"), name="##%s\n" + "城W" * 90)
    code = encode(SharedMap(odd))
    for text, title in (("hello", "There is no code on the clipboard"), (code[:99], "That code cannot be opened")):
        paste(player, text)
        assert (player.dialogs.title, player.session.scenario) == (title, drawn)
        player.press("enter")
    paste(player, code)
    player.click("Discard")
    player.press("ctrl+shift+c")
    assert player.session.scenario == odd and player.window.get_clipboard_text() == code


def test_a_false_time_is_called_so_and_watched_under_its_own_planners(start):
    player = start()
    true_ticks = Battle(load("maze"), "solo").run().ticks
    paste(player, encode(SharedMap(load("maze"), ("solo", "solo"), (Finish("won", true_ticks - 1),) * 2)))
    assert player.dialogs.title == "The result does not hold"
    player.press("enter")
    assert [battle.planner_name for battle in player.session.battles] == ["solo", "solo"]


@pytest.mark.parametrize(("tool", "opens_code"), [("9", False), ("1", True)])
def test_a_copied_region_is_pasted_while_the_copy_tool_is_out(start, tool, opens_code):
    player = start()
    player.press("9")
    player.drag(player.cell(14, 5), player.cell(14, 7))
    player.press("ctrl+c")
    player.press(tool)
    paste(player, encode(SharedMap(load("maze"))))
    assert (player.session.scenario == load("maze"), player.tab.tools.pasting) == (opens_code, not opens_code)


@pytest.mark.parametrize("level_id", ["mind-the-gap", "first-raid"])
def test_a_levels_result_is_checked_and_watched_and_earns_the_watcher_nothing(start, level_id):
    level = built_in(level_id)
    player = start()
    tab = player.visit("Challenges").inner
    tab.open_level(level, level.solution).play.load(level.solution)
    while not tab.verdict:
        player.press("enter")
    result = tab.screen.play.result
    player.click("Share")
    code = player.window.get_clipboard_text()
    player.click("Done", "Levels", "Sandbox")
    tab.progress.records.clear()
    paste(player, code)
    assert player.dialogs.title == "The result is confirmed"
    player.click("Watch it")
    finish_work(player)
    assert player.window.shell.tab.inner is tab
    while not tab.verdict:
        player.press("enter")
    assert (tab.screen.play.result, tab.progress.records) == (result, {})


def test_a_level_that_is_not_built_in_opens_with_its_build_before_its_tab_has_ever_been_open(start):
    level = built_in("mind-the-gap")
    own = replace(level, scenario=replace(level.scenario, name="##mine %s"))
    player = start()
    paste(player, encode(SharedLevel(own, level.solution)))
    play = player.window.shell.tab.inner.screen.play
    assert (play.level.scenario, set(play.attempt.pieces)) == (own.scenario, set(level.solution.pieces))
