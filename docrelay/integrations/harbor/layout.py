"""Where things are in a task's containers, from their root. The writer and the verifier share it."""

WORKDIR = "app"
# Not the working folder itself, where Harbor puts a setup.sh and agents put their own notes.
WORKSPACE = f"{WORKDIR}/workspace"
# The workspace as a forward step found it, by which the verifier tells whether an edit was made.
BEFORE = "var/tmp/before"
RELAY = "tests/relay.json"
LOGS = "logs/verifier"
STEP_VARIABLE = "DOCRELAY_STEP"
