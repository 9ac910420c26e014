"""The stored key kind and key normalization, in every class and batch format."""

import os
import pickle
import random
import subprocess
from datetime import date
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bloomline
from bloomline import (
    CountingFilter,
    Filter,
    FilterBuilder,
    FilterIndex,
    Hashes,
    KeyNormalization,
    ScalableFilter,
)

FILTER_CLASSES = [Filter, CountingFilter, ScalableFilter]
TRIM_AND_FOLD = KeyNormalization(ignore_case=True, trim=True)
NORMALIZATIONS = [KeyNormalization(ignore_case=True), KeyNormalization(trim=True), TRIM_AND_FOLD]
WHITESPACE = " \t\n\x85\xa0\u2003\u3000"

requires_command = pytest.mark.skipif(
    "BLOOMLINE_COMMAND" not in os.environ, reason="the command is not built"
)


def run_command(arguments, lines):
    command = [os.environ["BLOOMLINE_COMMAND"], *arguments]
    return subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout


def normalize_text(text, normalization):
    if text is None:
        return None
    if normalization.trim and not (text := text.strip(WHITESPACE)):
        return None
    return text.casefold() if normalization.ignore_case else text


def generate_texts():
    """Return enough ASCII strings for several tiles, and then strings with other characters."""
    generator = random.Random(1)
    texts = []
    for alphabet in "@AZ[`az{0 \t", "Aaßİﬃ𐐀Σς日" + WHITESPACE:
        for _ in range(1100):
            length = generator.choice([generator.randrange(40), generator.randrange(4), 300])
            texts.append("".join(generator.choices(alphabet, k=length)))
    texts[5::97] = [None] * len(texts[5::97])
    return texts


TEXTS = generate_texts()
TEXT_FORMATS = {
    "list": list,
    "iterator": iter,
    "bytes": lambda texts: [None if text is None else text.encode() for text in texts],
    "numpy U": lambda texts: np.ma.array(
        [text or "" for text in texts], mask=[text is None for text in texts]
    ),
    "numpy S": lambda texts: np.ma.array(
        [(text or "").encode() for text in texts], mask=[text is None for text in texts]
    ),
    "string": lambda texts: pa.array(["X", *texts])[1:],
    "large_binary": lambda texts: pa.array(texts, pa.large_binary()),
    "string_view": lambda texts: pa.array(["X", *texts], pa.string_view())[1:],
    "chunks": lambda texts: pa.chunked_array([texts[:7], [], texts[7:]]),
    "dictionary": lambda texts: pa.array(texts).dictionary_encode(),
    "shared dictionary": lambda texts: split_array(pa.array(texts).dictionary_encode()),
    "null in dictionary": lambda texts: split_array(pa.array(texts).dictionary_encode("encode")),
    "runs": lambda texts: pa.RunEndEncodedArray.from_arrays(range(1, len(texts) + 1), texts),
    "sliced runs": lambda texts: split_array(TEXT_FORMATS["runs"](texts)),
    "table": lambda texts: pa.table({"text": texts}),
    "pandas": pd.Series,
    "categorical": pd.Categorical,
    "polars": pl.Series,
}


def split_array(array):
    return pa.chunked_array([array[start : start + 600] for start in range(0, len(array), 600)])


@pytest.mark.parametrize("normalization", NORMALIZATIONS, ids=str)
@pytest.mark.parametrize("format_name", TEXT_FORMATS)
def test_every_format_is_normalized(format_name, normalization):
    make_batch = TEXT_FORMATS[format_name]
    expected = [normalize_text(text, normalization) for text in TEXTS]
    hashes = bloomline.hash_batch(make_batch(TEXTS), key_normalization=normalization)
    assert hashes.tolist() == [bloomline.hash(text) for text in expected]

    bloom_filter = Filter.for_fpr(len(TEXTS), 1e-6, key_normalization=normalization)
    is_null = [text is None for text in expected]
    assert bloom_filter.check_batch(make_batch(TEXTS), nulls="pass").tolist() == is_null
    bloom_filter.add_batch(make_batch(TEXTS))
    assert [text not in bloom_filter for text in TEXTS] == is_null
    assert bloomline.NULL_HASH not in bloom_filter


def test_fixed_width_and_invalid_utf8_are_normalized():
    expected = [bloomline.hash(key) for key in (b"ab", b"\xffc\xc3", "éd")]
    keys = [b" AB", b"\xffC\xc3", "ÉD".encode()]
    for batch in keys, pa.array(keys, pa.binary(3)), np.array(keys, "V3"):
        assert bloomline.hash_batch(batch, key_normalization=TRIM_AND_FOLD).tolist() == expected


def test_text_values_of_rows_are_normalized():
    rows = [(" Ann", 1, "X "), ("  ", 2, None)]
    expected = [bloomline.hash(("ann", 1, "x")), bloomline.hash(("", 2, None))]
    frame = pd.DataFrame(rows, columns=["a", "b", "c"])
    for batch in rows, frame, pa.Table.from_pandas(frame):
        assert bloomline.hash_batch(batch, key_normalization=TRIM_AND_FOLD).tolist() == expected


