"""[judge], and the params that say who judged a run."""

from collections.abc import Mapping

from evalcard.model.chat import Body, Headers, HeaderVariables
from evalcard.model.section import Section
from evalcard.model.values import Name, Positive, WebAddress

_JUDGING_WORDS = ("judge", "grader", "scorer", "rubric", "evaluator")


def is_about_judging(param: str) -> bool:
    return any(word in param.lower() for word in _JUDGING_WORDS)


def judge_in(params: Mapping[str, str]) -> str | None:
    """Every param about judging, since a new rubric makes another judge of the same model."""
    names = sorted(filter(is_about_judging, params), key=lambda name: (name != "judge", name))
    return ", ".join(f"{name}={params[name]}" for name in names).removeprefix("judge=") or None


class JudgeSettings(Section):
    """The model that decides `rubric` checks. Transcripts are sent to it."""

    base_url: WebAddress
    """An OpenAI-compatible endpoint."""
    model: Name
    api_key_env: str = "EVALCARD_JUDGE_API_KEY"
    """The environment variable that holds its key."""
    timeout_seconds: Positive = 120
    body: Body = {}
    """More fields for each request, such as `temperature`."""
    headers: Headers = {}
    """Header = its value, which is no secret."""
    header_env: HeaderVariables = {}
    """Header = the environment variable that holds its value."""
