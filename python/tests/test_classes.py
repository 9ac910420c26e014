"""The methods and operators of each class."""

import ast
import copy
import inspect
import pickle
import pydoc
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import bloomline
from bloomline import (
    CountingFilter,
    Filter,
    FilterBuilder,
    FilterIndex,
    RuntimeFilter,
    ScalableFilter,
)

FILTER_CLASSES = [Filter, CountingFilter, ScalableFilter]


def make_filter(keys, filter_class=Filter, **options):
    bloom_filter = filter_class.for_fpr(1000, 1e-4, **options)
    bloom_filter.add_batch(keys)
    return bloom_filter


@pytest.mark.parametrize("filter_class", FILTER_CLASSES)
def test_filter_has_no_false_negative_and_meets_the_fpr(filter_class):
    bloom_filter = filter_class.for_fpr(100_000, 0.01)
    bloom_filter.add_batch(np.arange(100_000))
    assert bloom_filter.check_batch(np.arange(100_000)).all()
    measured_fpr = bloom_filter.check_batch(np.arange(100_000, 1_100_000)).mean()
    assert measured_fpr < 0.011
    assert bloom_filter.estimate_fpr() == pytest.approx(measured_fpr, rel=0.2)
    assert bloom_filter.estimate_count() == pytest.approx(100_000, rel=0.03)


@pytest.mark.parametrize("filter_class", FILTER_CLASSES)
@pytest.mark.parametrize(
    "make_copy",
    [lambda x: x.copy(), copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))],
)
def test_copy_is_equal_and_independent(filter_class, make_copy):
    original = make_filter(range(500), filter_class, seed=7)
    duplicate = make_copy(original)
    assert duplicate == original
    duplicate.add("new")
    assert duplicate != original
    assert "new" not in original
    assert original != "a string"


@pytest.mark.parametrize("filter_class", FILTER_CLASSES)
def test_filter_has_no_constructor_and_no_hash(filter_class):
    for construct in filter_class, lambda: filter_class.__new__(filter_class):
        with pytest.raises(TypeError, match="for_fpr"):
            construct()
    with pytest.raises(TypeError, match="unhashable"):
        hash(make_filter([], filter_class))


def test_options_are_reported():
    normalization = bloomline.KeyNormalization(ignore_case=True)
    options = {"seed": 2**64 - 1, "key_kind": "text", "key_normalization": normalization}
    bloom_filter = Filter.for_fpr(1000, 0.02, layout="register_blocked", **options)
    assert bloom_filter.get_sizing_target() == (1000, 0.02)
    assert (bloom_filter.seed(), bloom_filter.key_kind()) == (2**64 - 1, "text")
    assert bloom_filter.get_key_normalization() == normalization
    assert Filter.shape_for_fpr(1000, 0.02, layout="register_blocked") == (
        bloom_filter.size_bytes(),
        bloom_filter.k(),
        bloom_filter.get_layout(),
    )
    assert "sized_for=1000 fpr=0.02 k=4 layout='register_blocked'" in repr(bloom_filter)
    assert "ignore_case=True" in repr(bloom_filter)
    assert repr(Filter.with_bytes(100, k=12)) == (
        "<bloomline.Filter size_bytes=128 k=12 layout='cache_line' seed=0>"
    )
    assert Filter.for_bits_per_key(512, 8).size_bytes() == 512


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((10, 1.5), {}, ValueError, "fpr.*1.5"),
        ((-1, 0.1), {}, ValueError, "for_fpr: key_count.*-1"),
        ((1.5, 0.1), {}, TypeError, "key_count must be a whole number, got 1.5"),
        ((float("inf"), 0.1), {}, TypeError, "key_count must be a whole number, got inf"),
        ((10**18, 0.1), {}, ValueError, "1000000000000000000"),
        ((10, 0.1), {"k": 5}, ValueError, "k.*5"),
        ((10, 0.1), {"layout": "flat"}, ValueError, "layout must be one of.*'flat'"),
        ((10, 0.1), {"sead": 1}, TypeError, "'sead'.*'seed'"),
    ],
)
def test_invalid_sizing_argument_raises(arguments, options, error, message):
    with pytest.raises(error, match=message):
        Filter.for_fpr(*arguments, **options)


