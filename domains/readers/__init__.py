"""Readers of syntax that several domains share."""
