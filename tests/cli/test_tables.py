"""`--column`."""

import csv
import gzip
import io
import random
import unittest
from pathlib import Path

from support import MAX_LINE_BYTES, CommandTestCase

ROWS = [["id", "email", "note"], ["1", "a@x", 'say "hi", ok'], ["2", "b@x", "two\nlines; or|more"]]


def format_table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue().encode()


class TableTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.expected = self.build_filter(b"a@x\nb@x\n")

    def test_dialects_titles_and_empty_rows(self):
        for delimiter in ",;\t|":
            for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
                for rows in (
                    ROWS,
                    [["Users, by email"], [], *ROWS],
                    [["Users", "", ""], ROWS[0], ["", "", ""], ROWS[1], [], ROWS[2]],
                    [*ROWS[:2], ROWS[0], ROWS[2]],
                ):
                    table = format_table(rows, delimiter=delimiter, quoting=quoting)
                    for options in ("--column email", "--column 2 --header"):
                        self.assertEqual(self.build_filter(table, options), self.expected, table)

    def test_encodings_and_compression(self):
        text = format_table(ROWS, lineterminator="\r\n").decode()
        for table in (text.encode("utf-8-sig"), gzip.compress(text.encode("utf-16"))):
            self.assertEqual(self.build_filter(table, "--column EMAIL"), self.expected)

    def test_check_prints_the_header_once_and_whole_records(self):
        absent = ["3", "c@x", ""]
        Path("a.csv").write_bytes(format_table([["Title"], *ROWS, absent]))
        output = self.run_cli("check --column email f a.csv a.csv")
        self.assertEqual(output, format_table(ROWS + ROWS[1:]))
        output = self.run_cli("check -v --column email f a.csv")
        self.assertEqual(output, format_table([ROWS[0], absent]))
        self.assertEqual(self.run_cli("check -c --column email f a.csv"), b"2\n")

    def test_random_tables_round_trip_across_chunks(self):
        generator = random.Random(1)
        pieces = ["a", "é", ",", '"', "\n", " ", ";", "long field " * 5]
        rows = [["key", "value"]] + [
            [f"<{''.join(generator.choices(pieces, k=4))}{i}>", generator.choice(pieces)]
            for i in range(20_000)
        ]
        table = format_table(rows)
        expected = self.build_filter("\0".join(row[0] for row in rows[1:]).encode(), "-z")
        self.assertEqual(self.build_from_file("a.csv", table, "--column key"), expected)
        self.assertEqual(self.run_cli("check --column key f", table), table)

    def test_a_csv_file_needs_column_or_lines(self):
        Path("a.csv").write_bytes(format_table(ROWS))
        Path("A.TSV.gz").write_bytes(gzip.compress(format_table(ROWS, delimiter="\t")))
        Path("semicolon.csv").write_bytes(format_table(ROWS, delimiter=";"))
        for name in ("a.csv", "A.TSV.gz", "semicolon.csv"):
            for command in ("build -o g", "check f", "add f", "dedup"):
                self.assert_error(f"{command} {name}", "--column", '1 "id", 2 "email", 3 "note"')
        Path("quoted.csv").write_bytes(b'"a@x"\n"b@x"\n')
        self.assert_error("check f quoted.csv", "--column", "--lines")
        self.assertEqual(self.run_cli("dedup --lines quoted.csv"), b'"a@x"\n"b@x"\n')
        self.assertEqual(self.build_filter(b"", "--column 1 quoted.csv"), self.expected)
        self.assertEqual(self.build_from_file("plain.csv", b"a@x\nb@x\n"), self.expected)

    def test_hashes_with_counts(self):
        self.build_filter(b"7C4A8D09:3\r\nF7C3BC1D:12\r\n", "--column 1 --delimiter : -i")
        self.assertEqual(self.run_cli("check f", b"7c4a8d09\nffffffff\n"), b"7c4a8d09\n")

    def test_an_empty_field_is_no_key(self):
        table = b"id,email\n1,a@x\n2,\n3,b@x\n"
        self.assertEqual(self.build_filter(table, "--column email"), self.expected)
        self.assertEqual(self.run_cli("check -v --column email f", table), b"id,email\n2,\n")

    def test_a_numeric_column_skips_its_header(self):
        expected = self.build_filter(b"1\n2\n", "--keys numbers")
        options = "--keys numbers --column 1"
        self.assertEqual(self.build_filter(format_table(ROWS), options), expected)

    def test_a_probable_header_gets_a_warning(self):
        table = format_table(ROWS)
        result = self.run_process("dedup --column 2", table)
        self.assertEqual(result.stdout, table)
        self.assertIn(b'reading "id,email,note" as data', result.stderr)
        result = self.run_process("dedup --column 1 --keys numbers", b"n/a\n1\n")
        self.assertIn(b'skipping "n/a" as a header', result.stderr)
        self.assertEqual(self.run_process("dedup --column 2 --header", table).stderr, b"")
        self.assertEqual(self.run_process("dedup --column 2", format_table(ROWS[1:])).stderr, b"")

    def test_quotes_can_be_ordinary_characters(self):
        self.assertEqual(self.build_filter(b'a@x,5" disk\nb@x,\n', "--column 1"), self.expected)
        table = b'"1\ta@x\n"2"b\tb@x\n'
        options = "--column 2 --delimiter tab --no-quotes"
        self.assertEqual(self.build_filter(table, options), self.expected)

    def test_each_record_is_answered_before_more_input_arrives(self):
        process = self.start_cli("check --column email f")
        for line in (b"id,email\n", b"1,a@x\n", b'2,"b@x"\n'):
            process.stdin.write(line)
            self.assertEqual(self.read_line(process), line)

    def test_invalid_and_ambiguous_tables_are_refused(self):
        header = b"id,email\n1,a@x\n"
        for options, table, *fragments in (
            ("--column mail", header, '"mail" matches no column', '1 "id", 2 "email"'),
            ("--column 3", header, "matches no column"),
            ("--column 1", b"a,b;c\nd,e;f\n", "--delimiter"),
            ("--column id", b"id,id\n1,2\n", "both named"),
            ("--column email", header + b"2\n", "line 3", "1 field(s)"),
            ("--column email", header + b"2,5,b@x\n", "line 3", "header has 2"),
            ("--column email", header + b'2,"b\n3,c\n', "line 3", "no closing quote"),
            ("--column email", header + b'2,"b"x\n', "line 3", "--no-quotes"),
            ("--column email", header + b'2,"' + b"x\n" * MAX_LINE_BYTES, "line 3", "limit"),
            ("--column id --keys numbers", header + b'2,"\n"\nx,y\n', "line 5", "not a number"),
        ):
            self.assert_error(f"build -o f {options}", *fragments, stdin=table)
        self.assertEqual(Path("f").read_bytes(), self.expected)


if __name__ == "__main__":
    unittest.main()
