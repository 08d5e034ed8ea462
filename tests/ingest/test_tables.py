import pyarrow as pa
import pytest

from moodvane.errors import MoodvaneError
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.tables import find_label_column, find_text_column, read_table


def read(dumps, content, name="a.csv", **options):
    return pa.concat_tables(read_table(dumps.write(content, name), ReadOptions(**options))).to_pydict()


def test_csv_cells_stay_as_written(dumps):
    assert read(dumps, ",id,review,review\n0,007,, 1.50\n") == {
        "column_1": ["0"],
        "id": ["007"],
        "review": [""],
        "review_4": [" 1.50"],
    }


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_typed_formats_keep_their_types(dumps, name):
    records = [{"id": 1790000000000000001, "text": "好", "stars": 4.5}, {"id": 2, "text": None, "stars": 3}]
    assert read(dumps, records, name) == {"id": [1790000000000000001, 2], "text": ["好", None], "stars": [4.5, 3.0]}


def test_a_json_key_that_turns_up_late_is_in_every_batch(dumps):
    table = read(dumps, [{"text": "a", "n": 1}] * 1500 + [{"text": "b", "n": "x", "tags": ["好"]}], "a.jsonl")
    assert (table["n"][0], table["n"][-1], table["tags"][0], table["tags"][-1]) == ("1", "x", None, '["好"]')


def test_one_column_keeps_commas_and_empty_rows(dumps):
    assert read(dumps, 'text\ngood, cheap\n\n""\n"two\nlines"\ntext\n\n\n') == {
        "text": ["good, cheap", "", "", "two\nlines", "text"]
    }


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("lines", [["很好，下次还来", "太慢了，差评"], ["I love it", "Meh"]])
def test_a_bare_list_of_texts_loses_no_first_line(dumps, name, lines):
    assert read(dumps, "\n".join(lines), name) == {"text": lines}


def test_commas_in_a_text_file_are_text(dumps):
    assert read(dumps, "Good, cheap\nBad, slow\n", "a.txt") == {"text": ["Good, cheap", "Bad, slow"]}


def test_unknown_names_are_still_a_header(dumps):
    assert read(dumps, "a,b\nfine,review\n") == {"a": ["fine"], "b": ["review"]}
    assert read(dumps, "verbatim\nfine, thanks\n") == {"verbatim": ["fine, thanks"]}
    assert read(dumps, "你的意见\n很好\n", text_column="你的意见") == {"你的意见": ["很好"]}


def test_a_malformed_row_is_an_error_naming_its_line(dumps):
    with pytest.raises(MoodvaneError, match=r"a\.csv, line 3: 3 fields"):
        read(dumps, "text,label\na,1\nb,c,0\n")


def test_a_header_alone_gives_its_columns(dumps):
    assert read(dumps, "text,label\n") == {"text": [], "label": []}


def test_sheets_follow_one_another(dumps):
    book = dumps.workbook({"Notes": [["By hand"]], "A": [["text"], ["a"]], "B": [["label", "text"], [1, "b"]]})
    assert read(dumps, book, "a.xlsx") == {"text": ["a", "b"], "label": [None, "1"]}


def test_finding_columns():
    assert find_text_column(["label", "Review"], "a.csv") == "Review"
    assert find_text_column(["verbatim"], "a.csv") == "verbatim"
    assert find_label_column(["情感倾向", "text"], "a.csv") == "情感倾向"
    with pytest.raises(MoodvaneError, match="--label-column"):
        find_label_column(["text", "stars"], "a.csv")
