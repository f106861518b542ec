"""evalcard query"""

import sys
from collections.abc import Sequence
from io import StringIO
from typing import Annotated, Literal

import typer

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Paths, inputs_from


def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="A DuckDB query over the views.")],
    paths: Paths = None,
    output: Annotated[
        Literal["table", "json", "csv"],
        typer.Option("--format", metavar="table|json|csv", case_sensitive=False, help="How to print."),
    ] = "table",
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Run SQL over the results.

    Example: evalcard query "select run_at, status, pass_rate from runs"
    """
    from evalcard.health.project import assess
    from evalcard.health.views import add_views
    from evalcard.ingest.collect import no_results
    from evalcard.publish.reports.tabular import cell_text, json_value, write_csv
    from evalcard.warehouse.loading import load
    from evalcard.warehouse.query import run_query
    from evalcard.warehouse.reviews import add_reviews

    inputs = inputs_from(paths, config, at)
    with load(inputs) as warehouse:
        if not (project := assess(warehouse)).suites:
            console.warn(str(no_results(inputs)))
        add_reviews(warehouse, inputs)
        add_views(warehouse, project, sql)
        answer = run_query(warehouse, sql)
    if output == "json":
        console.print_json(
            [dict(zip(answer.columns, map(json_value, row), strict=True)) for row in answer.rows]
        )
    elif output == "csv":
        write_csv(sys.stdout, answer.columns, answer.rows)
    else:
        _print_table(answer.columns, [list(map(cell_text, row)) for row in answer.rows])


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*row)
    # Squeezing many columns into the terminal's width would leave none of them readable.
    text = StringIO()
    Console(file=text, markup=False, emoji=False, highlight=False, width=100_000).print(table)
    console.say(*text.getvalue().splitlines())
