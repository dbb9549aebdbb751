"""Files past a limit, or made to explode, read by a process that has little memory and processor time."""

import base64
import gc
import json
import subprocess
import sys
import tomllib
import tracemalloc
import zlib
from pathlib import Path

import pytest

from engine.scenario import ScenarioError, limits, loads
from tests.support.samples import read

MIB = 2**20
HEAD = 'format = 1\nmap = ".."\n'
CAPPED = """
import os, resource, sys
from pathlib import Path
from engine.scenario import ScenarioError
from tests.support.samples import read
used = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (used + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for line in sys.stdin:
    try:
        print("accepted", len(str(read(Path(line.strip())))), flush=True)
    except (ScenarioError, MemoryError) as error:
        print(repr(error), flush=True)
"""


def tmx(inside, before=""):
    return f'{before}<map orientation="orthogonal" width="1" height="1">{inside}</map>'


def layer(data, side=1, form='encoding="csv"'):
    return f'<layer width="{side}" height="{side}" class="wall"><data {form}>{data}</data></layer>'


def packed(data, side):
    return layer(base64.b64encode(data).decode(), side, 'encoding="base64" compression="zlib"')


def zeros(mebibytes):
    packer = zlib.compressobj()
    first, each = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + each * (mebibytes - 1)


def entities():
    nested = "".join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 12))
    return tmx(layer("&e11;"), f'<!DOCTYPE map [<!ENTITY e0 "1,">{nested}]>')


def one_tileset_many_times():
    spellings = "".join(f'<tileset firstgid="{i + 1}" source="{"./" * i}big.tsx"/>' for i in range(900))
    return tmx(spellings + layer(",".join(map(str, range(1, 901))), 30))


TOO_MUCH = {
    "size.toml": (lambda: HEAD + "#" * 32 * MIB, "limit"),
    "rows.toml": (lambda: 'format = 1\nmap = """' + ".\n" * 2049 + '"""', "limit"),
    "columns.toml": (lambda: f'format = 1\nmap = "{"." * 2049}"', "limit"),
    "units.toml": (lambda: HEAD + 'deployments = [{type = "fast", x = 0, y = 0, count = 250001}]', "limit"),
    "dotted-key.toml": (lambda: HEAD + "a." * 200_000 + "a = 1", "limit"),
    "quoted-dotted-header.toml": (lambda: HEAD + "[" + '"a" . ' * 200_000 + "a]", "limit"),
    "headers.toml": (lambda: HEAD + "".join(f"[t{i}]\n" for i in range(700_000)), "limit"),
    "entries.toml": (lambda: HEAD + "spawns = [" + "{}," * 10_000_000 + "]", "limit"),
    "brackets.toml": (lambda: HEAD + "spawns = " + "[" * 100_000, "limit"),
    "quotes.toml": (lambda: HEAD + "name = " + '"' * 3_000_000, "TOML"),
    "side.map": (lambda: "type octile\nheight 99999999999\nwidth 1\nmap\n", "limit"),
    "lines.map": (lambda: "type octile\nheight 1\nwidth 1\nmap\n" + ".\n" * 16_000_000, "more rows"),
    "lines.scen": (lambda: "version 1\n" + "x\n" * 16_000_000, "line 2"),
    "problems.scen": (lambda: "version 1\n" + "0 a 1 1 0 0 0 0 0\n" * 1_800_000, "limit of 100,000"),
    "side.tmx": (lambda: tmx(layer("1", 2049)), "limit"),
    "far-chunks.tmx": (
        lambda: tmx(layer("".join(f'<chunk x="{x}" y="0" width="1" height="1">1</chunk>' for x in (0, 10**12)))),
        "limit",
    ),
    "layers.tmx": (lambda: tmx(packed(zeros(16), 2048) * 17), "limit"),
    "zlib.tmx": (lambda: tmx(packed(zeros(8192), 2048)), "does not hold"),
    "csv.tmx": (lambda: tmx(layer("10," * 11_000_000)), "does not hold"),
    "entities.tmx": (entities, "limit"),
    "elements.tmx": (lambda: tmx("<a/>" * 8_000_000), "limit"),
    "depth.tmx": (lambda: tmx("<group>" * 4_000_000), "limit"),
    "tilesets.tmx": (one_tileset_many_times, "limit"),
    "lists.tmj": (lambda: "[" + "[]," * 11_000_000 + "0]", "limit"),
    "depth.tmj": (lambda: "[" * 100_000, "damaged"),
}


@pytest.fixture(scope="module")
def capped():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", CAPPED], cwd=Path(__file__).parents[2], **pipes) as process:
        yield process


@pytest.mark.skipif(sys.platform != "linux", reason="caps a process's memory")
@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused_under_a_cap(capped, tmp_path, name):
    make, word = TOO_MUCH[name]
    (tmp_path / name).write_text(make())
    (tmp_path / "big.tsx").write_text("<tileset/>" + " " * MIB)
    print(tmp_path / name, file=capped.stdin, flush=True)
    answer = capped.stdout.readline().replace(str(tmp_path), "")
    (tmp_path / name).unlink()
    assert answer.startswith("ScenarioError") and word in answer


