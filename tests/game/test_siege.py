"""Siege, played through the real window."""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from engine.scenario import editing, save
from engine.siege import saves
from engine.siege.campaign import new_campaign
from engine.siege.fight import Fight, FightOptions
from engine.siege.maps import river_map
from engine.siege.state import COMMANDER
from engine.siege.upgrades import offered_upgrades
from game.cli.profile import _measure_siege
from game.siege.overlay_drawing import _MAX_PATHS, _is_sampled
from game.siege.saves import SiegeSaves
from game.siege.session import Phase, Session
from tests.support.samples import SAVED
from tests.support.sieges import built_by, campaign_at, run


def open_siege(start, **options):
    player = start(**options)
    player.click("Siege")
    player.wait(4)
    return player, player.window.shell.tab.inner


def screen_point(tab, x, y):
    return tab.pane.camera.to_screen(tab.pane.box, x + 0.5, y + 0.5)


def finish_wave(player, session):
    while not session.fight.outcome:
        session.fight.step()
    player.wait(10, 0.25)


def assert_inside(player, size, *names):
    for name in names:
        left, top, right, bottom = player.places[name]
        assert 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1], name


@pytest.mark.parametrize("size", [(1400, 800), (1024, 640), (700, 560)])
def test_building_a_wave_its_debrief_and_coming_back(start, size):
    player, tab = open_siege(start, size=size)
    session = tab.session
    player.click("New game", "Wood")
    player.drag(screen_point(tab, 32, 7), screen_point(tab, 46, 21))
    player.press("a")
    player.drag(screen_point(tab, 46, 14))
    player.press("d")
    player.drag(screen_point(tab, 30, 13), screen_point(tab, 31, 15))
    for key, y in (("c", 11.5), ("c", 16.5), ("b", 18.5), ("c", 9.5)):
        player.press(key)
        player.drag(screen_point(tab, 36.5, y))
    player.press("ctrl+z")
    assert session.campaign.gold == 400 - 56 - 8 - 6 * 2 - 2 * 70 - 100
    assert [(gun.type, gun.y) for gun in session.campaign.map.buildings[3:]] == [
        ("cannon", 11),
        ("cannon", 16),
        ("mortar", 18),
    ]
    player.drag(screen_point(tab, 17, 8))
    assert "cannot build" in player.dialogs.notice
    assert player.places["undo purchase"][2] < player.places["drawer"][0]
    player.click("start wave")
    assert player.places["faster"][2] < player.places["drawer"][0]
    finish_wave(player, session)
    assert (session.phase, session.campaign.wave) == (Phase.DEBRIEF, 1)
    assert_inside(player, size, "upgrade 1", "upgrade 3")
    offer = offered_upgrades(session.campaign)

    player, reopened = open_siege(start)
    player.click("continue")
    assert (reopened.session.phase, reopened.session.campaign) == (Phase.DEBRIEF, session.campaign)
    player.click("upgrade 2")
    assert (reopened.session.phase, reopened.session.campaign.upgrades) == (Phase.BUILD, (offer[1],))
    assert reopened.session.is_ranked


def test_every_key_of_a_wave(start):
    player, tab = open_siege(start)
    session = tab.session
    player.click("New game")
    player.press("space")
    siege = session.fight.siege
    player.drag(screen_point(tab, 30, 10))
    for key in "qwelgk":
        player.press(key)
    assert session.is_ranked
    for key in "pt":
        player.press(key)
    player.wait(8, 0.25)
    assert [cast.name for cast in session.fight.abilities.casts] == ["slam", "volley", "rally"]
    assert tab.builder.tool.name == "wood"
    assert siege.formation == 2
    assert siege.guarding
    assert siege.bodies.kinematic
    assert siege.decisions.predictable
    assert siege.world.troops.count > 300
    assert siege.bodies.x[COMMANDER] < 33
    assert tab.drawer.is_open
    assert not session.is_ranked
    player.press("escape")
    tick = siege.world.tick
    for key in "1234567":
        before = np.asarray(player.window.screenshot())[200:700, :1100]
        player.press(key)
        assert (np.asarray(player.window.screenshot())[200:700, :1100] != before).any() or key == "6"  # no gun stands
        player.press(key)
    player.press("h")
    assert player.dialogs.title == "How to play Siege"
    player.press("escape")
    assert (session.paused, siege.world.tick) == (True, tick)
    player.click("Resume")
    player.wait(4)
    assert siege.world.tick > tick


