import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from report.made_up_runs import Behaviour, made_up_summary
from vbench.analysis.metrics import Mean, Metric
from vbench.report.page import write_report
from vbench.report.plots import figures
from vbench.summary import summarize_rows

MARKUP = "<img src=x onerror=alert(1)>"
ODD_NAMES = ["_$x^$ <b>", "语音助手", "a-very-long-name-" * 5, MARKUP]
LOG = 'File "/srv/private place/lib/site-packages/speaker/voice.py", line 3\nno file /srv/private/model.bin'


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a summary's page on a phone, unfolded, and checks what holds for every page."""
    page, problems = browser.new_page(viewport={"width": 390, "height": 844}), []
    path = tmp_path / "report.html"
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or problems.append(r.url))

    def open_page(summary):
        write_report(summary, path)
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        return page

    yield open_page
    page.close()
    assert problems == []


def test_two_stacks(show, tmp_path):
    stacks = {"a": Behaviour(), "b": Behaviour(0.3, 12, "please set a timer for the pastor")}
    page = show(made_up_summary(tmp_path, stacks))
    assert "but cuts people off more often" in page.inner_text("h1")
    row = page.locator('[data-metric="loop.cutoff_rate"]').first
    assert row.bounding_box()["y"] < 844
    assert {"50.0%", "worse"} <= set(row.inner_text().split())
    assert page.locator(".turn del").first.inner_text() == "pasta"
    assert page.locator(".turn ins").first.inner_text() == "pastor"
    assert page.locator(".facts .tag").all_inner_texts()[:2] == ["non-commercial", "copyleft"]
    seconds, peak = page.evaluate(
        """async () => {
            const mp3 = atob(document.querySelector('audio').src.split(',')[1]);
            const bytes = Uint8Array.from(mp3, c => c.charCodeAt(0));
            const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer);
            return [sound.duration, Math.max(...sound.getChannelData(0))];
        }"""
    )
    assert (seconds, peak) == (pytest.approx(2.5, abs=0.2), pytest.approx(0.3, abs=0.05))
    label = page.locator(".plot text", has_text="mean 1900 ms")
    assert label.bounding_box()["height"] >= 11
    light = label.evaluate("text => getComputedStyle(text).fill")
    page.emulate_media(color_scheme="dark")
    assert label.evaluate("text => getComputedStyle(text).fill") != light


def test_six_stacks_whose_text_stays_text(show, tmp_path):
    stacks = {name: Behaviour(heard=MARKUP, server_mib=900) for name in ODD_NAMES}
    stacks["home"] = Behaviour(definition={"asr": {"model": str(Path.home() / "models")}})
    stacks["broken"] = Behaviour(plays=0, error=MARKUP, log=LOG)
    page = show(made_up_summary(tmp_path, stacks, conditions=("clean", MARKUP)))
    assert page.inner_text("h1").startswith("broken failed.")
    assert page.locator("img, h1 b").count() == 0
    legend = page.locator('.plot[aria-label="Server footprint"] text').all_text_contents()
    assert {ODD_NAMES[0], ODD_NAMES[1], MARKUP} <= set(legend)
    assert MARKUP in page.inner_text(".failure")
    assert "…/speaker/voice.py" in page.inner_text(".failure")
    assert "private" not in page.content()
    assert '/models"' in page.inner_text("main")
    assert str(Path.home() / "models") not in page.content()


def test_a_run_in_which_everything_failed(show, tmp_path):
    page = show(made_up_summary(tmp_path, {"a": Behaviour(plays=0, error="no model")}))
    assert page.inner_text("h1") == "a failed."


def test_a_suite_with_no_section_and_no_run(show):
    metric = Metric("new.delay", "Delay", Mean("delay"), "ms", "time", headline=True)
    rows = {
        name: [{"trial": n, "delay": base + n} for n in range(21)] for name, base in (("a", 90), ("b", 40))
    }
    page = show(summarize_rows([metric], rows))
    assert page.inner_text("h1") == "Against a, b has lower delay (50 ms against 100 ms)."


def test_the_page_stays_small_and_survives_damaged_audio(tmp_path):
    summary = made_up_summary(tmp_path, dict.fromkeys("abcd", Behaviour()), trials=240, clip_s=60)
    path = tmp_path / "report.html"
    write_report(summary, path)
    assert "<audio" in path.read_text(encoding="utf-8")
    assert path.stat().st_size < 2_500_000
    for file in (tmp_path / "audio").iterdir():
        file.write_bytes(b"not audio")
    write_report(summary, path)
    assert "<audio" not in path.read_text(encoding="utf-8")


def test_stage_bars_add_up_to_mean_first_audio(tmp_path):
    (axes,) = figures(made_up_summary(tmp_path, {"a": Behaviour()}))["loop.stages"].axes
    assert sum(bar.get_width() for bar in axes.patches) == pytest.approx(1900)
