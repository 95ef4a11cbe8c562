"""The engine that runs relays. It knows editors and scorers only by their protocols."""
