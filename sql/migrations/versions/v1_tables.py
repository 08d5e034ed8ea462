"""Format 1: every table. docs/database.md describes the columns."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "1"
down_revision = None

_TEXT = sa.Text().with_variant(mysql.MEDIUMTEXT(), "mysql", "mariadb")
_NAME = sa.String(100)
_ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # SQLite's rowid, which needs no index of its own
_MYSQL = {"engine": "InnoDB", "charset": "utf8mb4", "collate": "utf8mb4_bin"}
_SENTIMENTS = ("negative", "neutral", "positive")
_TOXICITIES = ("toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate")


def _keys(**kinds: sa.types.TypeEngine) -> list[sa.Column]:
    return [sa.Column(name, kind, primary_key=True, autoincrement=False) for name, kind in kinds.items()]


def _values(kind: sa.types.TypeEngine, *names: str, nullable: bool = False) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=nullable) for name in names]


def _table(name: str, *columns: list[sa.Column]) -> None:
    # MySQL cannot roll DDL back, so a migration that was killed must be able to run again.
    options = {f"{dialect}_{key}": value for dialect in ("mysql", "mariadb") for key, value in _MYSQL.items()}
    op.create_table(name, *(column for group in columns for column in group), if_not_exists=True, **options)


def _label_table(name: str, **keys: sa.types.TypeEngine) -> None:
    _table(
        name,
        _keys(day=sa.Date(), **keys, task=_NAME, label=_NAME, model_version=_NAME),
        _values(sa.String(8), "language"),
        _values(sa.BigInteger(), "scored", "predicted"),
        _values(sa.Double(), "probability_sum", "square_sum", "like_weight", "like_probability_sum"),
    )


def upgrade() -> None:
    _table(
        "publication",
        _keys(id=sa.Integer()),
        _values(sa.Integer(), "format_version"),
        _values(_NAME, "lake_id", "timezone", "trend_stamp", nullable=True),
    )
    _table("published_slices", _keys(day=sa.Date(), segment=sa.Integer()), _values(sa.String(200), "stamp"))
    _table(
        "comments",
        _keys(row_id=_ROW_ID),
        _values(_NAME, "source"),
        _values(_TEXT, "comment_id"),
        _values(_TEXT, "original_id", nullable=True),
        _values(sa.Date(), "day"),
        _values(sa.DateTime(), "posted_at"),
        _values(_TEXT, "text"),
        _values(sa.BigInteger(), "likes", nullable=True),
        _values(_NAME, "language", "skip_reason", "sentiment", "model_version", nullable=True),
        _values(sa.Double(), *(f"sentiment_{label}" for label in _SENTIMENTS), nullable=True),
        _values(sa.Double(), *(f"toxicity_{label}" for label in _TOXICITIES), nullable=True),
    )
    if not sa.inspect(op.get_bind()).has_index("comments", "comments_by_day"):
        op.create_index("comments_by_day", "comments", ["day"])
    _table("comment_topics", _keys(row_id=sa.BigInteger(), topic=_NAME))
    _label_table("slice_labels", segment=sa.Integer(), source=_NAME, topic=_NAME)
    _label_table("label_daily", source=_NAME)
    _label_table("topic_label_daily", topic=_NAME, source=_NAME)
    for name, keys in (("slice_volume", {"segment": sa.Integer()}), ("volume_daily", {})):
        _table(
            name,
            _keys(day=sa.Date(), **keys, source=_NAME),
            _values(sa.BigInteger(), "comments", "scored", "words", "unknown_words"),
            _values(sa.Double(), "confidence_sum"),
        )
    _table("copied_daily", _keys(day=sa.Date()), _values(sa.BigInteger(), "copied", "most_copies"))
    _table(
        "calendar",
        _keys(day=sa.Date()),
        _values(sa.Integer(), "day_number"),
        _values(sa.Date(), "week", "month"),
        _values(sa.Text(), "model_version"),
        _values(sa.SmallInteger(), "version_changed"),
    )
    _table(
        "sentiment_shares",
        _keys(period=sa.String(8), source=_NAME, topic=_NAME, day=sa.Date()),
        _values(sa.BigInteger(), "scored"),
        _values(sa.Double(), *(f"{label}_share{end}" for label in _SENTIMENTS for end in ("", "_low", "_high"))),
        _values(sa.Double(), *(f"liked_{label}_share" for label in _SENTIMENTS), "corrected_share"),
        _values(sa.SmallInteger(), "corrected"),
        _values(_NAME, "interval_kind"),
    )
    _table(
        "alerts",
        _keys(day=sa.Date(), source=_NAME, topic=_NAME, task=_NAME, label=_NAME),
        _values(sa.BigInteger(), "scored"),
        _values(sa.Double(), "share", "baseline_share", "rise", "z_score"),
    )
    _table(
        "drivers",
        _keys(day=sa.Date(), topic=_NAME, label=_NAME, term=_NAME),
        _values(sa.BigInteger(), "sampled", "mentions"),
        _values(sa.Double(), "share", "baseline_share", "strength"),
    )
    _table(
        "telling_comments",
        _keys(day=sa.Date(), topic=_NAME, label=_NAME, place=sa.Integer()),
        _values(sa.BigInteger(), "row_id"),
        _values(_TEXT, "attention_words"),
    )
