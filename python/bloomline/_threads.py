"""The number of threads of a large batch call, and the interruption of other long calls."""

import operator
import os
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

_thread_count: int | None = None


def set_thread_count(count: int | None) -> None:
    """Set the most threads that one call on a million keys or more uses, for the whole process.

    None restores the default: one for each CPU that the process may run on, or 1 in a Spark task.
    """
    global _thread_count
    if count is not None and operator.index(count) < 1:
        raise ValueError(f"set_thread_count: count must be at least 1 or None, got {count}")
    _thread_count = None if count is None else min(operator.index(count), sys.maxsize)


def get_thread_count() -> int:
    """Return the setting of `set_thread_count`, or its default at this moment."""
    if _thread_count is not None:
        return _thread_count
    # Spark already runs one task on each core.
    task_context = sys.modules.get("pyspark.taskcontext")
    if task_context and task_context.TaskContext.get() is not None:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def call_interruptibly(function: Callable[[], _Result]) -> _Result:
    """Return function(). After Ctrl-C it finishes on another thread, and its result is dropped."""
    if threading.current_thread() is not threading.main_thread():
        return function()
    results: list[_Result] = []
    errors: list[BaseException] = []

    def store_result() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=store_result, daemon=True)
    try:
        thread.start()
    except RuntimeError:  # The interpreter is exiting, or has reached its limit of threads.
        return function()
    # A wait without a timeout would miss a signal that another thread receives.
    while thread.is_alive():
        thread.join(0.05)
    if errors:
        raise errors.pop()
    return results.pop()
