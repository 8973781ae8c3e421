"""Time a sweep of policies over stored scores, or check a run's sweep against its loop.

    python benchmarks/sweep.py [--turns 1000] [--policies 1000]
    python benchmarks/sweep.py --agree RUN

The first uses made-up turns with about five pauses each, and exits with 1 if a million pairs of policy and
turn take over 10 s. The second reads a run of `--suite turns,loop`, and exits with 1 if the two differ on a
cut-off, or on a delay by more than a frame, in a turn where no pause ended while the detector was running.
"""

import argparse
import random
import statistics
import sys
import time
from pathlib import Path

from vbench.results.records import Observation
from vbench.results.run import load_run
from vbench.suites.turns.policies import Policy
from vbench.suites.turns.scores import ScoredTurn
from vbench.suites.turns.sweep import scored_observations, scored_turns, sweep
from vbench.summary import summarize
from vbench.worker.endpointer import frames_in
from vbench.worker.settings import FRAME_MS, FRAME_S

TARGET_S_PER_MILLION = 10
OWN = Policy(ends_by="detector", wait_ms=300)


def made_up_turn(number: int, rng: random.Random) -> Observation:
    pauses, frame = [], 0
    for length in [*(1 + int(rng.expovariate(1 / 10)) for _ in range(rng.randrange(9))), None]:
        frame += rng.randrange(5, 60)
        pauses.append({"stop": frame, "frames": length, "score": rng.random(), "detector_s": 0.08})
        frame += length or 0
    return Observation(
        stack="made-up",
        suite="turns",
        trial=str(number),
        process=1,
        round=0,
        given={"speech_end": frame * FRAME_S - 0.07},
        seen={"pauses": pauses, "vad_s": 0.0002, "policy": OWN.model_dump()},
    )


def time_sweep(turns: int, policies: int) -> bool:
    rng = random.Random(0)
    lines = [made_up_turn(number, rng).model_dump_json() for number in range(turns)]
    tried = [
        Policy(
            ends_by="detector",
            wait_ms=rng.randrange(100, 1000),
            threshold=rng.random(),
            max_wait_ms=rng.randrange(1000, 5000),
        )
        for _ in range(policies)
    ]
    started = time.perf_counter()
    rows = sweep(scored_turns([Observation.model_validate_json(line) for line in lines]), tried)
    seconds = time.perf_counter() - started
    print(f"{len(rows):,} policies over {turns:,} turns, parsing included: {seconds:.2f} s")
    return seconds <= TARGET_S_PER_MILLION * max(1, turns * policies / 1e6)


def is_a_race(turn: ScoredTurn) -> bool:
    """Speech resumes while the detector runs, allowing it twice its stored time."""
    asked = frames_in(turn.policy.wait_ms)
    return turn.policy.ends_by == "detector" and any(
        pause.frames and 0 <= (pause.frames - asked) * FRAME_S <= 2 * pause.detector_s
        for pause in turn.pauses
    )


def check_agreement(folder: Path) -> bool:
    run, agreed = load_run(folder), True
    if not {"turns", "loop"} <= run.header.suites.keys():
        sys.exit(f"{folder} lacks a suite. Measure with --suite turns,loop.")
    summary = summarize(run)
    for stack in summary.tables:
        races = {o.trial for o in scored_observations(run, stack) if is_a_race(ScoredTurn.of(o))}
        played = {row["trial"]: row for row in summary.trials(stack, "loop")}
        swept = summary.trials(stack, "turns")
        pairs = [(row, played[row["trial"]]) for row in swept if row["trial"] in played]
        differ = {ours["trial"] for ours, theirs in pairs if ours["cut_off"] != theirs["cut_off"]}
        gaps = {
            ours["trial"]: abs(ours["delay_ms"] - theirs["turn_end_ms"])
            for ours, theirs in pairs
            if None not in (ours.get("delay_ms"), theirs.get("turn_end_ms"))
        }
        far = {trial for trial, gap in gaps.items() if gap > FRAME_MS}
        cut_offs = [sum(pair[side]["cut_off"] for pair in pairs) for side in (0, 1)]
        print(
            f"{stack}: of {len(pairs)} turns, the sweep cuts off {cut_offs[0]} and the loop {cut_offs[1]}; "
            f"{len(differ)} differ, {len(differ & races)} of them in a race"
        )
        if gaps:
            median, most = statistics.median(gaps.values()), max(gaps.values())
            print(
                f"  {len(gaps)} delays differ by a median {median:.1f} ms and at most {most:.1f} ms; "
                f"{len(far)} by over a frame, {len(far & races)} of them in a race"
            )
        agreed &= summary.status[stack] == "ok" and (differ | far) <= races
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--policies", type=int, default=1000)
    parser.add_argument("--agree", type=Path, metavar="RUN")
    args = parser.parse_args()
    passed = check_agreement(args.agree) if args.agree else time_sweep(args.turns, args.policies)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
