"""The wire formats that models are called in."""
