"""Turns bytes into text that survives chat and e-mail, and finds them again in whatever surrounds that text.

A code is `MARKER`, a hyphen, and base 32 of a header and the deflated bytes. Base 32 is a fifth longer than base 64,
but has no letter case, and no sign that Markdown or autocorrection would change. The header gives a checksum, and the
length, so that nothing after a code matters.
"""

import base64
import binascii
import re
import struct
import zlib

from engine.scenario.errors import ScenarioError
from engine.sharing import limits

MARKER = "BLCODE1"
"""Base 32 has no digit 1, so this never occurs inside a code."""
_HEADER = struct.Struct(">IIH")
"""The deflated bytes' checksum and length, and a checksum of those two. It fills 16 characters exactly."""
_HEADER_CHARACTERS = 16
_PADDING = b"="
_RAW_DEFLATE = -zlib.MAX_WBITS
_INITIALS = re.compile(r"^[ \t>]*+[A-Z]{1,3}>", re.MULTILINE)
"""Some mail programs put the writer's initials before each quoted line."""
_NOISE = re.compile(r"[^A-Z0-9]++")
_DAMAGED = "the code is damaged: part of it has been changed or left out. Copy all of it again"


class NoCode(ScenarioError):
    """The text holds nothing that looks like a code."""


def _header(checksum: int, length: int) -> bytes:
    return _HEADER.pack(checksum, length, binascii.crc_hqx(struct.pack(">II", checksum, length), 0xFFFF))


def _characters_for(byte_count: int) -> int:
    return -(-8 * byte_count // 5)


def pack(data: bytes) -> str:
    """The code of some bytes. If there are too many, it raises `ScenarioError`."""
    packed = zlib.compress(data, zlib.Z_BEST_COMPRESSION, _RAW_DEFLATE)
    if len(data) > limits.UNPACKED_BYTES or len(packed) > limits.PACKED_BYTES:
        raise ScenarioError("it has too much in it for a code")
    letters = base64.b32encode(_header(zlib.crc32(packed), len(packed)) + packed)
    return f"{MARKER}-{letters.rstrip(_PADDING).decode().lower()}"


def _candidates(text: str) -> list[str]:
    """What follows each marker, without line breaks, quote marks or any other sign."""
    return _NOISE.sub("", _INITIALS.sub("", text).upper()).split(MARKER)[1:]


def has_code(text: str) -> bool:
    """Whether a text holds a code, whole or not."""
    return bool(_candidates(text[: limits.TEXT_CHARACTERS]))


def unpack(text: str) -> bytes:
    """The bytes of the first whole code in a text. If none is whole, the `ScenarioError` says what ails the first."""
    if len(text) > limits.TEXT_CHARACTERS:
        raise ScenarioError("the text is far too long to be a code")
    candidates = _candidates(text)
    if not candidates:
        raise NoCode(f"there is no code in it. A code begins with {MARKER}")
    faults = []
    for letters in candidates[: limits.CODES_TRIED]:
        try:
            return _inflated(_packed_bytes(letters))
        except ScenarioError as fault:
            faults.append(fault)
    raise faults[0]


def _decoded(letters: str) -> bytes:
    try:
        return base64.b32decode(letters.encode() + _PADDING * (-len(letters) % 8))
    except binascii.Error:
        raise ScenarioError(_DAMAGED) from None


def _packed_bytes(letters: str) -> bytes:
    if len(letters) < _HEADER_CHARACTERS:
        raise ScenarioError("the code is cut short: only its start is there. Copy all of it again")
    header = _decoded(letters[:_HEADER_CHARACTERS])
    checksum, length, _ = _HEADER.unpack(header)
    if header != _header(checksum, length):
        raise ScenarioError(_DAMAGED)
    if length > limits.PACKED_BYTES:
        raise ScenarioError("the code is longer than any that Breachline makes")
    end = _HEADER_CHARACTERS + _characters_for(length)
    if len(letters) < end:
        missing = 1 - len(letters) / end
        raise ScenarioError(f"the code is cut short: {max(missing, 0.01):.0%} of it is missing. Copy all of it again")
    packed = _decoded(letters[_HEADER_CHARACTERS:end])
    if zlib.crc32(packed) != checksum:
        raise ScenarioError(_DAMAGED)
    return packed


def _inflated(packed: bytes) -> bytes:
    inflater = zlib.decompressobj(_RAW_DEFLATE)
    try:
        data = inflater.decompress(packed, limits.UNPACKED_BYTES + 1)
    except zlib.error:
        raise ScenarioError(_DAMAGED) from None
    if len(data) > limits.UNPACKED_BYTES:
        raise ScenarioError(f"the code unpacks to more than the limit of {limits.UNPACKED_BYTES // 2**10} KiB")
    if not inflater.eof:
        raise ScenarioError(_DAMAGED)
    return data
