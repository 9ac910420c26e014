"""`dedup`."""

import os
import random
import signal
import unittest
from pathlib import Path

from support import TIMEOUT_SECONDS, CommandTestCase, join_lines, make_keys


class DedupTest(CommandTestCase):
    def test_first_occurrences_are_printed_in_order(self):
        generator = random.Random(1)
        keys = [b"key%d" % generator.randrange(100_000) for _ in range(200_000)]
        expected = join_lines(dict.fromkeys(keys))
        for options in ("", "--count 1"):
            self.assertEqual(self.run_cli(f"dedup {options}", join_lines(keys)), expected)
        self.assertEqual(self.run_cli("dedup"), b"")

    def test_the_fpr_bounds_the_dropped_lines(self):
        output = self.run_cli("dedup --fpr 0.01 --count 100", make_keys(0, 200_000))
        self.assertIn(output.count(b"\n"), range(198_000, 200_000))

    def test_the_original_record_is_printed(self):
        self.assertEqual(self.run_cli("dedup -i --trim", b" Ab\nab \nAB\nc\n"), b" Ab\nc\n")
        self.assertEqual(self.run_cli("dedup --keys numbers", b"01\n1.0\n2\n"), b"01\n2\n")
        self.assertEqual(self.run_cli("dedup -z", b"a\nb\0a\0a\nb\0"), b"a\nb\0a\0")
        table = b"id,name\n1,a\n,b\n1,c\n,d\n"
        self.assertEqual(self.run_cli("dedup --column id", table), b"id,name\n1,a\n,b\n,d\n")

    def test_the_state_carries_keys_and_options_across_runs(self):
        self.assertEqual(self.run_cli("dedup --state f -i", b"a\nb\n"), b"a\nb\n")
        self.run_cli("add f", b"C\n")
        self.assertEqual(self.run_cli("dedup --state f", b"B\nc\nd\n"), b"d\n")
        self.assertEqual(self.run_cli("check -v f", b"a\nd\ne\n"), b"e\n")
        self.assert_error("dedup --state f --fpr 1e-7", "created with --fpr 1e-06")

    def test_an_unsuitable_state_file_is_unchanged(self):
        stored = self.build_filter(b"a\n")
        Path("list").write_bytes(make_keys(0, 100))
        self.assert_error("dedup --state f", "--scalable", stdin=b"b\n")
        self.assert_error("dedup --state list", "not a Bloomline filter", stdin=b"b\n")
        with open("output", "wb") as output:
            self.assert_error("dedup --state output", "also standard output", stdout=output)
        self.assertEqual(Path("f").read_bytes(), stored)
        self.assertEqual(Path("list").read_bytes(), make_keys(0, 100))

    def test_lines_that_were_not_written_are_not_saved(self):
        self.run_cli("dedup --state f", b"a\n")
        stored = Path("f").read_bytes()
        with open("/dev/full", "wb") as full:
            self.assert_error("dedup --state f", "No space left", stdin=b"b\n", stdout=full)
        self.assert_error("dedup --state f", "line 2", stdin=b"b\n\xe9\n")
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.run_cli("dedup --state f", b"b\n", -signal.SIGPIPE, stdout=write_end)
        os.close(write_end)
        self.assertEqual((Path("f").read_bytes(), os.listdir()), (stored, ["f"]))

    def test_a_termination_signal_saves_the_printed_lines(self):
        process = self.start_cli("dedup --state f")
        for line in (b"a\n", b"b\n"):
            process.stdin.write(b"a\n" + line)
            self.assertEqual(self.read_line(process), line)
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT_SECONDS), -signal.SIGTERM)
        self.assertEqual(os.listdir(), ["f"])
        self.assertEqual(self.run_cli("dedup --state f", b"a\nb\nc\n"), b"c\n")

    def test_a_termination_signal_during_a_blocked_write_saves_nothing(self):
        Path("list").write_bytes(make_keys(0, 300_000))
        process = self.start_cli("dedup --state f list")
        self.read_line(process)
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT_SECONDS), -signal.SIGTERM)
        if Path("f").exists():  # The signal came between two writes.
            saved_count = int(self.run_cli("check -c f list"))
            self.assertEqual(saved_count, 1 + process.stdout.read().count(b"\n"))


if __name__ == "__main__":
    unittest.main()
