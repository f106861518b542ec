"""The formats evalcard reads. To add one, write a module of this shape and list it here."""

from collections.abc import Iterable
from typing import Protocol

from evalcard.formats import (
    bfcl,
    deepeval,
    history_file,
    pydantic_evals,
    run_file,
    runlore,
    skill_benchmark,
    tau2_bench,
    tau_bench,
    workbook,
)
from evalcard.formats.agentv import reader as agentv
from evalcard.formats.harbor import reader as harbor
from evalcard.formats.inspect import reader as inspect_ai
from evalcard.formats.junit import reader as junit
from evalcard.formats.lm_eval import reader as lm_eval
from evalcard.formats.promptfoo import reader as promptfoo
from evalcard.formats.query import aider_folder, shipped
from evalcard.formats.source import Source
from evalcard.formats.swe_bench import instances
from evalcard.formats.swe_bench import reader as swe_bench
from evalcard.formats.table import reader as table
from evalcard.model.run import Run


class Reader(Protocol):
    NAME: str

    def recognise(self, source: Source) -> bool:
        """Whether the content is of this format."""

    def read(self, source: Source) -> Iterable[Run]:
        """The file's runs; none for a side file."""


# Tables come last: many harnesses' rows would pass for one.
READERS: tuple[Reader, ...] = (
    *(workbook, run_file, history_file, runlore),
    *(inspect_ai, promptfoo, junit, harbor, agentv, lm_eval, swe_bench),
    *(tau_bench, tau2_bench, deepeval, pydantic_evals, bfcl, skill_benchmark, *shipped.READERS, table),
)

# These go by place, before any parsing: an agent's working files need not even be well formed.
_SIDE_FILES = (
    harbor.is_side_file,
    agentv.is_side_file,
    instances.is_side_file,
    aider_folder.is_side_file,
    shipped.is_adk_side_file,
)


def is_side_file(source: Source) -> bool:
    return any(check(source) for check in _SIDE_FILES)


def reader_for(source: Source) -> Reader | None:
    is_mapped = source.settings.is_mapped
    readers: tuple[Reader, ...] = (workbook, run_file, history_file, table) if is_mapped else READERS
    return next((reader for reader in readers if reader.recognise(source)), None)
