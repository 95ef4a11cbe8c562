"""Editors: whatever takes files and an instruction, and returns files."""
