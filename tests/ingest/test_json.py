import json

import pytest

from moodvane.errors import MoodvaneError
from moodvane.ingest import json_values

ONE, TWO = {"text": "好", "date": "2024-05-01"}, {"text": "bad", "date": "2024-05-02"}
A, B = json.dumps(ONE), json.dumps(TWO)

SHAPES = {
    "array on one line": json.dumps([ONE, TWO]),
    "array, an item a line": f"[\n{A},\n{B}\n]",
    "arrays appended": f"[{A}]\n[{B}]\n",
    "indented objects": json.dumps(ONE, indent=1) + "\n" + json.dumps(TWO, indent=1),
    "objects with nothing between": A + B,
    "lines with commas": f"{A},\n{B},\n",
    "list under a key": json.dumps({"count": 2, "comments": [ONE, TWO]}, indent=2),
    "api reply": json.dumps({"code": 0, "message": "ok", "data": {"page": 1, "replies": [ONE, TWO]}}),
    "message as the text": json.dumps({"data": [{"message": r["text"], "date": r["date"]} for r in (ONE, TWO)]}),
    "a page a line": f'{{"data": [{A}]}}\n{{"errors": []}}\n{{"data": [{B}], "includes": {{"tweets": [{A}]}}}}\n',
    "replies inside comments": json.dumps([ONE | {"replies": [TWO]}]),
    "posts with comments": json.dumps([{"title": "a", "comments": [ONE]}, {"title": "b", "comments": [TWO]}]),
    "wrapped": json.dumps([{"kind": "t1", "data": ONE}, {"kind": "t1", "data": TWO}]),
    "pandas' default": json.dumps({name: {"0": ONE[name], "1": TWO[name]} for name in ONE}),
    "a list for each column": json.dumps({name: [ONE[name], TWO[name]] for name in ONE}),
    "by id": json.dumps({"101": ONE, "102": TWO}, indent=2),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(dumps, shape, monkeypatch):
    monkeypatch.setattr(json_values, "_BLOCK_CHARS", 7)
    result = dumps.read(SHAPES[shape], "dump.json")
    assert (result["text"], result.rejects) == (["好", "bad"], [])


@pytest.mark.parametrize("block_chars", [1, 40, 2**16])
def test_bad_lines_are_rejected_by_number(dumps, monkeypatch, block_chars):
    monkeypatch.setattr(json_values, "_LINES_CHARS", block_chars)
    deep = '{"a":' * 5000 + "1" + "}" * 5000
    result = dumps.read(f'{{"text": "cut\n{A}\n\n[1]\n{deep}\n{{"text": "when?"}}\n{B}\n{{"text"', "dump.jsonl")
    assert result["text"] == ["好", "bad"]
    assert [line for line, _ in result.rejects] == [1, 4, 5, 6, 8]
    assert "nested deeper" in result.rejects[2].cause


def test_what_python_and_javascript_write_is_taken(dumps):
    result = dumps.read('{"text": "cut \\ud83d", "date": "2024-05-01", "likes": NaN}\n' + B, "dump.jsonl")
    assert (result["text"], result["likes"]) == (["cut ", "bad"], [None, None])


def test_a_field_may_change_its_type(dumps):
    records = [
        {"id": 1790000000000000001, "text": 666, "time": 1714557600},
        {"id": "1790000000000000002", "text": None, "time": "1714557600"},
        {"id": 1790000000000000003, "text": "ok", "time": 1714557600.0},
    ]
    result = dumps.read(records, "dump.jsonl")
    assert result["comment_id"] == [str(record["id"]) for record in records]
    assert (result["text"], set(result.times)) == (["666", "", "ok"], {"2024-05-01 10:00:00"})


def test_an_item_of_an_array_is_rejected_with_its_line(dumps):
    result = dumps.read(json.dumps([ONE, {"text": "when?"}, 7], indent=1), "dump.json")
    assert result.rejects == [(6, "the time is empty"), (9, "not a JSON object")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"[\n{A},\n{B[:9]}", "not valid JSON on line 3"),
        (f"[\n{A},\n", "ends inside a list"),
        ("[" * 100_000, "nested deeper than the limit"),
        ('{\n"a":' * 100_000, "nested deeper than the limit"),
        ('{"a":' * 500 + "1" + "}" * 500, "nested deeper than the limit"),
        ('{"date": "2024-05-01", "text": "a"}\n{"text":' + "[" * 1010 + "]" * 1010 + "}", "nested deeper"),
        ("{'text': 'a Python dict'}\n", "line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_documents_are_refused(dumps, content, cause):
    with pytest.raises(MoodvaneError, match=cause):
        dumps.read(content, "dump.json")


@pytest.mark.parametrize("indent", [None, 1])
def test_a_value_past_the_limit_is_refused(dumps, monkeypatch, indent):
    monkeypatch.setattr(json_values, "MAX_JSON_CHARS", 1000)
    with pytest.raises(MoodvaneError, match="longer than the limit"):
        dumps.read(json.dumps({"comments": [ONE] * 100}, indent=indent), "dump.json")
    assert len(dumps.read(json.dumps([ONE] * 100, indent=indent), "dump.json")["text"]) == 100
