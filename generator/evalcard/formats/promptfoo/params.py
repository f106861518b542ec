"""How one of promptfoo's columns was made: its provider's settings, its prompt and its judges."""

from collections.abc import Iterator

from evalcard.formats import metadata
from evalcard.formats.names import digest
from evalcard.formats.promptfoo.names import label_of, split_label
from evalcard.formats.source import Record

_OF_THE_JUDGE = ("provider", "rubricPrompt")
"""Options of a test, which promptfoo copies into the prompt's own settings."""


def params(config: Record, prompt: Record, rows: list[Record]) -> dict[str, str]:
    """The params of one column. `prompt` is its entry in the report, and `rows` are its results."""
    provider, listed = rows[0].get("provider") or {}, config.get("providers")
    settings = [
        each.get("config")
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict)
        and each.get("id") == provider.get("id")
        and (each.get("label") or "") == (provider.get("label") or "")
    ]
    own = (rows[0].get("prompt") or {}).get("config") or {}
    template = prompt.get("raw") or split_label(label_of(rows[0]))[1]
    defaults = config.get("defaultTest")
    options = (defaults.get("options") if isinstance(defaults, dict) else None) or {}
    found = metadata.params(
        settings[0] if len(settings) == 1 else None,
        {key: value for key, value in own.items() if key not in _OF_THE_JUDGE},
        prompt=template and f"#{digest(template)}",
        judge_prompt=options.get("rubricPrompt") or own.get("rubricPrompt"),
    )
    judges = {_described(judge) for row in rows for judge in _judges(row, options) if judge}
    return found | ({"judge": ", ".join(sorted(judges))} if judges else {})


def _judges(row: Record, defaults: Record) -> Iterator[object]:
    """Yield the test's judge, else the default one, and any that an assertion names for itself."""
    test = row.get("testCase") or {}
    holders = ((row.get("prompt") or {}).get("config"), test.get("options"), defaults)
    yield next((each["provider"] for each in holders if each and each.get("provider")), None)
    checks = list(test.get("assert") or ())
    for check in checks:
        checks += check.get("assert") or ()
        yield check.get("provider")


def _described(judge: object) -> str:
    """Name a judge by its model or id and, if it has settings, a digest of them."""
    whole = metadata.params(judge=judge)["judge"]
    if not isinstance(judge, dict):
        return whole
    name = metadata.params(judge=(judge.get("config") or {}).get("model") or judge.get("id")).get("judge")
    return name if name and judge.keys() == {"id"} else " ".join(filter(None, (name, whole)))
