"""Refuse a file that has two readings with different figures, and print the configuration that chooses one."""

import json
import re
from collections.abc import Mapping

from evalcard.support.errors import FormatError
from evalcard.support.formatting import one_line

Setting = str | list[str] | Mapping[str, str]
Choice = Mapping[str, Setting]
"""Keys of a [[sources]] entry, with their values."""

_BARE_KEY = re.compile(r"[\w-]+", re.ASCII)


class AmbiguityError(FormatError):
    """A file can be read in several ways. `choices` maps each meaning to its settings, the safest first."""

    def __init__(self, message: str, choices: Mapping[str, Choice]) -> None:
        super().__init__(message)
        self.choices = choices

    def with_lines(self, glob: str, fields: Mapping[str, str]) -> FormatError:
        """Add a [[sources]] entry to the message, for the user to copy.

        Each choice repeats the existing `fields`, which an entry replaces whole.
        """
        lines = []
        for place, (meaning, choice) in enumerate(self.choices.items()):
            if isinstance(added := choice.get("fields"), Mapping):
                choice = {**choice, "fields": {**fields, **added}}
            lines += [f"# {'Or, if' if place else 'If'} {one_line(meaning)}:"]
            lines += [f"{'# ' * bool(place)}{line}" for line in settings_lines(choice)]
        entry = "\n".join([*source_lines(glob, {}), *lines])
        return FormatError(f"{self}. Say in evalcard.toml which is meant:\n\n{entry}\n")


def source_lines(glob: str, settings: Choice) -> list[str]:
    return ["[[sources]]", *settings_lines({"glob": glob, **settings})]


def settings_lines(settings: Choice) -> list[str]:
    return [line for key, value in settings.items() for line in f"{key} = {as_toml(value)}".split("\n")]


def as_toml(value: Setting) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    if not isinstance(value, str):
        pairs = (
            f"{key if _BARE_KEY.fullmatch(key) else as_toml(key)} = {as_toml(value[key])}" for key in value
        )
        return f"{{ {', '.join(pairs)} }}"
    if "\n" in value and "'''" not in value and value.replace("\n", "").isprintable():
        return f"'''\n{value}\n'''"
    return json.dumps(value, ensure_ascii=not value.isprintable())
