"""The Parquet lake: the truth that the database is rebuilt from. Its layout is in docs/storage.md."""
