import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbench.analysis.text.metrics import error_columns
from vbench.analysis.text.scoring import score_pairs, word_diff

SENTENCES = st.lists(
    st.sampled_from(["a", "b", "to", "day", "today", "21", "twenty", "one"]), max_size=12
).map(" ".join)


@given(SENTENCES.filter(bool), SENTENCES)
def test_counts_are_jiwers(reference, hypothesis):
    words, characters = (
        jiwer.process_words(reference, hypothesis),
        jiwer.process_characters(reference, hypothesis),
    )
    assert score_pairs([reference], [hypothesis], "none") == [
        {
            "words": len(reference.split()),
            "word_errors": words.substitutions + words.deletions + words.insertions,
            "substitutions": words.substitutions,
            "deletions": words.deletions,
            "insertions": words.insertions,
            "chars": len(reference),
            "char_errors": characters.substitutions + characters.deletions + characters.insertions,
        }
    ]


@given(SENTENCES, SENTENCES, st.sampled_from(["spoken", "whisper", "none"]))
def test_the_diff_agrees_with_the_counts(reference, hypothesis, normalizer):
    [counts] = score_pairs([reference], [hypothesis], normalizer)
    diff = word_diff(reference, hypothesis, normalizer)
    for kind, name in (("substitute", "substitutions"), ("delete", "deletions"), ("insert", "insertions")):
        assert sum(max(len(said), len(heard)) for k, said, heard in diff if k == kind) == counts[name]
    assert sum(len(said) for _, said, _ in diff) == counts["words"]


def test_missing_is_deleted_and_silence_has_no_words():
    lost, invented = score_pairs(["call mom", ""], [None, "thank you"])
    assert (lost["words"], lost["deletions"], lost["char_errors"]) == (2, 2, 8)
    assert (invented["words"], invented["insertions"]) == (0, 2)


@pytest.mark.parametrize("normalizer", ["spoken", "whisper", "none"])
def test_chinese_scores_by_character_however_it_is_spaced(normalizer):
    [counts] = score_pairs(["今天 天气 很好"], ["今天天气真好"], normalizer)
    assert [counts[key] for key in ("word_errors", "words", "char_errors", "chars")] == [1, 6, 1, 6]


def test_the_conventional_figure_stands_beside_ours():
    [row] = error_columns(["the wifi is down"], ["The Wi-Fi is down."])
    assert (row["word_errors"], row["whisper_word_errors"], row["whisper_words"]) == (0, 2, 4)


def test_changing_a_result_leaves_the_next_alone():
    score_pairs(["yes"], ["no"])[0]["words"] = 99
    assert score_pairs(["yes"], ["no"])[0]["words"] == 1
