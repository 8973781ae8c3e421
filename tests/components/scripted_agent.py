"""An ACP agent whose behaviour the prompt chooses."""

import asyncio
import os

import acp
from acp import schema

KINDS = ("allow_always", "allow_once", "reject_always", "reject_once")


class Agent:
    sessions = 0

    def on_connect(self, client):
        self.client = client
        self.cancelled = asyncio.Event()

    async def initialize(self, protocol_version, **_):
        return acp.InitializeResponse(protocol_version=protocol_version)

    async def new_session(self, cwd, **_):
        self.sessions += 1
        return acp.NewSessionResponse(session_id=f"session {self.sessions}")

    async def cancel(self, session_id, **_):
        self.cancelled.set()

    async def prompt(self, session_id, prompt, **_):
        async def say(text, kind=schema.AgentMessageChunk, name="agent_message_chunk"):
            content = schema.TextContentBlock(type="text", text=text)
            await self.client.session_update(
                session_id=session_id, update=kind(session_update=name, content=content)
            )

        self.cancelled.clear()
        await say("thinking", schema.AgentThoughtChunk, "agent_thought_chunk")
        match prompt[0].text.split():
            case ["tool", *kinds]:
                answer = await self.client.request_permission(
                    session_id=session_id,
                    tool_call=schema.ToolCallUpdate(tool_call_id="delete"),
                    options=[schema.PermissionOption(option_id=k, name=k, kind=k) for k in kinds or KINDS],
                )
                await say(getattr(answer.outcome, "option_id", "cancelled"))
            case ["wait"]:
                await say("Waiting.")
                await self.cancelled.wait()
                await asyncio.sleep(0.2)
                await say("Too late.")
                return acp.PromptResponse(stop_reason="cancelled")
            case ["getenv", name]:
                await say(os.environ.get(name, "unset"))
            case ["login"]:
                raise acp.RequestError.auth_required()
            case ["die"]:
                os._exit(1)
            case _:
                await say("This is ")
                await say(f"{session_id}.")
        return acp.PromptResponse(stop_reason="end_turn")


asyncio.run(acp.run_agent(Agent()))
