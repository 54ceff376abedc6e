"""Every error that a user can meet. A message names the cause and the fix."""


class PagemillError(Exception):
    """A refusal or a failure, with the `code` and HTTP `status` that the contract gives it."""

    code = "UNAVAILABLE"
    status = 503

    def __init__(self, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.retry_after = retry_after


class Invalid(PagemillError):
    code, status = "INVALID", 400


class Unauthenticated(PagemillError):
    code, status = "UNAUTHENTICATED", 401


class Forbidden(PagemillError):
    code, status = "FORBIDDEN", 403


class ReadOnly(PagemillError):
    code, status = "READ_ONLY", 403


class NotFound(PagemillError):
    code, status = "NOT_FOUND", 404


class Conflict(PagemillError):
    code, status = "CONFLICT", 409


class TooLarge(PagemillError):
    code, status = "TOO_LARGE", 413


class RateLimited(PagemillError):
    code, status = "RATE_LIMITED", 429


class Unavailable(PagemillError):
    """An outage: the same request may succeed later."""


def error_for(code: str, message: str, retry_after: int | None = None) -> PagemillError:
    """The exception that a service's error body stands for."""
    kinds = {kind.code: kind for kind in PagemillError.__subclasses__()}
    return kinds.get(code, Unavailable)(message, retry_after)
