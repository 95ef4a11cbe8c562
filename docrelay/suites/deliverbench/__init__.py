"""DeliverBench: long professional projects, done stage by stage and checked against rubrics."""

from docrelay.suites.deliverbench.suite import DeliverBench

SUITE = DeliverBench()