def test_no_key_has_two_jobs_at_once(start):
    _, tab = open_siege(start)
    for left_out in ("Between waves", "In a wave"):
        keys = [shortcut.keys for shortcut in tab.shortcuts if shortcut.group != left_out] + ["M"]  # M mutes.
        assert len(keys) == len(set(keys))


def test_the_volleys_button_waits_for_a_click_on_the_map(start):
    player, tab = open_siege(start)
    player.click("New game", "start wave", "volley")
    player.drag(screen_point(tab, 31, 12))
    (cast,) = tab.session.fight.abilities.casts
    assert (cast.x, cast.y) == pytest.approx((31.5, 12.5), abs=0.1)
    assert tab.session.fight.siege.bodies.x[COMMANDER] == 36.5


def test_a_drag_or_an_aim_that_was_not_finished_does_not_outlast_its_phase(start):
    player, tab = open_siege(start)
    tab.begin(built_by("cannons", campaign_at("easy")))
    tab.builder.drag_start = (30, 10)
    player.press("space")
    player.click("volley")
    assert (tab.builder.drag_start, tab.orders.aiming) == (None, "volley")
    finish_wave(player, tab.session)
    assert (tab.session.phase, tab.orders.aiming) == (Phase.DEBRIEF, None)


def test_leaving_just_after_a_wave_is_held_keeps_it_and_the_right_to_a_record(tmp_path):
    campaign = built_by("cannons", campaign_at("easy"))
    session = Session(SiegeSaves(tmp_path), campaign, pytest.fail)
    session.begin(campaign)
    session.start_wave()
    assert run(session.fight).outcome == "held"
    session.save()
    saved = SiegeSaves(tmp_path).campaign
    assert (saved.wave, saved.is_ranked) == (1, True)


def test_the_ghost_tells_a_gates_whole_price_and_where_the_commander_may_not_stand(start):
    player, tab = open_siege(start)
    tab.begin(campaign_at(gold=9))
    for key, cell, label in (
        ("a", (30, 14), "11 gold, and you have 9"),
        ("v", (3, 14), "That is too near an enemy camp."),
    ):
        player.press(key)
        player.drag(screen_point(tab, *cell))
        assert tab.builder.pointer_label == label


def test_a_hurt_commander_sets_off_the_alarm(start):
    player, tab = open_siege(start)
    player.click("New game", "start wave")
    assert not tab.feedback.warning
    tab.session.fight.world.troops.hp[COMMANDER] = 100
    assert "alarm" in tab.feedback.update(0.01)
    assert "Commander" in tab.feedback.warning


def test_a_new_game_has_the_whole_map_in_view_and_the_first_tool_and_f_fits_the_map(start):
    player, tab = open_siege(start)
    player.click("New game", "Sell")
    tab.pane.camera.zoom_by(2)
    player.press("f")
    assert tab.pane.camera.fitted
    tab.pane.camera.zoom_by(2)
    player.press("escape")
    player.click("Start this game again")
    assert (tab.pane.camera.fitted, tab.builder.tool.name) == (True, "wood")


def test_the_paths_overlay_shows_all_eight_enemies_of_a_small_wave():
    fight = Fight(replace(saves.load_game(SAVED / "1.0/siege-game.json"), wave=0), FightOptions())
    while fight.seconds < 2:
        fight.step()
    enemies = range(fight.siege.first_attacker, fight.world.troops.count)
    assert sum(_is_sampled(fight.siege, enemy, _MAX_PATHS) for enemy in enemies) == 8


