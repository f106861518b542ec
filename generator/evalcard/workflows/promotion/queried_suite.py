"""A suite with its warehouse, since stages run their own queries on the trials."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, Self

from evalcard.history.suite import Suite
from evalcard.warehouse.database import Warehouse


@dataclass(frozen=True, eq=False, kw_only=True)
class QueriedSuite(Suite):
    warehouse: Warehouse

    @cached_property
    def rows(self) -> Callable[..., list[tuple[Any, ...]]]:
        """The warehouse's `rows`, with its answers kept, since every stage asks the same of a run."""
        return cache(self.warehouse.rows)

    @classmethod
    def of(cls, suite: Suite, warehouse: Warehouse) -> Self:
        return cls(**{each.name: getattr(suite, each.name) for each in fields(Suite)}, warehouse=warehouse)
