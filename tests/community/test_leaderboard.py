import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

REAL = Path(__file__).parents[1] / "formats" / "v1" / "submission.json"
MARKUP = "<img src=x onerror=alert(1)>"


def variant(delay_s, change=lambda stored: None):
    """The real submission on a quiet machine, with its replies later so that it is no duplicate."""
    stored = json.loads(REAL.read_text())
    for process in stored["processes"]:
        process["disturbances"] = {}
    for turn in stored["observations"]:
        if "first_audio" in turn["seen"]:
            turn["seen"]["first_audio"] += delay_s
    change(stored)
    return json.dumps(stored)


def answered(stored):
    return next(o for o in stored["observations"] if not o.get("cold") and o["stack"] == "lite-timer")


REFUSED = {
    "torn": ("not readable JSON", lambda: variant(0.1)[:5000]),
    "deep": ("not readable JSON", lambda: "[" * 100_000),
    "list": ("format", lambda: "[]"),
    "huge": ("over the limit", lambda: variant(0.11) + " " * 2**22),
    "newer": ("Upgrade", lambda: variant(0.12, lambda s: s.update(format=2, novelty=1))),
    "twin": ("duplicates", lambda: variant(0, lambda s: s["header"]["machine"].update(chip="Apple M9"))),
    "typed": ("cores", lambda: variant(0.13, lambda s: s["header"]["machine"].update(cores="many"))),
    "relabelled": (
        "speech end",
        lambda: variant(0.14, lambda s: answered(s)["given"].update(speech_end=9.0)),
    ),
    "repeated": ("twice", lambda: variant(0.15, lambda s: s["observations"].append(answered(s)))),
    "shrunk": ("impossible", lambda: variant(0.16, lambda s: answered(s)["usage"].update(peak_mib=1))),
    "hasty": ("audible before", lambda: variant(-0.2)),
    "events": ("damaged", lambda: variant(0.17, lambda s: answered(s)["seen"].update(events=[1]))),
}


@pytest.fixture(scope="module")
def board(vbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    files = {
        "a-real": variant(0),
        "a-slower": variant(0.05),
        "a-battery": variant(
            0.01, lambda s: [p["disturbances"].update(on_battery=True) for p in s["processes"]]
        ),
        "a-hurried": variant(0.02, lambda s: s["header"]["settings"].update(realtime=False)),
        "a-markup": variant(0.03, lambda s: s["header"]["machine"].update(chip=MARKUP, os="</script>$x$")),
    } | {name: make() for name, (_, make) in REFUSED.items()}
    for name, text in files.items():
        (folder / f"{name}.json").write_text(text)
    done = vbench("leaderboard", folder, "--out", folder / "index.html", "--json", "--strict", expect=1)
    return json.loads(done.stdout), folder / "index.html"


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_reason(board, name):
    assert REFUSED[name][0] in board[0]["refused"][f"{name}.json"]


def test_only_comparable_runs_share_a_ranking(board):
    smart = {entry["file"]: entry for entry in board[0]["entries"] if entry["stack"] == "lite-smart"}
    assert {file: (entry["rank"], entry["marks"]) for file, entry in smart.items()} == {
        "a-real.json": (1, []),
        "a-slower.json": (2, []),
        "a-markup.json": (1, []),
        "a-battery.json": (None, ["on battery"]),
        "a-hurried.json": (None, ["off protocol"]),
    }
    real, slower = (
        smart[f]["metrics"]["loop.first_audio_ms.p50"]["value"] for f in ("a-real.json", "a-slower.json")
    )
    assert slower - real == pytest.approx(50)


def test_the_page_sorts_filters_and_keeps_markup_as_text(board):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(board[1].as_uri())
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        table = page.locator(".board").first
        for descending in (False, True):
            table.get_by_role("button", name="First audio").click()
            times = table.locator("tbody td:nth-child(4)").evaluate_all(
                "cells => cells.map(c => +c.dataset.sort)"
            )
            assert times == sorted(times, reverse=descending)
        page.select_option("#machine", index=1)
        page.check("#small")
        assert [MARKUP in text for text in table.locator("tbody tr:visible").all_inner_texts()] == [
            True,
            True,
        ]
        assert complaints == []


def test_the_submitted_files_are_sound(vbench, tmp_path):
    vbench(
        "leaderboard",
        Path(__file__).parents[2] / "reports" / "submissions",
        "--out",
        tmp_path / "i.html",
        "--strict",
    )
