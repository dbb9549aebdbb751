import base64
import json
import quopri
import random
import textwrap
import tracemalloc
import zlib

import pytest
from msgspec.structs import replace

from engine.challenges.catalogue import LEVEL_IDS, built_in
from engine.challenges.model import Attempt
from engine.challenges.writing import dumps_level
from engine.scenario import Building, Deployment, ScenarioError, Settings, dumps, editing, load, ready_maps
from engine.sharing import envelope, limits
from engine.sharing.codes import decode, encode
from engine.sharing.files import is_code_file, read_code_file
from engine.sharing.model import BATTLE_REVISION, Finish, SharedLevel, SharedMap
from game.file_check import check_file

MAP = SharedMap(load("l-corner"))
CODE = encode(MAP)
HOLD = built_in("mind-the-gap")


def forged(**keys):
    """A code with a right checksum, as anyone can make."""
    return envelope.pack(json.dumps({"f": 1, "v": "1.1.0", "r": BATTLE_REVISION} | keys).encode())


@pytest.mark.parametrize("name", ready_maps())
def test_every_ready_map_comes_back_equal(name):
    assert decode(encode(SharedMap(load(name)))) == SharedMap(load(name))


@pytest.mark.parametrize("level_id", LEVEL_IDS)
def test_a_result_on_a_built_in_level_fits_in_a_chat_message(level_id):
    level = built_in(level_id)
    shared = SharedLevel(level, level.solution, (Finish("won", 1234),))
    assert decode(encode(shared)) == shared
    assert len(encode(shared)) < 1000


def test_a_level_of_ones_own_travels_whole_but_for_its_solution_and_cannot_pass_for_a_built_in_one():
    own = replace(HOLD, scenario=replace(HOLD.scenario, name='[b]"Rivière" ##1 %s 城\n'))
    level = decode(encode(SharedLevel(own))).level
    assert (level.scenario, level.challenge) == (own.scenario, replace(own.challenge, guided=False))
    assert level.solution is None and level.id not in LEVEL_IDS
    assert decode(encode(SharedLevel(level))).level == level


def wrapped(width, prefix="", end="\n"):
    return "".join(f"{prefix}{CODE[at : at + width]}{end}" for at in range(0, len(CODE), width))


AS_SENT = {
    "wrapped": wrapped(72),
    "wrapped inside the marker": wrapped(5, end="\r\n"),
    "quoted twice": f"On Monday, you wrote:\n{wrapped(70, '> > ')}\n-- \nSent at 10:15",
    "quoted with initials": wrapped(70, " AB> "),
    "quoted-printable": quopri.encodestring(f"Voilà: {CODE}".encode()).decode(),
    "in a sentence": f"Try my Breachline 1.1 base “{CODE}”, it is 100% safe",
    "in Markdown": f"```\n{textwrap.indent(wrapped(60), '    ')}```",
    "in angle brackets": f"<{CODE}>",
    "in capitals": CODE.upper(),
    "with invisible breaks": "\ufeff" + wrapped(20, end="\u200b\u00ad\u00a0"),
    "autocorrected": CODE.replace("-", " – "),
    "after a preview of itself": f"Subject: {CODE[:40]}…\n\n{CODE}",
}


@pytest.mark.parametrize("how", AS_SENT)
def test_a_code_survives_its_journey(how):
    assert decode(AS_SENT[how]) == MAP


def test_a_code_in_angle_brackets_may_wrap_just_before_its_end():
    assert decode(f"<{CODE[:-2]}\n{CODE[-2:]}>") == MAP


def test_a_code_cut_short_anywhere_says_so():
    for length in range(len(envelope.MARKER), len(CODE)):
        with pytest.raises(ScenarioError, match="cut short"):
            decode(CODE[:length])


def test_any_changed_lost_or_added_character_is_noticed():
    dice = random.Random(0)
    for at in range(len(envelope.MARKER) + 1, len(CODE) - 4):  # The last characters have bits to spare.
        other = dice.choice("abcxyz2701".replace(CODE[at], ""))
        for middle in (other, "", other + CODE[at]):
            with pytest.raises(ScenarioError, match=r"damaged|cut short"):
                decode(CODE[:at] + middle + CODE[at + 1 :] + " Regards")


