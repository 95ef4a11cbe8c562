"""Relays as tasks for Harbor, the harness that runs agents in containers."""
