"""The metrics of memory, loading and CPU that every suite has."""

from collections.abc import Sequence
from typing import Any

from vbench.analysis.metrics import Mean, Metric, Peak, Share
from vbench.results.records import Observation, Process, Usage

_PEAKS = {
    "peak_footprint_mib": "Peak footprint",
    "load_peak_mib": "Peak while loading",
    "running_peak_mib": "Peak while running",
    "resident_mib": "Peak resident size",
    "server_footprint_mib": "Server footprint",
    "total_footprint_mib": "Footprint with server",
    "cuda_mib": "CUDA memory",
    "neural_mib": "Neural Engine memory",
}
_HEADLINE = {"peak_footprint_mib", "server_footprint_mib", "total_footprint_mib", "cuda_mib"}


def time_metric(name: str, label: str, estimator: Any, **fields: Any) -> Metric:
    """A latency in milliseconds. Nobody hears a change under 10 ms or 5%."""
    return Metric(name, label, estimator, "ms", "time", **{"margin": 10.0, "relative_margin": 0.05, **fields})


def rate_metric(name: str, label: str, column: str, **fields: Any) -> Metric:
    return Metric(name, label, Share(column), "%", "accuracy", **{"margin": 0.02, **fields})


def cost_metrics(suite: str) -> tuple[Metric, ...]:
    peaks = (
        Metric(
            f"{suite}.{column}",
            label,
            Peak(column),
            "MiB",
            "memory",
            margin=5,
            relative_margin=0.05,
            headline=column in _HEADLINE,
            rows="processes",
        )
        for column, label in _PEAKS.items()
    )
    return (
        *peaks,
        Metric(
            f"{suite}.load_s", "Load time", Mean("load_s"), "s", "time", "lower", 0.1, 0.1, rows="processes"
        ),
        time_metric(f"{suite}.cpu_ms.mean", "CPU time a trial", Mean("cpu_ms")),
        Metric(
            f"{suite}.energy_j.mean", "CPU energy a trial", Mean("energy_j"), "J", "time", "lower", 0, 0.05
        ),
    )


def cost_columns(usage: Usage | None) -> dict[str, Any]:
    if usage is None:
        return {}
    return {
        "at_s": usage.at_s,
        "wall_s": usage.wall_s,
        "cpu_ms": 1000 * usage.cpu_s,
        "energy_j": usage.energy_j,
        "footprint_mib": usage.footprint_mib,
        "peak_mib": usage.peak_mib,
        "server_mib": usage.server_mib,
    }


def _peak(usages: Sequence[Usage], field: str) -> float | None:
    return max((value for usage in usages if (value := getattr(usage, field)) is not None), default=None)


def round_rows(processes: Sequence[Process], observations: Sequence[Observation]) -> list[dict[str, Any]]:
    """One row a round. A round has several processes if it was resumed, or if a worker died."""
    rows = []
    for number in sorted({process.round for process in processes}):
        own = [process for process in processes if process.round == number]
        loading = [process.load for process in own if process.load]
        running = [process.running for process in own if process.running]
        # A killed harness leaves no `running`, but each trial's own usage is there.
        running += [o.usage for o in observations if o.round == number and o.usage]
        # A stack that never ran a trial has not shown its peak.
        whole = loading + running if any(o.round == number and o.usage for o in observations) else []
        server = _peak(whole, "server_peak_mib")
        rows.append(
            {
                "trial": number,
                "round": number,
                "load_s": own[0].load_s,
                "peak_footprint_mib": _peak(whole, "peak_mib"),
                "load_peak_mib": _peak(loading, "peak_mib"),
                "running_peak_mib": _peak(running if whole else [], "peak_mib"),
                "resident_mib": _peak(whole, "resident_mib"),
                "server_footprint_mib": server,
                "total_footprint_mib": None if server is None else _peak(whole, "total_peak_mib"),
                "cuda_mib": _peak(whole, "cuda_mib"),
                "neural_mib": _peak(whole, "neural_mib") or None,
            }
        )
    return rows
