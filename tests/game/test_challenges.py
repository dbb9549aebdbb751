"""The Challenges tab, played through the real window."""

from engine.challenges.catalogue import LEVEL_IDS, built_in
from engine.challenges.progress import Progress
from tests.support.levels import HOLD_TEXT, STORM_TEXT


def challenges(start, size=(1024, 640)):
    player = start(size=size)
    return player, player.visit("Challenges").inner


def place(tab, cell):
    board = tab.screen.board
    return board.camera.to_screen(board.box, cell[0] + 0.5, cell[1] + 0.5)


def follow_guide(player, tab):
    """Click whatever the map marks, as a player who has read nothing would."""
    while step := tab.screen._next_step():
        player.drag(place(tab, step.cell))


def skip_to_verdict(player):
    player.press("enter")
    player.wait(2, 0.5)


def test_the_first_start_offers_the_tutorial_and_the_sandbox_once(start):
    player, tab = challenges(start)
    assert "tutorial" in player.places and not player.window.settings.tutorial_offered
    player.click("sandbox")
    settings = player.window.settings
    assert (player.window.shell.tab.title, settings.last_tab, settings.tutorial_offered) == ("Sandbox", "Sandbox", True)
    player.visit("Challenges")
    player.click("weak-gate")
    assert tab.screen.play.level.id == "weak-gate"


def test_the_tutorial_is_won_by_following_its_marks(start, home):
    player, tab = challenges(start)
    player.click("tutorial")
    cells = [(piece.x, piece.y) for piece in tab.screen._missing_pieces()]
    before = tab.screen.play.forecast.result.ticks
    player.drag(place(tab, cells[0]), place(tab, cells[-1]))
    assert tab.screen.play.forecast.result.ticks > before
    skip_to_verdict(player)
    player.click("next")

    ways = tab.screen.play.ways
    assert ways.through.result.ticks < ways.around.result.ticks
    player.drag(player.at("strength", 0.02), player.at("strength", 0.9))
    ways = tab.screen.play.ways
    assert ways.through.result.ticks > ways.around.result.ticks
    skip_to_verdict(player)
    player.click("next")

    player.drag(place(tab, tab.screen._next_step().cell))
    player.drag(place(tab, (5, 2)))  # A stray click, which the guide has the player take back.
    follow_guide(player, tab)
    skip_to_verdict(player)
    player.click("next")

    follow_guide(player, tab)
    player.press("enter")
    assert tab.screen.play.is_paused and tab.verdict is None
    follow_guide(player, tab)
    skip_to_verdict(player)
    assert [Progress(home).stars(level_id) for level_id in LEVEL_IDS[:5]] == [3, 3, 3, 3, 0]

    player.press("escape")
    player.click("mind-the-gap")
    assert set(tab.screen.play.attempt.pieces) == set(built_in("mind-the-gap").solution.pieces)


def test_a_replay_and_a_players_own_level_earn_nothing(start, home, tmp_path):
    player, tab = challenges(start)
    level = built_in("two-fronts")
    tab.open_level(level).play.watch(level.solution)
    skip_to_verdict(player)
    assert tab.verdict.stars == 3
    (tmp_path / "weak-gate.toml").write_text(HOLD_TEXT)
    player.drop(tmp_path / "weak-gate.toml")
    player.press("2")
    player.drag(place(tab, (7, 3)))
    skip_to_verdict(player)
    assert tab.verdict.stars == 3 and not Progress(home).records


def test_a_bad_file_is_reported_and_odd_text_and_shapes_do_no_harm(start, tmp_path):
    player, tab = challenges(start, (700, 560))
    (tmp_path / "bad.toml").write_text(STORM_TEXT.replace('"storm"', '"strom"'))
    player.drop(tmp_path / "bad.toml")
    assert player.dialogs.title == "The level was not opened"
    player.press("enter")
    words = "a##b %s%n\\n ж城"
    for text in (HOLD_TEXT, STORM_TEXT):
        odd = text.replace('"even"', f'"{words}"').replace("types.even", f'types."{words}"')
        (tmp_path / "odd.toml").write_text(f'name = "{words}"\n{odd}', encoding="utf-8")
        player.drop(tmp_path / "odd.toml")
        player.drag(place(tab, (0, 0)))
        player.press("h")
        player.wait(2, 0.5)
        assert player.window.caption == "a##b %s%n  ж城 - Breachline"
