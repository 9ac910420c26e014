"""A filter in several parts, among which the keys are divided by hash."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import bloomline
from bloomline._native import hash_with_variants

# Shard indices are uint16, which NumPy sorts in linear time.
MAX_SHARD_COUNT = 2**16

_MISSING_VALUE_HASHES = {bloomline.NULL_HASH, bloomline.hash(math.nan)}


def group_by_shard(
    hashes: NDArray[np.uint64], shard_count: int
) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Yield the index of each shard that has any of `hashes`, and the indices of those hashes."""
    # An integer is its own hash. As the first value of the key (hash, 0), it is mixed.
    pairs = np.zeros(len(hashes), [("hash", np.uint64), ("zero", np.uint8)])
    pairs["hash"] = hashes
    shard_indices = (bloomline.hash_batch(pairs) % np.uint64(shard_count)).astype(np.uint16)
    rows = np.argsort(shard_indices, kind="stable")
    row_counts = np.bincount(shard_indices)
    ends = np.cumsum(row_counts)
    for shard in np.flatnonzero(row_counts).tolist():
        yield shard, rows[ends[shard] - row_counts[shard] : ends[shard]]


@dataclass(frozen=True, repr=False)
class ShardedFilter:
    """What `build_filter` returns when one filter would exceed `max_shard_bytes`.

    It checks keys as a `Filter` does, except that in a batch a null may be a false positive. To
    store it, pickle it, or save its `shards` and pass them to the constructor in the same order.
    """

    shards: Sequence[bloomline.Filter]

    def __post_init__(self) -> None:
        if not 1 <= len(self.shards) <= MAX_SHARD_COUNT:
            raise ValueError(
                f"ShardedFilter: shards must have 1 to {MAX_SHARD_COUNT} filters, "
                f"got {len(self.shards)}"
            )

    def check(self, key: bloomline.Key) -> bool:
        """Return False only if `key` was never added, or is null."""
        if (
            isinstance(key, tuple)
            and len(key) > 1
            and _MISSING_VALUE_HASHES.intersection(map(bloomline.hash, key))
        ):
            return bool(self.check_batch([key])[0])
        key_hash = bloomline.hash(key, key_normalization=self.shards[0].get_key_normalization())
        shard = bloomline.hash((key_hash, 0)) % len(self.shards)
        return key in self.shards[shard]

    __contains__ = check

    def check_batch(self, keys: bloomline.Batch) -> NDArray[np.bool]:
        """Return an array of bool that is True for each row of `keys` that may be present."""
        hashes, variant_hashes, variant_rows, present_rows = hash_with_variants(
            keys, self.shards[0].key_kind(), self.shards[0].get_key_normalization()
        )
        results = self._check_hashes(hashes)
        # A missing value may have been added as a null or as a NaN, each in a shard of its own.
        if variant_rows:
            variant_results = self._check_hashes(np.array(variant_hashes, np.uint64))
            results[np.array(variant_rows)[variant_results]] = True
        results[present_rows] = True
        return results

    def _check_hashes(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool]:
        results = np.empty(len(hashes), np.bool)
        for shard, rows in group_by_shard(hashes, len(self.shards)):
            results[rows] = self.shards[shard].check_batch(bloomline.Hashes(hashes[rows]))
        return results

    def size_bytes(self) -> int:
        """Return the size of the blocks of all shards."""
        return sum(shard.size_bytes() for shard in self.shards)

    def estimate_count(self) -> int:
        """Estimate the number of distinct keys."""
        return sum(shard.estimate_count() for shard in self.shards)

    def estimate_fpr(self) -> float:
        """Return the probability that an absent key checks present."""
        return sum(shard.estimate_fpr() for shard in self.shards) / len(self.shards)

    def __repr__(self) -> str:
        return (
            f"<bloomline.spark.ShardedFilter shard_count={len(self.shards)} "
            f"size_bytes={self.size_bytes()}>"
        )
