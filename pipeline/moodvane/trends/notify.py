"""Sending each recent alert once to each address. What was sent is kept in the lake, so it outlives the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import sqlalchemy as sa
import xxhash

from moodvane.home import Home
from moodvane.lake.manifest import Manifest
from moodvane.trends import queries
from moodvane.warehouse.schema import open_database

_SENT = "state/alerts-sent.json"
_SILENCED = "silenced"
_INERT = str.maketrans("<>&@[]`*_~{}", "＜＞＆＠［］｀＊＿～｛｝")  # chat services read these as markup or mentions


@dataclass
class Delivery:
    sent: int = 0
    failures: list[str] = field(default_factory=list)


def describe(alert: dict[str, Any]) -> str:
    about = "".join(f", {kind} “{alert[kind].translate(_INERT)}”" for kind in ("source", "topic") if alert[kind])
    return (
        f"{alert['day']}{about}: {alert['task']} {alert['label']} rose to {alert['share']:.0%} "
        f"from {alert['baseline_share']:.0%}, over {alert['scored']:,} comments."
    )


@contextmanager
def silenced(home: Home, connection: sa.Connection) -> Iterator[None]:
    """Alerts that this transaction raises inside the block are never sent."""
    before = set(map(_name, _recent_alerts(home, connection)))
    yield
    if raised := set(map(_name, _recent_alerts(home, connection))) - before:
        with home.lock("notify"):
            home.lake.write_json(_SENT, {name: [_SILENCED] for name in raised} | home.lake.read_json(_SENT, {}))


def send_alerts(home: Home) -> Delivery:
    """A failed send is tried again by the next publish, for as long as the alert is recent."""
    delivery, urls = Delivery(), [url.get_secret_value() for url in home.settings.alerts.notify]
    if not urls:
        return delivery
    with home.lock("notify"):
        sent: dict[str, list[str]] = home.lake.read_json(_SENT, {})
        with open_database(home).transaction() as connection:
            alerts = [
                alert for alert in _recent_alerts(home, connection) if _SILENCED not in sent.get(_name(alert), [])
            ]
        for number, url in enumerate(urls, 1):
            address = xxhash.xxh3_64_hexdigest(url.encode())
            if not (due := [alert for alert in alerts if address not in sent.get(_name(alert), [])]):
                continue
            if _send(url, "\n".join(map(describe, due))):
                for alert in due:
                    sent.setdefault(_name(alert), []).append(address)
                home.lake.write_json(_SENT, sent)
                delivery.sent += len(due)
            else:  # named by its place, since the URL holds a secret
                delivery.failures.append(
                    f"Alert address {number} ({urlsplit(url[:20]).scheme}) failed; it will be retried."
                )
    return delivery


def _send(url: str, body: str) -> bool:
    import apprise

    sender = apprise.Apprise()
    return bool(sender.add(url) and sender.notify(body, "Moodvane alert", body_format=apprise.NotifyFormat.TEXT))


def _name(alert: dict[str, Any]) -> str:
    return f"{alert['day']} {[alert[part] for part in ('source', 'topic', 'task', 'label')]}"


def _recent_alerts(home: Home, connection: sa.Connection) -> list[dict[str, Any]]:
    today = datetime.now(ZoneInfo(Manifest.load(home.lake).timezone)).date()
    return queries.alerts(connection, str(today - timedelta(home.settings.alerts.max_age_days)))
