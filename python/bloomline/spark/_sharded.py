"""The class of the large filters that release 0.2.0 stored. Their pickles name this module."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import bloomline
from bloomline._native import hash_with_variants


@dataclass(frozen=True)
class ShardedFilter:
    """A read-only filter whose keys are divided among `shards` by hash."""

    shards: Sequence[bloomline.Filter]

    def check(self, key: bloomline.Key) -> bool:
        """Return False only if `key` was never added, or is null."""
        return bool(self.check_batch([key])[0])

    __contains__ = check

    def check_batch(self, keys: bloomline.Batch) -> NDArray[np.bool]:
        """Return an array of bool that is True for each row of `keys` that may be present."""
        hashes, variant_hashes, variant_rows, present_rows = hash_with_variants(
            keys, self.shards[0].key_kind(), self.shards[0].get_key_normalization()
        )
        results = self._check_hashes(hashes)
        # A missing value may have been added as a null or as a NaN, each in a shard of its own.
        variant_results = self._check_hashes(np.array(variant_hashes, np.uint64))
        results[np.array(variant_rows, np.intp)[variant_results]] = True
        results[present_rows] = True
        return results

    def _check_hashes(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool]:
        # An integer is its own hash. As the first value of the key (hash, 0), it is mixed.
        pairs = np.zeros(len(hashes), [("hash", np.uint64), ("zero", np.uint8)])
        pairs["hash"] = hashes
        shard_indices = bloomline.hash_batch(pairs) % np.uint64(len(self.shards))
        results = np.empty(len(hashes), np.bool)
        for index in np.unique(shard_indices).tolist():
            rows = shard_indices == index
            results[rows] = self.shards[index].check_batch(bloomline.Hashes(hashes[rows]))
        return results
