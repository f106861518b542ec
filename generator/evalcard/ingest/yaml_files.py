"""Read the YAML files that people write by hand."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from evalcard.formats.source import Record
from evalcard.model.config import read_text
from evalcard.support.errors import EvalcardError
from evalcard.support.matching import plain_key

_SUFFIXES = (".yaml", ".yml")
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class _TextLoader(yaml.SafeLoader):
    """A YAML loader that keeps scalars as text. The usual one turns 1.10 into 1.1, 007 into 7, and no into false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[str] = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen and name != "<<":
                raise yaml.MarkedYAMLError(
                    problem=f"the key {name!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(name)
        return node


def yaml_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            below = (each for each in sorted(path.rglob("*")) if each.suffix.lower() in _SUFFIXES)
            yield from (
                each for each in below if not any(part[0] == "." for part in each.relative_to(path).parts)
            )
        else:
            yield path


def yaml_records(path: Path, *, typed: bool = False) -> list[Record]:
    """Load a file of one mapping, a list of them, or several documents.

    With `typed`, numbers and booleans are YAML's own.
    """
    try:
        documents = list(yaml.load_all(read_text(path), yaml.SafeLoader if typed else _TextLoader))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        raise EvalcardError(
            f"{path}: not valid YAML{f' at line {mark.line + 1}' if mark else ''}: {problem or error}"
        ) from None
    # PyYAML trusts a tag to fit its value.
    except (LookupError, AttributeError, TypeError):
        raise EvalcardError(
            f"{path}: not valid YAML: a value does not fit its !!tag; remove the tag"
        ) from None
    records = [
        record
        for each in documents
        if each is not None
        for record in (each if isinstance(each, list) else [each])
    ]
    if not all(isinstance(record, dict) for record in records):
        raise EvalcardError(f"{path}: expected keys and values, or a list of them")
    return records


def with_plain_keys(record: Record) -> Record:
    """Spell the keys in lower case with underscores, and drop those with no value."""
    return {plain_key(key): value for key, value in record.items() if value is not None}
