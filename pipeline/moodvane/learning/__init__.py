"""Training and measuring models on labelled files."""
