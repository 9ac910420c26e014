"""Joins Spark DataFrames with a filter, and builds and applies filters.

It needs PySpark and pyarrow, and `bloomline` must be installed on the driver and on every worker.
"""

from bloomline.spark._filters import build_filter, may_contain
from bloomline.spark._join import join
from bloomline.spark._sharded import ShardedFilter

__all__ = ["ShardedFilter", "build_filter", "join", "may_contain"]
