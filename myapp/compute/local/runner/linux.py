"""The Linux system calls that Python 3.11 has no function for."""

import ctypes
import errno
import os

_CLONE_NEWNS = 0x20000
_CLONE_NEWUSER = 0x10000000
_MS_RDONLY = 0x1
_MS_REMOUNT = 0x20
_MS_BIND = 0x1000
_MS_MOVE = 0x2000
_MS_REC = 0x4000
_MS_SLAVE = 0x80000
_LOCKED_FLAGS = 0x2 | 0x4 | 0x8  # nosuid, nodev and noexec have the same values in statvfs and mount
_SYS_MOUNT_SETATTR = 442
_AT_FDCWD = -100
_AT_RECURSIVE = 0x8000
_PR_SET_CHILD_SUBREAPER = 36

_libc = ctypes.CDLL(None, use_errno=True)
_READ_ONLY_ATTRIBUTES = (ctypes.c_uint64 * 4)(_MS_RDONLY, 0, 0, 0)


def _check(result: int, call: str) -> None:
    if result != 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{call}: {os.strerror(code)}")


def _mount(source: str, target: str, flags: int) -> None:
    result = _libc.mount(os.fsencode(source), os.fsencode(target), None, ctypes.c_ulong(flags), None)
    _check(result, f"mount {source or target}")


def gain_mount_rights() -> None:
    """Move to a mount namespace of our own, inside a user namespace unless we may mount as we are."""
    user, group = os.geteuid(), os.getegid()
    if _libc.unshare(_CLONE_NEWNS) != 0:
        if _libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS) != 0:
            code = ctypes.get_errno()  # the text for ENOSPC would read as a full disk
            detail = "a `user.max_*_namespaces` limit is reached" if code == errno.ENOSPC else os.strerror(code)
            raise OSError(f"user namespaces are not allowed here ({detail})")
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    _mount("", "/", _MS_REC | _MS_SLAVE)  # the host's new mounts reach us; ours never reach the host


def current_namespace() -> int:
    return os.open("/proc/self/ns/mnt", os.O_RDONLY)


def new_namespace() -> None:
    _check(_libc.unshare(_CLONE_NEWNS), "unshare")


def enter_namespace(descriptor: int) -> None:
    """This also moves the process's root and working directory to the namespace's root."""
    _check(_libc.setns(descriptor, _CLONE_NEWNS), "setns")


def bind(source: str, target: str, *, read_only: bool) -> None:
    _mount(source, target, _MS_BIND | _MS_REC)
    if not read_only:
        return
    number, folder, flags, size = map(ctypes.c_long, (_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, 32))
    if _libc.syscall(number, folder, os.fsencode(target), flags, _READ_ONLY_ATTRIBUTES, size) != 0:
        # Before Linux 5.12 only the top mount can be changed, and its other flags must be repeated.
        _mount("", target, _MS_REMOUNT | _MS_BIND | _MS_RDONLY | os.statvfs(target).f_flag & _LOCKED_FLAGS)


def switch_root(mount_point: str) -> None:
    """Unlike `pivot_root` this unmounts nothing, which is slow. Unlike a bare `chroot` it allows nested namespaces."""
    os.chdir(mount_point)
    _mount(".", "/", _MS_MOVE)
    os.chroot(".")


def adopt_orphans(*, wanted: bool = True) -> None:
    """Stay the ancestor of every process below this one, however it detaches itself."""
    _check(_libc.prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (wanted, 0, 0, 0))), "prctl")
