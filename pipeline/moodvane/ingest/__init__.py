"""From a dump file to Arrow rows: `comments.read_comments` for the lake, `tables.read_table` for a file as it is."""
