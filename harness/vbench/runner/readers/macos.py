"""Physical footprint, as Activity Monitor shows it, through `proc_pid_rusage`."""

import ctypes
import errno
import os

from vbench.runner.readers.reading import Reading

SYSTEM_LIBRARY = "/usr/lib/libSystem.B.dylib"
PROC_PPID_ONLY = 6
_MOST_CHILDREN = 4096

# `struct rusage_info_v6` of <sys/resource.h>. Version 4 ends at runnable_time.
_COUNTERS = """
    user_time system_time pkg_idle_wkups interrupt_wkups pageins wired_size resident_size phys_footprint
    proc_start_abstime proc_exit_abstime child_user_time child_system_time child_pkg_idle_wkups
    child_interrupt_wkups child_pageins child_elapsed_abstime diskio_bytesread diskio_byteswritten
    cpu_time_qos_default cpu_time_qos_maintenance cpu_time_qos_background cpu_time_qos_utility
    cpu_time_qos_legacy cpu_time_qos_user_initiated cpu_time_qos_user_interactive billed_system_time
    serviced_system_time logical_writes lifetime_max_phys_footprint instructions cycles billed_energy
    serviced_energy interval_max_phys_footprint runnable_time flags user_ptime system_ptime pinstructions
    pcycles energy_nj penergy_nj secure_time_in_system secure_ptime_in_system neural_footprint
    lifetime_max_neural_footprint interval_max_neural_footprint
"""


class RusageInfo(ctypes.Structure):
    # The kernel writes the whole structure whatever we pass, so the spare fields must be here too.
    _fields_ = (
        ("ri_uuid", ctypes.c_uint8 * 16),
        *((f"ri_{name}", ctypes.c_uint64) for name in _COUNTERS.split()),
        ("spare", ctypes.c_uint64 * 9),
    )


class MacReader:
    def __init__(self, library: str = SYSTEM_LIBRARY) -> None:
        self._system = ctypes.CDLL(library, use_errno=True)
        # Exported since macOS 10.14, but declared only in a private header.
        self._reset = getattr(self._system, "proc_reset_footprint_interval", None)
        self._flavor = 6
        self._ticks_per_s = self._tick_rate()
        # By process: its lifetime peak, and whether its interval peak was reset then.
        self._previous: dict[int, tuple[int, bool]] = {}

    def _tick_rate(self) -> int:
        # CPU times are in Mach ticks. `mach_timebase_info` misreports their length under Rosetta.
        rate = ctypes.c_uint64(0)
        size = ctypes.c_size_t(ctypes.sizeof(rate))
        if self._system.sysctlbyname(
            b"hw.tbfrequency", ctypes.byref(rate), ctypes.byref(size), None, ctypes.c_size_t(0)
        ):
            raise OSError(ctypes.get_errno(), "sysctl hw.tbfrequency failed")
        return rate.value

    def _rusage(self, pid: int) -> RusageInfo | None:
        info = RusageInfo()
        if self._system.proc_pid_rusage(pid, self._flavor, ctypes.byref(info)) == 0:
            return info
        code = ctypes.get_errno()
        if code == errno.EINVAL and self._flavor == 6:
            self._flavor = 4  # Before macOS 13.
            return self._rusage(pid)
        if code == errno.ESRCH:
            return None
        raise OSError(code, os.strerror(code))

    def read(self, pid: int) -> Reading | None:
        info = self._rusage(pid)
        if info is None:
            self._previous.pop(pid, None)
            return None
        earlier_lifetime, was_reset = self._previous.get(pid, (0, False))
        lifetime = info.ri_lifetime_max_phys_footprint
        self._previous[pid] = (lifetime, self._reset is not None and self._reset(pid) == 0)
        peak = max(
            info.ri_phys_footprint,
            info.ri_interval_max_phys_footprint if was_reset else 0,
            lifetime if lifetime > earlier_lifetime else 0,
        )
        ticks = info.ri_user_time + info.ri_system_time + info.ri_child_user_time + info.ri_child_system_time
        return Reading(
            footprint=info.ri_phys_footprint,
            peak=peak,
            resident=info.ri_resident_size,
            cpu_s=ticks / self._ticks_per_s,
            # Zero means that the system does not count it, as in a virtual machine.
            energy_j=info.ri_energy_nj / 1e9 or None,
            neural=max(info.ri_neural_footprint, info.ri_interval_max_neural_footprint if was_reset else 0)
            or None,
        )

    def children(self, pid: int) -> list[int]:
        pids = (ctypes.c_int * _MOST_CHILDREN)()
        size = self._system.proc_listpids(PROC_PPID_ONLY, pid, pids, ctypes.sizeof(pids))
        return [child for child in pids[: max(0, size) // ctypes.sizeof(ctypes.c_int)] if child]
