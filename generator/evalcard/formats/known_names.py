"""The names under which evalcard knows what a value is. Any other is published only if the user asks for it."""

import re
from collections.abc import Iterable

from evalcard.formats.table.names import better, words

_SETTING = re.compile(
    r"(prompt|judge|grader|dataset|solver|revision|temperature|top_p|seed|embedding|retriever|reranker|chunk)(_\w+)?"
    r"|(\w+_)?(model|prompt|temperature|threshold|penalty|effort|provider|strategy|version|variant|top_[kn])"
    r"|k|temp|rerank|index(_name)?|retrieval_(k|mode|method)"
    r"|(git_)?branch|harness|framework|backend|engine|quantization|experiment(_name)?|mode|method|config"
    r"|(max|num)_\w*(tokens|turns|steps|iterations|docs|documents|chunks|results|shots?|length)"
)
_GROUPING = re.compile(
    r"((question|query|task|test|case|scenario|eval|doc)_)?(category|sub_?category|topic|area|domain|difficulty|intent"
    r"|language|lang|locale|type|kind|group|tag|tier|level|priority|severity|feature|skill|capability|split|slice"
    r"|subject|subset|section|family|theme|complexity|use_case)"
)
_UNITS = words(
    "tokens steps turns calls words chars length count retries attempts iterations "
    "latency duration ttft ms sec seconds cost usd bytes mb"
)
# These number or describe something, whatever their size.
_NO_MEASURES = words("id idx index unnamed timestamp date year expected age phone card zip account pin ssn")
_HIGHEST_SCORE = 100


def is_setting(name: str) -> bool:
    """Named like one of the usual settings of an evaluation, such as top_k or embeddingModel."""
    return bool(_SETTING.fullmatch(_snake_case(name)))


def is_grouping(name: str) -> bool:
    """Named like one of the usual ways to sort questions, such as category."""
    return bool(_GROUPING.fullmatch(_snake_case(name)))


def is_measure(name: str, values: Iterable[float]) -> bool:
    """Named like a score or a quantity of work, or under any other name no larger than a score can be."""
    own = words(name)
    if better(name):
        return "id" not in own
    return not own & _NO_MEASURES and (
        bool(own & _UNITS) or all(abs(each) <= _HIGHEST_SCORE for each in values)
    )


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name.rpartition(".")[2]).lower()
