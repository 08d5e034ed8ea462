"""Connections to SQLite, PostgreSQL and MySQL, with errors that never show a password."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from importlib.resources import files
from typing import Any

import sqlalchemy as sa

from moodvane.errors import MoodvaneError
from moodvane.home import Home

_DRIVERS = {"postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
_DRIVERS |= dict.fromkeys(("mysql", "mariadb"), "mysql+pymysql")
_BACKENDS = ("sqlite", "postgresql", "mysql", "mariadb")
_WAIT_SECONDS = 3600  # for another publisher; readers never make a writer wait


class Database:
    def __init__(self, home: Home) -> None:
        self.url = _url(home)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        shown = self.url.set(query={}).render_as_string(hide_password=True)
        self.name = str(self.url.database) if self.is_sqlite else shown
        arguments = {"timeout": _WAIT_SECONDS, "isolation_level": None} if self.is_sqlite else {}
        try:
            self._engine = sa.create_engine(
                self.url, poolclass=sa.NullPool, hide_parameters=True, connect_args=arguments
            )
        except (ImportError, sa.exc.NoSuchModuleError):
            extra = "postgres" if self.url.get_backend_name() == "postgresql" else "mysql"
            raise MoodvaneError(f"{self.name}: its driver is not installed. Install the `{extra}` extra.") from None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sa.Connection]:
        """Commits at the end. All its reads see the same publish."""
        driver_error = self._engine.dialect.loaded_dbapi.Error
        try:
            with self._engine.connect() as connection:
                for statement in self._opening(write):
                    connection.exec_driver_sql(statement)
                yield connection
                connection.commit()
        except (sa.exc.DBAPIError, driver_error) as error:
            raise MoodvaneError(
                f"{self.name}: {self._cause(getattr(error, 'orig', error))}. "
                "Check the `database` setting, the server and the disk, then run again."
            ) from None

    def _opening(self, write: bool) -> tuple[str, ...]:
        if self.is_sqlite:
            pragmas = "page_size = 16384", "journal_mode = WAL", "synchronous = NORMAL", "cache_size = -65536"
            return (*(f"PRAGMA {each}" for each in pragmas), "BEGIN IMMEDIATE") if write else ("BEGIN",)
        if self.url.get_backend_name() == "postgresql":
            return () if write else ("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",)
        return (f"SET innodb_lock_wait_timeout = {_WAIT_SECONDS}",) if write else ()

    def _cause(self, error: BaseException) -> str:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        for secret in (self.url.password, self.url.query.get("password"), self.url.query.get("passwd")):
            cause = cause.replace(str(secret), "***") if secret else cause
        return cause


def _url(home: Home) -> sa.URL:
    given = home.settings.database.get_secret_value() if home.settings.database else "sqlite:///moodvane.db"
    try:
        url = sa.make_url(given)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # With a second @, part of the password would be taken for the host, and shown.
    if url is None or (url.get_backend_name() != "sqlite" and "@" in f"{url.host}{url.database}"):
        raise MoodvaneError(
            f"{home.settings_file}: `database` is not a URL. Write it as postgresql://user:password@host/name, "
            "with any @ or / in the password as %40 or %2F."
        )
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    if url.get_backend_name() not in _BACKENDS:
        raise MoodvaneError(f"{home.settings_file}: `database` must start with sqlite://, postgresql:// or mysql://.")
    if url.get_backend_name() == "sqlite":
        return url.set(database=home.locate(url.database or "moodvane.db"))
    if url.get_backend_name() == "postgresql":
        return url.set(query={"connect_timeout": "15", **url.query, "client_encoding": "utf8"})
    return url.update_query_dict({"charset": "utf8mb4"})


def sql_file(name: str) -> str:
    return files("moodvane.sql").joinpath(f"{name}.sql").read_text("utf-8")


def rows(connection: sa.Connection, query: str, **parameters: Any) -> list[dict[str, Any]]:
    """A query's result, with the same Python types from every database: dates as text, and no Decimals."""
    result = connection.execute(sa.text(query), parameters).mappings()
    return [{name: _plain(value) for name, value in row.items()} for row in result]


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return str(value) if isinstance(value, date) else value
