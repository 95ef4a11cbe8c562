"""Confines the calling process with Landlock, and with a seccomp filter for what Landlock leaves open."""

import ctypes
import errno
import os
from struct import pack

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_OLDEST_ABI = 6  # Linux 6.12, the first that keeps signals inside.
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _MAKE_CHAR, _MAKE_BLOCK, _TRUNCATE = (
    1 << bit for bit in (0, 1, 2, 3, 6, 11, 14)
)
_ALL_FILE_RIGHTS, _ALL_TCP_RIGHTS, _ALL_SCOPES = 0xFFFF, 0b11, 0b11
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_FILTER, _CAPABILITY_VERSION = 22, 38, 2, 0x20080522

# Each machine's audit number, and its column in the tables of system calls.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_REFUSED = {
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "msgget": (68, 186),
    "semget": (64, 190),
}
# Landlock does not guard a file's attributes, nor keep a child in its group. These report success and do nothing,
# because ordinary code, such as shutil.copy, calls them.
_IGNORED = {
    "setsid": (112, 157),
    "setpgid": (109, 154),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
}
_SOCKETPAIR = (53, 199)
_FIRST_UNKNOWN_CALL = 463
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_CALL, _MACHINE, _SECOND_ARGUMENT = 0, 4, 24
_SOCKET_TYPE, _SOCK_STREAM = 0xF, 1


def call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    if (result := int(getattr(ctypes.CDLL(None, use_errno=True), function)(*words))) < 0:
        raise OSError(f"{function} {arguments[0]!r}: {os.strerror(ctypes.get_errno())}")
    return result


def restrict(paths: list[tuple[str, bool]]) -> None:
    """From now on reach only these paths, each with whether it may be written."""
    if os.uname().machine not in _MACHINES or call("syscall", _CREATE_RULESET, None, 0, 1) < _OLDEST_ABI:
        raise OSError("it needs Linux 6.12 or later, on x86-64 or ARM64")
    handled = pack("QQQ", _ALL_FILE_RIGHTS, _ALL_TCP_RIGHTS, _ALL_SCOPES)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path, writable in paths:
        rights = _ALL_FILE_RIGHTS & ~(_MAKE_CHAR | _MAKE_BLOCK) if writable else _EXECUTE | _READ_FILE | _READ_DIR
        if not os.path.isdir(path):  # noqa: PTH112  pathlib is slow to import.
            rights &= _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE
        call("syscall", _ADD_RULE, ruleset, 1, pack("=Qi", rights, os.open(path, os.O_PATH)), 0)
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))  # Root keeps none of its powers.
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    steps = _filter(*_MACHINES[os.uname().machine])
    program = ctypes.create_string_buffer(b"".join(pack("HBBI", *step) for step in steps))
    call("prctl", _PR_SET_SECCOMP, _SECCOMP_FILTER, pack("HP", len(steps), ctypes.addressof(program)), 0, 0)


def _filter(machine: int, column: int) -> list[tuple[int, int, int, int]]:
    """Classic BPF. A step is an operation, the steps to skip if true and if false, and a value."""
    unknown = (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS)
    steps = [(_LOAD, 0, 0, _MACHINE), (_IF_EQUAL, 1, 0, machine), unknown]
    steps += [(_LOAD, 0, 0, _CALL), (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN_CALL), unknown]
    for numbers, error in [*((n, errno.EPERM) for n in _REFUSED.values()), *((n, 0) for n in _IGNORED.values())]:
        if (number := numbers[column]) is not None:
            steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _FAIL_WITH | error)]
    # asyncio needs a pair of stream sockets; a datagram pair could send to any named socket.
    steps += [(_IF_EQUAL, 0, 4, _SOCKETPAIR[column]), (_LOAD, 0, 0, _SECOND_ARGUMENT), (_AND, 0, 0, _SOCKET_TYPE)]
    return [*steps, (_IF_EQUAL, 1, 0, _SOCK_STREAM), (_RETURN, 0, 0, _FAIL_WITH | errno.EPERM), (_RETURN, 0, 0, _ALLOW)]
