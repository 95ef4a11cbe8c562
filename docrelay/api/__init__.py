"""The functions that `import docrelay` offers. The commands are built on them."""
