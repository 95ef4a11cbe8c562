"""Figures for a paper, drawn from the tables of a report. Each fits one column, and needs no colour to be read."""
