"""Invented sets with a known truth, which teach the name model what no real set shows."""
