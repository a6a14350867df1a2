"""Every error here has text that is meant for the user, or for their model."""


class SettingsError(Exception):
    """The server cannot start as it is configured."""


class ToolError(Exception):
    """A call failed. `status` is what the REST routes answer with."""

    status = 500

    def reworded(self, text: str) -> "ToolError":
        error = ToolError(text)
        error.status = self.status
        return error


class BadArguments(ToolError):
    status = 400


class NotFound(ToolError):
    status = 404


class UnknownTool(NotFound):
    pass


class Busy(ToolError):
    status = 503


class Overdue(ToolError):
    status = 504


class WorkerFailed(ToolError):
    """A job crashed its worker, or raised something that is not meant for a user. The argument is for the log."""

    def __str__(self) -> str:
        return "The process that reads pages failed. Try again, or use another source."


class RemoteError(ToolError):
    """A site or service failed. The parts are kept, so that several failures can be told in one sentence."""

    status = 502

    def __init__(self, who: str, cause: str, advice: str = "") -> None:
        super().__init__(who, cause, advice)
        self.who, self.cause, self.advice = who, cause, advice

    def __str__(self) -> str:
        return f"{self.who} {self.cause}; {self.advice}." if self.advice else f"{self.who} {self.cause}."


class Unreachable(RemoteError):
    pass


class TimedOut(RemoteError):
    status = 504


class Forbidden(RemoteError):
    """Our own address policy refused."""

    status = 403


class Unreadable(RemoteError):
    """A page arrived, and has no text for us."""

    status = 422


class Blocked(RemoteError):
    """An engine turned us away, and asking again would make it worse."""

    status = 429
    retry_after: float | None = None


class Inconclusive(RemoteError):
    """An engine gave nothing, and we cannot tell a block from an empty search."""
