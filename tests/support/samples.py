"""A small, rich file for each reader, and seeded damage to do to it."""

import base64
import json
import re
import zlib
from pathlib import Path

from engine import read_problems
from engine.scenario import load
from engine.scenario.importers import import_scenario

SAVED = Path(__file__).parents[1] / "fixtures"
_PACKED = base64.b64encode(zlib.compress(bytes([1, 0, 0, 0, 2, 0, 0, 128]))).decode()
_TMX = f"""<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="2" height="1" infinite="1">
 <tileset firstgid="1" name="Forêt">
  <tile id="0" type="Wall"/>
  <tile id="1"><properties><property name="cost" value="2.5"/></properties></tile>
 </tileset>
 <group name="Keep">
  <layer name="Fences" width="2" height="1">
   <data encoding="base64" compression="zlib"><chunk x="-2" y="0" width="2" height="1">{_PACKED}</chunk></data>
  </layer>
 </group>
 <layer name="Cliffs" width="2" height="1"><data encoding="csv">
0,1
</data></layer>
 <layer name="Old" width="2" height="1"><data><tile gid="2"/><tile/></data></layer>
</map>
"""
_TMJ = {
    "orientation": "orthogonal",
    "tilesets": [{"firstgid": 1, "tiles": [{"id": 0, "properties": [{"name": "a", "value": {"kind": "mud"}}]}]}],
    "layers": [
        {"type": "group", "layers": [{"type": "tilelayer", "name": "A", "width": 2, "height": 1, "data": [1, 0]}]},
        {
            "type": "tilelayer",
            "encoding": "base64",
            "compression": "zlib",
            "chunks": [{"x": 0, "y": 2, "width": 2, "height": 1, "data": _PACKED}],
        },
    ],
}
SAMPLES = {
    ".toml": (SAVED / "1.0/scenario.toml").read_text(encoding="utf-8"),
    ".map": "type octile\nheight 2\nwidth 3\nmap\n.@G\nST.\n",
    ".scen": "version 1\n0\tmy a.map\t3\t2\t0\t1\t2\t0\t2.5\n1\ta.map\t3\t2\t0\t0\t2\t1\t2.41\n",
    ".tmx": _TMX,
    ".tmj": json.dumps(_TMJ, indent=1),
}
NASTY = [
    *("", "0", "-1", "1.5", "1e999", "nan", "inf", "2049", "4294967296", "9" * 30, "9" * 5000, "²", "٣"),
    *("true", "null", "[]", "{}", "[[1]]", '""', '"', '"""', "'", "\\", "\\ud800", "\\u0000", "\0", "\r", "\n", "&#0;"),
    *("<tile/>", "<data/>", "<chunk/>", "<property/>", "source", "chunks", "data", "layers", "properties", "hexagonal"),
]


def damaged(text, dice):
    words = re.findall(r"[\w.+/-]+|\s+|.", text)
    for _ in range(dice.choice([1, 1, 2, 5])):
        place = dice.choice([i for i, word in enumerate(words) if word[:1].isalnum() or dice.random() < 0.1] or [0])
        span = dice.choice([0, 1, 1, 1, 1, 3, 12])
        words[place : place + span] = [dice.choice(dice.choice([NASTY, NASTY, words]))]
    data = bytearray("".join(words).encode())
    if data and dice.random() < 0.1:
        data[dice.randrange(len(data))] = dice.randrange(256)
    return data[: dice.randint(0, len(data))] if dice.random() < 0.1 else data


def read(path):
    """What the reader for this kind of file makes of it, less anything that comes from its name."""
    if path.suffix.lower() == ".toml":
        return load(path)
    if path.suffix.lower() == ".scen":
        return read_problems(path)
    scenario = import_scenario(path)
    return scenario.rows, scenario.terrain
