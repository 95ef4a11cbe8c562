"""The guard inside a coding agent: a snapshot at each prompt, and a check when the turn ends."""
