"""Bringing a database up to this release's format."""

from importlib.resources import files

import sqlalchemy as sa

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.warehouse.database import Database, sql_file

FORMAT_VERSION = 1  # the newest migration's revision; a change to a view needs a new one too


def open_database(home: Home) -> Database:
    """The home's database, created or migrated if need be."""
    database = Database(home)
    with home.lock("migrate"):
        if _format_version(database) < FORMAT_VERSION:
            with database.transaction(write=True) as connection:
                _migrate(connection, database)
    return database


def _format_version(database: Database) -> int:
    with database.transaction() as connection:
        tables = set(sa.inspect(connection).get_table_names())
        if "moodvane_version" not in tables:
            if taken := tables & {"comments", "alerts", "calendar", "publication", "label_daily"}:
                raise MoodvaneError(
                    f"{database.name}: has another program's table `{min(taken)}`. Use an empty database."
                )
            return 0
        found = connection.scalar(sa.text("SELECT format_version FROM publication")) if "publication" in tables else 0
    if (found or 0) > FORMAT_VERSION:
        raise MoodvaneError(f"{database.name}: the database has the newer format {found}. Upgrade Moodvane.")
    return found or 0


def _migrate(connection: sa.Connection, database: Database) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("moodvane.sql") / "migrations").replace("%", "%%"))
    command.upgrade(config, "head")
    for file in files("moodvane.sql").joinpath("views").iterdir():
        name = file.name.removesuffix(".sql")
        if database.is_sqlite:
            connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
        create = "CREATE" if database.is_sqlite else "CREATE OR REPLACE"  # users' own views may depend on ours
        connection.execute(sa.text(f"{create} VIEW {name} AS\n{sql_file(f'views/{name}')}"))
    # Written last: it says that the migration finished.
    if not connection.exec_driver_sql(f"UPDATE publication SET format_version = {FORMAT_VERSION}").rowcount:
        connection.exec_driver_sql(f"INSERT INTO publication (id, format_version) VALUES (1, {FORMAT_VERSION})")
