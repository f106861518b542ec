"""Tables with one row per score, as Langfuse exports them, turned into one row per trial."""

from collections import Counter, defaultdict
from dataclasses import replace

from evalcard.formats.source import Record
from evalcard.formats.table.cells import Columns, Table, as_error, as_outcome, as_text, is_unknown
from evalcard.formats.table.names import RUN_FIELDS, SCORE_NAMES
from evalcard.formats.table.numbers import is_number
from evalcard.formats.table.records import read_records

# A cell that is no outcome comes first, so that it is refused.
_WORST_FIRST = (None, "fail", "error", "skip", "measured", "pass")


def by_trial(table: Table, columns: Columns) -> Table | None:
    """Pivot a table with a row for each score into one with a row for each trial. None for any other shape."""
    traces, values = table.named(["traceid"]), table.named(["value", "score"])
    is_langfuse = bool(traces and table.named(["value"]))
    names = table.named(SCORE_NAMES + ("name",) * is_langfuse)
    scenarios = table.named(["datasetitemid", "traceid"]) if is_langfuse else []
    scenario = next((each for each in scenarios if all(each.texts())), columns.get("scenario"))
    if table.is_keyed or not (scenario and names and values) or scenario.name == names[0].name:
        return None
    if len(set(scenario.texts())) == len(table.places) and not is_langfuse:
        return None
    keys = [
        scenario,
        *traces[:1],
        *(columns[f] for f in (*RUN_FIELDS, "trial") if f in columns and f != "at"),
    ]
    days = columns["at"].texts() if "at" in columns and not traces else [""] * len(table.places)
    outcome, notes, error = map(columns.get, ("outcome", "notes", "error"))
    own = {each.name for each in (names[0], values[0], *table.named(["id", "datatype", "stringvalue"]))}
    shared = {name: table.cells(name) for name in table.names if name not in own}
    categories = next((each.cells for each in table.named(["stringvalue"])), values[0].cells)
    kinds = next((each.texts() for each in table.named(["datatype"])), days)
    seen: Counter[object] = Counter()
    trials: dict[object, Record] = {}
    outcomes: dict[object, list[object]] = defaultdict(list)
    places = []
    for row, (name, value) in enumerate(zip(names[0].texts(), values[0].cells, strict=True)):
        if not name:
            raise names[0].fault(row, "no score is named; fill it in or remove the row")
        key = (*(as_text(each.cells[row]) for each in keys), days[row][:10])
        seen[key, name] += 1
        if (trial := trials.get((key, seen[key, name]))) is None:
            trial = {column: cells[row] for column, cells in shared.items()}
            trials[key, seen[key, name]] = trial
            trial["scenario" if is_langfuse else scenario.name] = scenario.cells[row]
            places.append(table.places[row])
        if outcome:
            said = outcomes[key, seen[key, name]]
            if not is_unknown(outcome.cells[row]):
                said.append(outcome.cells[row])
            elif error and as_error(error.cells[row]):
                said.append("error")
            # A trial passes only if all its scores do.
            trial[outcome.name] = min(
                said, key=lambda cell: _WORST_FIRST.index(as_outcome(cell)), default=None
            )
        if kinds[row] == "CATEGORICAL" and not is_number(categories[row]):
            trial[f"labels.{name}"] = categories[row]
        else:
            trial[f"metrics.{name}"] = value
        if notes:
            note = as_text(notes.cells[row])
            earlier = trial[notes.name] if isinstance(trial[notes.name], list) else []
            trial[notes.name] = earlier + [f"{name}: {note}"] * bool(note)
    if len(trials) == len(table.places) and not is_langfuse:
        return None
    wide = read_records(list(trials.values()), None)
    names_kept = [name for name in wide.names if not is_langfuse or name != scenario.name]
    return replace(
        wide,
        names=names_kept,
        places=places,
        separator=table.separator,
        warnings=table.warnings,
        fault=table.fault,
    )
