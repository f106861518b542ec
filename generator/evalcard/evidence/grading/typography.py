"""Undo the typographic characters that models write, since labels are typed on a keyboard."""

_KEYBOARD = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u00ad\u200b\u2060", "")
)


def as_typed(text: str) -> str:
    """Replace dashes and curly quotes with plain ones, and drop invisible break marks."""
    return text.translate(_KEYBOARD)
