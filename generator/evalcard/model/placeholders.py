"""A field type for text that a person must write, which refuses placeholders such as TODO."""

import re
from typing import Annotated

from pydantic import AfterValidator

from evalcard.model.values import Name
from evalcard.support.errors import quoted

_PLACEHOLDER = re.compile(
    r"(?is)[\W_]*(?:n/?a|none|null|nil|unknown|pending|later|placeholder|x{2,})?[\W_]*"
    r"|[\W_]*(?:todo|tbd|tbc|fixme|to be (?:done|decided|determined|confirmed)|fill (?:this |me )?in|lorem ipsum)\b.*"
    r"|<[^<>]*>|\[[^\[\]]*\]|\{.*\}"
)


def check_written(text: str) -> str:
    if _PLACEHOLDER.fullmatch(text):
        raise ValueError(f"{quoted(text)} is a placeholder; write the real answer, or why none applies")
    return text


Written = Annotated[Name, AfterValidator(check_written)]
