"""Comparing a user's own files and folders, each file in its own format."""
