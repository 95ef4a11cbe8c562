"""The round trip: plan, step, run, forecast, rescore, audit and validate."""
