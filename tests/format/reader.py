"""A reader of every version of Bloomline's stored format, written from docs/format.md alone."""

import math
import struct
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import xxhash

MASK = 2**64 - 1
NULL_HASH = 0xB7E151628AED2A6B
SECRETS = (
    0xA0761D6478BD642F,
    0xE7037ED1A0B428DB,
    0x8EBC6AF09C88C6E3,
    0x589965CC75374CC3,
    0x1D8E4E27C47D124F,
)
UNIT_NANOSECONDS = {
    "days": 86_400 * 10**9,
    "seconds": 10**9,
    "milliseconds": 10**6,
    "microseconds": 10**3,
    "nanoseconds": 1,
}
KIND_FILTER, KIND_COUNTING, KIND_SCALABLE, KIND_EXACT_SET = 1, 2, 4, 5
KIND_BUILDER, KIND_RUNTIME_FILTER, KIND_INDEX = 6, 7, 8
FORM_LIST, FORM_BITMAP, FORM_FILTER, FORM_SPARSE_FILTER, FORM_BOUNDS = range(5)
MAX_COUNT = 2**32 - 1
HEADER_FORMAT = struct.Struct("<8sH6BQIIQdQQ")

KEY_KIND_NUMBERS = 2
Key = int | float | Decimal | bytes


def mix(x: int) -> int:
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def combine(earlier: int, following: int) -> int:
    return (mix(earlier) + following) & MASK


def fold_product(a: int, b: int) -> int:
    return (a * b >> 64) ^ (a * b & MASK)


