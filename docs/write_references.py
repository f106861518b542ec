"""Write the reference pages from the code. A test fails while they are out of date."""

import inspect
import json
import re
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import Any

import typer
import yaml

from evalcard.cli.file_schemas import MODELS, json_schema
from evalcard.cli.main import COMMANDS, app

Schema = dict[str, Any]

_NOTICE = "<!-- Written by docs/write_references.py. Change the code, then run: make docs -->"
# A trial's keys mean the same wherever they appear.
_MEASUREMENTS = json_schema("run")["$defs"]["Tally"]["properties"]


def cli_reference() -> Iterator[str]:
    root: Any = typer.main.get_command(app)
    yield from (_NOTICE, "# Commands", inspect.cleandoc(root.help))
    for title, names in COMMANDS.items():
        yield f"## {title}"
        for name in names:
            command = root.commands[name]
            description, _, example = inspect.cleandoc(command.help).partition("Example: ")
            yield from (f"### evalcard {name}", description.strip(), f"```sh\n{example.strip()}\n```")
            rows = [(f"`{_usage(each)}`", _meaning(each)) for each in command.params]
            yield _table(("Argument", "Meaning"), rows)


def _usage(parameter: Any) -> str:
    kind = parameter.type_descriptor.annotation
    choices = "|".join(map(str, kind)) if isinstance(kind, EnumType) else ""
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or choices or parameter.name.upper()) + "..." * (parameter.nargs == -1)
        return str(name if parameter.required else f"[{name}]")
    value = "" if parameter.is_flag else parameter.metavar or choices or "VALUE"
    return f"{', '.join(parameter.opts)} {value}".strip()


def _meaning(parameter: Any) -> str:
    default = getattr(parameter.default, "value", parameter.default)
    return str(parameter.help) + (f" Default: `{default}`." if default not in (None, False) else "")


def action_reference() -> Iterator[str]:
    action = yaml.safe_load((Path(__file__).parents[1] / "action.yml").read_text(encoding="utf-8"))
    yield from (_NOTICE, "# The GitHub Action", "[Publishing](publishing.md) shows how to use it.")
    inputs = [
        (f"`{name}`", each["default"] and f"`{each['default']}`", each["description"])
        for name, each in action["inputs"].items()
    ]
    yield _table(("Input", "Default", "Meaning"), inputs)
    yield _table(
        ("Output", "Meaning"),
        [(f"`{name}`", each["description"]) for name, each in action["outputs"].items()],
    )


def file_reference() -> Iterator[str]:
    yield from (_NOTICE, "# File reference", " · ".join(f"[{kind}](#{kind})" for kind in MODELS))
    yield "`evalcard schema KIND` prints each of these as JSON Schema."
    for kind in MODELS:
        schema = json_schema(kind)
        parts = schema.get("$defs", {})
        yield from (f"## {kind}", *_object(schema, parts))
        for name, keys in _uses(schema, parts, {}).items():
            yield from (f"### {name}", f"Under {' or '.join(keys)}.", *_object(parts[name], parts))


def _uses(schema: Schema, parts: Schema, found: dict[str, list[str]]) -> dict[str, list[str]]:
    """The keys under which each nested object appears, in the order that a reader meets them."""
    for key, field in schema["properties"].items():
        for name in dict.fromkeys(re.findall(r"\[(\w+)\]", _type(field, parts))):
            found.setdefault(name, []).append(f"`{key}`")
            if len(found[name]) == 1:
                _uses(parts[name], parts, found)
    return found


def _object(schema: Schema, parts: Schema) -> Iterator[str]:
    yield " ".join(schema.get("description", "").split())
    rows = [
        (f"`{key}`", _type(field, parts), _default(key, field, schema), _description(key, field))
        for key, field in schema["properties"].items()
    ]
    yield _table(("Key", "Type", "Default", "Meaning"), rows)


def _description(key: str, field: Schema) -> str:
    return str(field.get("description") or _MEASUREMENTS.get(key, {}).get("description", ""))


def _type(field: Schema, parts: Schema) -> str:
    if name := field.get("$ref", "").rpartition("/")[2]:
        return f"[{name}](#{name.lower()})" if "properties" in parts[name] else _type(parts[name], parts)
    if field.get("type") == ["array", "string"]:
        return "string or list of string"
    if "anyOf" in field:
        return " or ".join(
            dict.fromkeys(_type(each, parts) for each in field["anyOf"] if each.get("type") != "null")
        )
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if field.get("type") == "array":
        return f"list of {_type(field.get('items', {}), parts)}"
    if isinstance(values := field.get("additionalProperties"), dict):
        return f"table of {_type(values, parts)}"
    return str(field.get("type", "any"))


def _default(key: str, field: Schema, schema: Schema) -> str:
    if key in schema.get("required", ()):
        return "required"
    default = field.get("default")
    text = json.dumps(default, ensure_ascii=False)
    return (
        ""
        if default in (None, [], "") or isinstance(default, dict)
        else f"`{text}`"
        if len(text) < 40
        else "built in"
    )


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ["---"] * len(header), *rows] if rows else []
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in line) + " |"
        for line in lines
    )


def pages() -> dict[Path, str]:
    blocks = {
        "cli.md": cli_reference(),
        "file-reference.md": file_reference(),
        "action.md": action_reference(),
    }
    return {
        Path(__file__).with_name(name): "\n\n".join(filter(None, each)) + "\n"
        for name, each in blocks.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
