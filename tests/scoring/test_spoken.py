import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbench.analysis.text.scoring import normalize, score_pairs, signature, word_diff

CASES = [
    line
    for line in Path(__file__).with_name("cases.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("# ")
]


def errors(reference, hypothesis, language=None):
    return score_pairs([reference], [hypothesis], languages=[language])[0]["word_errors"]


@pytest.mark.parametrize("case", CASES)
def test_formatting_is_no_error_and_a_change_of_meaning_is(case):
    pair, _, language = case.partition(" || ")
    first, relation, second = re.split(r" (==|!=)(?: |$)", pair)
    for reference, hypothesis in ((first, second), (second, first)):
        same = errors(reference, hypothesis, language) == 0
        assert same == (relation == "=="), word_diff(reference, hypothesis, language=language)


def test_shared_cases(data):
    cases = [json.loads(line) for line in (data / "transcript-cases.jsonl").read_text("utf-8").splitlines()]
    assert [errors(c["reference"], c["hypothesis"]) == 0 for c in cases] == [c["same"] for c in cases]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "wrong", "words"),
    [
        ("call five five five zero one four two", "Call 555-0143.", 1, 8),
        ("send fifteen dollars", "Send $50.", 1, 3),
        ("wake me at seven a m", "Wake me at 7 PM.", 1, 5),
        ("今天天气很好", "今天天气真好", 1, 6),
        ("打開 Safari 瀏覽器", "打开chrome浏览器", 1, 6),
        ("これはペンです", "それはペンです。", 1, 7),
    ],
)
def test_one_mistake_costs_one_error(reference, hypothesis, wrong, words):
    [counts] = score_pairs([reference], [hypothesis])
    assert (counts["word_errors"], counts["words"]) == (wrong, words)


def test_a_long_text_scores_as_its_sentences_do():
    said = (
        "we met at half past seven to day and she paid three dollars fifty for the wifi in room one oh five "
    )
    heard = "We met at 7:30 today and he paid $3.50 for the Wi-Fi in room 105. "
    assert errors(said, heard) == 1
    assert errors(said * 100, heard * 100) == 100


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_different_numbers_never_match(a, b):
    assert (errors(f"pay {a:,} now", f"pay {b} now") == 0) == (a == b)


@given(st.integers(0, 10**9))
def test_whisper_reads_our_number_words_back(value):
    assert normalize(normalize(f"{value:,}"), "whisper") == ("one" if value == 1 else str(value))


PIECES = ["mar", "may", "no.", "th", "s", "m", "k", "million", "oh", "and", "n't", "um", "000", "12", "\x00"]
MESSY = st.lists(
    st.sampled_from([*PIECES, *"   0159$£%.,:/-'[]()°½٣一點あ"]) | st.characters(), max_size=14
).map("".join)


@settings(max_examples=400)
@given(MESSY, MESSY, st.sampled_from([None, "en", "zh", "ja", "de", "ru"]))
def test_any_text_scores_and_the_reference_alone_sets_the_word_count(reference, hypothesis, language):
    itself, other = score_pairs([reference] * 2, [reference, hypothesis], languages=[language] * 2)
    assert itself["word_errors"] == 0
    assert itself["words"] == other["words"] == len(normalize(reference, language=language).split())


def test_the_signature_changes_with_the_rules():
    """If this fails, scores have moved: raise the rules' version in scoring.py, then record both here."""
    text = (
        "Um, Dr. O'Neil's 2nd e-mail (at 7:05 p.m.) [noise] says he'd paid $1,250.50, or 3.5%, on "
        "Mar. 3, 1999; it's 5 km & -2°C, so don't call 555-0142. OK? Mm-hmm, a hundred and one colours."
    )
    assert (signature("spoken"), normalize(text)) == (
        "spoken-1",
        "doctor oneils second e mail at seven zero five pm says he would paid one thousand two hundred fifty "
        "dollars fifty cents or three point five percent on march third nineteen ninety nine it is "
        "five km and minus two degrees celsius so do not call five five five zero one four two "
        "okay mhm one hundred one colors",
    )
