"""A script: `supervisor.py [--read=PATH | --write=PATH]... COMMAND...` runs the command under limits.

It ends the command and all its children when anything arrives on standard input, or when that closes, as it does
however docrelay ends. With paths it applies Landlock. It starts for every run, so it imports next to nothing.
"""

import _thread
import os
import sys

_LIMITS = {"RLIMIT_AS": 4 << 30, "RLIMIT_FSIZE": 256 << 20, "RLIMIT_CORE": 0}
_SIGKILL = 9
_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 126


def _supervise(options: list[str], command: list[str]) -> int:
    if options:  # Orphans come to this process, which can then wait until the last is gone.
        from landlock import call  # type: ignore[import-not-found]

        call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ready, started = os.pipe()
    if not (child := os.fork()):
        try:
            _become(options, command)
        except Exception as error:
            print(error, file=sys.stderr, flush=True)
        os._exit(_CANNOT_START)
    os.close(started)
    os.read(ready, 1)  # Closes once the child has its own group.
    _thread.start_new_thread(_end_on_input, (child,))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    _end(child)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        return status if status >= 0 else 128 - status


def _become(options: list[str], command: list[str]) -> None:
    import resource

    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for name, limit in _LIMITS.items():
        if name == "RLIMIT_AS" and sys.platform == "darwin":  # macOS refuses it.
            continue
        inherited = resource.getrlimit(kind := getattr(resource, name))[1]
        resource.setrlimit(kind, (limit if inherited == resource.RLIM_INFINITY else min(limit, inherited),) * 2)
    if options:
        from landlock import restrict

        restrict([(option.partition("=")[2], option.startswith("--write=")) for option in options])
    os.execv(command[0], command)


def _end_on_input(group: int) -> None:
    os.read(0, 1)
    _end(group)


def _end(group: int) -> None:
    try:  # noqa: SIM105  contextlib takes longer to import than all else here.
        os.killpg(group, _SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass


if __name__ == "__main__":
    sys.path.append(__file__.rpartition("/")[0])
    first = next(n for n, word in enumerate(sys.argv) if n and not word.startswith("--"))
    os._exit(_supervise(sys.argv[1:first], sys.argv[first:]))
