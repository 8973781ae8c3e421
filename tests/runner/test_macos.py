import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

from vbench.runner.meter import MIB, Meter
from vbench.runner.readers.macos import PROC_PPID_ONLY, MacReader, RusageInfo


@pytest.fixture
def stand_in(tmp_path):
    def build(*flags):
        library = tmp_path / "stand_in.so"
        source = Path(__file__).with_name("stand_in.c")
        subprocess.run(["cc", "-shared", "-fPIC", *flags, source, "-o", library], check=True)
        system = ctypes.CDLL(library)

        def hold(*sizes_mib):
            for size in sizes_mib:
                system.set_footprint(ctypes.c_uint64(size * MIB))

        return MacReader(str(library)), hold, ctypes.c_int.in_dll(system, "newest_flavor")

    return build


@pytest.mark.parametrize("target", ["aarch64-macos", "x86_64-macos"])
def test_layout_agrees_with_apples_headers(tmp_path, target):
    claims = [
        f"offsetof(struct rusage_info_v6, {name}) == {getattr(RusageInfo, name).offset}"
        for name, _ in RusageInfo._fields_
        if name.startswith("ri_")
    ]
    claims += [
        f"sizeof(struct rusage_info_v6) == {ctypes.sizeof(RusageInfo)}",
        f"PROC_PPID_ONLY == {PROC_PPID_ONLY}",
    ]
    headers = [f"#include <{name}.h>" for name in ("stddef", "libproc", "sys/resource")]
    source = tmp_path / "layout.c"
    source.write_text("\n".join([*headers, *(f'_Static_assert({claim}, "");' for claim in claims)]))
    command = [
        sys.executable,
        "-m",
        "ziglang",
        "cc",
        "-target",
        target,
        "-c",
        source,
        "-o",
        tmp_path / "layout.o",
    ]
    compiled = subprocess.run(command, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr


def test_units(stand_in):
    reader, hold, _ = stand_in()
    hold(200)
    reading = reader.read(100)
    assert (reading.footprint, reading.resident, reading.neural) == (200 * MIB, 205 * MIB, 64 * MIB)
    assert (reading.cpu_s, reading.energy_j) == (1.5, 2.5)
    assert reader.read(999) is None


def test_a_spike_below_the_load_peak_counts_with_children(stand_in):
    reader, hold, _ = stand_in()
    meter = Meter(reader)
    meter.stop()
    loading = meter.open_span()
    meter.watch_worker(100)
    hold(900, 200)
    assert meter.close_span(loading).peak_mib == 910
    running = meter.open_span()
    hold(500, 200)
    usage = meter.close_span(running)
    assert (usage.peak_mib, usage.footprint_mib) == (510, 210)


def test_without_the_reset_call_an_old_peak_is_not_repeated(stand_in):
    reader, hold, _ = stand_in("-DWITHOUT_RESET")
    peaks = []
    for sizes in ((900, 200), (300,), (1000, 200)):
        hold(*sizes)
        peaks.append(reader.read(100).peak // MIB)
    assert peaks == [900, 300, 1000]


def test_an_older_system_has_no_energy(stand_in):
    reader, hold, newest_flavor = stand_in()
    newest_flavor.value = 4
    hold(200)
    reading = reader.read(100)
    assert (reading.footprint, reading.energy_j, reading.neural) == (200 * MIB, None, None)
