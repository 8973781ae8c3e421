import json

import pytest

from vbench.errors import UserError
from vbench.transcripts import MAX_CHARACTERS, score_files

REFERENCES = "001\tcall mom, now\n002\tstop the music\n003\twhat a day\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


def values(result, system):
    return {name: figure["value"] for name, figure in result["stacks"][system]["metrics"].items()}


def test_published_totals_and_verdicts(vbench, data):
    folder = data / "wer-pairs"
    published = json.loads((folder / "expected.json").read_text())["published"]
    for part, systems, verdict in (
        ("test-clean", ["b1", "s2-100"], "better"),
        ("test-clean", ["s2-500", "s2-2000"], "same"),
        ("test-other", ["b1"], None),
    ):
        files = [folder / f"{part}.{name}.tsv" for name in ("ref", *(f"{system}.hyp" for system in systems))]
        result = json.loads(vbench("score", *files, "--normalizer", "none", "--json").stdout)
        for system in systems:
            ours, theirs = values(result, f"{part}.{system}.hyp"), published[f"{part}.{system}"]
            assert ours["asr.word_errors"] == theirs["subs"] + theirs["ins"] + theirs["dels"]
            assert ours["asr.words"] == theirs["ref_words"]
        assert {c["metric"]: c["verdict"] for c in result["comparisons"]}.get("asr.wer") == verdict


def test_missing_hypotheses_are_deletions_and_are_reported(vbench, write):
    done = vbench("score", write("ref.tsv", REFERENCES), write("[red]a.tsv", "003\tWhat a day!\nx\textra\n"))
    assert "66.7%" in done.stdout
    assert "[red]a: words 9, substitutions 0, deletions 6, insertions 0" in done.stdout
    assert "normaliser:spoken-" in done.stdout
    assert "2 hypotheses missing, and counted as deletions: 001, 002" in done.stderr
    assert "1 hypothesis without a reference" in done.stderr


def test_problems_are_listed_together(vbench, write):
    references = write("ref.tsv", REFERENCES + "002\tagain\n")
    system = write("a.jsonl", '{"id": "001", "text": ["a"]}\n{"id": "002", "txet": "a"}\n{oops\n')
    message = vbench("score", references, system, expect=2).stderr
    for expected in (
        "ref.tsv:4: duplicate id '002', also on line 2",
        "a.jsonl:1:",
        "a.jsonl:2:",
        "a.jsonl:3:",
    ):
        assert expected in message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "003 what a day\n001 call mom, now\n002 stop the muse\n"),
        ("a.csv", '\ufeffID;Hypothesis\r\n1;"call mom, now"\r\n\r\n2;stop the muse\r\n3;what a day\r\n'),
        (
            "a.csv",
            'Results\n\ntext,file\n"call mom, now",001.wav\nstop the muse,002.wav\nwhat a day,003.wav\n',
        ),
        (
            "a.jsonl",
            '{"id": "001", "text": "call mom, now", "pred_text": "call mom, now"}\n'
            '{"id": "002", "text": "stop the music", "pred_text": "stop the muse"}\n'
            '{"id": "003", "text": "what a day", "pred_text": "what a day"}\n',
        ),
    ],
)
def test_files_as_people_save_them(write, name, text):
    figures = values(score_files(write("ref.tsv", REFERENCES), [write(name, text)]).to_json(), "a")
    assert (figures["asr.word_errors"], figures["asr.words"]) == (1, 9)


@pytest.mark.parametrize(
    ("references", "system", "message"),
    [
        ("", "a\tb\n", "holds no transcripts"),
        (REFERENCES, "x\tcall mom\n", "shares no id"),
        (REFERENCES, "001\t" + "a" * (MAX_CHARACTERS + 1), "longer than"),
        ('{"id": "a", "text": null}', "a\tb\n", "for silence"),
    ],
    ids=["empty", "other ids", "too long", "no reference"],
)
def test_refusals(write, references, system, message):
    with pytest.raises(UserError, match=message):
        score_files(write("ref.tsv", references), [write("a.tsv", system)])


def test_an_unfamiliar_header_and_colour_codes_are_not_words(write):
    references = write("ref.csv", "Recording,Transcript\n1,stop\n")
    result = score_files(references, [write("a.tsv", "1\t\x1b[32mstop\x1b[0m\n")]).to_json()
    assert (values(result, "a")["asr.word_errors"], values(result, "a")["asr.words"]) == (0, 1)


def test_silence_alone_has_no_rate(write):
    figures = values(
        score_files(write("ref.tsv", "a\t\n"), [write("a.tsv", "a\tthank you\n")]).to_json(), "a"
    )
    assert (figures["asr.wer"], figures["asr.insertions"]) == (None, 2)


def test_systems_with_one_stem_stay_apart(write):
    files = [write("int8/text", REFERENCES), write("bf16/text", "001 call\n")]
    assert list(score_files(write("ref.tsv", REFERENCES), files).to_json()["stacks"]) == [
        "int8/text",
        "bf16/text",
    ]


@pytest.mark.parametrize("source", ["column", "utt2spk", "ids"])
def test_known_speakers_widen_the_interval(write, source):
    def width(known):
        ids = [(f"{s}-1-{i}" if known == "ids" else f"u{s}x{i}", s) for s in range(20) for i in range(20)]
        header = "id\ttext\t" + ("speaker" if known == "column" else "other")
        references = write(f"{known}/ref.tsv", "\n".join([header, *(f"{key}\tyes\t{s}" for key, s in ids)]))
        if known == "utt2spk":
            write("utt2spk/utt2spk", "".join(f"{key} {s}\n" for key, s in ids))
        system = write(f"{known}/a.tsv", "".join(f"{key}\t{'no' if s < 5 else 'yes'}\n" for key, s in ids))
        wer = score_files(references, [system]).summary.figures["a"]["asr.wer"]
        return wer.high - wer.low

    assert width(source) > 3 * width("unknown")


def test_language_and_groups(write):
    references = write("ref.csv", "id,text,lang,room\n1,um acht,,hall\n2,um stop,en,car\n")
    result = score_files(
        references, [write("a.tsv", "1\tacht\n2\tstop\n")], language="de", by=["room"]
    ).to_json()
    figures = values(result, "a")
    assert (figures["asr.wer[room=hall]"], figures["asr.wer[room=car]"]) == (0.5, 0)
    assert result["signature"].endswith("language:de")
