"""evalcard export"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from evalcard.cli.options import At, ConfigFile, Paths, inputs_from


def export(
    paths: Paths = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("export"),
    only: Annotated[
        Literal["parquet", "csv"] | None,
        typer.Option(
            "--format", metavar="parquet|csv", case_sensitive=False, help="One format. Default: both."
        ),
    ] = None,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Write the results as Parquet and CSV, one file for each SQL view.

    Example: evalcard export --format parquet --out lake/
    """
    from evalcard.ingest.collect import no_results
    from evalcard.publish.reports.export import check_destination
    from evalcard.publish.reports.export import export as write_views
    from evalcard.warehouse.loading import load
    from evalcard.warehouse.reviews import add_reviews

    inputs = inputs_from(paths, config, at)
    check_destination(out, inputs)
    with load(inputs) as warehouse:
        if not warehouse.rows("runs"):
            raise no_results(inputs)
        add_reviews(warehouse, inputs)
        for path in write_views(warehouse, out, [only] if only else ["parquet", "csv"]):
            print(path)
