"""What a stage is given, and what it gives back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from terminal_universe import metrics
from terminal_universe.agent.loop import Agent, Conclusion, converse
from terminal_universe.agent.tools import A
from terminal_universe.api.base import Document
from terminal_universe.api.documents import Workspace
from terminal_universe.api.endings import Ending, Outcome, Usage, one_line
from terminal_universe.api.resources import Resources
from terminal_universe.config.settings import Settings
from terminal_universe.errors import Rejection, SetupError
from terminal_universe.models.protocol import Model, Warn
from terminal_universe.sandbox.protocol import (
    WORKSPACE,
    Launcher,
    Mount,
    Owner,
    Sandbox,
    SandboxBroken,
    SandboxLost,
    SandboxSpec,
)
from terminal_universe.stages.workers import Workers
from terminal_universe.store.folder import FolderStore
from terminal_universe.store.journal import Journal

TARGET = f"{WORKSPACE}/workspaces/repo0"
REFERENCE = f"{WORKSPACE}/workspaces/repo1"


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: FolderStore
    launcher: Launcher
    models: Mapping[str, Model]
    workers: Workers

    def model(self, name: str) -> Model:
        if name not in self.models:
            known = ", ".join(self.models) or "none"
            raise SetupError("UnknownModel", f"no model named {name!r} is configured. There are: {known}")
        return self.models[name]


class Result(NamedTuple):
    ending: Ending
    output: str | None
    """The digest of what the stage made."""


class Start(Document):
    """A journal's first entry ties it to one sandbox, so that old observations never meet another filesystem."""

    sandbox: str


class Stage:
    def __init__(
        self, services: Services, owner: Owner, key: str, name: str, item: str, about: Iterable[str], warn: Warn
    ) -> None:
        self.services = services
        self.store = services.store
        self.settings = services.settings
        self.owner = owner
        self.name = name
        self.label = f"{name}-{item}" if item else name
        """Tells apart the rounds, or other items, for which one resource runs the same stage."""
        self.conversation = ".".join([owner.name, *about, self.label])
        self.after_error = False
        self.usage = Usage()
        self.sandboxes: set[str] = set()
        self.key = key
        self._warn = warn

    async def result(self, outcome: Outcome, reason: str, message: str, output: Document | None) -> Result:
        ending = Ending(outcome=outcome, reason=reason, message=one_line(message))
        return Result(ending, await self.store.save(output) if output else None)

    def sandbox_spec(
        self,
        label: str,
        image: str,
        resources: Resources,
        *,
        network: bool = False,
        runner: bool = False,
        snapshots: bool = False,
    ) -> SandboxSpec:
        name = f"tu-{self.label}-{self.key[:16]}-{label}"
        return SandboxSpec(name, self.owner, image, resources, network=network, runner=runner, snapshots=snapshots)

    async def start_sandbox(self, spec: SandboxSpec) -> Sandbox:
        self.sandboxes.add(spec.name)
        with metrics.SANDBOX_START_SECONDS.time():
            return await self.services.launcher.start(spec)

    async def remove_sandbox(self, name: str) -> None:
        await self.services.launcher.remove(SandboxSpec(name, self.owner))
        self.sandboxes.discard(name)

    async def journal(self) -> Journal:
        """For a conversation with no sandbox. After an error it starts over, with the settings as they now are."""
        journal = await Journal.latest(self.store, self.key, self.label)
        start_over, self.after_error = self.after_error and journal.replaying, False
        return journal.successor() if start_over else journal

    async def fresh(
        self, workspace: Workspace, label: str, *, network: bool = False, snapshots: bool = False
    ) -> Sandbox:
        sandbox = await self.start_sandbox(self._spec_for(workspace, label, network, snapshots))
        try:
            await sandbox.restore(workspace.snapshot)
        except SandboxBroken as error:
            raise Rejection("WorkspaceUnusable", f"the workspace cannot be restored: {error}") from error
        return sandbox

    async def enter(
        self, workspace: Workspace, *, network: bool = False, snapshots: bool = False
    ) -> tuple[Journal, Sandbox]:
        """The attempt that was under way if its sandbox is still there, and otherwise a new one."""
        journal = await Journal.latest(self.store, self.key, self.label)
        if journal.replaying:
            spec = self._spec_for(workspace, str(journal.attempt), network, snapshots)
            self.sandboxes.add(spec.name)
            try:
                return journal, await self.services.launcher.attach(spec, (await journal.recall(Start)).sandbox)
            except SandboxLost:
                await self.remove_sandbox(spec.name)
                journal = journal.successor()
        sandbox = await self.fresh(workspace, str(journal.attempt), network=network, snapshots=snapshots)
        await journal.append(Start(sandbox=sandbox.identity))
        return journal, sandbox

    def _spec_for(self, workspace: Workspace, label: str, network: bool, snapshots: bool) -> SandboxSpec:
        spec = self.sandbox_spec(label, workspace.image, workspace.resources, network=network, snapshots=snapshots)
        return replace(spec, mount=Mount(workspace.reference.snapshot, REFERENCE)) if workspace.reference else spec

    async def converse(self, agent: Agent, model: Model, journal: Journal) -> Conclusion:
        conclusion = await converse(agent, model, journal, self.conversation, self._warn)
        self.usage = conclusion.transcript.usage
        return conclusion


def answer_of(conclusion: Conclusion, kind: type[A], who: str, refused_reason: str = "NoUsableAnswer") -> A:
    """The answer that the agent submitted. If there is none, the input is rejected."""
    if isinstance(conclusion.answer, kind):
        return conclusion.answer
    transcript = conclusion.transcript
    reason = refused_reason if transcript.stop_reason == "AnswerRefused" else "NoUsableAnswer"
    raise Rejection(reason, f"{who} gave no usable answer ({transcript.stop_reason}): {transcript.stop_detail}")
