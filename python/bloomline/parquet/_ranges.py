"""Reads many small byte ranges of a file in few requests."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import pyarrow as pa

Range: TypeAlias = tuple[int, int]  # The start and the exclusive end.
MapFunction: TypeAlias = Callable[..., Iterator[Any]]  # `map`, or that of a thread pool.

_MAX_COALESCED_BYTES = 1 << 20


@dataclass(slots=True)
class _Request:
    start: int
    end: int
    ranges: list[Range]


@dataclass(slots=True)
class RangeReader:
    file: pa.NativeFile
    path: str
    max_gap_bytes: int = 8192  # The default hole_size_limit of pyarrow.
    map_requests: MapFunction = map

    def read_range(self, start: int, end: int) -> bytes:
        data: bytes = self.file.read_at(end - start, start)
        if len(data) != end - start:
            raise OSError(f"expected {end - start} bytes at offset {start}, got {len(data)}")
        return data

    def read_ranges(self, ranges: Iterable[Range]) -> Iterator[bytes]:
        """Yield the bytes of each range. Ascending ranges with small gaps share one request."""
        requests: list[_Request] = []
        last = None
        for byte_range in ranges:
            start, end = byte_range
            if (
                last
                and last.start <= start <= last.end + self.max_gap_bytes
                and last.end <= end <= last.start + _MAX_COALESCED_BYTES
            ):
                last.end = end
                last.ranges.append(byte_range)
            else:
                last = _Request(start, end, [byte_range])
                requests.append(last)

        responses = self.map_requests(lambda each: self.read_range(each.start, each.end), requests)
        for request, data in zip(requests, responses, strict=True):
            for start, end in request.ranges:
                yield data[start - request.start : end - request.start]
