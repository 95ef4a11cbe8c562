"""The builders of a report's tables. `catalog` lists them in reading order."""
