"""The views as files, for spreadsheets and for larger engines."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import duckdb

from evalcard.health.project import assess
from evalcard.health.views import VIEWS, add_views
from evalcard.ingest.collect import Inputs
from evalcard.ingest.discover import MANIFEST
from evalcard.publish.reports.tabular import write_csv
from evalcard.publish.site.output import check_folder, written_earlier
from evalcard.support.errors import EvalcardError
from evalcard.support.files import drafting, write_whole
from evalcard.warehouse.database import Warehouse

_BATCH = 10_000


def check_destination(out: Path, inputs: Inputs) -> None:
    """Refuse a folder that holds results, where the tables would be read as results or would hide them."""
    check_folder(out, inputs.locations)
    folder = out.resolve()
    is_searched = any(folder.is_relative_to(place.resolve()) for place in inputs.locations)
    if is_searched and any(found.path.resolve().is_relative_to(folder) for found in inputs.files()):
        raise EvalcardError(f"{out}: results are in this folder; give --out a folder of its own")


def export(warehouse: Warehouse, out: Path, formats: Collection[str]) -> Iterator[Path]:
    add_views(warehouse, assess(warehouse))
    names = [f"{view}.{suffix}" for view in VIEWS for suffix in formats]
    earlier = written_earlier(out)
    if others := [name for name in names if name not in earlier and (out / name).exists()]:
        raise EvalcardError(
            f"{out / others[0]}: evalcard did not write this and will not replace it; choose another --out"
        )
    # The manifest also keeps these tables from being read back as results.
    write_whole(out / MANIFEST, "".join(f"{name}\n" for name in sorted(earlier.union(names))))
    for name in names:
        view, _, suffix = name.partition(".")
        try:
            with drafting(out.resolve() / name) as draft:
                (_write_parquet if suffix == "parquet" else _write_csv)(warehouse, view, draft)
        except duckdb.IOException as error:
            raise EvalcardError(f"{out / name}: {error}") from None
        yield out / name


def _write_parquet(warehouse: Warehouse, view: str, path: Path) -> None:
    relation = warehouse.connection.view(view)
    # Parquet has no 128-bit integer, and DuckDB would write sums of tokens as floats.
    columns = (
        f'"{name}"::bigint as "{name}"' if str(kind) == "HUGEINT" else f'"{name}"'
        for name, kind in zip(relation.columns, relation.types, strict=True)
    )
    relation.project(", ".join(columns)).to_parquet(str(path))


def _write_csv(warehouse: Warehouse, view: str, path: Path) -> None:
    result = warehouse.connection.execute(f"from {view}")
    columns = [column[0] for column in result.description]
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, columns, chain.from_iterable(iter(lambda: result.fetchmany(_BATCH), [])))
