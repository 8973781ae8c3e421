"""A run, as Python programs and notebooks see it."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from vbench.analysis.metrics import Estimate
from vbench.errors import UserError, suggest
from vbench.results.records import Header
from vbench.results.run import Run
from vbench.summary import Summary
from vbench.worker.settings import Audio

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from vbench.gate.outcome import Outcome


@dataclass(frozen=True)
class Sound:
    """Mono float32 samples. A notebook shows it as a player."""

    samples: Audio = field(repr=False)
    rate: int

    def _repr_html_(self) -> str:
        import soundfile

        wav = io.BytesIO()
        soundfile.write(wav, self.samples, self.rate, format="WAV")
        encoded = base64.b64encode(wav.getvalue()).decode()
        return f'<audio controls src="data:audio/wav;base64,{encoded}"></audio>'


def _png(figure: "Figure") -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return image.getvalue()


@dataclass(frozen=True, repr=False)
class Result:
    """Tables are built when first used. A figure that was not measured is None, or NaN in a table."""

    summary: Summary

    @property
    def run(self) -> Run:
        """The stored observations."""
        if self.summary.run is None:
            raise UserError("These scores come from transcripts, not from a run. Use vbench.compare for one.")
        return self.summary.run

    @property
    def header(self) -> Header:
        """The machine, the settings, and each stack's definition and versions."""
        return self.run.header

    @property
    def status(self) -> dict[str, str]:
        """By stack, the baseline first: "ok", "failed" or "incomplete"."""
        return dict(self.summary.status)

    def figure(self, stack: str, metric: str) -> Estimate:
        for name, valid in ((stack, self.summary.tables), (metric, self.summary.metrics)):
            if name not in valid:
                raise UserError(f"This run has no '{name}'. {suggest(name, valid)}")
        return self.summary.estimate(stack, self.summary.metrics[metric])

    @cached_property
    def turns(self) -> "DataFrame":
        """One row for each trial of each stack and suite, without warm-ups."""
        from vbench.api import frames

        return frames.rows(self.summary, "trials")

    @cached_property
    def metrics(self) -> "DataFrame":
        from vbench.api import frames

        return frames.metrics(self.summary)

    @cached_property
    def comparisons(self) -> "DataFrame":
        from vbench.api import frames

        return frames.comparisons(self.summary)

    @cached_property
    def memory(self) -> "DataFrame":
        from vbench.api import frames

        return frames.memory(self.summary)

    @cached_property
    def plots(self) -> dict[str, "Figure"]:
        """The report's plots, by names such as "loop.stages"."""
        from vbench.report.plots import figures

        found = figures(self.summary)
        for figure in found.values():
            # A notebook draws only pyplot's figures by itself.
            vars(figure)["_repr_png_"] = partial(_png, figure)
        return found

    def audio(self, stack: str, trial: str, role: str = "reply", suite: str | None = None) -> Sound:
        """What the stack "heard" in a trial, or its "reply"."""
        import soundfile

        played = [o for o in self.run.observations if (o.stack, o.trial, o.cold) == (stack, trial, False)]
        names = [o.audio[role] for o in played if role in o.audio and suite in (None, o.suite)]
        if not played:
            raise UserError(f"'{stack}' played no trial '{trial}'. The table `turns` lists them.")
        if not names or (path := self.run.audio_path(names[0])) is None:
            raise UserError(
                f"The run holds no '{role}' audio of {trial}. See the `*_audio` columns of `turns`."
            )
        return Sound(*soundfile.read(path, dtype="float32"))

    def export(self, folder: str | PathLike[str], kind: Literal["csv", "parquet"] = "csv") -> list[Path]:
        """Writes the four tables, and returns their files."""
        from vbench.api import frames

        tables = {name: getattr(self, name) for name in ("turns", "metrics", "comparisons", "memory")}
        return frames.export(tables, Path(folder), kind)

    def report(self, path: str | PathLike[str] | None = None) -> Path:
        """Writes the HTML report, by default into the run's folder."""
        from vbench.report.page import write_report

        target = self.run.report_path if path is None else Path(path)
        write_report(self.summary, target)
        return target

    def gate(
        self,
        baseline: "Result | None" = None,
        *,
        budgets: str | PathLike[str] | None = None,
        max: Mapping[str, float] | None = None,
        min: Mapping[str, float] | None = None,
        strict: bool = False,
    ) -> "Outcome":
        """Does what `vbench gate` does. The outcome has `passed` and `checks`."""
        from vbench.gate.budgets import Budgets, read_budgets
        from vbench.gate.evaluate import evaluate

        ceilings, floors = (
            [f"{name}={limit}" for name, limit in (given or {}).items()] for given in (max, min)
        )
        limits = (read_budgets(Path(budgets)) if budgets else Budgets()).with_options(ceilings, floors)
        return evaluate(self.run, baseline.run if baseline else None, limits, strict=strict)

    def to_json(self) -> dict[str, Any]:
        """What --json prints."""
        return self.summary.to_json()

    def __repr__(self) -> str:
        from rich.console import Console

        from vbench.report.terminal import print_summary

        text = io.StringIO()
        print_summary(self.summary, Console(file=text, width=100, force_jupyter=False, color_system=None))
        return text.getvalue().strip()

    def _repr_html_(self) -> str:
        from vbench.report.notes import notes
        from vbench.report.rendering import render
        from vbench.report.verdict import verdict

        return render("notebook.html", summary=self.summary, verdict=verdict, notes=notes(self.summary))
