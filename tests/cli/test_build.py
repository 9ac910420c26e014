"""`build` and `size`."""

import json
import os
import unittest
from pathlib import Path

from support import CommandTestCase, make_keys


class BuildTest(CommandTestCase):
    def test_files_pipes_and_count_give_the_same_filter(self):
        keys = make_keys(0, 100_000)
        expected = self.build_filter(keys)
        self.assertEqual(self.build_from_file("all", keys), expected)
        Path("half").write_bytes(make_keys(0, 50_000))
        self.assertEqual(self.build_filter(make_keys(50_000, 100_000), "half -"), expected)
        self.assertEqual(self.build_filter(keys, "--count 1e5"), expected)
        with open("all") as redirected:
            self.assertEqual(self.build_filter(redirected), expected)
        size = json.loads(self.run_cli("size 100000 --fpr 1e-6 --json"))
        self.assertEqual(size["size_bytes"], len(expected) - 64)

    def test_each_layout_and_kind_meets_the_fpr(self):
        present, absent = make_keys(0, 100_000), make_keys(100_000, 600_000)
        for options, layout, kind in (
            ("", "cache_line", "blocked"),
            ("--layout register_blocked", "register_blocked", "blocked"),
            ("--layout register-blocked --count 1e5", "register_blocked", "blocked"),
            ("--scalable", "cache_line", "scalable"),
            ("--scalable --count 100", "cache_line", "scalable"),
        ):
            with self.subTest(options):
                self.run_cli(f"build -o f {options}", present)
                self.assertEqual(self.run_cli("check -c f", present), b"100000\n")
                self.assertLessEqual(int(self.run_cli("check -c f", absent)), 5300)
                info = self.get_info()
                self.assertEqual((info["layout"], info["kind"]), (layout, kind))
                self.assertAlmostEqual(info["estimated_keys"], 100_000, delta=1500)

    def test_repeats_do_not_enlarge_the_filter(self):
        for key_count in (1, 10, 20_000):
            keys = make_keys(0, key_count)
            size = len(self.build_filter(keys))
            self.assertLessEqual(len(self.build_filter(keys * 20)), 1.15 * size + 64)
            self.assertLessEqual(self.get_info()["estimated_fpr"], 1e-6)
            self.assertEqual(self.run_cli("check f", keys), keys)

    def test_count_is_the_number_of_distinct_keys(self):
        for seed in range(40):
            for key_count in (10, 1000):
                keys = make_keys(0, key_count) * 2
                self.run_cli(f"build --count {key_count} --seed {seed} -o f", keys)
        self.assert_error("build --count 1000 -o f", "--count is 1000", stdin=make_keys(0, 1300))
        self.assert_error("build --count 10 -o f", "--count is 10", stdin=make_keys(0, 10_000))

    def test_info_shows_the_sizing_target(self):
        self.run_cli("build --count 5000 --fpr 0.02 -o f", b"a\n")
        info = self.get_info()
        self.assertEqual((info["target_keys"], info["target_fpr"]), (5000, 0.02))
        self.assertIs(info["over_capacity"], False)
        self.run_cli("add --fpr 1 f", make_keys(0, 15_000))
        self.assertIs(self.get_info()["over_capacity"], True)
        self.assertRegex(self.run_cli("info f"), rb"over_capacity +true")

    def test_an_input_that_is_replaced_gives_the_keys_of_one_version(self):
        expected = self.build_from_file("log", b"old\nnew\n")
        Path("log").write_bytes(b"old\n")
        os.mkfifo("fifo")
        process = self.start_cli("build --fpr 1e-6 -o f log fifo")
        with open("fifo", "wb") as fifo:  # Opens once `log` has been read.
            Path("log").write_bytes(b"rotated\n")
            fifo.write(b"new\n")
        self.assertEqual(process.wait(), 0)
        self.assertEqual(Path("f").read_bytes(), expected)

    def test_invalid_arguments_name_the_value(self):
        for command, fragment in (
            ("build -o f --fpr 1", "(0, 1)"),
            ("build -o f --fpr 1%", '"1%"'),
            ("build -o f --count -5", "whole number"),
            ("build -o f --layout word", "register_blocked"),
            ("build -o f --layout register_blocked --fpr 1e-9", "1e-09"),
            ("build -o f --keys words", "text or numbers"),
            ("build -o f --delimiter ,", "--column"),
            ("size 2e12", "2000000000000 keys at --fpr 0.01 need more than the 31 GiB"),
            ("build -o f --count 2e12 --scalable", "31 GiB"),
            ("size 1e9 --fpr 1e-12", "64-bit hashes"),
            ("dedup --fpr 1e-15", "64-bit hashes"),
            ("dedup --column 1 --delimiter whitespace --quotes", "no quoting"),
            ("frobnicate", "frobnicate"),
            ("", "build"),
        ):
            self.assert_error(command, fragment)
        self.assertEqual(os.listdir(), [])

    def test_a_scalable_filter_that_cannot_grow_names_the_hash_collisions(self):
        keys = make_keys(0, 300_000)
        self.run_cli("build --scalable --fpr 1e-14 -o f", b"a\n")
        for command in (
            "dedup --fpr 1e-14 --count 1000",
            "build -o g --scalable --fpr 1e-14 --count 1000",
            "add f",
        ):
            self.assert_error(command, "--fpr 1e-14 is too low", "64-bit hashes", stdin=keys)

    def test_help_and_version(self):
        self.assertRegex(self.run_cli("--version"), rb"^bloomline \d+\.\d+\.\d+\n$")
        for command in ("", "build", "add", "check", "dedup", "info", "merge", "size"):
            self.assertIn(b"Example", self.run_cli(f"{command} --help"))
        self.assertIn(b"false positive drops a line", self.run_cli("dedup --help"))


if __name__ == "__main__":
    unittest.main()
