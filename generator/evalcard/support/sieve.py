"""Ask whether a pattern occurs in a text, in one pass and many times faster than `re`."""

from functools import cached_property

from pydantic_core import SchemaValidator, core_schema


class Sieve:
    """A pattern run by the Rust regex engine that comes with pydantic. It has no look-around and gives no position."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def catches(self, text: str) -> bool:
        """Whether the pattern occurs in the text. A lone surrogate is seen as its escape, such as \\ud800."""
        return self._validator.isinstance_python(text.encode(errors="backslashreplace"))

    @cached_property
    def _validator(self) -> SchemaValidator:
        return SchemaValidator(core_schema.str_schema(pattern=self.pattern, regex_engine="rust-regex"))
