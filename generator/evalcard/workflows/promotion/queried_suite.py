"""A suite with its warehouse, since stages run their own queries on the trials."""

from dataclasses import dataclass, fields
from typing import Self

from evalcard.history.suite import Suite
from evalcard.warehouse.database import Warehouse


@dataclass(frozen=True, eq=False, kw_only=True)
class QueriedSuite(Suite):
    warehouse: Warehouse

    @classmethod
    def of(cls, suite: Suite, warehouse: Warehouse) -> Self:
        return cls(**{each.name: getattr(suite, each.name) for each in fields(Suite)}, warehouse=warehouse)
