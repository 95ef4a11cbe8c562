"""The results folder: its rows, manifest and stored environments. The runner writes them and reports read them."""

FORMAT_VERSION = 1
