"""A quick look at TOML text, to refuse what would cost the parser minutes or gigabytes and is no scenario anyway."""

import re

from engine.scenario import limits, values
from engine.scenario.errors import ScenarioError

_KEY_PARTS = 32
"""tomllib's time and memory grow with the square of a dotted key's length."""
_TABLES = sum(limits.ENTRIES.values()) + 2 * limits.TYPES + limits.TERRAINS + 100
_NAMED_TABLES = 10 * limits.TYPES
_VALUES = 5 * _TABLES

# Possessive, and content with a missing closing quote, so that no character is read twice.
_TEXT_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_KEY_PARTS}}}")
_NAMED_TABLE = re.compile(r"^[ \t]*+(?:\[[^\[]|(?:\[\[)?[ \t]*+[\w-]++[ \t]*+\.[ \t]*+[\w-][^\n=\]]*+[=\]])", re.M)


def screen(text: str) -> None:
    bare, texts = _TEXT_OR_COMMENT.subn("_", text, _VALUES + 1)
    values.check_count("the file", max(texts, bare.count(","), bare.count("=")), _VALUES, "values and comments")
    values.check_count("the file", bare.count("{") + bare.count("[") - bare.count("[["), _TABLES, "entries")
    if _LONG_KEY.search(bare):
        raise ScenarioError(f'a dotted key is over the limit of {_KEY_PARTS} parts, or the map lacks its """ quotes')
    if _NAMED_TABLE.subn("", bare, _NAMED_TABLES + 1)[1] > _NAMED_TABLES:
        raise ScenarioError(f"the file has more headers and dotted keys than the limit of {_NAMED_TABLES:,}")
