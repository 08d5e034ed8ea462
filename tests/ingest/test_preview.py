import json

import pytest
import typer

from moodvane.cli.preview import show_preview
from moodvane.ingest.options import ReadOptions

OPTIONS = ReadOptions(home_timezone="Asia/Shanghai")
DUMP = "评论ID,昵称,内容,时间\n303897942961,ann-marie,[bold]好\x1b[2J,1714557600\n303897942962,bo,差,\n"


def test_shows_what_was_recognised_and_the_first_rows(dumps, capsys):
    show_preview([dumps.write(DUMP)], OPTIONS, {}, as_json=False)
    shown = capsys.readouterr().out
    for expected in ("text: 内容", "author: 昵称", "2024-05-01 18:00", "[bold]好", "line 3 would be rejected"):
        assert expected in shown
    assert "\x1b" not in shown and "ann-marie" not in shown


def test_a_bad_file_fails_without_hiding_the_others(dumps, capsys):
    with pytest.raises(typer.Exit):
        show_preview([dumps.write("text\n好\n", "bad.csv"), dumps.write(DUMP)], OPTIONS, {}, as_json=True)
    bad, good = json.loads(capsys.readouterr().out)["files"]
    assert "--time-column" in bad["error"]
    assert good["tables"][0]["rows"][0]["posted_at"] == "2024-05-01T18:00:00+08:00"
