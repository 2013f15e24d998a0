"""The agent loop. Roles differ in their prompt, their tools and the type of their answer, and in nothing else.

Every reply and every tool result is journaled before the next step, and all else is derived from them. So running
the loop again on the same journal rebuilds the conversation and goes on from where it stopped.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pydantic import ValidationError

from terminal_universe.agent.history import History, estimate_tokens
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import AnyTool, Arguments, ToolError
from terminal_universe.api.base import Document
from terminal_universe.api.documents import Json, StopReason, Transcript
from terminal_universe.api.endings import Usage
from terminal_universe.api.rollout import AgentLimits
from terminal_universe.api.validation import explain
from terminal_universe.config.models import Sampling
from terminal_universe.errors import SetupError
from terminal_universe.models.protocol import ContextOverflow, Model, Reply, Request, ToolCall, Warn
from terminal_universe.sandbox.protocol import SandboxBroken
from terminal_universe.store.journal import Journal

MALFORMED_IN_A_ROW = 4
REFUSED_ANSWERS = 4
SUMMARY_SHARES = (1, 1 / 2, 1 / 4, 1 / 16)


@dataclass(frozen=True)
class Agent:
    system: str
    request: str
    tools: list[AnyTool]
    submit: AnyTool | None = None
    """The tool that takes the answer, and may refuse it. Without one, a reply with no tool call ends the work."""
    limits: AgentLimits = field(default_factory=AgentLimits)
    earlier: Transcript | None = None
    """A finished conversation that `request` follows up. The limits hold for each request by itself."""


@dataclass(frozen=True)
class Conclusion:
    transcript: Transcript
    answer: Arguments | None = None
    receipt: str = ""
    """What the submit tool returned for the answer."""


class Opening(Document):
    """Pinned, so that a conversation that outlives an upgrade or a change of settings stays one conversation."""

    model: str
    sampling: Sampling
    system: str
    request: str
    tools: list[Json]


class Turn(Document):
    reply: Reply | None = None
    overflow: str = ""
    """What the endpoint said, if there is no reply."""


class ToolResult(Document):
    text: str
    seconds: float
    failed: bool = False
    broke_sandbox: bool = False


class _Stop(Exception):
    def __init__(self, reason: StopReason, detail: str = "") -> None:
        self.reason = reason
        self.detail = detail


async def converse(agent: Agent, model: Model, journal: Journal, name: str, warn: Warn) -> Conclusion:
    tools = {tool.name: tool for tool in (*agent.tools, agent.submit) if tool}

    async def pin() -> Opening:
        if earlier := agent.earlier:
            return Opening(
                model=earlier.model,
                sampling=Sampling.model_validate(earlier.sampling),
                system=earlier.segments[0].messages[0]["content"],
                request=agent.request,
                tools=earlier.tools,
            )
        return Opening(
            model=model.name,
            sampling=Sampling(**{option: getattr(model.sampling, option) for option in Sampling.model_fields}),
            system=agent.system,
            request=agent.request,
            tools=[tool.definition for tool in tools.values()],
        )

    opening = await journal.step(Opening, pin)
    if opening.model != model.name:
        raise SetupError("ModelChanged", f"{opening.model} began this conversation, and its role is now {model.name}'s")
    request = partial(Request, name, tools=opening.tools, sampling=opening.sampling, warn=warn)
    return await _Conversation(agent, tools, model, journal, request, opening).run()


class _Conversation:
    def __init__(
        self,
        agent: Agent,
        tools: dict[str, AnyTool],
        model: Model,
        journal: Journal,
        request: Callable[..., Request],
        opening: Opening,
    ) -> None:
        self._agent = agent
        self._tools = tools
        self._model = model
        self._journal = journal
        self._request = request
        self._opening = opening
        earlier = agent.earlier
        self._requests = [*(earlier.requests if earlier else []), opening.request]
        self._history = History(opening.system, opening.request, opening.tools, earlier.segments if earlier else [])
        self._summarise_at = min(agent.limits.summarise_at_tokens, opening.sampling.context_tokens * 3 // 4)
        self._usage = Usage()
        self._turns = self._malformed = self._refused = 0
        self._seconds = 0.0
        self._answer: tuple[Arguments | None, str] = (None, "")

    async def run(self) -> Conclusion:
        try:
            while True:
                await self._take_turn()
        except _Stop as stop:
            transcript = Transcript(
                model=self._opening.model,
                sampling=self._opening.sampling.model_dump(),
                tools=self._opening.tools,
                requests=self._requests,
                segments=self._history.segments,
                stop_reason=stop.reason,
                stop_detail=stop.detail,
                turns=self._turns,
                usage=self._usage,
            )
        return Conclusion(transcript, *self._answer)

    async def _take_turn(self) -> None:
        history, limits = self._history, self._agent.limits
        if self._turns >= limits.turns:
            raise _Stop("TurnLimit", f"it used all {limits.turns} turns")
        if history.has_replies and history.tokens >= self._summarise_at:
            await self._summarise()
        turn = await self._ask(history.messages, history.tokens)
        if turn.reply:
            self._turns += 1
            await self._act_on(turn.reply)
        elif history.has_replies:
            await self._summarise()
        else:
            raise _Stop("ContextLimit", f"even the summary does not fit the model's context: {turn.overflow}")

    async def _ask(self, messages: list[Json], tokens: int) -> Turn:
        async def ask() -> Turn:
            try:
                reply = await self._model.reply(self._request(messages, estimated_tokens=tokens))
            except ContextOverflow as overflow:
                if not self._turns and not self._agent.earlier:  # the model has had no part in this
                    message = f"the first prompt does not fit the context of {self._model.name}: {overflow}"
                    raise SetupError("ContextTooSmall", message) from None
                return Turn(overflow=str(overflow))
            if len({call.id for call in reply.tool_calls} - {""}) < len(reply.tool_calls):
                for number, call in enumerate(reply.tool_calls):
                    call.id = f"call_{self._journal.place}_{number}"
            return Turn(reply=reply)

        turn = await self._journal.step(Turn, ask)
        if turn.reply:
            self._usage += turn.reply.usage
        return turn

    async def _act_on(self, reply: Reply) -> None:
        calls = [(call, self._parse(call, reply)) for call in reply.tool_calls]
        faults = [parsed for _, parsed in calls if isinstance(parsed, str)] if calls else self._faults_of_text(reply)
        self._history.add_reply(reply, malformed=bool(faults))
        self._malformed = self._malformed + 1 if faults else 0
        if self._malformed >= MALFORMED_IN_A_ROW:
            raise _Stop("MalformedReplies", f"{MALFORMED_IN_A_ROW} replies in a row were unusable. Last: {faults[0]}")
        if not calls and not faults:
            raise _Stop("Finished")
        if not calls:
            self._history.add_user(faults[0])
        for call, parsed in calls:
            if isinstance(parsed, str):
                self._history.add_result(call, f"Error: {parsed}")
            else:
                await self._call(call, parsed)

    def _faults_of_text(self, reply: Reply) -> list[str]:
        if reply.cut_off:
            return ["Your reply was cut off at the length limit. Go on in shorter steps."]
        if self._agent.submit:
            return [f"Your reply had no tool call. Use the tools, and call {self._agent.submit.name} to finish."]
        if not reply.content.strip():
            return ["Your reply was empty. Call a tool, or say that you have finished."]
        if "<tool_call>" in reply.content or "<function=" in reply.content:
            return ["Your tool call came through as plain text, so it did not run. Make the call again."]
        return []

    def _parse(self, call: ToolCall, reply: Reply) -> Arguments | str:
        """The call's arguments, or why there are none."""
        if reply.cut_off:  # a server may have closed the JSON around half a file
            return "your reply was cut off at the length limit, so this call did not run. Go on in shorter steps."
        if call.name not in self._tools:
            return f"there is no tool {call.name[:100]!r}. The tools are {', '.join(self._tools)}."
        try:
            arguments: Arguments = self._tools[call.name].arguments.model_validate_json(call.arguments or "{}")
        except ValidationError as error:
            return f"the arguments of {call.name} are not valid: {explain(error)}"
        return arguments

    async def _call(self, call: ToolCall, arguments: Arguments) -> None:
        tool = self._tools[call.name]
        result = await self._journal.step(ToolResult, partial(_run_tool, tool, arguments, str(self._journal.place)))
        self._seconds += result.seconds
        if result.broke_sandbox:
            raise _Stop("SandboxBroken", result.text)
        if tool is self._agent.submit and not result.failed:
            self._answer = (arguments, result.text)
            raise _Stop("Finished")
        self._history.add_result(call, f"Error: {result.text}" if result.failed else result.text)
        self._refused += tool is self._agent.submit
        if self._refused >= REFUSED_ANSWERS:
            raise _Stop("AnswerRefused", f"{REFUSED_ANSWERS} answers were refused. Last: {result.text}")
        if self._seconds >= self._agent.limits.seconds:
            raise _Stop("TimeLimit", f"its tools ran for more than {self._agent.limits.seconds} s")

    async def _summarise(self) -> None:
        history = self._history
        question = {"role": "user", "content": prompt("summarise")}
        for share in (None, *SUMMARY_SHARES):
            messages = [*(history.abridged(share) if share else history.messages), question]
            tokens = estimate_tokens([messages, self._opening.tools]) if share else history.tokens
            reply = (await self._ask(messages, tokens)).reply
            if reply and reply.content.strip() and not reply.cut_off and not reply.tool_calls:
                if not share:  # an abridged copy is not what the segment holds
                    history.add_user(question["content"])
                    history.add_reply(reply, malformed=False)
                history.start_segment(prompt("resume", requests=self._requests, summary=reply.content))
                return
        raise _Stop("ContextLimit", "the conversation filled the context, and the model gave no summary of it")


async def _run_tool(tool: AnyTool, arguments: Arguments, once: str) -> ToolResult:
    started = time.monotonic()
    try:
        return ToolResult(text=await tool.run(arguments, once), seconds=time.monotonic() - started)
    except (ToolError, SandboxBroken) as error:
        broke = isinstance(error, SandboxBroken)
        return ToolResult(text=str(error), seconds=time.monotonic() - started, failed=True, broke_sandbox=broke)
