"""A quick scan of TOML text, which refuses files that would cost the parser minutes or gigabytes."""

import re

from engine.scenario import limits, values
from engine.scenario.errors import ScenarioError

_MAX_KEY_PARTS = 32
"""tomllib's time and memory grow with the square of a dotted key's length."""
_MAX_TABLES = sum(limits.ENTRIES.values()) + 2 * limits.TYPES + limits.TERRAINS + 100
_MAX_NAMED_TABLES = 10 * limits.TYPES
_MAX_VALUES = 5 * _MAX_TABLES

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


def check_text_size(text: str) -> None:
    bare, texts = _TEXT_OR_COMMENT.subn("_", text, _MAX_VALUES + 1)
    values.check_count("the file", max(texts, bare.count(","), bare.count("=")), _MAX_VALUES, "values and comments")
    values.check_count("the file", bare.count("{") + bare.count("[") - bare.count("[["), _MAX_TABLES, "entries")
    if _LONG_KEY.search(bare):
        raise ScenarioError(
            f'a dotted key is over the limit of {_MAX_KEY_PARTS} parts, or the map lacks its """ quotes'
        )
    if _NAMED_TABLE.subn("", bare, _MAX_NAMED_TABLES + 1)[1] > _MAX_NAMED_TABLES:
        raise ScenarioError(f"the file has more headers and dotted keys than the limit of {_MAX_NAMED_TABLES:,}")
