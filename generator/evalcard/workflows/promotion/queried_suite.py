"""A suite with its warehouse, since each stage asks its own questions of the trials."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from evalcard.history.suite import Suite
from evalcard.warehouse.database import Warehouse


@dataclass(frozen=True, eq=False, kw_only=True)
class QueriedSuite(Suite):
    warehouse: Warehouse


def queried(suites: Iterable[Suite], warehouse: Warehouse | None) -> list[QueriedSuite]:
    """A project with no runs has no warehouse."""
    known = ({each.name: getattr(suite, each.name) for each in fields(Suite)} for suite in suites)
    return [QueriedSuite(**each, warehouse=warehouse) for each in known] if warehouse else []
