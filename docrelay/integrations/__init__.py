"""Relays for other programs to run: Harbor and MCP clients."""
