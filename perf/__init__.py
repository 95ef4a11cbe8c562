"""Speed and memory against their targets. All runs are simulated. `make bench` runs them."""

# What was measured, its value, the most it may be (0 where it is only shown), and its unit.
Figure = tuple[str, float, float, str]
