"""A quick scan of TOML text, which refuses files that would cost the parser seconds or gigabytes."""

import re
from collections import Counter

from engine.scenario import limits, values
from engine.scenario.errors import ScenarioError
from engine.scenario.model import FORMAT_2_BUILDINGS, FORMAT_2_UNITS

_MAX_KEY_PARTS = 32
"""tomllib's time and memory grow with the square of a dotted key's length."""
_MAX_TABLES = sum(limits.ENTRIES.values()) + 2 * limits.TYPES + limits.TERRAINS + 100
_MAX_NAMED_TABLES = 10 * limits.TYPES
_MAX_VALUES = 5 * _MAX_TABLES
_NAMED_LIMITS = {"unit_types": limits.TYPES, "building_types": limits.TYPES, "terrain": limits.TERRAINS}
_FEW_DEPLOYMENTS = 1_000
"""The units of so few are left to `validate`, whose message names the deployment that passes the limit."""
_UNCOUNTED_NAMES = "|".join((*FORMAT_2_UNITS, *FORMAT_2_BUILDINGS))
_COUNTED_KEYS = "|".join((*limits.ENTRIES, *_NAMED_LIMITS))

# The quantifiers are possessive and a closing quote is optional, so that no character is read twice.
_TEXT_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MAX_KEY_PARTS}}}")
_NAMED_TABLE = re.compile(r"^[ \t]*+(?:\[[^\[]|(?:\[\[)?[ \t]*+[\w-]++[ \t]*+\.[ \t]*+[\w-][^\n=\]]*+[=\]])", re.M)
_INLINE_TABLE = re.compile(r"=[ \t]*+\{")
_QUOTED_KEY = re.compile(rf"""(["'])({_COUNTED_KEYS}|{_UNCOUNTED_NAMES})\1(?=[ \t]*+[=.\]])""")
_LIST = re.compile(r"\n[ \t]*+(\w++)[ \t]*+=[ \t]*+\[((?:[^\[\]]++|\[[^\[\]]*+\])*+)")
_LIST_HEADER = re.compile(r"\[\[[ \t]*+(\w++)[ \t]*+\]\]")
_NAMED_HEADER = re.compile(rf"\[[ \t]*+(\w++)[ \t]*+\.[ \t]*+(?!(?:{_UNCOUNTED_NAMES})[ \t]*+\])")
_UNIT_COUNT = re.compile(r"count[ \t]*+=[ \t]*+(\d{1,9})")


def check_text_size(text: str) -> None:
    """Refuse text that is past a limit, as far as can be told without parsing it. Its line ends must be LF."""
    bare, texts = _TEXT_OR_COMMENT.subn("_", _QUOTED_KEY.sub(r"\2", text), _MAX_VALUES + 1)
    values.check_count("the file", max(texts, bare.count(","), bare.count("=")), _MAX_VALUES, "values and comments")
    values.check_count("the file", bare.count("{") + bare.count("[") - bare.count("[["), _MAX_TABLES, "entries")
    if _LONG_KEY.search(bare):
        raise ScenarioError(
            f'a dotted key is over the limit of {_MAX_KEY_PARTS} parts, or the map lacks its """ quotes'
        )
    _check_entries(bare)
    named = sum(pattern.subn("", bare, _MAX_NAMED_TABLES + 1)[1] for pattern in (_NAMED_TABLE, _INLINE_TABLE))
    if named > _MAX_NAMED_TABLES:
        raise ScenarioError(f"the file has more named tables and dotted keys than the limit of {_MAX_NAMED_TABLES:,}")


def _check_entries(bare: str) -> None:
    """Count each kind of entry, in text that has no strings or comments. A valid file is never overcounted."""
    counts = Counter(_LIST_HEADER.findall(bare))
    counts.update(_NAMED_HEADER.findall(bare))
    for key, body in _LIST.findall(f"\n{bare}"):
        counts[key] += body.count("{") + body.count("[") or body.count(",")
    for key, limit in (limits.ENTRIES | _NAMED_LIMITS).items():
        values.check_count(key, counts[key], limit, "entries")
    if counts["deployments"] > _FEW_DEPLOYMENTS:
        given = _UNIT_COUNT.findall(bare)
        units = counts["deployments"] - len(given) + sum(map(int, given))
        values.check_count("deployments", units, limits.UNITS, "units in all")
