"""`check`, and how it reads a filter."""

import os
import select
import shutil
import unittest
from pathlib import Path

from support import GOLDEN_DIRECTORY, TIMEOUT_SECONDS, CommandTestCase, make_keys


class CheckTest(CommandTestCase):
    def test_options_and_exit_status_follow_grep(self):
        self.build_filter(b"a\nb\n")
        self.assertEqual(self.run_cli("check f", b"b\nc\na\nb"), b"b\na\nb\n")
        self.assertEqual(self.run_cli("check -v f", b"b\n\nc\r\n"), b"c\n")
        self.assertEqual(self.run_cli("check -c f", b"a\nc\nb\n"), b"2\n")
        self.assertEqual(self.run_cli("check -cv f", b"a\n", 1), b"0\n")
        self.assertEqual(self.run_cli("check -q f", b"c\na\n"), b"")
        self.assertEqual(self.run_cli("check f", b"A\n a\na \n", 1), b"")
        Path("list").write_bytes(b"a")
        self.assertEqual(self.run_cli("check f list - list", b"b"), b"a\nb\na\n")
        self.assert_error("check f missing", "missing: No such file")

    def test_output_keeps_the_input_order_across_chunks(self):
        self.build_filter(b"absent\n")
        keys = make_keys(0, 300_000)
        Path("list").write_bytes(keys)
        self.assertEqual(self.run_cli("check -v f list -", keys), keys * 2)

    def test_each_line_is_answered_before_more_input_arrives(self):
        self.build_filter(b"a\n")
        process = self.start_cli("check f")
        for piece in (b"\xef", b"\xbb\xbfa\r", b"\nb\na"):
            process.stdin.write(piece)
        self.assertEqual(self.read_line(process), b"a\n")
        process.stdin.write(b"\n")
        self.assertEqual(self.read_line(process), b"a\n")

    def test_quiet_and_errors_exit_while_the_pipe_is_open(self):
        self.build_filter(b"a\n")
        for command, line, status in (("check -q f", b"a\n", 0), ("check f", b"\xe9\n", 2)):
            with open("errors", "wb") as errors:
                process = self.start_cli(command, stderr=errors)
            process.stdin.write(line)
            self.assertEqual(process.wait(TIMEOUT_SECONDS), status)

    def test_overwriting_the_filter_does_not_affect_a_running_check(self):
        self.build_filter(make_keys(0, 200_000), name="superset")
        self.build_filter(b"key0\n", name="smaller")
        for replacement in ("superset", "smaller"):
            self.build_filter(make_keys(0, 50_000))
            process = self.start_cli("check -v f")
            process.stdin.write(b"absent\n")
            self.assertEqual(self.read_line(process), b"absent\n")
            shutil.copyfile(replacement, "f")
            self.assertEqual(process.communicate(make_keys(0, 50_000))[0], b"")
            self.assertEqual(process.returncode, 0)

    def test_an_input_that_is_truncated_during_the_read_is_an_error(self):
        self.build_filter(b"absent\n")
        Path("log").write_bytes(make_keys(0, 300_000))
        with open("errors", "wb") as errors:
            process = self.start_cli("check -v f log", stderr=errors)
        self.read_line(process)  # The full output pipe now blocks the command.
        Path("log").write_bytes(b"rotated\n")
        process.communicate()
        self.assertEqual(process.returncode, 2)
        self.assertIn("truncated or rewritten", Path("errors").read_text())

    def test_non_blocking_pipes(self):
        keys = make_keys(0, 50_000)
        self.build_filter(keys)
        Path("list").write_bytes(keys)

        def set_non_blocking():
            os.set_blocking(0, False)
            os.set_blocking(1, False)

        process = self.start_cli("check f - list", preexec_fn=set_non_blocking)
        process.stdin.write(b"key1\n")
        self.assertEqual(self.read_line(process), b"key1\n")
        self.assertEqual(select.select([process.stdout], [], [], 0.05)[0], [])
        self.assertEqual(process.communicate(b"key2\n")[0], b"key2\n" + keys)
        self.assertEqual(process.returncode, 0)

    def test_a_filter_can_come_from_a_pipe(self):
        stored = self.build_filter(b"a\n")
        Path("list").write_bytes(b"a\nb\n")
        self.assertEqual(self.run_cli("check - list", stored), b"a\n")
        self.assert_error("check - list", "standard input", stdin=stored + b"x")
        self.assert_error("check -", "both be standard input", stdin=stored)

    def test_invalid_filters_exit_with_2(self):
        self.run_cli("dedup --state set", b"a\n")
        filters = [self.build_filter(b"a\n", options) for options in ("", "--scalable")]
        for stored in (*filters, Path("set").read_bytes()):
            for contents, fragment in (
                (stored[:-1] + bytes([stored[-1] ^ 1]), "checksum"),
                (stored[:-1], "truncated"),
                (stored[:20], "truncated"),
                (stored + b"x", "bad: "),
                (b"", "empty"),
                (make_keys(0, 100), "not a Bloomline filter"),
            ):
                Path("bad").write_bytes(contents)
                for command in ("check bad", "info bad", "add bad", "merge -o g bad"):
                    self.assert_error(command, "bad: ", fragment, stdin=b"a\n")

    def test_version_1_filters_from_the_library(self):
        for kind in ("filter", "counting"):
            shutil.copyfile(GOLDEN_DIRECTORY / f"v1-{kind}-k12.bloom", kind)
            self.assert_error(f"check {kind}", "--keys")
            self.run_cli(f"check --keys numbers {kind}", b"-1000000007\n")
            info = self.get_info(kind)
            self.assertEqual((info["format_version"], info["target_keys"]), (1, None))
            self.run_cli(f"check --keys text {kind}", b"a new key\n", 1)
            self.run_cli(f"add --keys text {kind}", b"a new key\n")
            self.run_cli(f"check --keys text {kind}", b"a new key\n")


if __name__ == "__main__":
    unittest.main()
