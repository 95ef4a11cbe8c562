"""A module for each domain that can be generated. It has the domain's name and defines `GENERATOR`."""
