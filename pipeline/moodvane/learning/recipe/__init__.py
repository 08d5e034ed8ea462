"""The recipe that builds the shipped models."""
