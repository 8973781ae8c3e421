"""Linux's counterpart of a physical footprint: anonymous, shared and swapped memory."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from vbench.runner.readers.reading import Reading

_TICKS_PER_S = os.sysconf("SC_CLK_TCK")
_FORKED_WITHOUT_EXEC = 0x40
_RESET_HIGH_WATER = b"5"


def _sizes(path: Path) -> dict[bytes, int]:
    lines = (line.split() for line in path.read_bytes().splitlines() if line.endswith(b" kB"))
    return {words[0][:-1]: int(words[-2]) * 1024 for words in lines}


class LinuxReader:
    def __init__(self) -> None:
        # By process: file-backed size, and the high-water mark that a new peak has to pass.
        self._previous: dict[int, tuple[int, int]] = {}
        self._lists_children = Path("/proc/thread-self/children").exists()

    def read(self, pid: int) -> Reading | None:
        try:
            return self._read(pid, Path(f"/proc/{pid}"))
        except (FileNotFoundError, ProcessLookupError):
            self._previous.pop(pid, None)
            return None

    def _read(self, pid: int, folder: Path) -> Reading:
        stat = (folder / "stat").read_bytes().rpartition(b")")[2].split()
        cpu_s = sum(map(int, stat[11:15])) / _TICKS_PER_S
        forked = int(stat[6]) & _FORKED_WITHOUT_EXEC
        if forked and pid not in self._previous:
            # Most likely about to exec; until then, vfork shows all its parent's memory as its own.
            self._previous[pid] = (0, 2**63)
            return Reading(0, 0, 0, cpu_s)
        sizes = _sizes(folder / "status")
        if b"VmHWM" not in sizes:
            return Reading(0, 0, 0, cpu_s)  # It has exited, and waits to be reaped.
        earlier_files, mark = self._previous.get(pid, (0, 0))
        files, high_water = sizes[b"RssFile"], sizes[b"VmHWM"]
        own = sizes[b"RssAnon"] + sizes[b"RssShmem"]
        # The kernel's mark includes mapped files, which are in no footprint.
        spike = max(0, high_water - own - max(files, earlier_files)) if high_water > mark else 0
        self._previous[pid] = (files, 0 if self._reset(folder) else high_water)
        if forked:
            # Pages that it still shares with its parent are counted there.
            own = _sizes(folder / "smaps_rollup")[b"Private_Dirty"]
        footprint = own + sizes[b"VmSwap"]
        return Reading(footprint, footprint + spike, sizes[b"VmRSS"], cpu_s)

    @staticmethod
    def _reset(folder: Path) -> bool:
        try:
            (folder / "clear_refs").write_bytes(_RESET_HIGH_WATER)
        except OSError:
            return False
        return True

    def children(self, pid: int) -> list[int]:
        found: list[int] = []
        with suppress(OSError, psutil.Error):
            if not self._lists_children:
                return [child.pid for child in psutil.Process(pid).children()]
            for thread in Path(f"/proc/{pid}/task").iterdir():
                with suppress(OSError):
                    found += map(int, (thread / "children").read_bytes().split())
        return found
