"""Running an environment's own tests. `runner` and `utils_eval` are copied into the sandbox, and run only there."""
