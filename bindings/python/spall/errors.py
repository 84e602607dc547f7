"""What Spall raises and warns of."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import currentframe
from pathlib import Path

from . import _core


class Error(Exception):
    """Anything that went wrong in Spall, such as a full disk or a lost GPU."""


class BadInputError(Error, ValueError):
    """The caller's data is at fault. The message says where and why."""


class UnavailableError(Error):
    """This machine or this build lacks something, such as a Vulkan driver."""


class SpallWarning(UserWarning):
    """Something was passed over, or can have no effect."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)
_PACKAGE = str(Path(__file__).parent)


def _tidied(message: bytes) -> str:
    # Options reach the engine as JSON that the caller never sees, so places in that text say nothing.
    return re.sub(r"options:\d+:\d+: (item(\[0\])?(\.|: ))?", "", message.decode(errors="replace"))


def from_engine(kind: int, message: bytes) -> Error:
    return (BadInputError, UnavailableError, Error)[kind](_tidied(message))


def warn(message: str) -> None:
    if (collected := _collected.get()) is not None:
        collected.append(message)
        return
    level, frame = 1, currentframe()
    while frame and (frame.f_code.co_filename.startswith(_PACKAGE) or frame.f_globals.get("__name__") == "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, SpallWarning, stacklevel=level)


@contextmanager
def engine_warnings() -> Iterator[None]:
    """Passes on what the engine warns of within it."""
    try:
        yield
    finally:
        for message in dict.fromkeys(_core.take_warnings()):
            warn(_tidied(message))


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Lists this thread's warnings in place of issuing them. Unlike `warnings.catch_warnings`, it suits threads."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)
