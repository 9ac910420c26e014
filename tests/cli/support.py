"""Runs the command as a user does. The environment variable BLOOMLINE is its path."""

import contextlib
import json
import os
import re
import select
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(os.environ["BLOOMLINE"])
GOLDEN_DIRECTORY = Path(__file__).resolve().parents[1] / "format" / "golden"
MAX_LINE_BYTES = 2**20
TIMEOUT_SECONDS = 120


def join_lines(keys):
    return b"".join(key + b"\n" for key in keys)


def make_keys(first, end):
    return join_lines(b"key%d" % i for i in range(first, end))


def has_temporary_file():
    return any(re.fullmatch(r"\.bloomline-\w{6}", name) for name in os.listdir())


def require_program(name):
    return unittest.skipUnless(shutil.which(name), f"{name} is not installed")


class CommandTestCase(unittest.TestCase):
    """Each test runs in its own empty directory. The default filter is the file `f`."""

    def setUp(self):
        directory = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(contextlib.chdir(directory))

    def run_process(self, command, stdin=b"", status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        options["input" if isinstance(stdin, bytes) else "stdin"] = stdin
        arguments = [PROGRAM, *shlex.split(command)]
        result = subprocess.run(arguments, timeout=TIMEOUT_SECONDS, **options)
        self.assertEqual(result.returncode, status, f"{command}: {result.stderr}")
        return result

    def run_cli(self, command, stdin=b"", status=0, **options):
        return self.run_process(command, stdin, status, **options).stdout

    def start_cli(self, command, **options):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **options}
        process = subprocess.Popen([PROGRAM, *shlex.split(command)], bufsize=0, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def assert_error(self, command, *fragments, stdin=b"", **options):
        message = self.run_process(command, stdin, 2, **options).stderr.decode()
        for fragment in fragments:
            self.assertIn(fragment, message)

    def build_filter(self, stdin, options="", name="f"):
        """Returns the stored bytes. The FPR is low enough that tests see no false positive."""
        self.run_cli(f"build --force --fpr 1e-6 -o {name} {options}", stdin)
        return Path(name).read_bytes()

    def build_from_file(self, path, contents, options=""):
        Path(path).write_bytes(contents)
        return self.build_filter(b"", f"{options} {path}")

    def get_info(self, name="f"):
        return json.loads(self.run_cli(f"info --json {name}"))

    def read_line(self, process):
        self.assertTrue(select.select([process.stdout], [], [], TIMEOUT_SECONDS)[0])
        return process.stdout.readline()

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.001)
