import gzip
import io
import json
import zipfile
from datetime import date, datetime

import fsspec
import openpyxl
import pytest
import zstandard

from moodvane.errors import MoodvaneError
from moodvane.ingest.comments import read_comments
from moodvane.ingest.options import ReadOptions

RECORDS = [
    {
        "id": 4820628001264602,
        "user": "ann",
        "text": "这家店的服务很好，下次还来",
        "time": "2024-05-01 10:00:00",
        "likes": 3,
    },
    {"id": 17, "user": "bo", "text": "物流太慢了，等了一个星期", "time": "2024-05-02 23:59:59", "likes": None},
    {"id": None, "user": None, "text": "666", "time": "2024-05-03 00:00:01", "likes": 1200},
]
TEXTS = [record["text"] for record in RECORDS]


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("ending", [".tsv", ".jsonl", ".json", ".parquet", ".xlsx", ".xls"])
def test_every_format_gives_the_same_comments(dumps, ending):
    assert dumps.read(RECORDS, f"dump{ending}").table == dumps.read(RECORDS).table


@pytest.mark.parametrize("ending", [".csv", ".jsonl", ".parquet", ".xlsx"])
@pytest.mark.parametrize("packing", [".gz", ".zst", ".zip"])
def test_packed_files(dumps, ending, packing):
    plain = dumps.encode(RECORDS, ending)
    pack = {".gz": gzip.compress, ".zst": zstandard.compress, ".zip": lambda data: zipped(**{f"a{ending}": data})}
    assert (
        dumps.read(pack[packing](plain.encode() if isinstance(plain, str) else plain), f"a{packing}")["text"] == TEXTS
    )


def test_zstd_with_reddits_window_and_several_frames(dumps):
    parameters = zstandard.ZstdCompressionParameters(window_log=31)
    frames = b""
    for line in dumps.encode(RECORDS, ".jsonl").splitlines(keepends=True):
        frame = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
        frames += frame.compress(line.encode()) + frame.flush()
    assert zstandard.get_frame_parameters(frames).window_size == 2**31
    assert dumps.read(frames, "RC_2024-05.zst")["text"] == TEXTS


def test_an_archive_gives_all_its_dumps_and_says_what_it_passed_over(dumps):
    members = {
        "a.csv": dumps.encode(RECORDS[:2], ".csv") + "oops\n",
        "more/b.jsonl": dumps.encode(RECORDS[2:], ".jsonl"),
        "__MACOSX/._a.csv": b"\0\5\26\7",
        "readme.txt": "Crawled in May",
    }
    result = dumps.read(zipped(**members), "all.zip")
    assert result["text"] == TEXTS
    assert result.rejects == [(4, "a.csv: 1 field where the header has 5")]
    assert len(result.notes) == 1 and "readme.txt" in result.notes[0]


@pytest.mark.parametrize("ending", [".gz", ".zst", ".zip", ".parquet", ".xlsx", ".xls"])
def test_a_file_cut_short_is_refused(dumps, ending):
    plain = dumps.encode(RECORDS, ".csv").encode()
    packed = {".gz": gzip.compress(plain), ".zst": zstandard.compress(plain), ".zip": zipped(**{"a.csv": plain})}
    whole = packed.get(ending) or dumps.encode(RECORDS, ending)
    with pytest.raises(MoodvaneError, match=f"cut{ending}: (damaged|unreadable)"):
        dumps.read(whole[: len(whole) * 2 // 3], f"cut{ending}")


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress, lambda data: zipped(**{"a.csv": data})])
def test_a_file_that_unpacks_without_end_is_refused(dumps, pack, monkeypatch):
    monkeypatch.setattr("moodvane.ingest.streams.EXPANSION_GRACE_BYTES", 2**20)
    with pytest.raises(MoodvaneError, match="200 times its size"):
        dumps.read(pack(b"text,date\n" + b"\n" * 2**23), "bomb")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"<!DOCTYPE html><p>Log in", "HTML"),
        (bytes(range(256)), "not clean"),
    ],
)
def test_what_is_no_dump_is_named(dumps, content, cause):
    with pytest.raises(MoodvaneError, match=cause):
        dumps.read(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "gb18030", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ending", [".csv", ".json"])
def test_encodings_are_detected(dumps, encoding, ending):
    assert dumps.read(dumps.encode(RECORDS, ending).encode(encoding))["text"] == TEXTS


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_detection_is_not_misled_by_a_sample_that_ends_inside_a_character(dumps, encoding, monkeypatch):
    for size in range(5000, 5006):
        monkeypatch.setattr("moodvane.ingest.streams.HEAD_BYTES", size)
        text = TEXTS[0] * 500
        assert dumps.read(f"text,date\n{text},2024-05-01\n".encode(encoding))["text"] == [text]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_stray_byte_needs_the_option_and_then_loses_no_row(dumps, encoding):
    damaged = dumps.encode(RECORDS, ".csv").encode(encoding).replace(b"666", b"66\xff6")
    with pytest.raises(MoodvaneError, match="--encoding"):
        dumps.read(damaged)
    assert dumps.read(damaged, encoding=encoding)["text"] == [*TEXTS[:2], "66\ufffd6"]


def test_the_encoding_option_never_garbles(dumps):
    text = dumps.encode(RECORDS, ".csv")
    assert dumps.read(text, encoding="gbk")["text"] == TEXTS
    with pytest.raises(MoodvaneError, match="not utf-8 text"):
        dumps.read(text.encode("gbk"), encoding="utf-8")
    with pytest.raises(MoodvaneError, match="unknown encoding"):
        dumps.read(text, encoding="klingon")


def test_windows_english_is_not_taken_for_chinese(dumps):
    content = "text,date\nit’s fine but I don’t love it,2024-05-01\n".encode("cp1252")
    with pytest.raises(MoodvaneError, match="--encoding"):
        dumps.read(content)
    assert dumps.read(content, encoding="cp1252")["text"] == ["it’s fine but I don’t love it"]


def test_workbook_with_notes_a_title_and_real_dates(dumps):
    sheets = {
        "Notes": [["Exported by hand"]],
        "May": [
            [],
            [None, "Reviews"],
            [None, "内容", "时间"],
            [None, "好", datetime(2024, 5, 1, 8, 30)],
            [None, "差", "?"],
        ],
        "Empty": [],
        "June": [["时间", "内容"], [date(2024, 6, 1), 666]],
    }
    result = dumps.read(dumps.workbook(sheets), "book.xlsx")
    assert (result["text"], result.times) == (["好", "666"], ["2024-05-01 08:30:00", "2024-06-01 00:00:00"])
    assert result.rejects == [(5, "sheet May: unreadable time '?'")]


def test_a_far_off_cell_is_refused_before_it_takes_all_memory(dumps):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(file := io.BytesIO())
    with pytest.raises(MoodvaneError, match="1,048,576 rows and 16,384 columns"):
        dumps.read(file.getvalue(), "far.xlsx")


def test_nested_parquet_columns(dumps):
    records = [{"content": {"message": "好"}, "ctime": 1714557600, "member": {"uname": "ann"}, "pictures": ["a"]}]
    assert dumps.read(records, "a.parquet").table == dumps.read(json.dumps(records), "a.json").table


def test_urls_and_names_with_brackets(dumps):
    fsspec.filesystem("memory").pipe("/in/a[1].csv", dumps.encode(RECORDS, ".csv").encode())
    (chunk,) = read_comments("memory://in/a[1].csv", ReadOptions())
    assert chunk.comments == dumps.read(RECORDS, "copy [2]/a*.csv").table
