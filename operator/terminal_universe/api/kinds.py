"""Every kind, by name."""

from terminal_universe.api.environment import Environment
from terminal_universe.api.resource import AnyResource
from terminal_universe.api.rollout import Rollout
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import Verification

KINDS: dict[str, type[AnyResource]] = {
    kind.__name__: kind for kind in (Environment, SynthesisTask, Rollout, Verification)
}
