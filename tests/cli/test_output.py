"""How filters are written: nothing is lost or partially replaced."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, CommandTestCase, has_temporary_file, make_keys, require_program


class OutputTest(CommandTestCase):
    def test_a_file_that_is_not_a_filter_is_replaced_only_with_force(self):
        expected = self.build_from_file("b.txt", b"b\n")
        for command in ("build --fpr 1e-6 -o a.txt b.txt", "merge -o a.txt f"):
            Path("a.txt").write_bytes(b"a\n")
            self.assert_error(command, "a.txt exists and is not a filter", "--force")
            self.assertEqual(Path("a.txt").read_bytes(), b"a\n")
            self.run_cli(f"{command} --force")
            self.assertEqual(Path("a.txt").read_bytes(), expected)
            for contents in (b"", expected[:20]):
                Path("a.txt").write_bytes(contents)
                self.run_cli(command)
                self.assertEqual(Path("a.txt").read_bytes(), expected)

    def test_an_empty_input_replaces_a_populated_filter_only_with_force(self):
        for options in ("", "--count 10", "--scalable", "--column 1"):
            stored = self.build_filter(b"a\n", options)
            self.assert_error(f"build -o f {options}", "no keys", "--force", stdin=b"\n")
            self.assertEqual(Path("f").read_bytes(), stored)
            self.run_cli(f"build -o f --force {options}")
            self.run_cli(f"build -o f {options}")
            self.run_cli("check f", b"a\n", 1)

    def test_streams_are_written_in_place(self):
        expected = self.build_filter(b"a\n")
        for path in ("-", "/dev/stdout", "/dev/fd/1"):
            Path("log").write_bytes(b"earlier\n")
            with open("log", "ab") as log:
                self.run_cli(f"build --fpr 1e-6 -o {path}", b"a\n", stdout=log)
            self.assertEqual(Path("log").read_bytes(), b"earlier\n" + expected)
            self.assertEqual(self.run_cli(f"merge -o {path} f"), expected)

    def test_errors_leave_the_old_file_unchanged(self):
        stored = self.build_filter(b"a\n")
        Path("list").write_bytes(make_keys(0, 100_000))
        Path("copy").write_bytes(stored)

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

        for command in ("build -o f list", "build -o f --count 1e5 list", "add f list"):
            self.assert_error(command, "f: File too large", preexec_fn=limit_file_size)
        self.assert_error("build -o f", "standard input: Bad file", preexec_fn=lambda: os.close(0))
        for command, fragment in (
            ("build -o f list missing", "missing: No such file"),
            ("build -o f .", "Is a directory"),
            ("build -o f copy", "a filter, not a list"),
            ("build --force -o list list", "would be lost"),
            ("build -o nowhere/f list", "nowhere/f: No such file"),
            ("build -o . list", "not a regular file"),
        ):
            self.assert_error(command, fragment)
        with open("list", "ab") as appended:
            self.assert_error("check -v f list", "also the output", stdout=appended)
        self.assertEqual(Path("f").read_bytes(), stored)
        self.assertEqual(sorted(os.listdir()), ["copy", "f", "list"])

    def test_a_failed_write_to_standard_output_is_an_error(self):
        self.build_filter(b"a\n")
        with open("/dev/full", "wb") as full:
            for command in ("check f", "check -c f", "info f", "--help", "--version", "build -o -"):
                self.assert_error(command, "No space left", stdin=b"a\n", stdout=full)

    def test_a_signal_leaves_the_old_file_unchanged(self):
        stored = self.build_filter(b"a\n")
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            process = self.start_cli("build --count 3e8 -o f")
            process.stdin.write(b"b\n")
            process.stdin.close()
            self.wait_until(has_temporary_file)
            process.send_signal(signal_number)
            self.assertEqual(process.wait(), -signal_number)
            self.assertEqual(Path("f").read_bytes(), stored)
            self.assertEqual(has_temporary_file(), signal_number == signal.SIGKILL)
        self.run_cli("add f", b"a\n")  # The lock of a killed process is free.

    def test_links_and_permissions_are_kept(self):
        Path("f").symlink_to("real")
        self.build_filter(b"b\n")
        Path("real").chmod(0o600)
        self.assertEqual(self.build_filter(b"a\n"), Path("real").read_bytes())
        self.assertEqual(Path("real").stat().st_mode & 0o777, 0o600)

    @require_program("setfacl")
    def test_the_acl_is_kept(self):
        def get_acl(name):
            return subprocess.check_output(["getfacl", "--omit-header", name])

        self.build_filter(b"a\n", "--scalable", "plain")
        self.build_filter(b"a\n", "--scalable")
        if subprocess.run(["setfacl", "-m", "u:12345:rw,g::r", "f"]).returncode != 0:
            self.skipTest("the file system has no ACLs")
        subprocess.run(["setfacl", "-d", "-m", "u:23456:r,o::-", "."], check=True)
        for name in ("f", "plain"):
            expected = get_acl(name)
            for command in ("add", "dedup --state", "build -o"):
                self.run_cli(f"{command} {name}", b"b\n")
                self.assertEqual(get_acl(name), expected)
        Path("reference").touch()
        self.run_cli("build -o new", b"a\n")
        self.assertEqual(get_acl("new"), get_acl("reference"))

    @require_program("strace")
    def test_the_file_and_then_its_directory_are_synced(self):
        tracer = ["strace", "-y", "-o", "trace", "-e", "trace=fsync,/^rename"]
        if subprocess.run([*tracer, "true"]).returncode != 0:
            self.skipTest("ptrace is not permitted")
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}  # It uses ptrace too.
        command = [*tracer, PROGRAM, "build", "-o", "f"]
        subprocess.run(command, input=b"a\n", check=True, env=environment)
        directory = re.escape(os.getcwd())
        pattern = rf"fsync\(.*\.bloomline-.*\nrename.*\nfsync\(\d+<{directory}>\)"
        self.assertRegex(Path("trace").read_text(), pattern)

    def test_progress_is_shown_on_a_terminal(self):
        for command, label in (("build -o f", b"Counting keys"), ("dedup", b"Reading lines")):
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            process = self.start_cli(command, stdout=subprocess.DEVNULL, stderr=terminal)

            def has_progress(process=process, screen=screen):
                process.stdin.write(b"a\n")
                return select.select([screen], [], [], 0.05)[0]

            self.wait_until(has_progress)
            self.assertIn(label, os.read(screen, 1000))
        self.assert_error("build -o -", "is a terminal", stdout=terminal)


if __name__ == "__main__":
    unittest.main()