def compute_wyhash(key: bytes) -> int:
    def read_integer(offset: int, size: int = 8) -> int:
        return int.from_bytes(key[offset : offset + size], "little")

    def mix_pair(offset: int, secret: int, state: int) -> int:
        return fold_product(
            read_integer(offset) ^ SECRETS[secret], read_integer(offset + 8) ^ state
        )

    state, offset, end = SECRETS[0], 0, len(key)
    if end > 64:
        second_state = state
        while end - offset > 64:
            state = mix_pair(offset, 1, state) ^ mix_pair(offset + 16, 2, state)
            second_state = mix_pair(offset + 32, 3, second_state) ^ mix_pair(
                offset + 48, 4, second_state
            )
            offset += 64
        state ^= second_state
    while end - offset > 16:
        state = mix_pair(offset, 1, state)
        offset += 16
    remaining = end - offset
    if remaining > 8:
        a, b = read_integer(offset), read_integer(end - 8)
    elif remaining >= 4:
        a, b = read_integer(offset, 4), read_integer(end - 4, 4)
    elif remaining > 0:
        a, b = key[offset] << 16 | key[offset + remaining // 2] << 8 | key[end - 1], 0
    else:
        a, b = 0, 0
    return fold_product(SECRETS[1] ^ end, fold_product(a ^ SECRETS[1], b ^ state))


def get_double_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


def hash_number(number: int | float | Decimal) -> int:
    """Applies the five rules of "Numbers". m and s are the variables of that section."""
    exact = Decimal(number)
    if exact.is_nan():
        return 0x7FF8000000000000
    nearest = float(exact)
    if exact.is_infinite():
        return get_double_bits(nearest)
    value = Fraction(exact)
    if value.denominator == 1 and abs(value) < 2**64:
        return int(value) & MASK
    _, digits, exponent = exact.as_tuple()
    m, s = int("".join(map(str, digits))), -int(exponent)
    while m % 10 == 0:
        m, s = m // 10, s - 1
    if (math.isfinite(nearest) and Fraction(nearest) == value) or (m < 10**15 and 1 <= s <= 22):
        return get_double_bits(nearest)
    result = (2 * s + (value < 0)) & MASK
    while m != 0:
        result, m = combine(result, m & MASK), m >> 64
    return result


def hash_time(count: int, unit: str) -> int:
    return count * UNIT_NANOSECONDS[unit] & MASK


def hash_key(key: Key) -> int:
    return compute_wyhash(key) if isinstance(key, bytes) else hash_number(key)


def get_low_half(x: int) -> int:
    return x & 0xFFFFFFFF


def apply_round(x: int, multiplier: int) -> int:
    x ^= get_low_half(x) * multiplier
    return get_low_half(x) << 32 | x >> 32


def require(condition: bool, field: str) -> None:
    if not condition:
        raise ValueError(f"invalid stored filter: unexpected {field}")


def require_layout(layout: int, k: int) -> None:
    require((layout, k) in ((0, 4), (0, 8), (0, 12), (0, 16), (1, 4)), "layout or k")


@dataclass
class Header:
    magic: bytes
    version: int
    kind: int
    hash_id: int
    k: int
    key_kind: int
    layout: int
    normalization: int
    seed: int
    block_count: int
    entry_count: int  # The number of stages, for a ScalableFilter.
    target_key_count: int
    target_fpr: float
    content_checksum: int  # The number of keys in the last stage, for a ScalableFilter.
    header_checksum: int


def parse_header(data: bytes) -> Header:
    require(len(data) >= 64, "length")
    header = Header(*HEADER_FORMAT.unpack_from(data))
    require(header.magic == b"\x89BLOOM\r\n", "magic")
    require(header.version in (1, 2, 3), "version")
    require(header.header_checksum == xxhash.xxh3_64_intdigest(data[:56]), "header checksum")
    require(header.hash_id == 1, "hash")
    require(header.key_kind <= 2 and header.normalization <= 3, "key kind or normalization")
    if header.version == 3:
        require(header.kind in (KIND_EXACT_SET, KIND_INDEX), "kind")
        require(not any(data[32:48]), "reserved byte")
        return header
    require(header.kind in (KIND_FILTER, KIND_COUNTING, KIND_SCALABLE), "kind")
    require(header.layout <= 1, "layout")
    require(1 <= header.block_count <= 520_093_696, "block count")
    require(0 < header.target_fpr <= 1 or not any(data[32:48]), "sizing target")
    if header.version == 1:
        require(header.kind != KIND_SCALABLE, "kind")
        require(not any(data[14:16] + data[28:48]), "reserved byte")
    return header


def locate_bits(header: Header, key: Key) -> list[int]:
    """Returns the indices of the key's bits. x, p, q and r are as in docs/format.md."""
    x = hash_key(key) ^ mix(header.seed)
    for multiplier in (0x9E3779B2, 0xC2B2AE3E, 0xCC9E2D52):
        x = apply_round(x, multiplier)
    p = get_low_half(x) * 0xFD7046C5
    q = get_low_half(apply_round(x, 0xD3A2646E)) * 0xFE5B9A37
    block = ((x ^ p) >> 32) * header.block_count >> 32
    r = struct.pack("<QQ", p, q)
    k = header.k
    if header.layout == 1:
        bits = [64 * (r[4] % 8) + 32 * (i % 2) + 16 * (i // 2) + r[i] % 16 for i in range(4)]
    elif k == 4:
        bits = [64 * (i + 4 * (r[i] // 128)) + r[i] % 64 for i in range(4)]
    elif k == 8:
        bits = [64 * i + r[i] % 64 for i in range(8)]
    else:
        lanes = [i for i in range(16) if k == 16 or i % 4 != r[i - i % 4] // 32 % 4]
        bits = [32 * i + r[i] % 32 for i in lanes]
    return [512 * block + bit for bit in bits]


class BlockedFilter:
    """A Filter or a CountingFilter."""

    def __init__(self, data: bytes) -> None:
        self.header = header = parse_header(data)
        require(header.kind in (KIND_FILTER, KIND_COUNTING), "kind")
        require_layout(header.layout, header.k)
        require(header.layout == 0 or header.kind == KIND_FILTER, "layout")
        require(header.entry_count == 0 or header.kind == KIND_COUNTING, "overflow entries")
        blocks_end = 64 + 64 * header.block_count
        require(len(data) == blocks_end + 16 * header.entry_count, "length")
        self.blocks = data[64:blocks_end]
        self.cell_bits = 4 if header.kind == KIND_COUNTING else 1

        self.overflow: dict[int, int] = {}
        checksum = xxhash.xxh3_64_intdigest(self.blocks)
        previous_index = -1
        for index, count in struct.iter_unpack("<QQ", data[blocks_end:]):
            require(previous_index < index < 128 * header.block_count, "overflow index")
            require(self.get_cell(index) == 15 and 15 <= count <= MAX_COUNT, "overflow count")
            checksum = combine(combine(checksum, index), count)
            self.overflow[index] = count
            previous_index = index
        require(checksum == header.content_checksum, "content checksum")

    def locate_cells(self, key: Key) -> list[int]:
        return [bit // self.cell_bits for bit in locate_bits(self.header, key)]

    def get_cell(self, index: int) -> int:
        bit = index * self.cell_bits
        return self.blocks[bit // 8] >> bit % 8 & (1 << self.cell_bits) - 1

    def get_count(self, index: int) -> int:
        """Returns a cell's count, which is a lower bound if its counter is stuck."""
        return self.overflow.get(index, self.get_cell(index))

    def check(self, key: Key) -> bool:
        return all(self.get_cell(index) for index in self.locate_cells(key))


class HeaderlessFilter(BlockedFilter):
    """The blocks of a Filter, with the fields of its header that are stored elsewhere."""

    def __init__(self, blocks: bytes, **fields: Any) -> None:
        block_count, remainder = divmod(len(blocks), 64)
        require(1 <= block_count <= 520_093_696 and remainder == 0, "length")
        empty_header = Header(*HEADER_FORMAT.unpack(bytes(64)))
        self.header = replace(empty_header, block_count=block_count, **fields)
        require_layout(self.header.layout, self.header.k)
        self.blocks = blocks
        self.cell_bits = 1
        self.overflow = {}


class CompactFilter(HeaderlessFilter):
    """The compact form of a Filter. Its `header` holds the fields of the trailer."""

    def __init__(self, data: bytes) -> None:
        block_count, trailer_size = divmod(len(data), 64)
        require(trailer_size in (8, 16), "length")
        blocks, trailer = data[:-trailer_size], data[-trailer_size:]
        descriptor = int.from_bytes(trailer[:8], "little") ^ 0xB4D26C39A5C3965A
        stored_count, version, k, flags, key_kind = struct.unpack(
            "<I4B", struct.pack("<Q", descriptor)
        )
        require(stored_count == block_count and bool(flags & 8) == (trailer_size == 16), "length")
        require(version == 3 and flags <= 15 and key_kind <= 3, "version, flags or key kind")
        super().__init__(
            blocks,
            k=k,
            key_kind=key_kind % 3,
            layout=flags >> 2 & 1,
            normalization=flags & 3,
            seed=int.from_bytes(trailer[8:], "little"),
        )


class ScalableFilter:
    def __init__(self, data: bytes) -> None:
        self.header = header = parse_header(data)
        require(header.kind == KIND_SCALABLE and header.k == 0, "kind or k")
        require(1 <= header.entry_count <= 64, "stage count")
        require(header.target_fpr > 0, "sizing target")
        self.stages: list[BlockedFilter] = []
        offset = 64
        for _ in range(header.entry_count):
            stage = parse_header(data[offset:])
            require((stage.version, stage.kind) == (2, KIND_FILTER), "stage version or kind")
            require(stage.target_fpr > 0, "stage sizing target")
            require(stage.target_key_count <= 512 * stage.block_count, "stage capacity")
            for field in ("seed", "key_kind", "normalization"):
                require(getattr(stage, field) == getattr(header, field), f"stage {field}")
            end = offset + 64 + 64 * stage.block_count
            self.stages.append(BlockedFilter(data[offset:end]))
            offset = end
        require(offset == len(data) == 64 * (1 + len(self.stages) + header.block_count), "length")
        require(header.layout == self.stages[0].header.layout, "layout")
        self.last_stage_key_count = header.content_checksum
        require(self.last_stage_key_count <= self.stages[-1].header.target_key_count, "key count")

    def check(self, key: Key) -> bool:
        return any(stage.check(key) for stage in self.stages)


class ExactSet:
    def __init__(self, data: bytes) -> None:
        self.header = header = parse_header(data)
        require(header.kind == KIND_EXACT_SET, "kind")
        require(header.k == header.layout == 0, "reserved byte")
        require(len(data) == 64 + 8 * (header.block_count | header.entry_count << 32), "length")
        self.entries = [entry for (entry,) in struct.iter_unpack("<Q", data[64:])]
        require(self.entries == sorted(set(self.entries)), "order of entries")
        require(sum(map(mix, self.entries)) & MASK == header.content_checksum, "content checksum")

    def check(self, key: Key) -> bool:
        key_hash = hash_key(key)
        if self.header.key_kind == KEY_KIND_NUMBERS and not isinstance(key, bytes):
            is_whole = -(2**64) < key < 2**64 and key == int(key)
            tag = int(key < 0) if is_whole else 2
            key_hash = combine(tag, key_hash) if tag else key_hash
        return mix(key_hash ^ mix(self.header.seed)) in self.entries


class FilterIndex:
    def __init__(self, data: bytes) -> None:
        self.header = header = parse_header(data)
        require(header.kind == KIND_INDEX, "kind")
        require_layout(header.layout, header.k)
        require(1 <= header.block_count <= 520_093_696, "block count")
        self.row_bytes = 8 * ((header.entry_count + 63) // 64)
        self.rows = data[64:]
        require(len(self.rows) == 512 * header.block_count * self.row_bytes, "length")
        require(header.content_checksum == xxhash.xxh3_64_intdigest(self.rows), "content checksum")

    def select_filters(self, key: Key) -> list[int]:
        matches = -1
        for bit in locate_bits(self.header, key):
            row = self.rows[bit * self.row_bytes : (bit + 1) * self.row_bytes]
            matches &= int.from_bytes(row, "little")
        return [index for index in range(self.header.entry_count) if matches >> index & 1]


def restore_zeros(sparse: bytes) -> bytes:
    dense = bytearray()
    while sparse:
        mask = int.from_bytes(sparse[:8], "little")
        end = 8 + mask.bit_count()
        require(end <= len(sparse), "length of the sparse filter")
        values = iter(sparse[8:end])
        dense += bytes(next(values) if mask >> i & 1 else 0 for i in range(64))
        sparse = sparse[end:]
    return bytes(dense)


class BuilderSettings(NamedTuple):
    sizing_value: float
    seed: int
    max_bytes: int
    is_bits_per_key: int
    is_mergeable: int
    k: int
    layout: int


def parse_builder_settings(body: bytes) -> BuilderSettings:
    require(len(body) >= 32 and not any(body[28:32]), "length or reserved byte")
    settings = BuilderSettings(*struct.unpack_from("<dQQ4B", body))
    require(settings.is_bits_per_key <= 1 and settings.is_mergeable <= 1, "flag of the settings")
    require_layout(settings.layout, settings.k)
    if settings.is_bits_per_key:
        require(0 < settings.sizing_value < math.inf, "bits per key")
    else:
        require(0 < settings.sizing_value < 1, "FPR")
        require(settings.layout == 0 or settings.sizing_value >= 0.001, "FPR")
    return settings


class KeyMessage:
    """A FilterBuilder or a RuntimeFilter."""

    def __init__(self, data: bytes) -> None:
        require(len(data) >= 24 and data[:8] == b"\x89BLOOM\r\n", "length or magic")
        version, self.kind, hash_id, self.form, self.key_kind, flags, self.normalization = (
            struct.unpack_from("<H6B", data, 8)
        )
        require((version, hash_id) == (3, 1), "version or hash")
        require(data[-8:] == struct.pack("<Q", xxhash.xxh3_64_intdigest(data[:-8])), "checksum")
        require(self.key_kind <= 2 and self.normalization <= 3 and flags <= 7, "key fields")
        self.has_null, self.key_class = bool(flags & 1), flags >> 1
        body = data[16:-8]
        if self.kind == KIND_BUILDER:
            self.settings = parse_builder_settings(body)
            body = body[32:]
        else:
            require(self.kind == KIND_RUNTIME_FILTER, "kind")
            require(self.form != FORM_SPARSE_FILTER and len(body) >= 16, "form or length")
            if self.form == FORM_LIST:
                require(1e-15 <= struct.unpack_from("<d", body)[0] < 1, "FPR")
                body = body[16:]
                require(len(body) <= 8 * 1024, "length of the list")

        self.filter: BlockedFilter | None = None
        if self.form == FORM_LIST:
            require(len(body) % 8 == 0, "length of the list")
            self.hashes = [value for (value,) in struct.iter_unpack("<q", body)]
            require(self.hashes == sorted(set(self.hashes)), "order of hashes")
            return
        require(len(body) >= 16, "length")
        self.bounds = min_hash, max_hash = struct.unpack_from("<qq", body)
        require(min_hash <= max_hash, "bounds")
        body = body[16:]
        if self.form == FORM_BITMAP:
            bits, span = int.from_bytes(body, "little"), max_hash - min_hash
            require(span <= 2**31 - 2 and len(body) == span // 8 + 1, "length of the bitmap")
            require(bits & 1 == 1 and bits >> span == 1, "first or last bit of the bitmap")
            self.hashes = [min_hash + i for i in range(span + 1) if bits >> i & 1]
        elif self.form == FORM_BOUNDS:
            require(not body, "length")
        elif self.kind == KIND_BUILDER:
            require(self.form in (FORM_FILTER, FORM_SPARSE_FILTER), "form")
            self.filter = self.open_blocks(
                body if self.form == FORM_FILTER else restore_zeros(body)
            )
        else:
            require(self.form == FORM_FILTER, "form")
            self.filter = BlockedFilter(body)
            require(self.filter.header.kind == KIND_FILTER, "kind of the filter")
            require(self.filter.header.normalization == self.normalization, "normalization")

    def open_blocks(self, blocks: bytes) -> BlockedFilter:
        settings = self.settings
        require(len(blocks) <= max(64, settings.max_bytes), "size of the filter")
        require(not settings.is_mergeable or len(blocks).bit_count() == 1, "size of the filter")
        return HeaderlessFilter(blocks, k=settings.k, layout=settings.layout, seed=settings.seed)

    def check(self, key: Key) -> bool:
        signed_hash = (hash_key(key) ^ 2**63) - 2**63
        if self.form in (FORM_LIST, FORM_BITMAP):
            return signed_hash in self.hashes
        return self.bounds[0] <= signed_hash <= self.bounds[1] and (
            self.filter is None or self.filter.check(key)
        )


def open_filter(
    data: bytes,
) -> BlockedFilter | ScalableFilter | ExactSet | KeyMessage | FilterIndex:
    """Verifies a whole stored filter. Raises ValueError if it is invalid."""
    require(len(data) > 10, "length")
    if data[10] in (KIND_BUILDER, KIND_RUNTIME_FILTER):
        return KeyMessage(data)
    if data[10] == KIND_INDEX:
        return FilterIndex(data)
    if data[10] == KIND_SCALABLE:
        return ScalableFilter(data)
    return ExactSet(data) if data[10] == KIND_EXACT_SET else BlockedFilter(data)
