"""`--column`."""

import csv
import gzip
import io
import random
import subprocess
import unittest
from pathlib import Path

from support import MAX_LINE_BYTES, PROGRAM, CommandTestCase

ROWS = [["id", "email", "note"], ["1", "a@x", 'say "hi", ok'], ["2", "b@x", "two\nlines; or|more"]]


def format_table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue().encode()


class TableTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.expected = self.build_filter(b"a@x\nb@x\n")

    def assert_keys(self, table, options, keys):
        expected = self.build_filter(b"\0".join(keys), "-z")
        self.assertEqual(self.build_filter(table, options), expected, table)

    def test_dialects_titles_and_empty_rows(self):
        for delimiter in ",;\t|":
            for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
                for rows, numbered_options in (
                    (ROWS, "--header"),
                    ([["Users, by email"], [], *ROWS], "--header --skip-lines 1"),
                    (
                        [["Users", "", ""], ROWS[0], [""] * 3, ROWS[1], [], ROWS[2]],
                        "--skip-lines 2",
                    ),
                    ([*ROWS[:2], ROWS[0], ROWS[2]], None),
                ):
                    table = format_table(rows, delimiter=delimiter, quoting=quoting)
                    actual = self.build_filter(table, "--quotes --column email")
                    self.assertEqual(actual, self.expected, table)
                    if numbered_options:
                        actual = self.build_filter(table, f"--quotes --column 2 {numbered_options}")
                        self.assertEqual(actual, self.expected, table)

    def test_the_first_record_of_a_numbered_column_is_the_header_or_data(self):
        for header in (b",name\n", b"name\n", b"\n,,\nid,name,note\n"):
            self.assert_keys(header + b"0,ann\n1,bob\n", "--column 2 --header", [b"ann", b"bob"])
        self.assert_keys(b"Users,\n0,ann\n", "--column 1", [b"Users", b"0"])
        self.assert_keys(b"a,b\n0,c\na,b\n", "--column 2 --header", [b"c", b"b"])
        self.assert_keys(b"0,1\n1,0\n0,1\n", "--column 0", [b"1", b"0"])
        result = self.run_process("dedup --column 2 --header", b"Users,\nid,name\n")
        self.assertIn(b"--skip-lines", result.stderr)

    def test_a_numbered_column_skips_only_what_skip_lines_says(self):
        for title in (b'x,7,"Bob" Smith\n', b"ann\n"):
            table = title + b"y,8,carol\n"
            self.assert_error("dedup --column 2", "line 1:", "--skip-lines", stdin=table)
            self.assert_keys(table, "--column 2 --skip-lines 1", [b"8"])
        self.assert_error("dedup --column 2 --skip-lines 1", "line 3:", stdin=b"t\na,b\nc\n")
        table = format_table(ROWS)
        self.assert_error("dedup --column 1 --keys numbers", "line 1:", "--header", stdin=table)

    def test_a_data_row_is_never_the_header(self):
        for table in (
            b"id,kind,note\n1,a,\n2,email,x\n3,c,y\n",
            b",kind\n0,email\n1,c\n",
            b"kind\na\n\nemail\nc\n",
            b"id,note\n1,a;email;b\n",
        ):
            self.assert_error("dedup --column email", "matches no column", stdin=table)

    def test_a_line_end_inside_quotes_needs_an_option_with_tabs_and_bars(self):
        for delimiter in (b"\t", b"|"):
            table = b'id,t\n1,"Hi\n2,b\n3,12"\n4,d\n'.replace(b",", delimiter)
            self.assert_error("dedup --column id", "line 2", "--no-quotes", "--quotes", stdin=table)
            self.assert_keys(table, "--column id --no-quotes", [b"1", b"2", b"3", b"4"])
            self.assert_keys(table, "--column id --quotes", [b"1", b"4"])

    def test_a_column_name_may_be_a_number(self):
        for options in ("--column 03 --header", "--column 03"):
            self.assert_keys(b"pre,k,01,02,03\na,b,c,d,e\n", options, [b"e"])
        table = b"id,2023,2024\na,b,c\n"
        self.assert_error("dedup --column 2024", "--header", stdin=table)
        self.assert_keys(table, "--column 2024 --header", [b"c"])
        self.assert_error("dedup --column 2 --header", "ambiguous", stdin=b"id,1,2\na,b,c\n")

    def test_printed_tables_must_have_the_same_columns(self):
        Path("a").write_bytes(b"id,name\n1,a@x\n")
        Path("reordered").write_bytes(b"name,id\nb@x,2\n")
        Path("semicolons").write_bytes(b"id;name\n2;b@x\n")
        Path("quoted").write_bytes(b'"ID","name"\r\n2,b@x\r\n')
        for command in ("dedup --column name", "check --column name f"):
            for name in ("reordered", "semicolons"):
                self.assert_error(f"{command} a {name}", name, "misaligned")
            self.assertEqual(self.run_cli(f"{command} a quoted"), b"id,name\n1,a@x\n2,b@x\n")
        self.assertEqual(self.build_filter(b"", "--column name a reordered"), self.expected)
        self.run_cli("add --column name f a reordered")
        self.assertEqual(self.run_cli("check -c --column name f a reordered"), b"2\n")
        concatenated = Path("a").read_bytes() + Path("reordered").read_bytes()
        self.assert_error("dedup --column id", "line 3", "another order", stdin=concatenated)
        for options in ("--column id", "--column 1 --header"):
            table = b'id,name\n1,a@x\n"name","id"\nb@x,2\n'
            self.assert_error(f"dedup {options}", "line 3", "another order", stdin=table)
        concatenated = Path("a").read_bytes() + Path("semicolons").read_bytes()
        self.assert_error("dedup --column id", "line 3", "--delimiter", stdin=concatenated)

    def test_a_quoted_key_keeps_its_bytes(self):
        for key in (b"a\r\nb", b"a\rb", b"a\n\xef\xbb\xbfb", b"a\n#b\r\r\n"):
            table = b'k,v\r\n"' + key + b'",1\r\n'
            self.assert_keys(table, "--column k --comment '#'", [key])
            self.assertEqual(self.run_cli("dedup --column k", table), b'k,v\n"' + key + b'",1\n')
        self.assert_keys(b'k,v\r"a\rb",1\r', "--column k", [b"a\rb"])

    def test_comments_and_whitespace_as_the_delimiter(self):
        options = "--comment '#' --delimiter whitespace --column 2"
        line = b"0.0.0.0  ads.example\t# note\n"
        hosts = b"# list\n" * 200_000 + line + b' \t::1\tb"c \r\n\n  # d e\n'
        self.assert_keys(hosts, options, [b"ads.example", b'b"c'])
        self.assertEqual(self.run_cli(f"check {options} f", b"# list\n" + line), line)
        self.assert_error(f"dedup {options}", "line 1", stdin=b"::1 # a\n::1 b\n")
        self.assert_keys(b"#a;b\nk,v\n#c\n1,Apt #4\n", "--comment '#' --column v", [b"Apt #4"])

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

    def test_invalid_and_ambiguous_tables_exit_with_2(self):
        header = b"id,email\n1,a@x\n"
        for options, table, *fragments in (
            ("--column mail", header, '"mail" matches no column', '1 "id", 2 "email"'),
            ("--column 3", header, "matches no column"),
            ("--column 1", b"a,b;c\nd,e;f\n", "--delimiter"),
            ("--column id", b"id,id\n1,2\n", "both named"),
            ("--column email", header + b"2\n", "line 3", "field count is 1"),
            ("--column email", header + b"2,5,b@x\n", "line 3", "column count is 2"),
            ("--column 1", b"Users\nid;email\n", "line 1", "--delimiter", "--skip-lines"),
            ("--column email", b"Email\nid;email\n", "line 2", "--skip-lines"),
            ("--column 1", b"a\n" * 200 + b"b,c\n", "line 201", "--delimiter"),
            ("--column email", header + b"2,b\r3,c\n", "line 3", "CR is outside quotes"),
            ("--column email", header + b'2,"b\n3,c\n', "line 3", "no closing quote"),
            ("--column email", header + b'2,"b"x\n', "line 3", "--no-quotes"),
            ("--column email", header + b'2,"' + b"x\n" * MAX_LINE_BYTES, "line 3", "limit"),
            ("--column id --keys numbers", header + b'2,"\n"\nx,y\n', "line 5", "not a number"),
        ):
            self.assert_error(f"build -o f {options}", *fragments, stdin=table)
        self.assertEqual(Path("f").read_bytes(), self.expected)


