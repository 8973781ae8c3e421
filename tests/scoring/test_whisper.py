from hypothesis import assume, given, settings
from hypothesis import strategies as st
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from vbench.analysis.text.scoring import normalize

ENGLISH = EnglishTextNormalizer()
RULE_WORDS = [pattern.replace(r"\b", "") for pattern in ENGLISH.replacers]
NUMBER_WORDS = sorted(ENGLISH.standardize_numbers.words)
OTHERS = [
    "um",
    "Mm",
    "and a half",
    "half",
    "a",
    "he",
    "colour",
    "archaeology",
    "been",
    "th",
    "s",
    "1",
    "007",
    "42",
]
WORDS = st.one_of(
    *map(st.sampled_from, (RULE_WORDS, NUMBER_WORDS, OTHERS, "0.,'$%¢€[]<>(){}-_é½")), st.text(max_size=2)
)
TEXTS = st.lists(st.tuples(WORDS, st.sampled_from([" ", " ", " ", "", "  ", "\n"])), max_size=12).map(
    lambda pairs: "".join(word + gap for word, gap in pairs)
)


@settings(max_examples=600)
@given(TEXTS)
def test_english_is_exactly_the_library(text):
    try:
        expected = ENGLISH(text)
    except AssertionError:
        assume(False)
    assert normalize(text, "whisper", "en") == expected.strip()


@given(TEXTS)
def test_other_languages_get_the_basic_normaliser(text):
    ours = normalize(text, "whisper", "de")
    assert ours.replace(" ", "") == BasicTextNormalizer()(text).replace(" ", "")
    if text.isascii():
        assert ours == BasicTextNormalizer()(text).strip()


def test_real_transcripts(data):
    for line in (data / "wer-pairs/test-other.b1.hyp.tsv").read_text("utf-8").splitlines()[:1000]:
        text = line.partition("\t")[2]
        assert normalize(text, "whisper") == ENGLISH(text).strip()


def test_a_number_too_long_for_the_library_stays_as_written():
    assert normalize("0" * 5000 + " Left", "whisper") == "0" * 5000 + " left"
