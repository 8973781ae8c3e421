"""Cuts a chat request into named blocks, and says how two requests differ."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

_HEADING = re.compile(r"#+ +([^\n]{1,60})$|<(\w{1,60})>|([^\n:.]{1,30}):\s*$", re.MULTILINE)
_NAME_WORDS = 6


def _text(content: Any) -> str:
    """A message's content is a string, or a list of parts."""
    if isinstance(content, list):
        return "\n\n".join(map(_text, content))
    return _text(content.get("text")) if isinstance(content, dict) else str(content or "").strip()


def _add(blocks: dict[str, str], name: str, text: str) -> None:
    blocks[name] = f"{blocks[name]}\n\n{text}" if name in blocks else text


def _add_prompt(blocks: dict[str, str], role: str, prompt: str) -> None:
    """A paragraph is named after the heading above it, or else after its first words."""
    heading = None
    for paragraph in filter(None, map(str.strip, re.split(r"\n\s*\n|\n(?=#+ )", prompt))):
        if match := _HEADING.match(paragraph):
            heading = next(filter(None, match.groups())).strip()
        _add(blocks, f"{role}: {heading or ' '.join(paragraph.split()[:_NAME_WORDS])}", paragraph)


def _listed(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def blocks_of(requests: Iterable[Mapping[str, Any]], said: str) -> dict[str, str] | None:
    """Of the last chat request, since one before it is a classifier's or a tool's round trip."""
    chats = [request for request in requests if "messages" in request or "input" in request]
    chats = [
        chat for chat in chats if _listed(chat.get("messages", chat.get("input"))) or "instructions" in chat
    ]
    if not chats:
        return None
    request, blocks = chats[-1], dict[str, str]()
    _add_prompt(blocks, "system", _text(request.get("system") or request.get("instructions")))
    messages = _listed(request.get("messages", request.get("input")))
    last_user = max((place for place, m in enumerate(messages) if m.get("role") == "user"), default=None)
    for place, message in enumerate(messages):
        role, text = message.get("role"), _text(message.get("content"))
        if role in ("system", "developer"):
            _add_prompt(blocks, "system", text)
        elif place == last_user:
            _add_prompt(blocks, "added to the question", text.replace(said, ""))
        else:
            # Two models word their earlier answers differently, which is no difference in context.
            _add(blocks, "history", f"user: {text}" if role == "user" else f"{role}: …")
    for tool in _listed(request.get("tools")):
        described = tool["function"] if isinstance(tool.get("function"), dict) else tool
        _add(
            blocks,
            f"tool: {described.get('name') or tool.get('type')}",
            json.dumps(described, sort_keys=True),
        )
    return blocks


def differences(
    own: Mapping[str, str], baseline: Mapping[str, str], ignore: str | None
) -> list[dict[str, Any]]:
    found = []
    for block in dict.fromkeys([*baseline, *own]):
        before, after = baseline.get(block), own.get(block)
        if before != after and not (ignore and ignore.lower() in block.lower()):
            how = "lacks" if after is None else "adds" if before is None else "changes"
            found.append({"block": block, "how": how, "baseline": before, "own": after})
    return found
