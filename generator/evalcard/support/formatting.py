"""How every number and date is written for people."""

import re
from collections.abc import Sequence
from datetime import datetime

UNKNOWN = "—"

_UNSAFE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Spelled out because strftime follows the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def percent(share: float | None) -> str:
    """Format a share. Rounding never turns an imperfect rate into 100%, or a rate above nothing into 0%."""
    if share is None:
        return UNKNOWN
    whole = int(share * 100 + 0.5 + 1e-9)
    if whole == 100 and share < 1:
        return f"{min(share * 100, 99.9):.1f}%"
    if whole == 0 and share > 0:
        return f"{share * 100:.1f}%" if share >= 0.001 else "<0.1%"
    return f"{whole}%"


def threshold(share: float) -> str:
    return f"{round(share * 100, 4):g}%"


def percent_against(share: float, limit: float) -> str:
    """Format a share with enough digits that it never looks equal to a limit it differs from."""
    if share == limit:
        return threshold(limit)
    for digits in range(5):
        rounded = round(share * 100, digits)
        if (rounded - round(limit * 100, 4)) * (share - limit) > 0:
            return f"{rounded:g}%" if digits else percent(share)
    return threshold(share)


def money(usd: float | None, *, is_estimate: bool = False) -> str:
    if usd is None:
        return UNKNOWN
    if is_estimate:
        return f"≈ {money(usd)}"
    if round(usd, 3) >= 0.1 or usd == 0:
        return f"${usd:,.2f}"
    if round(usd, 4) >= 0.01:
        return f"${usd:.3f}"
    return f"${usd:.4f}" if round(usd, 6) >= 0.001 else f"${usd:.6f}" if usd >= 1e-6 else "<$0.000001"


def price(usd: float) -> str:
    """Format a stated price, without rounding it."""
    return f"${usd:,.2f}" if round(usd, 2) == usd else f"${usd:.10f}".rstrip("0")


def duration(ms: float | None) -> str:
    if ms is None:
        return UNKNOWN
    if ms < 999.5:
        return f"{ms:.0f} ms"
    return f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:.1f} min"


def tokens(count: float | None) -> str:
    if count is None:
        return UNKNOWN
    if count >= 999_950:
        return f"{count / 1e6:,.1f}M"
    return f"{count / 1e3:.1f}k" if count >= 1000 else f"{count:.0f}"


def decimal(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.2f}"


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def one_line(text: str) -> str:
    return " ".join(text.split())


def printable(line: str) -> str:
    """Remove the characters that could move a terminal's cursor or reorder its text."""
    return _UNSAFE.sub(" ", line).rstrip()


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def short_day(moment: datetime) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1][:3]}"


def day(moment: datetime) -> str:
    return f"{short_day(moment)} {moment.year}"


def day_and_time(moment: datetime) -> str:
    return f"{day(moment)}, {moment.hour:02}:{moment.minute:02}"


def month(moment: datetime) -> str:
    return f"{_MONTHS[moment.month - 1]} {moment.year}"
