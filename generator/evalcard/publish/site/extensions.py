"""The tabs that a build's caller can add, such as those of the workflows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evalcard.model.config import Config
from evalcard.publish.components.blocks import Page
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.site.rendering import Deadline
from evalcard.warehouse.database import Warehouse


@dataclass(frozen=True, kw_only=True)
class SuiteTab:
    page: Page
    suite: str
    after: str
    """The kind of page that it follows among the suite's tabs."""


@dataclass(frozen=True, kw_only=True)
class SiteTab:
    """A tab that belongs to the whole site, not to one suite."""

    page: Page
    files: Mapping[str, str] = field(default_factory=dict)
    is_example: bool = False
    deadlines: Sequence[Deadline] | None = ()
    """When the page goes stale. None for a page of results, which goes stale with the suites."""


Extension = Callable[[Sequence[SuiteContext], Config, Warehouse | None], Iterable[SuiteTab | SiteTab]]
"""Makes tabs while the warehouse is open. Before any run exists, it is called with no suites and no warehouse."""
