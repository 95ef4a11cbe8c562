"""A Harbor environment with no container: the fixed paths are mapped to a temporary folder. Harbor imports this."""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

FIXED = re.compile(r"(?<![\w./-])/(app|tests|solution|logs|var/tmp)\b")


class Folder(BaseEnvironment):
    @staticmethod
    def type():
        return "folder"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(disable_internet=True, dynamic_network_policy=True)

    async def _apply_network_policy(self, network_policy):
        """A folder has no network to close. It only notes what Harbor asks for."""
        with Path("network_modes.txt").open("a") as modes:
            modes.write(f"{network_policy.network_mode.value}\n")

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").is_file()

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp(prefix="harbor-folder-"))
        for folder in ("app", "logs/agent", "logs/verifier", "logs/artifacts"):
            (self.root / folder).mkdir(parents=True)
        if self.environment_dir.name == "tests":  # What the verifier's Dockerfile copies.
            shutil.copytree(self.environment_dir, self.root / "tests")

    async def stop(self, delete):
        shutil.rmtree(self.root, ignore_errors=True)

    def inside(self, path):
        return self.root / str(path).lstrip("/")

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self.inside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.inside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self.inside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.inside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        process = await asyncio.create_subprocess_exec(
            *("bash", "-c", FIXED.sub(lambda found: f"{self.root}{found[0]}", command)),
            cwd=self.inside(cwd or "/app"),
            env=os.environ | (self._merge_env(env) or {}),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        out, err = (text.decode().replace(str(self.root), "") for text in await process.communicate())
        return ExecResult(stdout=out, stderr=err, return_code=process.returncode)