def format_like_pandas(rows, generator):
    if generator.random() < 0.5:
        rows = [[str(i - 1) if i else "", *row] for i, row in enumerate(rows)]
    delimiter = generator.choice(",,\t")
    return delimiter, format_table(rows, delimiter=delimiter)


def format_like_r(rows, generator):
    """write.csv and write.csv2, which quote every string."""
    if generator.random() < 0.5:
        rows = [[str(i) if i else "", *row] for i, row in enumerate(rows)]
    delimiter = generator.choice(",;")
    return delimiter, format_table(rows, delimiter=delimiter, quoting=csv.QUOTE_ALL)


def format_like_excel(rows, generator):
    delimiter = generator.choice(",;\t")
    table = format_table(rows, delimiter=delimiter, lineterminator="\r\n")
    return delimiter, table.decode().encode("utf-16" if delimiter == "\t" else "utf-8-sig")


class PropertyTest(CommandTestCase):
    def test_the_keys_equal_those_of_pythons_csv_or_the_exit_status_is_2(self):
        generator = random.Random(1)
        names = ["id", "email", "first name", "sum, net"]
        pieces = [*'ab7é ,;|\t"#', "\n", "\r\n", "1,5", "email", "id", "", ""]
        case_count, accepted_count = 400, 0
        for _ in range(case_count):
            header = generator.sample(names, generator.randint(1, len(names)))
            rows = [header] + [
                ["".join(generator.choices(pieces, k=generator.randint(0, 3))) for _ in header]
                for _ in range(generator.randint(1, 8))
            ]
            format_rows = generator.choice((format_like_pandas, format_like_r, format_like_excel))
            delimiter, table = format_rows(rows, generator)
            text = table.decode("utf-16" if table.startswith(b"\xff") else "utf-8-sig")
            records = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            name = generator.choice(header)
            index = records[0].index(name)
            options, first_row = generator.choice(
                (([name], 1), ([str(index + 1), "--header"], 1), ([str(index + 1)], 0))
            )
            # These bytes are also a table of two columns, which no reader can rule out.
            if len(records[0]) == 1 and delimiter != "," and "," in name:
                continue
            arguments = [PROGRAM, "build", "--fpr", "1e-6", "-o", "-", "--column", *options]
            result = subprocess.run(arguments, input=table, capture_output=True)
            if result.returncode == 2:
                continue
            accepted_count += 1
            keys = "\0".join(record[index] for record in records[first_row:])
            expected = self.run_cli("build --fpr 1e-6 -o - -z", keys.encode())
            self.assertEqual(result.stdout, expected, (options, text))
        self.assertGreater(accepted_count, 0.7 * case_count)


if __name__ == "__main__":
    unittest.main()
