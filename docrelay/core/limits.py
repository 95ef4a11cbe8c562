"""Limits of size, nesting and time. The largest released seed is about 40,000 characters."""

MAX_FILE_CHARS = 4_000_000
MAX_BINARY_BYTES = 250_000_000  # One workbook, deck, picture or recording, as it is saved.
MAX_WORKSPACE_BYTES = 500_000_000  # All the binary files of one step.
MAX_GUARDED_BYTES = 20_000_000  # Of a larger text, the guard checks only how it is saved.
MAX_REPLY_CHARS = 8_000_000
MAX_FILES = 2_000
MAX_ROW_BYTES = 64_000_000
MAX_DEPTH = 150

# Reasoning models can be silent for many minutes before their first token.
DEFAULT_TIMEOUT = 2400.0
DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_RETRIES = 6
DEFAULT_SCORE_TIMEOUT = 120.0
PICTURE_TIMEOUT = 30.0  # For a seed and one result together.

# One Word, Excel or PowerPoint file, unpacked. A cell with a value takes four tags.
MAX_OFFICE_PARTS = 20_000
MAX_OFFICE_BYTES = 1_000_000_000
MAX_OFFICE_XML_BYTES = 250_000_000
MAX_OFFICE_TAGS = 10_000_000
