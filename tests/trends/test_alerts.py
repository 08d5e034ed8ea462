import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
from support.sites import comments

from moodvane.settings import Alerts
from moodvane.trends.alerts import find_alerts
from moodvane.trends.shares import estimate_cells


def stream(shares, size=400, start=0, source="s", version="v1", seed=0):
    """Daily sums from a model that is 85% sure, and right."""
    random, rows = np.random.default_rng(seed), []
    for place, share in enumerate(shares):
        negative = random.binomial(size, share)
        for label, count in (("negative", negative), ("positive", size - negative)):
            total, squares = (count * 0.85**power + (size - count) * 0.15**power for power in (1, 2))
            day = pd.Timestamp("2024-01-01") + pd.Timedelta(days=start + place)
            rows.append((day, source, "", "sentiment", label, version, "zh", size, count, total, squares, size, total))
    names = "day source topic task label model_version language scored predicted probability_sum square_sum"
    return pd.DataFrame(rows, columns=[*names.split(), "like_weight", "like_probability_sum"])


def alerted(*streams, lineage=str):
    sums = pd.concat(streams, ignore_index=True)
    found = find_alerts(sums, estimate_cells(sums, {}), lineage, Alerts())
    return [((row.day - pd.Timestamp("2024-01-01")).days, row.label) for row in found.itertuples() if not row.source]


def test_a_rise_alerts_on_its_first_day_and_only_then():
    assert alerted(stream([0.25] * 20 + [0.42] * 6)) == [(20, "negative")]


def test_one_crisis_does_not_hide_the_next():
    assert alerted(stream([0.25] * 20 + [0.7] + [0.25] * 9 + [0.45])) == [(20, "negative"), (30, "negative")]


def test_quiet_days_and_ordinary_variation_seldom_alert():
    assert len(alerted(stream([0.25] * 500))) <= 5
    assert len(alerted(stream(np.random.default_rng(1).normal(0.4, 0.08, 500), size=20_000))) <= 5


def test_small_days_do_not_alert():
    assert alerted(stream([0.25] * 20), stream([0.9], size=30, start=20)) == []


def test_a_new_model_or_source_is_not_a_change_of_mood():
    before, after = stream([0.25] * 20), stream([0.5] * 3, start=20, version="v2")
    assert alerted(before, after) == []
    assert alerted(before, after, lineage=lambda _: "one") == [(20, "negative")]
    assert alerted(stream([0.25] * 23), stream([0.8] * 3, start=20, source="angry")) == []


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.received.append(body["message"])
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.status, server.received = 200, []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def bad_day(site, webhook, days_ago):
    day = datetime.now(UTC).date() - timedelta(days_ago)
    table = comments(800, str(day - timedelta(10)), 10, negative=0.2) + comments(100, str(day), negative=0.8, seed=1)
    site.configure(f'[alerts]\nnotify = ["json://user:hunter2@127.0.0.1:{webhook.server_port}/hook"]')
    return site.write("a.csv", [(*row, "<b>@all {x}") for row in table], ("comment_id", "time", "text", "keyword"))


def test_an_alert_is_sent_once_and_a_failed_send_is_retried(site, webhook):
    webhook.status = 500
    result = site("run", bad_day(site, webhook, 1))
    assert result["published_days"]
    assert len(result["send_failures"]) == 1
    assert "hunter2" not in str(result)
    webhook.status = 200
    assert site("run")["alerts_sent"] >= 2
    for file in site.path.glob("moodvane.db*"):
        file.unlink()
    site("run")
    (message,) = webhook.received
    assert "sentiment negative rose to" in message
    assert "＜b＞＠all ｛x｝" in message


def test_a_backfill_and_old_days_page_nobody(new_site, webhook):
    backfilled, old = new_site(), new_site()
    backfilled("backfill", bad_day(backfilled, webhook, 1), "--from", "2000-01-01", "--to", "2100-01-01")
    backfilled("run")
    old("run", bad_day(old, webhook, 30))
    assert backfilled.sql("SELECT * FROM alerts")
    assert old.sql("SELECT * FROM alerts")
    assert webhook.received == []
