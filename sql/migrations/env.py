"""Alembic's entry point. Moodvane hands it an open connection; see moodvane.warehouse.schema."""

from alembic import context

# A table name of our own, since the database may also be another program's.
context.configure(connection=context.config.attributes["connection"], version_table="moodvane_version")
with context.begin_transaction():
    context.run_migrations()
