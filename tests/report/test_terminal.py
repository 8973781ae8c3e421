import io
import subprocess
import sys

import pytest
from rich.cells import cell_len
from rich.console import Console

from report.made_up_runs import Behaviour, made_up_summary
from vbench.analysis.text.metrics import error_columns, error_metrics
from vbench.report import format as fmt
from vbench.report.terminal import print_summary
from vbench.report.verdict import verdict
from vbench.results.facts import Disturbances
from vbench.summary import summarize_rows


def printed(summary, width=80):
    out = io.StringIO()
    print_summary(summary, Console(file=out, width=width))
    return out.getvalue()


@pytest.mark.parametrize(
    ("candidate", "headline"),
    [
        (Behaviour(0.3), "Against a, b answers sooner (median 700 ms against 1900 ms)."),
        (Behaviour(0.3, cut_off=12), "but cuts people off more often (50.0% against 0%)."),
        (Behaviour(0.3, cut_off=2), "but possibly cuts people off more often (8.3% against 0%)."),
        (Behaviour(), "This run cannot tell whether b is better or worse than a."),
        (Behaviour(0.3, plays=20, error="it died"), "b failed. a answered 24 of 24 turns"),
        (Behaviour(0.3, plays=5), "The run is incomplete."),
    ],
)
def test_the_headline_says_what_the_run_supports(tmp_path, candidate, headline):
    assert headline in verdict(made_up_summary(tmp_path, {"a": Behaviour(), "b": candidate}), "loop")[0]


@pytest.mark.parametrize("stacks", [1, 2, 6])
def test_it_fits_80_columns_and_never_loses_a_digit(tmp_path, stacks):
    names = [f"[bold]a-stack-with-a-long-name\x1b[2J[wait_ms={n}]" for n in range(stacks)]
    behaviours = {name: Behaviour(1.5 + n, cut_off=n, server_mib=2600) for n, name in enumerate(names)}
    summary = made_up_summary(tmp_path, behaviours, conditions=("clean", "babble"))
    text = printed(summary)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "[bold]a-stack" in text
    assert "\x1b" not in text
    assert "By condition" in text
    narrow = printed(summary, 30)
    assert "1891 to 1909" in narrow
    assert "1921 ms*" in narrow


def test_failures_and_disturbances_are_told(tmp_path):
    troubled = Behaviour(disturbances=Disturbances(on_battery=True, swapped_mib=900))
    text = printed(made_up_summary(tmp_path, {"a": troubled, "b": Behaviour(plays=0, error="no model")}), 200)
    for words in ("b: no model", "on battery", "swapped 900 MiB", "synthesized speech", "loop:0123abcd"):
        assert words in text


def test_rows_from_no_run():
    rows = {
        name: [{"trial": 0, **error_columns(["turn it off now"], [heard])[0]}]
        for name, heard in {"right": "turn it off now", "wrong": "turn it on now"}.items()
    }
    assert "25.0%" in printed(summarize_rows(error_metrics("asr"), rows))


def test_neither_the_terminal_nor_a_section_imports_matplotlib():
    code = """
import sys, vbench.report.terminal
from vbench.report.section import offered
from vbench.suites.registry import suite_names
assert any([offered(name, "figures") for name in suite_names()])
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (None, "ms", "–"),
        (812.4, "ms", "812 ms"),
        (0.0001, "%", "0.01%"),
        (-0.01, "ms", "0 ms"),
        (12345, "", "12,345"),
    ],
)
def test_numbers(value, unit, text):
    assert fmt.quantity(value, unit) == text