def test_union_and_intersection():
    left, right = make_filter([1, 2]), make_filter([2, 3])
    assert left | right == make_filter([1, 2, 3])
    assert (left & right).check_batch([1, 2, 3]).tolist() == [False, True, False]
    assert left == make_filter([1, 2])
    alias = left
    left |= right
    left |= left
    assert alias is left and left == make_filter([1, 2, 3])
    left &= right
    assert alias is left and left == right
    assert (left | Filter.pass_all()).passes_all()


def test_incompatible_filters_do_not_combine():
    with pytest.raises(bloomline.IncompatibleFilterError, match="seed"):
        make_filter([1]).merge(make_filter([1], seed=1))
    with pytest.raises(TypeError, match="unsupported operand"):
        make_filter([1]) | make_filter([1], CountingFilter)


def test_fold_and_capacity():
    bloom_filter = Filter.for_fpr(100_000, 0.01, mergeable=True)
    bloom_filter.add_batch(range(100))
    bloom_filter.fold_to_fpr(0.01)
    assert bloom_filter.size_bytes() <= 256
    assert bloom_filter.check_batch(range(100)).all()
    assert not bloom_filter.is_over_capacity()
    with pytest.warns(RuntimeWarning, match="sized for 1000 keys"):
        assert make_filter(range(10_000)).is_over_capacity()


def test_counting_filter_removes_each_copy():
    counter = make_filter(["a"] * 20 + ["b"], CountingFilter)
    assert counter.get_overflow_bytes() > 0
    counter = pickle.loads(pickle.dumps(counter | counter))
    assert counter.remove_batch(["a"] * 39 + [None, "absent"]) == 39
    assert [counter.remove("a"), counter.remove("a"), counter.remove(None)] == [True, False, False]
    assert counter == make_filter(["b", "b"], CountingFilter)
    assert counter.stuck_counters() == 0


def test_scalable_filter_keeps_its_limit_through_pickle():
    seen = pickle.loads(pickle.dumps(ScalableFilter.for_fpr(64, 0.01, max_bytes=10_000)))
    assert seen.check_and_add_batch(["a", "b", "a"]).tolist() == [False, False, True]
    with pytest.raises(MemoryError, match="max_bytes"):
        seen.add_batch(np.arange(100_000))
    with pytest.raises(MemoryError, match="max_bytes"):
        for key in range(-100, 0):
            seen.add(key)
    assert "a" in seen
    assert seen.get_stage_count() > 1 and seen.size_bytes() <= 10_000


def test_builder_result_depends_only_on_the_keys():
    whole, first, second = (FilterBuilder(0.01, seed=3, key_kind="numbers") for _ in range(3))
    whole.add_batch(np.arange(20_000))
    first.add_batch(np.arange(15_000))
    second.update(range(10_000, 19_999), [None])
    second.add(19_999)
    merged = pickle.loads(pickle.dumps(first)) | second.copy()
    merged |= merged
    assert merged.build_filter() == whole.build_filter()
    assert merged.build_runtime_filter().copy_keys(20_000) == list(range(20_000))
    assert first.estimate_count() == pytest.approx(15_000, rel=0.1)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_pickle_protocol(protocol):
    builder = FilterBuilder(0.01, seed=3, key_kind="text")
    builder.add("a")
    assert pickle.loads(pickle.dumps(builder, protocol)).build_filter() == builder.build_filter()
    for filter_class in FILTER_CLASSES:
        original = make_filter(["a"], filter_class)
        assert pickle.loads(pickle.dumps(original, protocol)) == original


def test_pickles_of_release_0_2_0_load():
    # Each has the keys "ann" and "bob", with key_kind="text" and ignore_case.
    *filters, builder = pickle.loads((Path(__file__).parent / "release-0.2.0.pickle").read_bytes())
    assert [type(bloom_filter) for bloom_filter in filters] == FILTER_CLASSES
    for bloom_filter in *filters, builder.build_filter():
        assert bloom_filter.check_batch(["ann", "BOB", "eve"]).tolist() == [True, True, False]
    assert builder.build_runtime_filter().get_bounds() is None


def test_builder_is_sized_by_bits_per_key():
    builder = FilterBuilder.for_bits_per_key(16, seed=3)
    expected = Filter.for_bits_per_key(1000, 16, seed=3)
    for container in builder, expected:
        container.add_batch(range(1000))
    assert pickle.loads(pickle.dumps(builder)).build_filter() == expected