def test_the_profile_counts_only_the_enemies_and_has_five_hundred(start):
    player = start()
    report = _measure_siege(player.window, frames=30, level="hard", overlays=False)
    assert 500 <= report["units"] <= player.window.shell.tab.session.fight.world.landed


def test_a_loss_keeps_the_score_and_offers_the_seed_again(start, home):
    player, tab = open_siege(start)
    session = tab.session
    tab.begin(built_by("idle", campaign_at("easy", 5, wave=6, score=40, map_kind="river")))
    player.press("space")
    finish_wave(player, session)
    assert (session.phase, session.is_best_score) == (Phase.END, True)
    assert saves.load_scores(home / "siege-scores.json") == {"river easy": session.campaign.score}
    assert not (home / "siege-game.json").exists()
    player.click("Play this seed again")
    assert session.campaign == new_campaign(river_map(), "easy", 5, map_kind="river")


@pytest.mark.parametrize("cheat", ["p", "t", "retry", "leave"])
def test_a_test_switch_or_a_second_try_sets_no_record(start, home, cheat):
    player, tab = open_siege(start)
    session = tab.session
    before = built_by(
        "cannons" if cheat == "retry" else "idle", campaign_at(wave=0 if cheat == "retry" else 4, score=40)
    )
    tab.begin(before)
    player.press("space")
    if cheat == "retry":
        finish_wave(player, session)
        player.click("retry")
        assert (session.phase, session.campaign) == (Phase.BUILD, replace(before, is_ranked=False))
        tab.begin(built_by("idle", replace(session.campaign, wave=6)))
    elif cheat == "leave":
        player.press("escape")
        player.wait()
        player.click("Save and leave")
        player.wait()
        player.click("continue")
    player.press("space")
    if cheat in "pt":
        player.press(cheat)
        player.press("p")
    finish_wave(player, session)
    assert (session.phase, session.is_best_score) == (Phase.END, False)
    assert session.campaign.score > 0
    assert not (home / "siege-scores.json").exists()


def test_a_game_of_1_0_goes_on_and_its_scores_stay(start, home):
    home.mkdir(exist_ok=True)
    for name in ("siege-game.json", "siege-scores.json"):
        shutil.copy(SAVED / "1.0" / name, home)
    player, tab = open_siege(start)
    player.click("continue")
    assert [tool.price for tool in tab.builder.tools if tool.name in ("cannon", "mortar")] == [80]
    player.press("space")
    finish_wave(player, tab.session)
    player.click("Continue")
    assert (tab.session.phase, tab.session.campaign.wave) == (Phase.BUILD, 3)
    tab.session.saves.save(campaign_at("easy", map_kind="isle", score=7, ending="won"))
    assert saves.load_scores(home / "siege-scores.json") == {"easy": 8120, "hard": 2450, "isle easy": 7}


def test_the_players_own_map(start, tmp_path):
    player, tab = open_siege(start)
    own = editing.place_building(editing.blank(30, 12), "hq", 24, 4)
    save(own, tmp_path / "own.toml")
    player.window.shell.open_file(tmp_path / "own.toml")
    assert player.dialogs.title == "This map will not do"
    player.wait()
    player.press("escape")
    save(editing.toggle_spawn(own, 1, 1), tmp_path / "own.toml")
    player.click("Your own…")
    player.enter(str(tmp_path / "own.toml"))
    player.click("New game")
    assert (tab.session.phase, tab.session.campaign.map.width) == (Phase.BUILD, 30)


def test_a_damaged_save_is_reported_and_kept(tmp_path):
    (tmp_path / "siege-game.json").write_text('{"format": 1, "se')
    files = SiegeSaves(tmp_path)
    assert files.campaign is None
    assert "siege-game.json: it is damaged" in files.warnings[0]
    campaign = new_campaign(river_map(), "easy", 0)
    files.save(campaign)
    assert (tmp_path / "siege-game-damaged-1.json").read_text() == '{"format": 1, "se'
    assert SiegeSaves(tmp_path).campaign == campaign
