"""Facts about this machine, and about what disturbs a measurement on it."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from vbench.results.facts import Disturbances, Machine

_THERMAL_PRESSURE = ("nominal", "moderate", "heavy", "trapping", "sleeping")
_ON_MAC = sys.platform == "darwin"


def _found(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text, re.MULTILINE)
    return match[1].strip() if match else None


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=5, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _contents(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8")
    except OSError:
        return ""


def describe_machine() -> Machine:
    if _ON_MAC:
        chip: str | None = _output("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string").strip()
        system = f"macOS {platform.mac_ver()[0]}"
    else:
        chip = _found(r"^(?:model name|Model)\s*:(.+)", _contents("/proc/cpuinfo"))
        system = _found(r'^PRETTY_NAME="?([^"\n]+)', _contents("/etc/os-release")) or platform.system()
    return Machine(
        chip=chip or platform.machine(),
        cores=os.cpu_count() or 1,
        # Whole gibibytes: what the kernel keeps for itself varies from boot to boot.
        memory_gib=round(psutil.virtual_memory().total / 2**30),
        os=system,
        architecture=platform.machine(),
    )


def _low_power() -> bool | None:
    if _ON_MAC:
        # Macs that also have a high-power mode call the setting "powermode".
        mode = _found(r"^\s*(?:low)?powermode\s+(\d)", _output("/usr/bin/pmset", "-g"))
        return None if mode is None else mode == "1"
    profile = _contents("/sys/firmware/acpi/platform_profile").strip()
    return profile == "low-power" if profile else None


def _thermal() -> str | None:
    if not _ON_MAC:
        return None
    level = _found(
        r" ([0-4])$", _output("/usr/bin/notifyutil", "-g", "com.apple.system.thermalpressurelevel")
    )
    return None if level is None else _THERMAL_PRESSURE[int(level)]


def _swapped_out_bytes() -> int:
    if not _ON_MAC:
        return psutil.swap_memory().sout
    # psutil gives page-outs here, which are not swapping.
    counters = _output("/usr/bin/vm_stat")
    return int(_found(r"^Swapouts:\s+(\d+)", counters) or 0) * int(
        _found(r"page size of (\d+)", counters) or 0
    )


@contextmanager
def kept_awake() -> Iterator[None]:
    """A Mac that nobody touches would go to sleep in the middle of a run."""
    keeper = subprocess.Popen(["/usr/bin/caffeinate", "-i", "-w", str(os.getpid())]) if _ON_MAC else None
    try:
        yield
    finally:
        if keeper:
            keeper.terminate()
            keeper.wait()


def _busy_s() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + getattr(times, "steal", 0.0) - time.process_time()


class DisturbanceWatch:
    def __init__(self) -> None:
        self._swapped = _swapped_out_bytes()
        self._started, self._busy_s = time.monotonic(), _busy_s()

    def finish(self, stack_cpu_s: float = 0.0) -> Disturbances:
        other_load = (_busy_s() - self._busy_s - stack_cpu_s) / (time.monotonic() - self._started)
        battery = psutil.sensors_battery()
        return Disturbances(
            on_battery=None
            if battery is None or battery.power_plugged is None
            else not battery.power_plugged,
            low_power=_low_power(),
            thermal=_thermal(),
            other_load=round(max(0.0, other_load), 2),
            swapped_mib=round((_swapped_out_bytes() - self._swapped) / 2**20, 1),
        )


def current_warnings() -> list[str]:
    watch = DisturbanceWatch()
    time.sleep(0.3)
    return list(watch.finish().troubles(os.cpu_count() or 1).values())