def test_builder_above_max_bytes_switches_to_pass_all():
    builder = FilterBuilder(0.01, max_bytes=1000)
    builder.add_batch(range(10_000))
    restored = pickle.loads(pickle.dumps(builder))
    assert "passes_all=True" in repr(restored)
    assert "any key" in restored.build_filter()


def test_index_agrees_with_a_loop_over_its_filters():
    filters = [make_filter(range(start, start + 30)) for start in range(0, 1000, 10)]
    index = FilterIndex.from_filters(iter(filters))
    assert len(index) == index.get_filter_count() == 100
    assert index.select_filters(55) == [i for i, part in enumerate(filters) if 55 in part]
    assert index.select_filters(None) == []
    keys = pa.chunked_array([[55], [65]])
    assert index.select_filters_any(keys) == [3, 4, 5, 6]
    assert index.select_filters_all(keys) == [4, 5]
    assert (index.select_filters_any([]), index.select_filters_all([])) == ([], list(range(100)))
    with pytest.raises(TypeError, match=r"filters\[1\] must be a Filter, got CountingFilter"):
        FilterIndex.from_filters([filters[0], make_filter([], CountingFilter)])
    assert pickle.loads(pickle.dumps(index)).select_filters_any(keys) == [3, 4, 5, 6]


def test_index_of_unequal_sizes_names_the_python_option():
    with pytest.raises(ValueError, match="with the option mergeable=True$"):
        FilterIndex.from_filters([Filter.with_bytes(192), Filter.with_bytes(128)])


@pytest.mark.parametrize("cls", [*FILTER_CLASSES, FilterBuilder, RuntimeFilter, FilterIndex])
def test_stub_lists_the_public_methods_and_each_has_a_docstring(cls):
    stub = ast.parse((Path(bloomline.__file__).parent / "_native.pyi").read_text())
    stub_classes = {node.name: node for node in stub.body if isinstance(node, ast.ClassDef)}

    def list_methods(node):
        names = {item.name for item in node.body if isinstance(item, ast.FunctionDef)}
        return names.union(*(list_methods(stub_classes[base.id]) for base in node.bases))

    stub_names = list_methods(stub_classes[cls.__name__])
    public_names = {name for name in vars(cls) if not name.startswith("_")}
    assert stub_names <= set(vars(cls))
    assert public_names <= stub_names
    for name in public_names:
        method = getattr(cls, name)
        assert method.__doc__
        assert f"{name}{inspect.signature(method)}" in pydoc.plain(pydoc.render_doc(cls))


def test_signatures_have_names_types_and_defaults():
    expected_signatures = {
        Filter.for_fpr: "(key_count: Count, fpr: float, **options: Unpack[Options]) -> Self",
        make_filter([]).select: "(keys: Batch, *, nulls: Nulls = 'miss') -> NDArray[np.uint32]",
        make_filter([]).add: "(key, /)",
        Filter.pass_all: "() -> Filter",
        bloomline.active_target: "() -> str",
    }
    for function, expected in expected_signatures.items():
        assert str(inspect.signature(function)) == expected
    assert list(inspect.signature(FilterBuilder).parameters) == ["fpr", "max_bytes", "options"]
    assert "hash_batch(keys: Batch, *, key_n" in pydoc.plain(pydoc.render_doc(bloomline.hash_batch))


def test_count_may_be_a_whole_float():
    assert Filter.for_fpr(1e6, 0.01) == Filter.for_fpr(1_000_000, 0.01)
    assert ScalableFilter.for_fpr(1e3, 0.01, max_bytes=1e6).get_sizing_target() == (1000, 0.01)


@pytest.mark.parametrize("filter_class", [Filter, CountingFilter])
def test_shapes_and_their_model_fpr(filter_class):
    bloom_filter = filter_class.for_bits_per_key(10_000, 40)
    expected = (bloom_filter.size_bytes(), bloom_filter.k(), "cache_line")
    assert filter_class.shape_for_bits_per_key(10_000, 40) == expected
    shape = filter_class.shape_for_fpr(100_000, 0.01)
    assert 0.008 < filter_class.model_fpr(shape, 100_000) <= 0.01
    with pytest.raises(TypeError, match="shape must be a Shape, got 64"):
        filter_class.model_fpr(64, 1)
    with pytest.raises(ValueError, match="99"):
        filter_class.model_fpr(shape._replace(k=99), 1)
