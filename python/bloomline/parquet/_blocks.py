"""Locates a value in a Parquet Bloom filter, so that only its block has to be read.

The extension module checks only whole filters. The formulas are those of BloomFilter.md in the
Parquet specification, and of the xxHash specification.
"""

import struct
from collections.abc import Iterable
from typing import NamedTuple

BLOCK_BYTES = 32

_SALTS = struct.unpack(
    ">8I", bytes.fromhex("47b6137b 44974d91 8824ad5b a2b7289d 705495c7 2df1424b 9efc4947 5c6bfb31")
)

_PRIME1, _PRIME2, _PRIME3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
_PRIME4, _PRIME5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
_MASK64 = (1 << 64) - 1


class BlockProbe(NamedTuple):
    """The bytes of one filter size that decide whether any of a few values may be present."""

    header: bytes  # With any other header, the offsets and masks do not apply.
    offsets: list[int]  # Ascending, from the start of the header.
    masks: list[int]  # The bits that a value sets in its block, as a little-endian integer.


def make_block_probe(hashes: Iterable[int], stored_size: int) -> BlockProbe | None:
    """Return the probe for a filter of `stored_size` bytes, or None if its header is unusual."""
    block_count, header_size = divmod(stored_size, BLOCK_BYTES)
    header = _encode_header(block_count * BLOCK_BYTES)
    if block_count == 0 or len(header) != header_size:
        return None
    hashes = sorted(hashes)
    offsets = [header_size + ((value >> 32) * block_count >> 32) * BLOCK_BYTES for value in hashes]
    return BlockProbe(header, offsets, [_compute_mask(value) for value in hashes])


def _compute_mask(value_hash: int) -> int:
    return sum(1 << 32 * lane + (value_hash * salt >> 27 & 31) for lane, salt in enumerate(_SALTS))


def _encode_header(bitset_bytes: int) -> bytes:
    """Return the Thrift header of an uncompressed split-block filter with xxHash."""
    header = bytearray(b"\x15")
    zigzag = 2 * bitset_bytes
    while zigzag >= 0x80:
        header.append(zigzag & 0x7F | 0x80)
        zigzag >>= 7
    # Three unions each hold an empty struct as their first field.
    return bytes(header) + bytes([zigzag]) + b"\x1c\x1c\0\0" * 3 + b"\0"


def compute_xxh64(data: bytes) -> int:
    """Return the XXH64 hash of `data`, with seed 0."""
    size = len(data)
    stripes_end, words_end = size & ~31, size & ~7
    state = _PRIME5
    if stripes_end:
        lanes = [_PRIME1 + _PRIME2, _PRIME2, 0, -_PRIME1]
        for stripe in struct.iter_unpack("<4Q", data[:stripes_end]):
            lanes = list(map(_mix_word, lanes, stripe))
        state = sum(map(_rotate_left, lanes, (1, 7, 12, 18)))
        for lane in lanes:
            state = (state ^ _mix_word(0, lane)) * _PRIME1 + _PRIME4
    state += size

    for (word,) in struct.iter_unpack("<Q", data[stripes_end:words_end]):
        state = _rotate_left(state ^ _mix_word(0, word), 27) * _PRIME1 + _PRIME4
    tail = data[words_end:]
    if len(tail) >= 4:
        word, tail = int.from_bytes(tail[:4], "little"), tail[4:]
        state = _rotate_left(state ^ word * _PRIME1, 23) * _PRIME2 + _PRIME3
    for byte in tail:
        state = _rotate_left(state ^ byte * _PRIME5, 11) * _PRIME1

    state &= _MASK64
    state = (state ^ state >> 33) * _PRIME2 & _MASK64
    state = (state ^ state >> 29) * _PRIME3 & _MASK64
    return state ^ state >> 32


def _mix_word(lane: int, word: int) -> int:
    return _rotate_left(lane + word * _PRIME2, 31) * _PRIME1 & _MASK64


def _rotate_left(value: int, count: int) -> int:
    value &= _MASK64
    return (value << count | value >> 64 - count) & _MASK64