def test_a_code_that_is_huge_when_unpacked_is_never_unpacked():
    packed = zlib.compress(bytes(50 * 2**20), 9, -zlib.MAX_WBITS)
    letters = base64.b32encode(envelope._header(zlib.crc32(packed), len(packed)) + packed).decode()
    tracemalloc.start()
    with pytest.raises(ScenarioError, match="unpacks to more than the limit"):
        decode(envelope.MARKER + letters)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 2**20


def result_on(scenario, ticks=300, planners=("solo", "army")):
    return forged(m=dumps(scenario), p=planners, t=[["won", ticks]] * 2)


REFUSED = {
    "no code": lambda: "hello",
    "far too long": lambda: "a" * (limits.TEXT_CHARACTERS + 1),
    "did not make it": lambda: envelope.pack(b'{"a":' + b"[" * 100_000),
    "did not make it: Expected `int`": lambda: forged(i=HOLD.id, a={"strength": "x"}),
    "did not make it: Object contains unknown": lambda: forged(**{"\x1b[31m\n": 1}),
    "did not make it: Expected `str` matching": lambda: forged(v="1\x1b[31m"),
    "from Breachline 2.0, and needs": lambda: forged(f=2, v="2.0", anything=1),
    "one map or one level": lambda: forged(),
    "the code's map: .*unknown letter": lambda: forged(m='format = 1\nmap = "?"'),
    "cells is over the limit": lambda: forged(m=dumps(editing.blank(600, 600))),
    "units is over the limit": lambda: result_on(
        replace(MAP.scenario, deployments=(Deployment("fast", 2, 2, 250_000),))
    ),
    "units times guns": lambda: result_on(
        replace(
            editing.blank(50, 50),
            buildings=tuple(Building("cannon", x, y) for x in range(2, 48, 2) for y in range(0, 48, 2)),
            deployments=(Deployment("fast", 0, 0, 20_000),),
        )
    ),
    "too long to replay.* 600 s": lambda: result_on(MAP.scenario, 10**9),
    "too long to replay.* 6 s": lambda: result_on(replace(MAP.scenario, settings=Settings(army_thinking=100))),
    "built-in planners": lambda: result_on(MAP.scenario, planners=("army", "mine")),
    "each with its time": lambda: result_on(MAP.scenario, planners=("army",)),
    "units and buildings": lambda: result_on(editing.blank(3, 3)),
    "'../maps/castle' of Breachline 1.1.0, which this release does not have": lambda: forged(i="../maps/castle"),
    "a level's deployments": lambda: forged(
        l=dumps_level(HOLD).replace("deployments = [", 'deployments = [{type="fast", x=0, y=0, count=9999},')
    ),
    "breaks the level's rules": lambda: forged(l=dumps_level(HOLD), a={"landings": [[10**15, -1]]}),
    "does not fit this release's level": lambda: forged(i=HOLD.id, c=1, a={"landings": [[0, 0]]}),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_opened_gets_one_line_that_says_why(words):
    with pytest.raises(ScenarioError, match=words) as refusal:
        decode(REFUSED[words]())
    assert str(refusal.value).isprintable()


def test_no_code_is_made_that_would_be_refused():
    dice = random.Random(0)
    noise = tuple("".join(dice.choices(".#1234~f", k=512)) for _ in range(512))
    for shared, words in (
        (SharedMap(editing.blank(600, 600)), "cells"),
        (SharedMap(replace(editing.blank(1, 1), rows=noise)), "too much"),
        (SharedLevel(HOLD, Attempt(landings=((0, 0),))), "no landings"),
    ):
        with pytest.raises(ScenarioError, match=words):
            encode(shared)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_whatever_its_encoding(tmp_path, encoding):
    path = tmp_path / "note.TXT"
    path.write_text(f"Voilà\r\n{wrapped(60)}", encoding)
    assert read_code_file(path) == MAP
    assert (check_file(str(path)).kind, check_file(str(path)).error) == ("code", "")


def test_a_scenario_in_a_text_file_is_still_a_scenario(tmp_path):
    (tmp_path / "map.txt").write_text(dumps(MAP.scenario))
    (tmp_path / "map.toml").write_text(dumps(replace(MAP.scenario, description=CODE)))
    assert not is_code_file(tmp_path / "map.txt") and not is_code_file(tmp_path / "map.toml")
