"""A file per architecture."""
