"""Model versions, and scoring the lake or a file with them."""
