"""Tasks that a program makes, each edit with its exact result. docs/generating.md describes them."""
