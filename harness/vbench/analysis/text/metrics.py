"""The error-rate metrics of any suite that yields transcripts, and the row columns behind them."""

from collections.abc import Sequence

from vbench.analysis.metrics import Metric, Ratio, Total
from vbench.analysis.text.scoring import Normalizer, score_pairs

# An error rate has changed in practice when it moves by 0.2 points and by a twentieth of itself.
MARGIN = 0.002
RELATIVE_MARGIN = 0.05


def error_metrics(prefix: str) -> tuple[Metric, ...]:
    def rate(name: str, label: str, ratio: Ratio, headline: bool = False) -> Metric:
        return Metric(
            f"{prefix}.{name}",
            label,
            ratio,
            "%",
            "accuracy",
            margin=MARGIN,
            relative_margin=RELATIVE_MARGIN,
            headline=headline,
        )

    def count(column: str, label: str) -> Metric:
        return Metric(f"{prefix}.{column}", label, Total(column), "", "accuracy", better=None)

    return (
        rate("wer", "WER", Ratio("word_errors", "words"), headline=True),
        rate("wer_whisper", "WER, Whisper normaliser", Ratio("whisper_word_errors", "whisper_words")),
        rate("cer", "CER", Ratio("char_errors", "chars")),
        count("word_errors", "Word errors"),
        count("words", "Reference words"),
        count("substitutions", "Substitutions"),
        count("deletions", "Deletions"),
        count("insertions", "Insertions"),
    )


def error_columns(
    references: Sequence[str],
    hypotheses: Sequence[str | None],
    normalizer: Normalizer = "spoken",
    languages: Sequence[str | None] | None = None,
) -> list[dict[str, int]]:
    """For each pair, every column that `error_metrics` reads."""
    rows = score_pairs(references, hypotheses, normalizer, languages)
    conventional = rows
    if normalizer != "whisper":
        conventional = score_pairs(references, hypotheses, "whisper", languages, characters=False)
    for row, counts in zip(rows, conventional, strict=True):
        row["whisper_words"] = counts["words"]
        row["whisper_word_errors"] = counts["word_errors"]
    return rows
