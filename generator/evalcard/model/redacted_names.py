"""Spell the names in the configuration as redaction spells those in the results, so that rules still find them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalcard.model.config import Config, Settings
    from evalcard.model.notes import Note

_Spell = Callable[[str], str]


def respell(config: "Config") -> None:
    """Redact the names in the configuration.

    Aliases and suites also keep their true names, which are used before redaction.
    """
    usual = config.redactor().name
    defaults = _in_settings(config.defaults, usual)
    changed = {key for key, value in defaults.items() if value != getattr(config.defaults, key)}
    for suite, own in list(config.suites.items()):
        spell = config.redactor(suite).name
        names = _in_settings(config.settings(suite), spell)
        stated = {key: names[key] for key in names.keys() & (changed | own.model_fields_set)}
        config.suites[suite] = config.suites[spell(suite)] = own.model_copy(update=stated)
    config.defaults = config.defaults.model_copy(update={key: defaults[key] for key in changed})
    config.prices |= {usual(name): prices for name, prices in config.prices.items()}
    config.notes[:] = [_note(note, config.redactor(note.suite).name) for note in config.notes]


def _in_settings(settings: "Settings", spell: _Spell) -> dict[str, Any]:
    return {
        "candidate": [each.model_copy(update={"name": spell(each.name)}) for each in settings.candidate],
        "baseline": settings.baseline and spell(settings.baseline),
        "must_pass": list(map(spell, settings.must_pass)),
        "quarantine": list(map(spell, settings.quarantine)),
        "aliases": {spell(old): new for old, new in settings.aliases.items() if old} | settings.aliases,
    }


def _note(note: "Note", spell: _Spell) -> "Note":
    one = {key: spell(name) for key in ("suite", "candidate") if (name := getattr(note, key))}
    many = {
        key: list(map(spell, names)) for key in ("scenarios", "acknowledge") if (names := getattr(note, key))
    }
    return note.model_copy(update=one | many)
