"""`dedup`."""

import os
import random
import signal
import subprocess
import unittest
from pathlib import Path

from support import TIMEOUT_SECONDS, CommandTestCase, has_temporary_file, join_lines, make_keys


class DedupTest(CommandTestCase):
    def test_first_occurrences_are_printed_in_order(self):
        generator = random.Random(1)
        keys = [b"key%d" % generator.randrange(100_000) for _ in range(200_000)]
        expected = join_lines(dict.fromkeys(keys))
        for options in ("", "--fpr 1e-6", "--fpr 1e-6 --count 1"):
            self.assertEqual(self.run_cli(f"dedup {options}", join_lines(keys)), expected)
        self.assertEqual(self.run_cli("dedup"), b"")

    def test_no_line_is_dropped_by_default(self):
        with (
            subprocess.Popen(["seq", "30000000"], stdout=subprocess.PIPE) as producer,
            self.start_cli("dedup", stdin=producer.stdout) as process,
        ):
            self.assertEqual(int(subprocess.check_output(["wc", "-l"], stdin=process.stdout)), 3e7)

    def test_numbers_with_one_library_hash_are_distinct(self):
        lines = b"-1\n18446744073709551615\n1.5\n4609434218613702656\n0\n"
        repeats = b"-1e0\n15e-1\n-0.0\n-0e0\n"
        command = "dedup --keys numbers --state numbers.state"
        self.assertEqual(self.run_cli(command, lines + repeats), lines)
        golden_path = Path(__file__).parents[1] / "format/golden/v3-exact-set-numbers.bloom"
        self.assertEqual(Path("numbers.state").read_bytes(), golden_path.read_bytes())
        self.assertEqual(self.run_cli(command, repeats + lines + b"-2\n"), b"-2\n")
        self.assertEqual(self.run_cli("check numbers.state", lines + b"-3\n"), lines)

    def test_the_first_empty_line_is_printed(self):
        for options in ("", "--fpr 1e-6", "--keys numbers", "--trim"):
            self.assertEqual(self.run_cli(f"dedup {options}", b"1\n\n2\r\n\r\n"), b"1\n\n2\n")
        self.assertEqual(self.run_cli("dedup", b"a\r\nb\r\n"), b"a\nb\n")
        self.assertEqual(self.run_cli("dedup -z", b"a\0\0\0"), b"a\0\0")

    def test_the_fpr_bounds_the_dropped_lines(self):
        output = self.run_cli("dedup --fpr 0.01 --count 100", make_keys(0, 200_000))
        self.assertIn(output.count(b"\n"), range(198_000, 200_000))

    def test_count_and_seed_warn_without_an_fpr(self):
        for option in ("--count", "--seed"):
            result = self.run_process(f"dedup {option} 5", b"a\nb\na\n")
            self.assertEqual(result.stdout, b"a\nb\n")
            self.assertRegex(result.stderr.decode(), f"{option} .* without --fpr")
            self.assertEqual(self.run_process(f"dedup {option} 5 --fpr 0.1").stderr, b"")
        self.assertEqual(self.run_process("dedup").stderr, b"")

    def test_the_original_record_is_printed(self):
        self.assertEqual(self.run_cli("dedup -i --trim", b" Ab\nab \nAB\nc\n"), b" Ab\nc\n")
        self.assertEqual(self.run_cli("dedup --keys numbers", b"01\n1.0\n2\n"), b"01\n2\n")
        self.assertEqual(self.run_cli("dedup -z", b"a\nb\0a\0a\nb\0"), b"a\nb\0a\0")
        table = b"id,name\n1,a\n,b\n1,c\n,d\n"
        self.assertEqual(self.run_cli("dedup --column id", table), b"id,name\n1,a\n,b\n,d\n")

    def test_the_state_carries_keys_and_options_across_runs(self):
        for kind, options in (("exact_set", ""), ("scalable", "--fpr 1e-6")):
            self.assertEqual(self.run_cli(f"dedup --state {kind} -i {options}", b"a\n"), b"a\n")
            self.run_cli(f"add {kind}", b"C\n")
            self.assertEqual(self.run_cli(f"dedup --state {kind}", b"A\nc\nd\n"), b"d\n")
            self.assertEqual(self.run_cli(f"check -v {kind}", b"a\nD\ne\n"), b"e\n")
            info = self.get_info(kind)
            self.assertEqual((info["kind"], info["estimated_keys"]), (kind, 3))
            self.assert_error(f"merge -o f {kind} {kind}", kind, "does not merge")
        self.assert_error("dedup --state scalable --fpr 1e-7", "created with --fpr 1e-06")
        self.assertEqual(self.run_cli("dedup --state exact_set --fpr 0.1", b"a\ne\n"), b"e\n")

    def test_an_invalid_state_file_is_unchanged(self):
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

    def start_with_output_file(self, command, **options):
        with open("output", "wb") as output:
            return self.start_cli(command, stdout=output, **options)

    def assert_state_equals_output(self, process):
        self.assertIn(process.wait(TIMEOUT_SECONDS), (0, -signal.SIGTERM))
        line_count = Path("output").read_bytes().count(b"\n")
        self.assertEqual(self.get_info()["estimated_keys"], line_count)
        self.assertEqual(int(self.run_cli("check -c f output")), line_count)
        self.assertEqual(sorted(os.listdir()), ["f", "output"])

    def test_a_signal_on_an_idle_input_saves_the_printed_lines(self):
        process = self.start_with_output_file("dedup --state f")
        process.stdin.write(b"a\nb\na\n")
        self.wait_until(lambda: Path("output").read_bytes() == b"a\nb\n")
        process.terminate()
        self.assert_state_equals_output(process)
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_a_signal_on_a_busy_input_saves_the_printed_lines(self):
        with subprocess.Popen(["seq", "1000000000"], stdout=subprocess.PIPE) as producer:
            process = self.start_with_output_file("dedup --state f", stdin=producer.stdout)
            self.wait_until(lambda: Path("output").stat().st_size > 2**20)
            process.terminate()
            process.terminate()
            self.assert_state_equals_output(process)

    def test_a_signal_waits_for_the_last_save(self):
        process = self.start_with_output_file("dedup --state f")
        with process.stdin:
            subprocess.run(["seq", "1000000"], stdout=process.stdin, check=True)
        self.wait_until(lambda: has_temporary_file() or process.poll() is not None)
        process.terminate()
        self.assert_state_equals_output(process)

    def test_a_signal_saves_no_lines_that_a_pipe_has_taken(self):
        Path("list").write_bytes(make_keys(0, 300_000))
        for path in ("-", "list"):  # An idle input, and a blocked write.
            process = self.start_cli(f"dedup --state f {path}")
            process.stdin.write(b"key0\n")
            self.assertEqual(self.read_line(process), b"key0\n")
            process.terminate()
            process.stdin.close()  # A signal to the process group also ends the producer.
            self.assertEqual(process.wait(TIMEOUT_SECONDS), -signal.SIGTERM)
            self.assertEqual(os.listdir(), ["list"])


if __name__ == "__main__":
    unittest.main()
