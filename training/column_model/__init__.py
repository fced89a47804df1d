"""The tables that the column model learns from, and the networks that are fitted to them."""
