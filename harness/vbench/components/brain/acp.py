"""Any agent that speaks the Agent Client Protocol, as a child process."""

import asyncio
import concurrent.futures
import os
import queue
import sys
import tempfile
import threading
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import Any

import acp
from acp import schema

from vbench.components.options import above_zero

NEEDS = {"requires": ["agent-client-protocol>=1.2,<2"]}

AUTHENTICATION_REQUIRED = -32000


class _Turn:
    """One prompt. The inbox gets text to speak, "" for other signs of life, and None at the end."""

    def __init__(self) -> None:
        self.inbox: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self.cancelled = False
        self.permissions = {"permissions_allowed": 0, "permissions_declined": 0}
        self.prompt: concurrent.futures.Future[Any] | None = None


class _Client:
    """The methods that the agent calls. It is offered no file or terminal access."""

    def __init__(self, allow_tools: bool) -> None:
        self._allow_tools = allow_tools
        self.session = ""
        self.turn = _Turn()

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if session_id == self.session:
            spoken = update.session_update == "agent_message_chunk" and update.content.type == "text"
            self.turn.inbox.put(update.content.text if spoken else "")

    async def request_permission(self, session_id: str, tool_call: Any, options: list[Any], **_: Any) -> Any:
        # Never an "always" option: agents save those in the user's own settings.
        wanted = "allow_once" if self._allow_tools else "reject_once"
        stale = self.turn.cancelled or session_id != self.session
        chosen = None if stale else next((option for option in options if option.kind == wanted), None)
        self.turn.permissions[
            "permissions_allowed" if chosen and self._allow_tools else "permissions_declined"
        ] += 1
        self.turn.inbox.put("")
        if chosen is None:
            return acp.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        # "Allowed" only means that an option was selected, which may be the rejection.
        selected = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
        return acp.RequestPermissionResponse(outcome=selected)


class Acp:
    def __init__(
        self,
        command: list[str],
        allow_tools: bool = False,
        folder: Path | None = None,
        pass_env: list[str] | None = None,
        keep_history: bool = False,
        timeout: float = 60.0,
    ) -> None:
        above_zero("timeout", timeout)
        if not command:
            raise ValueError('Set `command` to a list that starts the agent, such as ["my-agent", "--acp"].')
        if unset := [name for name in pass_env or [] if name not in os.environ]:
            raise ValueError(f"`pass_env` names {', '.join(unset)}, which is not set. Export it first.")
        if folder is not None and not Path(folder).is_dir():
            raise ValueError(f"`folder` is '{folder}', which is not a folder.")
        self._name = command[0]
        self._keep_history = keep_history
        self._timeout = timeout
        self._client = _Client(allow_tools)
        self._resources = AsyncExitStack()
        self._folder = str(
            Path(folder or self._resources.enter_context(tempfile.TemporaryDirectory())).resolve()
        )
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="acp", daemon=True).start()
        try:
            with self._explained():
                self._submit(self._start(command, pass_env or [])).result(timeout)
            self._new_session()
        except Exception:
            self.close()
            raise

    async def _start(self, command: list[str], pass_env: list[str]) -> None:
        words = [sys.executable if command[0] in ("python", "python3") else command[0], *command[1:]]
        env = {name: os.environ[name] for name in pass_env}
        # The SDK answers "method not found" for whatever a client leaves out.
        client: Any = self._client
        self._agent, self._process = await self._resources.enter_async_context(
            acp.spawn_agent_process(client, *words, env=env)
        )
        await self._agent.initialize(protocol_version=acp.PROTOCOL_VERSION)

    def _submit(self, work: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        agent = f"The agent '{self._name}'"
        try:
            yield
        except acp.RequestError as error:
            hint = " Log in with the agent itself, or name its key's variable in `pass_env`."
            detail = f" {error.data}" if error.data else ""
            raise RuntimeError(
                f"{agent} answered: {error}.{detail}{hint if error.code == AUTHENTICATION_REQUIRED else ''}"
            ) from error
        except (TimeoutError, queue.Empty) as error:
            raise RuntimeError(
                f"{agent} stalled for {self._timeout:g} s. If it is only slow, raise `timeout`."
            ) from error
        except ConnectionError as error:
            raise RuntimeError(f"{agent} exited or hung up. Its output is in the stack's log.") from error
        except OSError as error:
            raise RuntimeError(f"{agent} could not start: {error.strerror}. Check `command`.") from error

    def _new_session(self) -> None:
        with self._explained():
            session = self._submit(self._agent.new_session(cwd=self._folder, mcp_servers=[]))
            self._client.session = session.result(self._timeout).session_id
        self._client.turn = _Turn()

    def reply(self, text: str) -> Iterator[str]:
        earlier, turn = self._client.turn, _Turn()
        with self._explained():
            # What a cancelled prompt still sends must not be heard as this reply.
            if earlier.prompt is not None:
                earlier.prompt.exception(self._timeout)
            self._client.turn = turn
            content: list[Any] = [schema.TextContentBlock(type="text", text=text)]
            turn.prompt = self._submit(self._agent.prompt(session_id=self._client.session, prompt=content))
            turn.prompt.add_done_callback(lambda _: turn.inbox.put(None))
            try:
                while (piece := turn.inbox.get(timeout=self._timeout)) is not None and not turn.cancelled:
                    if piece:
                        yield piece
                if not turn.cancelled:
                    turn.prompt.result()
            finally:
                self.cancel()

    def cancel(self) -> None:
        turn = self._client.turn
        if turn.prompt is not None and not turn.cancelled:
            turn.cancelled = True
            if not turn.prompt.done():
                self._submit(self._agent.cancel(session_id=self._client.session))
            turn.inbox.put(None)

    def usage(self) -> dict[str, Any]:
        # A chunk may hold many tokens, and an agent's own count includes thoughts and tool calls.
        return {"tokens": None, **self._client.turn.permissions}

    def reset(self) -> None:
        if self._client.turn.prompt is not None and not self._keep_history:
            self._new_session()

    def facts(self) -> dict[str, Any]:
        return {"server_pid": self._process.pid}

    def close(self) -> None:
        try:
            self._submit(self._resources.aclose()).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
