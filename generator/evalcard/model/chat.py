"""What a user may add to each chat request, of a replay or of the judge."""

import re
from typing import Annotated

from pydantic import AfterValidator, JsonValue

from evalcard.model.redaction import Redactor

_OWN_FIELDS = ("model", "messages", "tools", "stream")
_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]+")
_CREDENTIAL = re.compile(r"(?i)(?:key|token|secret|password|auth|authorization|cookie)$")


def _check_body(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if own := [name for name in body if name in _OWN_FIELDS]:
        raise ValueError(f"evalcard sets `{own[0]}` itself; remove it")
    if not all(Redactor(personal=False).is_clean(f"{name}: {value}") for name, value in body.items()):
        raise ValueError(
            "a field holds a secret and would be saved; send it as a header, from the environment"
        )
    return body


def _check_names(headers: dict[str, str]) -> dict[str, str]:
    # Never quoted: a slip in the syntax puts the value here.
    if not all(map(_HEADER_NAME.fullmatch, headers)):
        raise ValueError("a header's name holds only letters, digits, - and _")
    return headers


def _check_public(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if _CREDENTIAL.search(name) or not Redactor(personal=False).is_clean(value):
            raise ValueError(
                f"{name} holds a secret and would be saved; take it from the environment instead"
            )
    return headers


Body = Annotated[dict[str, JsonValue], AfterValidator(_check_body)]
HeaderVariables = Annotated[dict[str, str], AfterValidator(_check_names)]
Headers = Annotated[HeaderVariables, AfterValidator(_check_public)]
