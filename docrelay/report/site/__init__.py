"""The static site: `static/` is the same for every run, and `data/` is written for it in pieces."""
