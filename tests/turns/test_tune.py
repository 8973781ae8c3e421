import json
import tomllib
from types import SimpleNamespace

import pytest

from scripted import write_manifest
from vbench.analysis.student import critical
from vbench.analysis.sums import wilson
from vbench.errors import UserError
from vbench.results.run import load_run
from vbench.stacks.selection import select_stacks
from vbench.tuning.choice import cutoffs_allowed, read_budget, turns_needed
from vbench.tuning.split import split_turns
from vbench.tuning.tune import tune, tune_run


@pytest.fixture(scope="module")
def tuned(vbench, tmp_path_factory, detector_stack, scored_clip):
    """Pauses score 0.6 and ends 0.85, so the default threshold cuts everyone off, and 0.7 or 0.8 nobody."""
    folder = tmp_path_factory.mktemp("tune")
    rows = [scored_clip(folder, f"{s}{n}", [0.6, 0.85], speaker=s) for s in "abcd" for n in range(9)]
    stack, clips = detector_stack(folder, "mine"), write_manifest(folder, rows)
    done = vbench(
        "tune", stack, "--clips", clips, "--max-cutoff", "20%", "--run", "run", "--json", cwd=folder
    )
    return SimpleNamespace(folder=folder, stack=stack, clips=clips, result=json.loads(done.stdout))


def test_the_fastest_safe_policy_is_written(tuned):
    (written,) = select_stacks([str(tuned.folder / "mine-tuned.toml")])
    loop = written.loop
    assert (loop.ends_by, loop.wait_ms) == ("detector", 100)
    assert loop.turn_threshold in (0.7, 0.8)
    assert loop.max_wait_ms > 640
    assert tuned.result["policy"]["threshold"] == loop.turn_threshold
    assert (tuned.folder / "run" / "report.html").exists()


def test_results_are_of_other_speakers(tuned):
    held_out = tuned.result["held_out"]
    assert (held_out["by"], len(held_out["clips"]), tuned.result["tuning"]["turns"]) == ("speaker", 18, 18)
    assert len({clip[0] for clip in held_out["clips"]}) == 2
    current, best, timer = (
        held_out["stacks"][name]["metrics"] for name in ("current", "tuned", "best timer")
    )
    assert (current["turns.cutoff_rate"]["value"], best["turns.cutoff_rate"]["value"]) == (1, 0)
    assert timer["turns.delay_ms.mean"]["value"] == pytest.approx(672, abs=16)
    assert (tuned.result["status"], tuned.result["too_few_turns"]) == ("confirmed", False)


def test_held_out_turns_have_no_say_in_the_choice(tuned):
    run = load_run(tuned.folder / "run")
    for observation in run.observations:
        if observation.clip in tuned.result["held_out"]["clips"]:
            observation.seen["pauses"][0]["score"] = 0.99
    tuning = tune_run(run, "20%")
    assert tuning.to_json()["policy"] == tuned.result["policy"]
    assert tuning.status == "exceeded"
    assert "over the budget" in tuning.sentences()[1]


def test_scores_are_reused_and_too_few_turns_are_named(vbench, tuned):
    scores = (tuned.folder / "run" / "observations.jsonl").read_bytes()
    how = ("--clips", tuned.clips, "--run", "run", "--out", "strict.toml")
    done = vbench("tune", tuned.stack, *how, cwd=tuned.folder)
    for text in (done.stdout, (tuned.folder / "strict.toml").read_text().replace("\n# ", " ")):
        assert "too few turns to support a budget of 5.0%: that takes at least 73 held-out clips" in text
        assert "does not show the budget to hold" in text
    assert (tuned.folder / "run" / "observations.jsonl").read_bytes() == scores


def test_a_useless_detector_gives_way_to_a_timer(tmp_path, detector_stack, scored_clip):
    clips = write_manifest(tmp_path, [scored_clip(tmp_path, name, [0.9, 0.3]) for name in "ab"])
    stack, out = detector_stack(tmp_path, "s", delay_ms=40, speculate=True), tmp_path / "new" / "fast.toml"
    tuning = tune(str(stack), str(clips), 0.05, out, run=tmp_path / "run")
    assert tuning.split.by == "clip"
    assert tomllib.loads(out.read_text())["turn"] == {"use": "timer", "wait_ms": 650, "speculate": True}
    assert "turn" not in select_stacks([str(out)])[0].components


def test_nothing_is_written_when_no_policy_meets_the_budget(vbench, tmp_path, detector_stack, scored_clip):
    clips = write_manifest(tmp_path, [scored_clip(tmp_path, name, [0.3, 0.9], 5.6) for name in "ab"])
    done = vbench("tune", detector_stack(tmp_path, "s"), "--clips", clips, cwd=tmp_path, expect=1)
    assert "No policy meets a budget of 5.0%: the safest cuts off 1 of 1" in done.stdout
    assert not (tmp_path / "s-tuned.toml").exists()


def test_a_stack_that_fails_is_not_tuned(vbench, tmp_path, detector_stack, scored_clip):
    clips = write_manifest(tmp_path, [scored_clip(tmp_path, "a", [0.9])])
    done = vbench("tune", detector_stack(tmp_path, "s", "Broken"), "--clips", clips, cwd=tmp_path, expect=3)
    assert "turn: RuntimeError: bad day" in done.stderr
    assert not (tmp_path / "s-tuned.toml").exists()


def test_a_file_is_never_overwritten_and_that_is_known_before_measuring(tuned, tmp_path):
    with pytest.raises(UserError, match="never overwritten"):
        tune(str(tuned.stack), str(tuned.clips), out=tuned.stack, run=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("given", ["5", "1", "100%", "-1%", "nan", "five", ""])
def test_a_budget_must_be_a_share(given):
    with pytest.raises(UserError, match=r"such as 5% or 0\.05"):
        read_budget(given)


def test_budget_arithmetic():
    assert read_budget(" 5 % ") == read_budget("0.05") == read_budget(0.05) == 0.05
    assert [cutoffs_allowed(0.05, turns) for turns in (7, 38, 39, 999)] == [0, 0, 1, 49]
    needed, reach = turns_needed(0.05), critical(0.95)
    assert wilson(0, needed, reach)[1] <= 0.05 < wilson(0, needed - 1, reach)[1]


def test_one_talkative_speaker_means_a_split_by_clip_that_keeps_conditions_together():
    played = [
        SimpleNamespace(trial=f"{clip}~{condition}", clip=str(clip), speaker="a" if clip else "b")
        for clip in range(10)
        for condition in ("clean", "cafe")
    ]
    split = split_turns(played, seed=0)
    assert (split.by, len(split.tuning), len(split.held_out)) == ("clip", 10, 10)
    assert not {o.clip for o in split.tuning} & {o.clip for o in split.held_out}
    assert split_turns(played[::-1], seed=0) == split != split_turns(played, seed=1)
    with pytest.raises(UserError, match="at least two"):
        split_turns(played[:2], seed=0)
