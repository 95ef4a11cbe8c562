"""Real git repositories, in a home of their own."""

import os
import subprocess

BOM = b"\xef\xbb\xbf"
NOTES = b"".join(b"Stop %d is at the %d mile post.\n" % (n, n * 7) for n in range(12))


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def git(self, *arguments, check=True):
        return subprocess.run(["git", *map(str, arguments)], cwd=self.root, check=check, capture_output=True).stdout

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", "A change")

    def read(self, name):
        return (self.root / name).read_bytes()

    def gits_own_files(self):
        paths = (self.root / ".git").rglob("*")
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}


def new_repo(tmp_path, monkeypatch):
    """It becomes the working directory."""
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.org\n[init]\ndefaultBranch = main\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "PRE_COMMIT", "CLAUDE_", "CODEX_", "GEMINI_", "CURSOR_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    repo = Repo(tmp_path / "project")
    repo.git("init", "-q", "--template=")
    monkeypatch.chdir(repo.root)
    return repo
