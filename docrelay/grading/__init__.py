"""From files to scores: parsing in worker processes, tests, judges, and how a step ended."""
