"""The registry of candidates, and of the sources that say when one has changed."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from evalcard.model.scenario import digest
from evalcard.model.section import Section
from evalcard.model.values import AnyCase, Name, Positive, WebAddress
from evalcard.support.errors import quoted

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _check_address(url: str) -> str:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise ValueError("the address holds a credential and would be published; remove it")
    if not parts.hostname or parts.port == 0:
        raise ValueError("the address needs a host, and a real port if it has one")
    return url


def _check_pointer(pointer: str) -> str:
    if pointer[:1] not in ("", "/") or "~" in pointer.replace("~0", "").replace("~1", ""):
        raise ValueError(f"{quoted(pointer)} is not a JSON pointer; write it as /info/version")
    return pointer


def _check_variable(name: str) -> str:
    # Never quoted: the likeliest mistake is the token itself.
    if not (name.isascii() and name.isidentifier() and name.isupper()):
        raise ValueError("give the name of an environment variable, in capitals, and not the token")
    return name


def _check_distinct(names: Iterable[str], kind: str) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the {kind} {quoted(twice[0])} is listed twice; keep or rename one")


Address = Annotated[WebAddress, AfterValidator(_check_address)]
Pointer = Annotated[str, AfterValidator(_check_pointer)]
Hours = Annotated[float, Field(ge=0, le=100_000, allow_inf_nan=False)]
Priority = Literal["baseline", "replay", "watch-only"]


class Endpoint(Section):
    name: Name
    """Its state is kept under this name, so a renamed source starts afresh."""
    url: Address
    token_env: Annotated[str, AfterValidator(_check_variable)] | None = None
    """The environment variable whose value, if set, is sent to this origin as a bearer token."""

    @property
    def request(self) -> str:
        """A hash of the address and pointers, which shows if they were edited after a report."""
        return digest(self.model_dump(exclude={"name", "token_env"}, exclude_defaults=True))

    @model_validator(mode="after")
    def _check_transport(self) -> Self:
        parts = urlsplit(self.url)
        if self.token_env and parts.scheme != "https" and parts.hostname not in _LOOPBACK:
            raise ValueError("a token would travel unencrypted; use an https address")
        return self


class Source(Endpoint):
    version: Pointer | None = None
    """A JSON pointer to the version. Without it, the page's normalised text is compared."""


class DiscoverySource(Endpoint):
    names: Pointer = ""
    """A JSON pointer to the list. Default: the whole reply."""
    each: Pointer = ""
    """A JSON pointer to the name within each entry. Default: the entry itself."""


class Candidate(Section):
    name: Name
    """As in its runs."""
    role: Name
    """What it would do for you."""
    priority: Annotated[Priority, AnyCase]
    """A watch-only candidate gets no further than eligible for prescreen."""
    sources: Annotated[list[Source], Field(min_length=1)]
    """Its primary sources."""

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        _check_distinct((source.name for source in self.sources), "source")
        return self


class Registry(Section):
    """registry.yaml. Only people edit it."""

    example: bool = False
    """true: the page says that the data is made up, and `watch` fetches nothing."""
    suite: Name | None = None
    """Whose stages are the gates. Default: every suite with stages that a candidate ran."""
    cadence_hours: Annotated[Hours, Field(gt=0)] = 168
    """How often `watch` should run."""
    grace_hours: Hours = 6
    """How late it may be before the page is stale."""
    timeout_seconds: Positive = 20
    """For one source, from connecting to the last byte, redirects included."""
    max_bytes: Annotated[int, Field(gt=0, le=10**9)] = 2_000_000
    """For one source's body, once unpacked."""
    candidates: Annotated[list[Candidate], Field(min_length=1)]
    discovery: list[DiscoverySource] = []
    """Lists of names that may hold new candidates."""
    classified: dict[Name, Annotated[Literal["watch", "defer"], AnyCase]] = {}
    """What a person decided about each discovered name."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        _check_distinct((each.name for each in self.candidates), "candidate")
        _check_distinct((each.name for each in self.discovery), "discovery source")
        return self

    @property
    def known_names(self) -> set[str]:
        return {each.name for each in self.candidates} | self.classified.keys()
