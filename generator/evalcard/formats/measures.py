"""Convert the numbers, durations and token counts that harnesses report to a trial's fields."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


def finite(value: object) -> float | None:
    """The value if it is a finite number or a flag, else None."""
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def parse_finite(value: Any) -> float | None:
    """Like `finite`, but a number may also be written as text."""
    with suppress(TypeError, ValueError):
        return finite(float(value))
    return None


def milliseconds(seconds: float | None) -> float | None:
    """Convert a duration. A negative one, which a clock that was set back leaves, is unknown."""
    return None if seconds is None or seconds < 0 else round(seconds * 1000, 3)


def total(values: Iterable[float | None]) -> float | None:
    """The sum of the known values, or None if none is known."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def tokens(
    read: int | None,
    written: int | None,
    *,
    cached: int | None,
    stored: int | None = None,
    reasoning: int | None = None,
    in_all: int | None = None,
    is_cache_apart: bool = False,
) -> dict[str, int | None]:
    """A trial's token fields, in which input includes cache use and output includes reasoning.

    Providers differ in whether they count those apart. What their total, `in_all`, holds beyond the rest shows it.
    """
    cache, thought = (cached or 0) + (stored or 0), reasoning or 0
    beyond = (in_all or 0) - (read or 0) - (written or 0)
    if read is not None and (is_cache_apart or cache > read or beyond in (cache, cache + thought)):
        read, beyond = read + cache, beyond - cache
    if written is not None and beyond == thought:
        written += thought
    counts = {"input_tokens": read, "cached_tokens": cached, "output_tokens": written}
    return counts | ({"cache_write_tokens": stored} if stored else {})
