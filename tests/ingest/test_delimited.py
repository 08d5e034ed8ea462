import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.errors import MoodvaneError
from moodvane.ingest import delimited

HEADER = "id,text,date\n"
BODY = '1,好用,2024-05-01\n2,"slow, and\nit crashed",2024-05-02\n3,"a ""fine"" app",2024-05-03\n'
CLEAN = HEADER + BODY
TEXTS = ["好用", "slow, and\nit crashed", 'a "fine" app']


def rewritten(**dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


SAME = {
    "semicolons": rewritten(delimiter=";"),
    "tabs": rewritten(delimiter="\t"),
    "pipes": rewritten(delimiter="|"),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Comments, May\n\nDate:,2024-06-01\n" + CLEAN,
    "separator line": "sep=;\n" + rewritten(delimiter=";"),
    "other case and spaces": " ID , Text ,DATE\n" + BODY,
    "space after separators": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "empty rows": HEADER + "\n,,\n   \n" + BODY + ",,\n\n",
    "repeated header": CLEAN.replace("3,", "\ufeff" + HEADER + "3,", 1),
    "header again, reordered": CLEAN[: CLEAN.index("3,")] + 'date,likes,text,id\n2024-05-03,7,"a ""fine"" app",3\n',
    "a last column with no name": rewritten(lineterminator=",7\n").replace("date,7", "date,"),
    "trailing separator on the header only": CLEAN.replace("date", "date,"),
    "trailing separators on the rows only": rewritten(lineterminator=",\n").replace("date,", "date"),
    "trailing separators": rewritten(lineterminator=",\n"),
}


@pytest.mark.parametrize("name", SAME)
def test_ordinary_variants_give_the_same_comments(dumps, name):
    result = dumps.read(SAME[name])
    assert result.rejects == []
    assert result["key"] == dumps.read(CLEAN)["key"]
    assert [text.replace("\r\n", "\n").replace("\r", "\n") for text in result["text"]] == TEXTS


def test_rejects_carry_the_line_of_the_file(dumps):
    result = dumps.read("A title\n\n" + CLEAN + "\n4,too,many,2024-05-04\n5,few\n6,no time,\n7,fine,2024-05-05\n")
    assert result["text"] == [*TEXTS, "fine"]
    assert result.rejects == [
        (9, "4 fields where the header has 3"),
        (10, "2 fields where the header has 3"),
        (11, "the time is empty"),
    ]


@pytest.mark.parametrize(
    "later",
    ["plain", '"quoted, text"', 'a screen of 6"', '"two\nlines"'],
    ids=["no more quotes", "a quoted cell", "a stray quote that would close it", "a cell of two lines"],
)
def test_an_unclosed_quote_costs_only_its_own_row(dumps, later):
    result = dumps.read(f'{HEADER}1,"oops,2024-05-01\n2,fine,2024-05-02\n3,{later},2024-05-03\n4,last,2024-05-04\n')
    assert result["original_id"] == ["2", "3", "4"]
    assert result.rejects == [(2, "a quote is opened and not closed")]


def test_an_unclosed_quote_in_the_last_column(dumps):
    result = dumps.read('date,text\n2024-05-01,"oops\n2024-05-02,fine\n2024-05-03,big, at 6"\n2024-05-04,ok\n')
    assert result["text"] == ["fine", "ok"]
    assert [reject.line for reject in result.rejects] == [2, 4]


def test_quotes_in_a_file_written_without_quoting_are_text(dumps):
    result = dumps.read('text\tdate\n"Great" app\t2024-05-01\n"so-called\t2024-05-02\nfine\t2024-05-03\n')
    assert result["text"] == ['"Great" app', '"so-called', "fine"]


def test_an_unquoted_comma_does_not_cut_the_text_short(dumps):
    result = dumps.read("date,text,note\n2024-05-01,fine,\n2024-05-02,good, not,\n")
    assert (result["text"], result.rejects) == (["fine"], [(3, "4 fields where the header has 3")])


def test_a_field_past_the_limit_is_rejected_alone(dumps):
    result = dumps.read(f"{HEADER}1,{'x' * 1_000_001},2024-05-01\n2,{'y' * 200_000},2024-05-01\n")
    assert result["original_id"] == ["2"]
    assert result.rejects == [(2, "a field is longer than the limit of 1,000,000 characters")]


def test_a_line_past_the_limit_refuses_the_file(dumps):
    with pytest.raises(MoodvaneError, match="limit of 16 MB"):
        dumps.read(HEADER + "x" * (17 * 2**20))


def test_too_many_columns_refuse_the_file(dumps):
    with pytest.raises(MoodvaneError, match="limit of 2,000"):
        dumps.read("text,date," + ",".join(map(str, range(100_000))))


def test_a_header_alone_holds_no_comments(dumps):
    result = dumps.read(HEADER)
    assert (result["text"], result.rejects) == ([], [])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text(' ,;\t"\n\r好a1', max_size=12), min_size=1, max_size=8), st.sampled_from([".csv", ".tsv"]))
def test_any_text_survives_even_across_blocks(dumps, texts, ending):
    records = [{"id": number, "text": text, "date": "2024-05-01"} for number, text in enumerate(texts)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_CHARS", 20)
        result = dumps.read(records, f"dump{ending}")
    assert (result["text"], result.rejects) == (texts, [])


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.text(',"好a ', min_size=1, max_size=8), max_size=6))
def test_no_broken_row_takes_a_dated_row_with_it(dumps, texts):
    result = dumps.read(HEADER + "".join(f"{n},{text},2024-05-01\n" for n, text in enumerate(["ok", *texts])))
    assert len(result["text"]) + len(result.rejects) == len(texts) + 1


CELLS = [
    "好",
    "好",
    "",
    " ",
    "text",
    '"a,b"',
    '"a\nb"',
    '"a\r\nb"',
    '"a\rb"',
    '""""',
    '"',
    'a"',
    '"a"b',
    "\ufeffa",
    "a,b",
]
ROWS = st.builds(
    "{},{},2024-05-01{}".format, st.sampled_from(CELLS), st.sampled_from(CELLS), st.sampled_from(["\n", "\r\n"])
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(ROWS | st.sampled_from(["1,late,\n", "\n", ",,\n", HEADER, "date,id,text\n"]), max_size=8),
    st.integers(15, 90),
)
def test_the_fast_path_gives_what_the_careful_parser_gives(dumps, rows, block_chars):
    content = HEADER + "0,first,2024-05-01\n" + "".join(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_CHARS", block_chars)
        fast = dumps.read(content)
        patch.setattr(delimited, "read_regular", lambda *_: None)
        assert dumps.read(content) == fast


def test_regular_rows_take_the_fast_path_and_keep_their_lines(dumps, monkeypatch):
    monkeypatch.setattr(delimited, "pieces", lambda rows, *_: [pytest.fail(str(row)) for row in rows])
    result = dumps.read(CLEAN + ",no id,2024-05-04\r\n5,no time,\n")
    assert (result["text"], result.rejects) == ([*TEXTS, "no id"], [(7, "the time is empty")])
