"""Encodings, line ends, numbers and key normalization."""

import contextlib
import random
import sqlite3
import unittest
from pathlib import Path

from support import MAX_LINE_BYTES, CommandTestCase, join_lines, make_keys

TEXT = "café\nb c\n😀\n"


class EncodingTest(CommandTestCase):
    def assert_clean_result(self, contents, options=""):
        expected = self.build_filter(TEXT.encode())
        self.assertEqual(self.build_from_file("list", contents, options), expected, contents)
        self.assertEqual(self.run_cli(f"check f {options}", contents), TEXT.encode())

    def test_line_ends_and_concatenated_files(self):
        for text in (
            "café\r\nb c\r\n😀\r\n",
            "café\rb c\r\r😀",
            "café\r\r\nb c\r\r\n😀",
            "\n\r\ncafé\n\n\nb c\r\n😀\r",
            "\ufeffcafé\n\ufeffb c\n\ufeff\ufeff😀\n",
        ):
            self.assert_clean_result(text.encode())

    def test_a_bom_or_a_cr_inside_a_line_is_content(self):
        for text in ('{"t":"a\ufeffb"}\n{"t":"a\ufeffc"}\n', "job1\rdone\njob2\rdone\n"):
            self.assertEqual(self.run_cli("dedup", text.encode()), text.encode())
            self.build_filter(text.encode())
            self.assertEqual(self.run_cli("check f", text.encode()), text.encode())

    def test_cr_ends_the_lines_of_a_long_file_without_lf(self):
        keys = make_keys(0, 300_000)
        contents = keys.replace(b"\n", b"\r")
        self.assertEqual(self.run_cli("dedup", contents), keys)
        self.assert_error("dedup", "line 300001:", stdin=contents + b"\xe9")
        self.assert_error("dedup", "an LF follows", stdin=contents + b"a\n")

    def test_comments_and_skipped_lines_in_a_list(self):
        contents = b"caf\xe9\n# list\na # note\n \t#\nb#c\r\na\n"
        options = "--skip-lines 1 --comment '#'"
        expected = self.build_filter(b"a\nb#c\na\n")
        self.assertEqual(self.build_from_file("list", contents, options), expected)
        self.assertEqual(self.run_cli(f"dedup {options} list list"), b"a # note\nb#c\n")
        contents = make_keys(0, 100_000) + b"last\n"
        self.assertEqual(self.run_cli("dedup --skip-lines 1e5", contents), b"last\n")
        self.assert_error("dedup --skip-lines 1e5", "line 100002:", stdin=contents + b"\xe9")

    def test_a_bom_selects_the_encoding(self):
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            self.assert_clean_result("\ufeffcafé\r\nb c\r\n\ufeff😀\r\n".encode(encoding))
        text = make_keys(0, 30_000).decode().replace("key", "😀")
        self.assertEqual(self.run_cli("dedup", text.encode("utf-16")), text.encode())

    def test_the_encoding_option(self):
        self.assert_clean_result(TEXT.encode("utf-16-be"), "--encoding UTF-16BE")
        self.build_filter("café\n".encode())
        self.assertEqual(
            self.run_cli("check --encoding windows-1252 f", b"caf\xe9\n"), "café\n".encode()
        )
        self.assert_error("check --encoding nonesuch f", "nonesuch", "iconv -l")

    def test_invalid_text_is_reported_with_its_line_and_an_option(self):
        with contextlib.closing(sqlite3.connect("database")) as database:
            database.execute("create table users (name)")
        self.build_filter(b"a\n")
        for contents, line_number, fragment in (
            (b"a\r\n\r\ncaf\xe9\r\n", 3, "--encoding windows-1252"),
            (make_keys(0, 100_000) + b"\xc3", 100_001, "--encoding bytes"),
            (b"a\n\xed\xa0\x80\n", 2, "invalid UTF-8"),
            ("one\ntwo\n".encode("utf-16-le"), 1, "--encoding UTF-16LE"),
            ("one\ntwo\n".encode("utf-16-be"), 1, "UTF-16BE"),
            (b"one\n" + "two\n".encode("utf-16"), 2, "--encoding"),
            ("one\n".encode("utf-16") + b"two\n", 2, "8-bit text follows"),
            ("one\ntwo\n".encode("utf-16")[:-1], 2, "UTF-16"),
            (b"./a\0./b\0", 1, "-z"),
            (b"PAR1\x15\x04\x15\x10\x15\x14L\x15\x02\x15\x00", 1, "Parquet"),
            (Path("database").read_bytes(), 1, "SQLite"),
        ):
            for command in ("build -o g", "check f", "add f", "dedup"):
                self.assert_error(command, f"line {line_number}:", fragment, stdin=contents)

    def test_nul_separated_keys(self):
        self.build_filter(b"a\nb\0c\r\0", "-z")
        self.assertEqual(self.run_cli("check -z f", b"a\0c\r\0c\0a\nb"), b"c\r\0a\nb\0")

    def test_bytes_of_any_value_and_length_are_keys(self):
        generator = random.Random(1)
        sizes = [generator.randrange(generator.choice((3, 70, 300))) for _ in range(20_000)]
        sizes += [70_000, MAX_LINE_BYTES - 2, 1, MAX_LINE_BYTES - 2]
        keys = [b"<" + generator.randbytes(size).replace(b"\n", b"\r") + b">" for size in sizes]
        contents = b"".join(key + generator.choice((b"\n", b"\r\n", b"\n\n")) for key in keys)
        self.build_from_file("list", contents, "--encoding bytes")
        self.assertEqual(self.run_cli("check --encoding bytes f list"), join_lines(keys))
        self.assertEqual(self.run_cli("check --encoding bytes f", contents), join_lines(keys))

    def test_a_long_line_is_reported_with_its_number(self):
        for ending in (b"", b"\n", b"x" * MAX_LINE_BYTES):
            contents = b"a\n\n" + b"x" * (MAX_LINE_BYTES + 1) + ending
            self.assert_error("build -o f", "line 3: the line is longer", stdin=contents)
        self.assert_error("build -o f /dev/zero", str(MAX_LINE_BYTES))


