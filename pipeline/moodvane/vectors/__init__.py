"""Keeping the models current: new words from the lake, placed among the known ones, behind a gate."""
