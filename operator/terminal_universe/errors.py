"""The ways in which work ends without a result. The class carries the policy, the reason names the cause."""


class UniverseError(Exception):
    """`reason` is a CamelCase word from a bounded set, fit for a condition or a metric label."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class Rejection(UniverseError):
    """The input is unfit. It is final, and trying again would give the same answer."""


class SetupError(UniverseError):
    """A person must mend something, such as a key or an image's name. It is not retried and never scored."""


class InfrastructureError(UniverseError):
    """Something around the work failed. It is retried and never scored."""
