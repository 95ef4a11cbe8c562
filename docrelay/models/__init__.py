"""Calling a model: its settings, the client, prices and the budget."""
