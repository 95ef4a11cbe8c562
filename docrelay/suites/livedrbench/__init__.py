"""LiveDRBench, by Microsoft: questions that take wide web search, answered in JSON and marked claim by claim."""

from docrelay.suites.livedrbench.suite import LiveDRBench

SUITE = LiveDRBench()
