"""Drop notes about the audio, such as [noise] or (laughs), and keep speech that happens to be in brackets."""

# ruff: noqa: SIM905 - word lists read better as prose

import re

_OPENER = re.compile(r"[\[<({*【]")
_BRACKETED = re.compile(
    r"\[[^\[\]]{1,60}\]|<[^<>]{1,60}>|\{[^{}]{1,60}\}|【[^【】]{1,60}】|\([^()]{1,60}\)|\*[^*]{1,60}\*"
)
_WORD = re.compile(r"[^\W_]+")
_SOUND = re.compile(
    r"(?:noise|music|silence|static|applause|laughter|inaudible|unintelligible|indistinct|crosstalk|audio|"
    r"speech|throat|footstep|language|sound|pause|breathe?|laugh|chuckle?|giggle?|cough|sneeze?|sigh|gasp|groan|"
    r"grunt|sniff|sniffle?|clapp?|cheer|beep|buzz|bark|ring|knock|slamm?|click|chirp|chatter|"
    r"whistle?|smack|humm?|typing|crying|singing|blowing|rustling|笑|笑声|笑聲|音乐|音樂|掌声|掌聲|噪音|咳嗽|拍手|音楽)(?:e?s|ing)?"
)
_SOUND_DETAIL = frozenset(
    "background upbeat soft gentle loud dramatic blank playing plays "
    "clears clearing door dog phone bell wind "
    "birds crowd audience people baby keyboard lip long short foreign speaking in heavy".split()
)
_NEVER_A_TAG = frozenset({"no", "not", "never", "yes"})


def drop_tags(text: str) -> str:
    """`text` is in lower case."""
    return _BRACKETED.sub(_drop_if_tag, text) if _OPENER.search(text) else text


def _drop_if_tag(match: re.Match[str]) -> str:
    words = _WORD.findall(match[0])
    sounds = [word for word in words if _SOUND.fullmatch(word)]
    if match[0][0] in "(*":
        # People put speech in parentheses too, so every word must describe a sound.
        is_tag = bool(sounds) and all(word in sounds or word in _SOUND_DETAIL for word in words)
    elif " " in match[0][1:-1].strip():
        is_tag = bool(sounds) and len(words) <= 4
    else:
        inside = match[0][1:-1].strip()
        is_tag = bool(sounds) or (inside.isascii() and inside not in _NEVER_A_TAG and not inside.isdigit())
    return " " if is_tag else match[0]
