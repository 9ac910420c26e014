"""`add` and `merge`."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import GOLDEN_DIRECTORY, CommandTestCase, make_keys


class AddTest(CommandTestCase):
    def test_add_equals_a_build_of_all_keys(self):
        expected = self.build_filter(make_keys(0, 80_000))
        self.build_filter(make_keys(0, 1000), "--count 80000")
        self.run_cli("add f", make_keys(500, 80_000))
        self.assertEqual(Path("f").read_bytes(), expected)

    def test_a_result_above_twice_the_target_exits_with_2(self):
        self.run_cli("build -o f", make_keys(0, 10_000))
        self.run_cli("add f", make_keys(10_000, 10_500))
        stored = Path("f").read_bytes()
        keys = make_keys(10_000, 20_000)
        self.assert_error("add f", "twice the sizing target", "--scalable", stdin=keys)
        self.assert_error("add --fpr 0.03 f", "above --fpr 0.03", stdin=keys)
        self.assertEqual(Path("f").read_bytes(), stored)
        self.run_cli("add --fpr 0.5 f", keys)
        self.assertEqual(self.run_cli("check f", keys), keys)

    def test_a_scalable_filter_grows(self):
        self.run_cli("build --scalable -o f", b"key0\n")
        for first in range(1, 200_000, 50_000):
            self.run_cli("add f", make_keys(first, first + 50_000))
        self.run_cli("check -v f", make_keys(0, 200_001), 1)
        info = self.get_info()
        self.assertGreater(info["stages"], 1)
        self.assertLessEqual(info["estimated_fpr"], 0.01)

    def test_concurrent_adds_lose_no_key(self):
        os.symlink("f", "link")
        for options in ("--count 1e6", "--scalable"):
            self.build_filter(b"key0\n", options)
            processes = [self.start_cli(f"add {name}") for name in ("f", "link") * 4]
            for i, process in enumerate(processes):
                process.stdin.write(make_keys(i * 1000, (i + 1) * 1000))
            for process in processes:
                process.stdin.close()
            self.assertEqual([process.wait() for process in processes], [0] * 8)
            self.assertEqual(self.run_cli("check -c f", make_keys(0, 8000)), b"8000\n")
        self.assertEqual(sorted(os.listdir()), ["f", "link"])

    def test_an_idle_producer_blocks_no_other_writer(self):
        self.build_filter(b"a\n", "--count 1e5")
        idle = self.start_cli("add f", stderr=subprocess.PIPE)
        keys = make_keys(0, 50_000)  # More than a pipe holds, so the header has been read.
        os.write(idle.stdin.fileno(), keys)
        self.run_cli("add f", b"b\n")
        self.build_filter(b"a\n", "--count 1e5 --ignore-case")
        self.assertIn(b"other key options", idle.communicate()[1])

    def test_the_filter_must_be_an_existing_file(self):
        self.assert_error("add missing", "missing: No such file", stdin=b"a\n")
        self.assert_error("add -", "not a regular file")
        self.assertEqual(os.listdir(), [])


class MergeTest(CommandTestCase):
    def test_merge_equals_a_build_of_all_keys(self):
        expected = self.build_filter(make_keys(0, 2000))
        self.build_filter(make_keys(0, 1000), "--count 2000", "a")
        self.build_filter(make_keys(1000, 2000), "--count 2000")
        self.run_cli("merge -o f f a")
        self.assertEqual(Path("f").read_bytes(), expected)
        self.assert_error("merge --fpr 1e-9 -o g f a", "above --fpr")

    def test_a_result_above_twice_the_target_exits_with_2(self):
        for i, name in enumerate("abc"):
            self.run_cli(f"build -o {name}", make_keys(i * 100_000, (i + 1) * 100_000))
        self.assert_error("merge -o f a b c", "twice the sizing target", "--count")
        self.assertFalse(Path("f").exists())
        self.run_cli("merge --fpr 0.5 -o f a b c")
        self.assertTrue(self.get_info()["over_capacity"])

    def test_incompatible_parts_exit_with_2(self):
        self.build_filter(b"1\n", "--count 2000", "a")
        for options, fragment in (
            ("--count 1500", "--count"),
            ("--count 2000 --seed 1", "seed"),
            ("--count 2000 --keys numbers", "are numbers"),
            ("--count 2000 --ignore-case", "normalization"),
            ("--scalable", "scalable"),
        ):
            self.build_filter(b"1\n", options)
            self.assert_error("merge -o g a f", fragment)
            self.assert_error("merge -o g f a", fragment)
        self.assertFalse(Path("g").exists())

    def test_version_1_filters_from_the_library(self):
        for kind in ("filter", "counting"):
            shutil.copyfile(GOLDEN_DIRECTORY / f"v1-{kind}-k12.bloom", kind)
            self.run_cli(f"merge -o f {kind} {kind}")
            self.assertEqual(self.get_info()["estimated_fpr"], self.get_info(kind)["estimated_fpr"])
        self.assert_error("merge -o f filter counting", "kind counting")

    def test_a_pass_all_part_passes_every_key(self):
        subprocess.run([os.environ["WRITE_PASS_ALL"], "all"], check=True)
        self.build_filter(make_keys(0, 1000), "--seed 7 --ignore-case", "a")
        for parts in ("a all", "all a", "a all a"):
            self.run_cli(f"merge -o f {parts}")
            self.assertEqual(self.run_cli("check f", b"any\nkey\n"), b"any\nkey\n")
        self.assert_error("merge --fpr 0.5 -o f a all", "above --fpr")


if __name__ == "__main__":
    unittest.main()
