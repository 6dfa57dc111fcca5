"""Measures how right reviews are, on changes with known defects."""
