"""The names of settings, categories and measures that are published by default. The user must list any other."""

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
# What a judge said of one answer is no setting, although `judge_rationale` starts like one.
_REMARK = re.compile(
    r".*_(reason|reasoning|rationale|explanation|justification|feedback|critique|comments?|notes?|output|response|answer)"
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
    """Whether it names a usual setting of an evaluation, such as top_k or embeddingModel."""
    return bool(_SETTING.fullmatch(spelled := _snake_case(name))) and not _REMARK.fullmatch(spelled)


def is_grouping(name: str) -> bool:
    """Whether it names a usual way to group questions, such as category."""
    return bool(_GROUPING.fullmatch(_snake_case(name)))


def is_measure(name: str, values: Iterable[float]) -> bool:
    """Whether a column is a metric: named like a score or a count of work, or with values no larger than a score's."""
    own = words(name)
    if better(name):
        return "id" not in own
    return not own & _NO_MEASURES and (
        bool(own & _UNITS) or all(abs(each) <= _HIGHEST_SCORE for each in values)
    )


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name.rpartition(".")[2]).lower()
