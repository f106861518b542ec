"""Keep Ctrl+C working during a query that a user wrote, which may never end."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Result = TypeVar("Result")


def interruptibly(
    connection: "DuckDBPyConnection", work: Callable[[], Result], seconds: float | None = None
) -> Result:
    """Do `work` in another thread, since one that is inside DuckDB may not notice a signal until it ends.

    Raises TimeoutError once it has taken `seconds`.
    """
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(work)
        try:
            return result.result(seconds)
        finally:
            # An interrupt that falls between two statements is forgotten.
            while wait([result], timeout=0.05).not_done:
                connection.interrupt()