class KeyTest(CommandTestCase):
    def test_numbers_are_compared_by_value(self):
        self.build_filter(b"42\n-1\n0\n0.1\n9007199254740993\n12 \n   \n", "--keys numbers")
        equal = b"42.0\n+42\n042\n4.2e1\n-1.00\n-0.0\n1e-1\n9007199254740993.0\n12\n\t42 \n"
        self.assertEqual(self.run_cli("check f", equal + b" \n43\n9007199254740992\n"), equal)
        self.assert_error("check f", 'line 5002: "4 2" is not', stdin=b"1\n" * 5000 + b"\n4 2\n")
        for number in (b"18446744073709551617", b"18446744073709551617.0", b"-9223372036854775809"):
            self.assert_error("check f", "fit in 64 bits", stdin=number)
        self.assert_error("check --keys text f", "holds numbers")

    def test_the_filter_stores_its_normalization(self):
        self.build_filter(" Straße\u00a0\n\tABC\n \nΣ\n".encode(), "-i --trim --count 10")
        info = self.get_info()
        self.assertEqual((info["ignore_case"], info["trim"]), (True, True))
        self.run_cli("add f", b" NEW \n")
        equal = "STRASSE\n\u3000abc \nς\nnew\n".encode()
        self.assertEqual(self.run_cli("check f", equal + b"a bc\n"), equal)

    def test_case_folding_equals_that_of_python(self):
        # These blocks are older than every supported Unicode version.
        keys = [f"<{chr(code)}>" for code in [*range(0x21, 0x500), *range(0x1E00, 0x2000)]]
        self.build_filter("\n".join(keys).encode(), "--ignore-case")
        self.run_cli("check -v f", "\n".join(keys).casefold().encode(), 1)
        first_keys = {}
        for key in keys:
            first_keys.setdefault(key.casefold(), key.encode())
        output = self.run_cli("dedup -i", "\n".join(keys).encode())
        self.assertEqual(output, join_lines(first_keys.values()))

    def test_normalization_cannot_be_added_later(self):
        self.build_filter(b"A\n")
        for option in ("--ignore-case", "--trim"):
            for command in ("check", "add"):
                self.assert_error(f"{command} {option} f", f"created without {option}")

    def test_one_warning_names_the_first_key_with_outer_whitespace(self):
        contents = b"a\n\nb \n" + make_keys(0, 100_000).replace(b"key", b" key")
        message = self.run_process("build -o f", contents).stderr.decode()
        self.assertRegex(message, r'\A.*line 3: .*"b ".*--trim.*\n\Z')
        self.assertEqual(self.run_process("build --trim -o f", contents).stderr, b"")
        self.assertEqual(self.run_process("build -o f", "a b\né\n".encode()).stderr, b"")


if __name__ == "__main__":
    unittest.main()
