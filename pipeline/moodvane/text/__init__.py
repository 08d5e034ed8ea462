"""From a comment as written to the words that a model reads. Training and scoring share every step."""
