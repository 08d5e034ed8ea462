"""The database: connecting, its schema, and publishing the lake into it."""
