"""What every table of the configuration has in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from evalcard.support.validation import unknown_key


class Section(BaseModel):
    """A table of the configuration. A mistyped key is an error, since it could disarm a gate."""

    model_config = ConfigDict(extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        known = {field.alias or name for name, field in cls.model_fields.items()}
        folded = {key.lower().replace("-", "_"): value for key, value in table.items()}
        if len(folded) < len(table):
            raise ValueError("a key is given twice, in different spellings")
        folded = cls._arrange(folded)
        if unknown := sorted(folded.keys() - known):
            raise ValueError("; ".join(unknown_key(key, known | cls._nearby_keys()) for key in unknown))
        return folded

    @classmethod
    def _arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        return table

    @classmethod
    def _nearby_keys(cls) -> set[str]:
        return set()
