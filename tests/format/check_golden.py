"""Rebuilds each golden file's cells with reader.py, from the keys that golden.cpp adds."""

import math
import unittest
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import reader

GOLDEN_DIRECTORY = Path(__file__).parent / "golden"


def make_golden_keys() -> list[reader.Key]:
    text = bytes((129 + 37 * i) % 256 for i in range(140))
    first_columns = reader.combine(reader.hash_key(-7), reader.NULL_HASH)
    return [
        *(i**3 * 1_000_000_007 for i in range(-20, 20)),
        *(text[:size] for size in range(140) if size < 20 or size % 8 < 2),
        *(0.1, -2.5, 1e300, -(2.0**63), 2.0**64, math.inf, math.nan, -0.0),
        reader.combine(first_columns, reader.hash_key(b"x")),
    ]


def read_golden_files(pattern: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in GOLDEN_DIRECTORY.glob(pattern)}


class GoldenTest(unittest.TestCase):
    def assert_cells(self, stored: reader.BlockedFilter, counts: Counter[int]) -> None:
        cell_count = 8 * len(stored.blocks) // stored.cell_bits
        max_count = 1 if stored.cell_bits == 1 else reader.MAX_COUNT
        self.assertEqual(
            [stored.get_count(index) for index in range(cell_count)],
            [min(counts[index], max_count) for index in range(cell_count)],
        )

    def test_blocked_filters(self) -> None:
        files = read_golden_files("v?-filter-*") | read_golden_files("v?-counting-*")
        self.assertEqual(len(files), 12)
        for name, data in files.items():
            with self.subTest(name):
                stored = reader.BlockedFilter(data)
                keys = make_golden_keys()
                if name == "v2-counting-overflow.bloom":
                    keys += [15] * 15 + [300] * 300
                self.assertEqual(stored.header.version, int(name[1]))
                self.assertTrue(all(stored.check(key) for key in keys))
                self.assert_cells(
                    stored, Counter(cell for key in keys for cell in stored.locate_cells(key))
                )

    def test_header_fields(self) -> None:
        files = read_golden_files("v2-*.bloom")
        for name, expected in {
            "v2-filter-no-target.bloom": (0, 0, 0, 0.0),
            "v2-filter-normalized.bloom": (0, 3, 100, 1e-4),
            "v2-filter-register-blocked.bloom": (1, 1, 100, 0.002),
            "v2-counting-overflow.bloom": (0, 2, 100, 0.01),
            "v2-scalable.bloom": (0, 0, 64, 0.01),
            "v2-scalable-register-blocked.bloom": (1, 0, 64, 0.05),
        }.items():
            header = reader.parse_header(files[name])
            fields = header.layout, header.normalization, header.target_key_count, header.target_fpr
            self.assertEqual(fields, expected, name)

    def test_compact_filters(self) -> None:
        files = read_golden_files("*.compact")
        for name, expected in {
            "v3-default.compact": (8, 0, 0, 0, 0),
            "v3-seeded.compact": (12, 0, 1, 1, 0xFEDCBA9876543210),
            "v3-register-blocked.compact": (4, 1, 2, 2, 0),
        }.items():
            stored = reader.CompactFilter(files[name])
            header = stored.header
            fields = header.k, header.layout, header.key_kind, header.normalization, header.seed
            self.assertEqual(fields, expected, name)
            cells = (cell for key in make_golden_keys() for cell in stored.locate_cells(key))
            self.assert_cells(stored, Counter(cells))
            for size in range(len(files[name])):
                self.assertRaises(ValueError, reader.CompactFilter, files[name][:size])

    def test_scalable_filters(self) -> None:
        files = read_golden_files("v2-scalable*")
        self.assertEqual(len(files), 2)
        keys = [*make_golden_keys(), *range(600)]
        for data in files.values():
            stored = reader.ScalableFilter(data)
            self.assertGreater(len(stored.stages), 1)
            self.assertTrue(all(stored.check(key) for key in keys))
            counts: list[Counter[int]] = [Counter() for _ in stored.stages]
            stage_index = key_count = 0
            for key in keys:
                cells = [stage.locate_cells(key) for stage in stored.stages]
                if any(all(counts[i][cell] for cell in cells[i]) for i in range(len(cells))):
                    continue
                if key_count == stored.stages[stage_index].header.target_key_count:
                    stage_index, key_count = stage_index + 1, 0
                counts[stage_index].update(cells[stage_index])
                key_count += 1
            self.assertEqual(key_count, stored.last_stage_key_count)
            for stage, stage_counts in zip(stored.stages, counts, strict=True):
                self.assert_cells(stage, stage_counts)

    def test_exact_set(self) -> None:
        stored = reader.ExactSet((GOLDEN_DIRECTORY / "v3-exact-set.bloom").read_bytes())
        strings = [key for key in make_golden_keys() if isinstance(key, bytes)]
        self.assertEqual(len(stored.entries), len(strings))
        self.assertTrue(all(stored.check(key) for key in strings))

    def test_exact_set_of_numbers(self) -> None:
        stored = reader.ExactSet((GOLDEN_DIRECTORY / "v3-exact-set-numbers.bloom").read_bytes())
        keys = [-1, 2**64 - 1, 1.5, 4609434218613702656, 0]
        self.assertEqual(len(stored.entries), len(keys))
        self.assertTrue(all(stored.check(key) for key in keys))

    def test_filter_index(self) -> None:
        stored = reader.FilterIndex((GOLDEN_DIRECTORY / "v3-index.bloom").read_bytes())
        self.assertEqual((stored.header.entry_count, stored.header.block_count), (65, 2))
        for key in range(70):
            self.assertEqual(stored.select_filters(key), [i for i in range(65) if 0 <= key - i < 3])

    def test_filter_indexes_with_a_pass_all_filter_or_no_filter(self) -> None:
        files = read_golden_files("v3-index-*")
        stored = reader.FilterIndex(files["v3-index-register-blocked.bloom"])
        header = stored.header
        self.assertEqual((header.layout, header.key_kind, header.normalization), (1, 1, 2))
        self.assertEqual([stored.select_filters(key) for key in (b"a", b"b")], [[0, 1], [0]])
        self.assertEqual(reader.FilterIndex(files["v3-index-empty.bloom"]).select_filters(0), [])

    def test_builders_and_runtime_filters(self) -> None:
        files = read_golden_files("v3-*")
        for name, (stride, key_count, builder_form, filter_form) in {
            "empty": (1, 0, reader.FORM_LIST, reader.FORM_LIST),
            "list": (1_000_000_007, 5, reader.FORM_LIST, reader.FORM_LIST),
            "dense": (3, 50, reader.FORM_BITMAP, reader.FORM_BITMAP),
            "sparse-filter": (1_000_000_007, 100, reader.FORM_SPARSE_FILTER, reader.FORM_FILTER),
            "filter": (1_000_000_007, 700, reader.FORM_FILTER, reader.FORM_FILTER),
            "pass-all": (1_000_000_007, 2000, reader.FORM_BOUNDS, reader.FORM_BOUNDS),
        }.items():
            keys = [stride * i - 70 for i in range(key_count)]
            for kind, form in (("builder", builder_form), ("runtime", filter_form)):
                with self.subTest(name=name, kind=kind):
                    stored = reader.KeyMessage(files[f"v3-{kind}-{name}.bloom"])
                    self.assertEqual((stored.form, stored.key_class), (form, 0))
                    self.assertEqual(stored.has_null, name in ("empty", "list"))
                    if form in (reader.FORM_LIST, reader.FORM_BITMAP):
                        self.assertEqual(stored.hashes, keys)
                    else:
                        self.assertEqual(stored.bounds, (keys[0], keys[-1]))
                    if stored.filter is not None:
                        cells = (cell for key in keys for cell in stored.filter.locate_cells(key))
                        self.assert_cells(stored.filter, Counter(cells))
        settings = reader.KeyMessage(files["v3-builder-filter.bloom"]).settings
        self.assertEqual(settings, (0.01, 0xFEDCBA9876543210, 1024, 0, 1, 8, 0))

    def test_key_classes_and_key_fields(self) -> None:
        files = read_golden_files("v3-*")
        strings = [key for key in make_golden_keys() if isinstance(key, bytes)]
        cases: dict[str, tuple[Sequence[reader.Key], tuple[int, bool, int, int]]] = {
            "unsigned": ([1, 2**63], (1, False, 0, 0)),
            "text": (strings, (2, False, 1, 3)),
            "rows": ([reader.combine(1, 3), reader.combine(2, 4)], (3, False, 0, 0)),
            "given-up": ([-(2**63), 2**63 - 1], (2, True, 0, 0)),
        }
        for name, (keys, expected) in cases.items():
            for kind in ("builder", "runtime"):
                with self.subTest(name=name, kind=kind):
                    stored = reader.KeyMessage(files[f"v3-{kind}-{name}.bloom"])
                    fields = (
                        stored.key_class,
                        stored.has_null,
                        stored.key_kind,
                        stored.normalization,
                    )
                    self.assertEqual(fields, expected)
                    self.assertTrue(all(stored.check(key) for key in keys))
                    self.assertEqual(stored.check(b"absent"), name == "given-up")
        settings = reader.KeyMessage(files["v3-builder-text.bloom"]).settings
        self.assertEqual(settings, (16.0, 0, 700, 1, 0, 4, 1))

    def test_corrupt_bytes_raise(self) -> None:
        for data in read_golden_files("*.bloom").values():
            reader.open_filter(data)
            for corrupt in (data[:-1], data + b"\0", data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]):
                self.assertRaises(ValueError, reader.open_filter, corrupt)

    def test_hashes(self) -> None:
        lines = (GOLDEN_DIRECTORY / "v2-hashes.txt").read_text().splitlines()
        self.assertTrue(lines)
        for line in lines:
            category, value, scale_or_unit, expected = line.split()
            if category == "number":
                actual = reader.hash_key(Decimal(f"{value}e{-int(scale_or_unit)}"))
            else:
                actual = reader.hash_time(int(value), scale_or_unit)
            self.assertEqual(actual, int(expected, 16), line)


if __name__ == "__main__":
    unittest.main()