ENTRIES = {
    "buildings": 'type = "depot", x = 0, y = 0',
    "deployments": 'type = "fast", x = 0, y = 0',
    "spawns": "x = 0, y = 0",
    "wall_hp": "x = 0, y = 0, hp = 5",
    "edits": 'time = 1, x = 0, y = 0, cell = "1"',
}
SPELLINGS = {
    "inline": lambda key, count: f"{key} = [\n" + f"{{ {ENTRIES[key]} }}, # {{]\n" * count + "]\n",
    "quoted": lambda key, count: f"'{key}'=[" + f"{{{ENTRIES[key]}}}," * count + "]\n",
    "headers": lambda key, count: f"[[ {key} ]]\r\n{ENTRIES[key]}\r\n".replace(", ", "\r\n") * count,
}


@pytest.fixture
def unparsed(monkeypatch):
    """Parsing a long file takes seconds, so one with too many entries must be refused before that."""

    def parse(_text):
        raise tomllib.TOMLDecodeError("reached the parser")

    monkeypatch.setattr(tomllib, "loads", parse)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("key", limits.ENTRIES)
def test_one_entry_too_many_is_refused_without_parsing(unparsed, monkeypatch, key, spelling):
    monkeypatch.setitem(limits.ENTRIES, key, 20)
    with pytest.raises(ScenarioError, match="reached the parser"):
        loads(HEAD + SPELLINGS[spelling](key, 20))
    with pytest.raises(ScenarioError, match=f"{key}: 21 entries is over the limit of 20"):
        loads(HEAD + SPELLINGS[spelling](key, 21))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda count: '[unit_types."archer"]\n' + "".join(f"[unit_types.a{i}]\n" for i in range(count)), 1000),
        (lambda count: "".join(f'["building_types".a{i}]\n' for i in range(count)), 1000),
        (lambda count: "".join(f'[terrain."{chr(0x400 + i)}"]\n' for i in range(count)), 200),
        (lambda count: "[unit_types]\n" + "".join(f"a{i} = {{}}\n" for i in range(count)), 9_999),
        (lambda count: "deployments = [" + "{count = 100}," * 2400 + "{}," * count + "]", 10_000),
    ],
)
def test_too_many_types_or_units_are_refused_without_parsing(unparsed, make, limit):
    with pytest.raises(ScenarioError, match="reached the parser"):
        loads(HEAD + make(limit))
    with pytest.raises(ScenarioError, match="limit"):
        loads(HEAD + make(limit + 1))


def scenario_of(rows):
    places = [(x, y) for y in range(rows) for x in range(0, 20, 2)]
    buildings = "".join(f'{{type = "depot", x = {x}, y = {y}}},' for x, y in places)
    units = "".join(f'{{type = "fast", x = {x + 1}, y = {y}}},' for x, y in places)
    edits = "".join(f'{{time = 1, cell = "1", x = {x + 1}, y = {y}}},' for x, y in places)
    grid = ("." * 20 + "\n") * rows
    return f'format = 1\nmap = """{grid}"""\nbuildings = [{buildings}]\ndeployments = [{units}]\nedits = [{edits}]'


def tmj_of(rows):
    chunks = [{"x": 0, "y": y, "width": 99, "height": 1, "data": list(range(99))} for y in range(rows)]
    return json.dumps(
        {"orientation": "orthogonal", "layers": [{"type": "tilelayer", "class": "wall", "chunks": chunks}]}
    )


GROWING = {
    "a.toml": scenario_of,
    "a.map": lambda rows: f"height {rows}\nwidth 2000\nmap\n" + (".@" * 1000 + "\n") * rows,
    "a.scen": lambda rows: "version 1\n" + "0 a.map 3 2 0 1 2 0 2.5\n" * 50 * rows,
    "a.tmx": lambda rows: tmx(layer('<tile gid="1"/>' * 100, 10, "") * rows),
    "a.tmj": tmj_of,
}


def cost_of_reading(path):
    """Calls made and the peak of memory, which unlike time are the same on every run."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    gc.collect()  # empties the free lists, whose reuse would not be counted
    tracemalloc.start()
    sys.setprofile(count)
    try:
        read(path)
        return calls, tracemalloc.get_traced_memory()[1]
    finally:
        sys.setprofile(None)
        tracemalloc.stop()


@pytest.mark.parametrize("name", GROWING)
def test_ten_times_the_file_is_no_more_than_ten_times_the_work(tmp_path, name):
    costs = []
    for rows in (5, 5, 50):  # the first fills the caches
        (tmp_path / name).write_text(GROWING[name](rows))
        costs.append(cost_of_reading(tmp_path / name))
    assert all(large < 12 * small for small, large in zip(*costs[1:], strict=True))
