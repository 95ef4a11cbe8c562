"""How each coding agent names its events, lays out its settings and reads a hook's answer."""

from dataclasses import dataclass
from typing import Any

_SECONDS = 120


@dataclass(frozen=True)
class Host:
    """`user_folder_variable` moves the host's folder out of the home. `decision` is its word for sending back."""

    name: str
    folder: str
    file: str
    prompt_event: str
    stop_event: str
    decision: str = "block"
    timeout: int = _SECONDS
    user_folder_variable: str = ""
    next_step: str = "It takes effect in the next session."

    def entry(self, command: str) -> dict[str, Any]:
        """What stands in the list of an event."""
        return {"hooks": [{"type": "command", "command": command, "timeout": self.timeout}]}

    def required_settings(self) -> dict[str, Any]:
        return {}

    def send_back(self, reason: str) -> dict[str, Any]:
        return {"decision": self.decision, "reason": reason}

    def go_on(self, event_name: str, notice: str) -> dict[str, Any]:
        """`notice` is for the person."""
        return {"systemMessage": notice} if notice else {}


class Cursor(Host):
    def entry(self, command: str) -> dict[str, Any]:
        return {"command": command}

    def required_settings(self) -> dict[str, Any]:
        return {"version": 1}

    def send_back(self, reason: str) -> dict[str, Any]:
        return {"followup_message": reason}

    def go_on(self, event_name: str, notice: str) -> dict[str, Any]:
        """It has no key for a notice, and shows standard error in its log of hooks."""
        return {"continue": True} if event_name == self.prompt_event else {}


_CODEX_TRUST = "Codex skips it until you trust it, with /hooks."
HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude", ".claude", "settings.json", "UserPromptSubmit", "Stop", user_folder_variable="CLAUDE_CONFIG_DIR"
        ),
        Host(
            "codex",
            ".codex",
            "hooks.json",
            "UserPromptSubmit",
            "Stop",
            user_folder_variable="CODEX_HOME",
            next_step=_CODEX_TRUST,
        ),
        Host(
            "gemini", ".gemini", "settings.json", "BeforeAgent", "AfterAgent", decision="deny", timeout=_SECONDS * 1000
        ),
        Cursor("cursor", ".cursor", "hooks.json", "beforeSubmitPrompt", "stop"),
    )
}
