"""pytest. A first call skips every test, and its report says which scenario each test is."""

from collections import Counter
from math import ceil

from evalcard.evidence.reruns.harnesses.call import Call, inject
from evalcard.evidence.reruns.results import NoEvidenceError, clean_as_stored
from evalcard.formats.junit import reader as junit
from evalcard.formats.source import Source
from evalcard.ingest.clean import rows_of
from evalcard.support.formatting import listed


def select(call: Call) -> None:
    plugin = inject("evalcard_selection.py", call.modules)
    chosen, listing = call.scratch / "chosen.txt", call.scratch / "listing.xml"
    command = [*call.command, "-p", plugin.stem, "--maxfail=0"]
    variables = {"EVALCARD_CHOSEN": str(chosen)}
    chosen.touch()
    call.run([*command, f"--junitxml={listing}"], variables)
    if not listing.exists():
        raise NoEvidenceError("it wrote no report; the command must end in pytest, or pass its arguments on")
    [tests] = junit.read(Source(listing, call.config, None))
    keys = [(row.get("labels") or {}).get("evalcard_key") for row in rows_of(tests)]
    clean_as_stored([tests], call.subject, call.config)
    names = {key: row["scenario"] for key, row in zip(keys, tests.rows, strict=True) if key}
    if not (names := {key: name for key, name in names.items() if name in call.names}):
        raise NoEvidenceError(f"pytest collects no test named {listed(call.names)}")
    chosen.write_text("\n".join(names))
    # A process for each trial, since a fixture may keep the model's answer. pytest-repeat makes several in one.
    for number in range(ceil(call.trials / min(Counter(names.values()).values()))):
        call.run([*command, f"--junitxml={call.out / f'{number}.xml'}"], variables)
