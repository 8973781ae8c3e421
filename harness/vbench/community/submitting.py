"""Writes a submission, and tells its owner what it holds."""

from collections.abc import Mapping
from pathlib import Path

from vbench.community.packing import pack
from vbench.community.protocol import marks, standard_test
from vbench.errors import UserError
from vbench.report.format import count, plain, quantity
from vbench.results.run import Run
from vbench.results.submission import LARGEST_MIB, Skipped, Submission
from vbench.summary import summarize


def check_target(path: Path) -> None:
    if path.suffix != ".json":
        raise UserError(f"--out {path}: a submission's name ends in .json.")
    if path.exists():
        raise UserError(f"{path} exists already. Choose another --out.")


def write_submission(run: Run, skipped: Mapping[str, Skipped], path: Path) -> Submission:
    submission = pack(run, skipped)
    data = submission.text().encode()
    if len(data) > LARGEST_MIB << 20:
        raise UserError(f"{run.folder} packs to over {LARGEST_MIB} MiB. Run `vbench submit` without a RUN.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
    return submission


def describe(submission: Submission, path: Path) -> str:
    run, machine, suite = submission.run(), submission.header.machine, submission.header.suites["loop"]
    summary = summarize(run, breakdowns=False)
    lines = [
        f"{path} ({path.stat().st_size // 1024} KiB of plain JSON) holds:",
        f"  Machine  {machine.chip}, {machine.cores} cores, {machine.memory_gib:g} GiB, {machine.os}; "
        "its power and load",
        f"  Turns    times and memory of {count(suite.trials, 'turn')} a stack on {suite.clips}, "
        + ("with what was recognised" if suite.public else "without any text or clip name"),
    ]
    for stack in run.header.stacks:
        median = summary.estimate(stack, summary.metrics["loop.first_audio_ms.p50"]).value
        found = marks(run, stack, standard_test())
        standing = f"unranked: {', '.join(found)}" if found else "on protocol"
        lines.append(
            f"  Stack    {stack}: settings and versions; first audio {quantity(median, 'ms')}; {standing}"
        )
    lines += [f"  Skipped  {stack}: it {reason}" for stack, reason in submission.skipped.items()]
    lines += [
        "It holds no user name, host name, path, secret, audio, reply or log. Nothing was uploaded.",
        "To share it, add it to reports/submissions/ in a pull request.",
    ]
    return "\n".join(map(plain, lines))
