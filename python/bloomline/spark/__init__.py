"""Builds filters from Spark DataFrames, and prefilters joins with them.

It needs PySpark and pyarrow, and `bloomline` must be installed on the driver and on every worker.
"""

from bloomline.spark._build import build_filter
from bloomline.spark._join import prefilter_join
from bloomline.spark._sharded import ShardedFilter

__all__ = ["ShardedFilter", "build_filter", "prefilter_join"]
