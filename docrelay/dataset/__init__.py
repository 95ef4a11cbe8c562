"""Environments, and the places they are loaded from."""
