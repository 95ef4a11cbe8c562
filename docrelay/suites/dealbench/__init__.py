"""DealBench-100, by Blobfish AI: an analyst's tasks in a simulated bank, played through 37 tools."""

from docrelay.suites.dealbench.suite import DealBench

SUITE = DealBench()
