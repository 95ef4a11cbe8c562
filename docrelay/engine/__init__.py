"""Runs any episode: its options, the services that it draws on, the runner and the cluster."""
