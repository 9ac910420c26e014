"""Compressed and archived input."""

import bz2
import gzip
import io
import lzma
import os
import struct
import subprocess
import tarfile
import unittest
import zipfile
from pathlib import Path
from unittest import mock

from support import CommandTestCase, make_keys, require_program

FIRST_PART = make_keys(0, 15_000)
SECOND_PART = make_keys(15_000, 30_000)
KEYS = FIRST_PART + SECOND_PART
MEMBERS = {"first.txt": FIRST_PART.rstrip(), "directory/second.txt": SECOND_PART}


def make_tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, contents in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(contents)
            archive.addfile(info, io.BytesIO(contents))
    return buffer.getvalue()


def make_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def make_compressor(program):
    def compress(data):
        return subprocess.run([program, "-c"], input=data, capture_output=True, check=True).stdout

    return compress


class CompressionTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.expected = self.build_filter(KEYS)

    def assert_container_is_read(self, contents):
        """Checks the container from a file and a pipe, and then truncated and corrupt."""
        self.assertEqual(self.build_from_file("input", contents), self.expected)
        self.assertEqual(self.run_cli("check f", contents), KEYS)
        middle = len(contents) // 2
        corrupt = contents[:middle] + bytes([contents[middle] ^ 1]) + contents[middle + 1 :]
        for invalid in (contents[:20], contents[:middle], contents[:-3], corrupt):
            Path("input").write_bytes(invalid)
            self.assert_error("build -o f input", "input")
            self.assert_error("add f", "standard input", stdin=invalid)
        self.assertEqual(Path("f").read_bytes(), self.expected)

    def assert_compressor_is_read(self, compress):
        self.assert_container_is_read(compress(KEYS))
        self.assert_container_is_read(compress(make_tar(MEMBERS)))
        self.assertEqual(self.run_cli("dedup", compress(FIRST_PART) + compress(SECOND_PART)), KEYS)
        self.assertEqual(self.run_cli("dedup", compress(b"")), b"")
        self.assert_error("dedup", "standard input", stdin=compress(KEYS) + b"appended\n")

    def test_gzip(self):
        self.assert_compressor_is_read(lambda data: gzip.compress(data, 1))

    def test_bzip2(self):
        self.assert_compressor_is_read(lambda data: bz2.compress(data, 1))

    def test_xz(self):
        self.assert_compressor_is_read(lambda data: lzma.compress(data, preset=0))

    @require_program("zstd")
    def test_zstd(self):
        self.assert_compressor_is_read(make_compressor("zstd"))

    @require_program("lz4")
    def test_lz4(self):
        self.assert_compressor_is_read(make_compressor("lz4"))

    def test_zip(self):
        members = {**MEMBERS, "__MACOSX/._first.txt": b"\0\5\x16\7", "empty/": b""}
        self.assert_container_is_read(make_zip(members))

    @require_program("7z")
    def test_7z(self):
        Path("list").write_bytes(KEYS)
        subprocess.run(["7z", "a", "list.7z", "list"], capture_output=True, check=True)
        contents = Path("list.7z").read_bytes()
        self.assert_container_is_read(contents)
        for suffix in (contents, b"a\n"):
            self.assert_error("dedup", "concatenated", stdin=contents + suffix)

    def test_a_zip_archive_with_other_data_exits_with_2(self):
        first = make_zip({"a": b"a\n"})
        for suffix in (first, make_zip({"b": b"bb\n"}), b"b\n", KEYS):
            Path("input").write_bytes(first + suffix)
            self.assert_error("build -o f input", "concatenated")
            self.assert_error("build -o f", "concatenated", stdin=first + suffix)

    def test_zip_comments_padding_and_zip64(self):
        contents = make_zip({"a": b"a\n"})
        with mock.patch("zipfile.ZIP_FILECOUNT_LIMIT", 0):
            zip64 = make_zip({"a": b"a\n"})
        for valid in (contents[:-2] + b"\4\0note", contents + bytes(5000), zip64):
            self.assertEqual(self.run_cli("dedup", valid), b"a\n")
        self.assert_error("dedup", "concatenated", stdin=zip64 + zip64)

    def test_member_names_may_be_unicode(self):
        environment = {**os.environ, "LC_ALL": "C"}
        for make_archive in (make_zip, make_tar):
            table = make_archive({"données.csv": b"a,b\n1,2\n"})
            self.assert_error("dedup", "données.csv", "--column", stdin=table, env=environment)
            members = {"clés.txt": b"a\n", "__MACOSX/._clés.txt": b"\0\5\x16\7"}
            self.assertEqual(self.run_cli("dedup", make_archive(members), env=environment), b"a\n")

    @require_program("tar")
    def test_incremental_tar_archives_and_hard_links(self):
        Path("lists").mkdir()
        Path("lists/a").write_bytes(b"key1\nkey2\n")
        for name in ("lists/b", "lists/c"):
            os.link("lists/a", name)
        subprocess.run(["tar", "-g", "snapshot", "-czf", "input", "lists"], check=True)
        self.assertEqual(self.run_cli("check f input"), b"key1\nkey2\n" * 3)
        with open("input", "rb") as redirected:
            self.assertEqual(self.run_cli("check -c f", redirected), b"6\n")
        contents = Path("input").read_bytes()
        self.assertEqual(self.run_cli("dedup", contents), b"key1\nkey2\n")
        self.assert_error("check -c f", "hard link", stdin=contents)

    @require_program("lz4")
    @require_program("zstd")
    def test_empty_and_skippable_frames(self):
        for compress in (make_compressor("lz4"), make_compressor("zstd")):
            for size in (0, 10, 4088, 70_000):
                skippable = struct.pack("<II", 0x184D2A5A, size) + b"\n" * size
                for frame in (compress(b""), skippable):
                    contents = frame.join([b"", compress(FIRST_PART), compress(SECOND_PART), b""])
                    self.assertEqual(self.build_from_file("input", contents), self.expected)
            self.assert_error("dedup", "truncated", stdin=skippable[:-1])
            self.assert_error("dedup", "cannot decompress", stdin=compress(KEYS) + b"abc\n")

    def test_a_stream_that_ends_inside_its_header_is_truncated(self):
        # Each header is paired with the length from which libarchive recognizes it.
        lz4_header = b'\x04"M\x18d@\xa7\x15/\0\0'
        headers = [(bz2.compress(b"a")[:14], 10), (lzma.compress(b"a")[:14], 5), (lz4_header, 6)]
        for header, min_size in headers:
            for size in range(min_size, len(header) + 1):
                self.assert_error("dedup --encoding bytes", "truncated", stdin=header[:size])

    def test_a_tar_archive_that_ends_between_members_is_truncated(self):
        contents = make_tar({"a": b"a\n", "b": b"b\n"})
        self.assertEqual(self.run_cli("dedup", contents), b"a\nb\n")
        self.assert_error("dedup", "truncated", stdin=contents[:1024])

    def test_members_are_decoded_and_named(self):
        members = {"a.gz": gzip.compress("é\n".encode("utf-16")), "b": b"b\n"}
        self.assertEqual(self.run_cli("dedup", make_zip(members)), "é\nb\n".encode())
        self.assert_error("dedup", "b.txt: line 2", stdin=make_zip({"b.txt": b"a\n\xe9\n"}))
        self.assert_error("dedup", "--column", stdin=make_zip({"b.csv": b"a,b\n1,2\n"}))
        self.assert_error("dedup", "workbook", stdin=make_zip({"[Content_Types].xml": b"<a/>"}))

    def test_text_that_resembles_a_signature_is_a_list(self):
        for text in (
            b"PK001\nPK002\n",
            b"BZh\n",
            b"PK\n",
            b"#mtree\n",
            b"begin 644 a\n",
            b"070707\n",
            b"!<arch>\n",
        ):
            self.assertEqual(self.run_cli("dedup", text), text)

    def test_limits(self):
        nested = b"a\n"
        for _ in range(5):
            nested = gzip.compress(nested)
        self.assert_error("dedup", "nested layers", stdin=nested)
        member = gzip.compress((b"a" * 1023 + b"\n") * 4096)
        self.assert_error("dedup", "exceeds the limit", stdin=gzip.compress(member * 100))


if __name__ == "__main__":
    unittest.main()