@pytest.mark.parametrize("filter_class", FILTER_CLASSES)
def test_every_call_normalizes(filter_class):
    original = filter_class.for_fpr(100, 1e-6, key_normalization=TRIM_AND_FOLD)
    original.add(" Straße")
    original.update(["BOB\t"], np.array(["Carol"]))
    bloom_filter = pickle.loads(pickle.dumps(original))
    assert "STRASSE " in bloom_filter and bloom_filter.check(b"Bob")
    assert bloom_filter.select(["dave", "CAROL"]).tolist() == [1]
    if filter_class is CountingFilter:
        assert bloom_filter.remove("strasse") and bloom_filter.remove_batch(["bOb", "CAROL"]) == 2
        assert bloom_filter.estimate_count() == 0
    else:
        assert bloom_filter.check_and_add("bOb")
        assert bloom_filter.check_and_add_batch(["Eve", "EVE "]).tolist() == [False, True]


def test_builder_and_index_normalize():
    builder = FilterBuilder(1e-6, key_kind="text", key_normalization=TRIM_AND_FOLD)
    builder.add("Ann ")
    builder.add_batch(pa.array([" BOB"]))
    bloom_filter = pickle.loads(pickle.dumps(builder)).build_filter()
    index = FilterIndex.from_filters([Filter.pass_all(), bloom_filter])
    assert index.select_filters("ANN") == index.select_filters_all(["aNN", "Bob"]) == [0, 1]
    assert index.select_filters_any(np.array(["eve", " bob"])) == [0, 1]
    with pytest.raises(TypeError, match="key_kind is 'text'"):
        index.select_filters(1)


def test_builders_with_different_rules_do_not_merge():
    builder = FilterBuilder(0.01, key_kind="text")
    with pytest.raises(ValueError, match="key_normalization: ignore_case false and true"):
        builder.merge(FilterBuilder(0.01, key_normalization=TRIM_AND_FOLD))
    with pytest.raises(ValueError, match="key_kind: 'text' and 'numbers'"):
        builder | FilterBuilder(0.01, key_kind="numbers")


@requires_command
def test_filters_of_the_command_apply_their_rules():
    names = Filter.deserialize(run_command(["build", "-i", "--trim", "-o", "-"], "Alice\nStraße\n"))
    assert "Alice" in names and names.check_batch(pa.array([" ALICE", "STRASSE"])).all()
    lines = Filter.deserialize(run_command(["build", "-o", "-"], "1\n2\n"))
    with pytest.raises(TypeError, match="key_kind is 'text', so keys must be strings, got numbers"):
        lines.check_batch(np.arange(1, 3))


@requires_command
def test_exact_set_of_dedup_raises(tmp_path):
    run_command(["dedup", "--state", tmp_path / "state"], "a\n")
    for filter_class in Filter, CountingFilter:
        with pytest.raises(ValueError, match="load: .*state: "):
            filter_class.load(tmp_path / "state")


WRONG_KEYS = [
    *[("text", key) for key in (1, 1.5, True, Decimal(1), date(2024, 1, 1), ("a", "b"))],
    *[("numbers", key) for key in ("1", b"1", UUID(int=1), date(2024, 1, 1), (1, 2))],
]


@pytest.mark.parametrize(("key_kind", "key"), WRONG_KEYS, ids=repr)
@pytest.mark.parametrize("container_class", [*FILTER_CLASSES, FilterBuilder])
def test_key_of_another_kind_raises(container_class, key_kind, key):
    if container_class is FilterBuilder:
        container = FilterBuilder(0.01, key_kind=key_kind)
    else:
        container = container_class.for_fpr(10, 0.01, key_kind=key_kind)
    if isinstance(key, tuple):
        batches = [[key], pd.DataFrame([key]), pa.table({"a": key[:1], "b": key[1:]})]
    else:
        batches = [[key], np.array([key]), pa.array([key])]
    calls = [(name, key) for name in ("add", "__contains__", "check", "check_and_add", "remove")]
    batch_names = ["add_batch", "check_batch", "select", "check_and_add_batch", "remove_batch"]
    calls += [(name, batch) for name in batch_names for batch in batches]
    for name, argument in calls:
        if hasattr(container, name):
            with pytest.raises(TypeError, match=f"key_kind is '{key_kind}'"):
                getattr(container, name)(argument)
    assert container.estimate_count() == 0


def test_nulls_and_empty_batches_have_every_kind():
    bloom_filter = Filter.for_fpr(10, 0.01, key_kind="text")
    bloom_filter.update([None], pa.nulls(2), np.array([]), pd.Series(["a", np.nan], dtype=object))
    assert bloom_filter.estimate_count() == 1


def test_hashes_are_accepted_by_every_kind():
    bloom_filter = Filter.for_fpr(10, 1e-6, key_kind="text", key_normalization=TRIM_AND_FOLD)
    hashes = bloomline.hash_batch(["Ann", "Bob"], key_normalization=TRIM_AND_FOLD)
    bloom_filter.add_batch(Hashes(hashes[:1]))
    assert "ANN" in bloom_filter
    for values in hashes, hashes.tolist(), pa.array(hashes):
        assert bloom_filter.check_batch(Hashes(values)).tolist() == [True, False]
    with pytest.raises(TypeError, match="got strings"):
        bloom_filter.check_batch(Hashes(["Ann"]))
