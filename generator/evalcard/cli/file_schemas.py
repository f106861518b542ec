"""JSON Schemas of the files that users write."""

import ast
import inspect
from itertools import pairwise
from typing import Any, cast

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from evalcard.model.answer import Answer
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.model.scenario import Scenario
from evalcard.workflows.audit.row import AuditRow
from evalcard.workflows.promotion.decisions.record import Decision
from evalcard.workflows.watch.prescreen import Prescreen
from evalcard.workflows.watch.registry import Registry
from evalcard.workflows.watch.report import WatchReport

MODELS: dict[str, type[BaseModel]] = {
    "run": Run,
    "config": Config,
    "scenario": Scenario,
    "answer": Answer,
    "decision": Decision,
    "registry": Registry,
    "prescreen": Prescreen,
    "watch-report": WatchReport,
    "audit": AuditRow,
}


def json_schema(kind: str) -> dict[str, Any]:
    schema = MODELS[kind].model_json_schema(schema_generator=_WithDescriptions)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


class _WithDescriptions(GenerateJsonSchema):
    """Describes each field by the docstring under it.

    pydantic's `use_attribute_docstrings` would parse the source at every start of every command.
    """

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return _described(super().model_schema(schema), schema["cls"])

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        return _described(super().typed_dict_schema(schema), schema["cls"])


def _described(schema: JsonSchemaValue, model: type) -> JsonSchemaValue:
    fields = getattr(model, "model_fields", {})
    for name, text in _docstrings(model).items():
        key = (name in fields and fields[name].alias) or name
        if key in schema["properties"]:
            schema["properties"][key]["description"] = text
    return schema


def _docstrings(model: type) -> dict[str, str]:
    """By field, including those that it inherits."""
    found: dict[str, str] = {}
    if model.__module__.startswith("evalcard."):
        for base in vars(model).get("__orig_bases__", model.__bases__):
            found |= _docstrings(base)
        for statements in pairwise(cast("ast.ClassDef", ast.parse(inspect.getsource(model)).body[0]).body):
            match statements:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
    return found
