"""Bring what an earlier version stored into line with today's readers, so that runs keep their history.

Run files are never rewritten. A run that today's promptfoo, Inspect or JUnit reader made names its `reader`.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby, permutations, product
from operator import attrgetter, eq
from pathlib import Path
from typing import TYPE_CHECKING

from evalcard.formats import metadata
from evalcard.formats.faults import is_outage
from evalcard.formats.history_file import run_from_line
from evalcard.formats.inspect import questions
from evalcard.formats.inspect import reader as inspect_ai
from evalcard.formats.junit import reader as junit
from evalcard.formats.names import digest, without_addresses
from evalcard.formats.promptfoo import reader as promptfoo
from evalcard.formats.promptfoo.names import HIDDEN, split_label, unlabelled
from evalcard.formats.source import Source
from evalcard.formats.swe_bench import reader as swe_bench
from evalcard.formats.table.names import OTHER_TIMES, fold
from evalcard.ingest import input_names
from evalcard.ingest.clean import rows_of
from evalcard.ingest.spool import Spool, SpooledRun
from evalcard.model.redaction import LONG_HASH, MARK, SHORT_HASH, fingerprint, true_fingerprint
from evalcard.model.run import Run

if TYPE_CHECKING:
    from evalcard.ingest.collect import Collection, RunKey

# A redacted name ends in its fingerprint, and one that was cut for its length in a digest.
_DIGEST = 8
_ENDING = re.compile(rf"(?s)(.*) (#[0-9a-f]{{{SHORT_HASH}}}(?:[0-9a-f]{{2}}){{0,2}})")
_ORDINAL = re.compile(r" \(\d+\)$")
_CUT_OR_FOLDER = re.compile(r"… #[0-9a-f]{8}$|[\w.-]+/")
_PROMPTFOO_VERSION = re.compile(r"[0-9a-f]{8}")
# What a reader calls a suite or candidate whose name it did not find.
_PLACEHOLDERS = ("default", "table", "junit")
_key = attrgetter("suite", "candidate", "key")
_FORMER_JUNIT_PARAM = re.compile(r"(?i)(prompt|judge|dataset|solver|revision|temperature|top_p|seed)(_\w+)?")


def migrate_rows(run: Run) -> None:
    """Apply the migrations that need only the run itself. Call it before the run's inputs are withheld."""
    if not run.reader:
        _drop_addresses(run)
        if _is_from_promptfoo(run):
            _mark_input_names(run)
            run.candidate = _as_unlabelled(run)
        if inspect_ai.has_made(run):
            _add_input_digests(run)


def migrated(parts: Sequence[SpooledRun], earlier: Sequence[SpooledRun]) -> list[SpooledRun]:
    """Apply the migrations that compare runs with each other. They also correct the headers of the `earlier` ones."""
    runs = sorted((part.header for part in (*earlier, *parts)), key=lambda run: run.at)
    _rename_prompts(runs)
    tracks: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs:
        if run.grain != "totals" and not run.confirms:
            tracks[run.suite, run.candidate].append(run)
    for track in tracks.values():
        _restore_params(track)
        stored = [run for run in track if not run.reader]
        if stored and (first := next((run for run in track if run.reader), None)):
            _carry_params(stored, first)
    return _without_former_readings(parts)


# Lines of history.jsonl whose runs are now read under another name, time or grouping


def former_time(format_name: str, source: Source) -> datetime | None:
    """The time that an earlier version gave a file's runs, if it did not read the one inside the file."""
    is_newly_read = fold(source.reading.columns.get("at", "")) in OTHER_TIMES
    return source.outside_time if is_newly_read or format_name == swe_bench.NAME else None


def regrouped_lines(lines: Mapping["RunKey", str], collection: "Collection") -> list["RunKey"]:
    """The lines to drop because their results are now part of another run, or have a corrected name or time."""
    runs = [run for run in collection.runs if not run.header.confirms]
    present = {_key(run.header) for run in runs}
    parts = {_key(part.header) for run in runs for part in run.joined_from}
    absorbed = {each.absorbed_id for each in collection.prepared}
    parts |= {key for key in lines if key[2] in absorbed}
    former_times = {each.file: each.former_time for each in collection.prepared}
    # Only a run that the history lacks can be an old one renamed.
    newcomers: dict[datetime, list[Run]] = defaultdict(list)
    for part in (part for run in runs for part in run.joined_from or [run]):
        if _key(part.header) not in lines:
            for at in filter(None, {part.header.at, *map(former_times.get, part.files)}):
                newcomers[at].append(part.header)

    def is_renamed(line: str) -> bool:
        old = run_from_line(json.loads(line))
        return any(
            _corrects(new.suite, old.suite)
            and (_corrects(new.candidate, old.candidate) or _is_shortened(old.candidate, new.candidate))
            and (not (new.id and old.id) or _corrects(new.id, old.id))
            for new in newcomers[old.at]
        )

    return [key for key in lines if key not in present and (key in parts or is_renamed(lines[key]))]


def _corrects(new: str, old: str) -> bool:
    """Whether `new` is the same name, replaces a placeholder, adds detail, or is redacted differently."""
    is_longer = new.startswith((f"{old} ", f"{old}/")) or new.endswith(f"/{old}")
    return new == old or old in _PLACEHOLDERS or is_longer or "[redacted" in old + new


# A run that was stored, and is now read from its log again


def former_paths(run: Run, path: Path) -> list[Path]:
    """The files in which an earlier version may have stored a run that belongs at `path`."""
    if run.reader != promptfoo.NAME:
        return [path] * path.exists()
    if not run.stamped_from:
        return sorted(path.parent.glob(f"{path.name.partition('.')[0]}.*.json"))
    return sorted(
        each for each in path.parent.glob("*.json") if run.stamped_from.encode() in each.read_bytes()
    )


def is_former_reading(stored: Run, fresh: Run) -> bool:
    """Whether they are the same results, which an earlier version gave other names or fewer errors."""
    if stored.reader or stored.suite != fresh.suite:
        return False
    if stored.candidate != fresh.candidate:
        prompt = stored.params.get("prompt")
        if prompt not in (None, fresh.params.get("prompt")) or not _is_shortened(
            stored.candidate, fresh.candidate
        ):
            return False
    elif _results(stored) == _results(fresh):
        return False
    return _results(stored, as_today=True) == _results(fresh, as_today=True)


def _results(run: Run, *, as_today: bool = False) -> Counter[tuple[object, ...]]:
    found: Counter[tuple[object, ...]] = Counter()
    for row in rows_of(run):
        name, outcome = row["scenario"], row.get("outcome")
        if as_today:
            name = input_names.hidden(_ORDINAL.sub("", without_addresses(name)))
            outcome = (
                "error" if outcome != "pass" and any(map(is_outage, row.get("notes") or ())) else outcome
            )
        found[name, outcome, row.get("passed"), row.get("score")] += 1
    return found


def _without_former_readings(parts: Sequence[SpooledRun]) -> list[SpooledRun]:
    """Drop each stored run whose original log is among the inputs and now reads differently."""
    twins: dict[tuple[str, str], list[SpooledRun]] = defaultdict(list)
    for part in parts:
        twins[part.header.suite, part.header.key].append(part)
    former = set()
    for old, new in (pair for own in twins.values() for pair in permutations(own, 2)):
        is_line = old.header.grain == "totals" and new.header.reader == promptfoo.NAME
        if is_line and _is_shortened(old.header.candidate, new.header.candidate):
            former.add(id(old))
        elif old.is_run_file and not new.is_run_file and is_former_reading(old.whole(), new.whole()):
            former.add(id(old))
            for key in ("commit", "url", "prices"):
                setattr(new.header, key, getattr(new.header, key) or getattr(old.header, key))
    return [part for part in parts if id(part) not in former]


# Scenarios that were named by an address or a position


def _drop_addresses(run: Run) -> None:
    """Remove memory addresses from scenario names, unless two names would then be the same."""
    names = {row["scenario"] for row in run.rows}
    if without_addresses(every := "\n".join(names)) != every:
        uses = Counter(map(without_addresses, names))
        for row in run.rows:
            if uses[name := without_addresses(row["scenario"])] == 1:
                row["scenario"] = name


def _is_from_promptfoo(run: Run) -> bool:
    """Whether a stored run has promptfoo's kind of id, suite, candidate or prompt. A user may have renamed some."""
    is_named_alike = run.key.startswith("eval-") or run.suite == promptfoo.NAME or " / " in run.candidate
    return is_named_alike or run.params.get("prompt", "").startswith("#")


def _mark_input_names(run: Run) -> None:
    """Give a public name to each scenario that promptfoo named after its inputs, known by its kind of version."""
    for row in rows_of(run):
        if "=" in row["scenario"] and _PROMPTFOO_VERSION.fullmatch(row.get("version") or ""):
            row.setdefault("public_name", input_names.hidden(row["scenario"]))


def _add_input_digests(run: Run) -> None:
    rows = rows_of(run)
    names = {row["scenario"] for row in rows}
    if names == {str(number) for number in range(1, len(names) + 1)}:
        digests = {
            row["scenario"]: questions.opening_digest(row["input"]) for row in rows if row.get("input")
        }
        uses = Counter(digests.values())
        for row in rows:
            if (own := digests.get(row["scenario"])) and uses[own] == 1:
                row.setdefault("input_digest", own)


# promptfoo's candidates, whose names quoted their prompts


def _is_shortened(former: str, name: str) -> bool:
    """Whether a candidate's name is the former one less its prompt's text."""
    if former != name and name in _unlabelled_names(former):
        return True
    was, now = (_CUT_OR_FOLDER.sub("", each) for each in (former, _ORDINAL.sub("", name)))
    # A long label was cut before the text began.
    is_cut_short = "… #" in former and (now.startswith(was) or was == f"{now}:")
    return " / " in name and former != name and (is_cut_short or was.startswith((f"{now}: ", f"{now} - ")))


def _as_unlabelled(run: Run) -> str:
    """Today's name for a run's candidate, which differs if it was named after its prompt's text."""
    names, prompt = _unlabelled_names(run.candidate), run.params.get("prompt")
    provider, _, label = run.candidate.partition(" / ")
    if split_label(label)[1] is not None:
        return run.candidate
    if proven := [name for name in names if name.endswith(f" {prompt}")]:
        return proven[0] if len(proven) == 1 else run.candidate
    if "{{" not in label:
        return run.candidate
    return f"{provider} / prompt {prompt}" if prompt and MARK in label else names[0]


def _unlabelled_names(candidate: str) -> list[str]:
    """A name for each place at which the provider could end and the prompt begin. One that was cut ends in its digest."""
    cut = re.search(r" (#[0-9a-f]{8})$", candidate)
    return [
        candidate[: gap.end()] + (f"prompt {cut[1]}" if cut else unlabelled(candidate[gap.end() :]))
        for gap in re.finditer(" / ", candidate)
    ]


def _rename_prompts(runs: Sequence[Run]) -> None:
    """Rename stored promptfoo candidates whose names quote their prompt.

    A file's only prompt is known by its label. Where a file holds several, only a newer run shows their order.
    """
    current = {(run.suite, run.candidate): run for run in reversed(runs) if run.reader == promptfoo.NAME}
    evaluations: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs:
        if not run.reader and " / " in run.candidate and (run.suite, run.candidate) not in current:
            evaluations[run.suite, run.key].append(run)
    renames: dict[tuple[str, str], str] = {}
    for (suite, _), own in evaluations.items():
        # A line of history has no params, and must go where the run that it describes goes.
        by_name = {run.candidate: run for run in sorted(own, key=lambda run: len(run.params))}
        stems = {name: _without_prompt(run) for name, run in by_name.items()}
        uses = Counter(stems.values())
        found = {name: stem for name, stem in stems.items() if stem != name and uses[stem] == 1}
        newer = [run for run in current.values() if run.suite == suite]
        # By their text first, and then one that was edited since by what remains.
        for needs_same_text in (True, False):
            left = [run for name, run in by_name.items() if name not in found]
            free = [run for run in newer if run.candidate not in found.values()]
            found |= _only_matches(left, free, needs_same_text=needs_same_text)
        for run in own:
            # A rerun holds one of the prompts, and takes the name that the evaluation before it got.
            name = renames.get((suite, run.candidate)) if run.confirms else found.get(run.candidate)
            if name:
                renames[suite, run.candidate], run.candidate = name, name


def _only_matches(stored: list[Run], newer: list[Run], *, needs_same_text: bool) -> dict[str, str]:
    pairs = [
        (old.candidate, new.candidate)
        for old, new in product(stored, newer)
        if _is_shortened(old.candidate, new.candidate)
        and (old.params.get("prompt") == new.params.get("prompt") or not needs_same_text)
    ]
    uses = Counter(name for pair in pairs for name in pair)
    return {old: new for old, new in pairs if uses[old] == uses[new] == 1}


def _without_prompt(run: Run) -> str:
    provider, mark, label = run.candidate.partition(" / ")
    name, text = split_label(label)
    if text is None:
        return _as_unlabelled(run)
    # A user's own label may look the same, but then it does not end in the prompt.
    prompt, quoted = run.params.get("prompt"), (f"#{digest(text + ending)}" for ending in ("", "\n"))
    return (
        provider + mark + name if not prompt or prompt in quoted or _is_cut(text, prompt) else run.candidate
    )


def _is_cut(text: str, prompt: str) -> bool:
    """Whether `text` is a shortened quotation of a prompt, and not an unlabelled prompt that ends in its own digest."""
    return bool(text.endswith("...") or _ENDING.fullmatch(text)) and not text.endswith(prompt)


# Params that were left out, or had another name


def _carry_params(stored: Sequence[Run], first: Run) -> None:
    """Copy the params that stored runs could not record from the first newer run, so that they do not show as a change."""
    if first.reader == junit.NAME:
        unread = {
            name: value for name, value in first.params.items() if not _FORMER_JUNIT_PARAM.fullmatch(name)
        }
        for run in stored:
            run.params = unread | run.params
    elif first.reader == promptfoo.NAME:
        for run in stored:
            _name_the_judge(run, first)
            # JSON Lines with no report beside them gave no prompt.
            run.params = {
                name: value for name, value in first.params.items() if name == "prompt"
            } | run.params
        was, now = stored[-1].params.get("judge", ""), first.params.get("judge", "")
        # The digest of a judge's settings comes last, and decides where there is one.
        if now and set(was.split()[-1:]) <= set(now.replace(",", "").split()):
            for run in stored:
                if run.params.get("judge", "") == was:
                    run.params["judge"] = now


def _restore_params(track: Sequence[Run]) -> None:
    """Spell out each param that is now a digest, if a run up to then publishes its text, so that it shows no change."""
    known: dict[tuple[str, str], str] = {}
    for _, together in groupby(track, attrgetter("at")):
        runs = list(together)
        known |= {(name, f"#{digest(text)}"): text for run in runs for name, text in run.params.items()}
        for run in runs:
            run.params = {name: known.get((name, text), text) for name, text in run.params.items()}


def _name_the_judge(run: Run, first: Run) -> None:
    """Rename the stored params `provider` and `rubricPrompt`, which describe the judge, to today's names."""
    params = run.params
    if "provider" in params and "provider" not in first.params:
        # A judge with no settings but its id was given a digest all the same.
        judge, whole = params.get("judge"), params.pop("provider")
        is_plain = judge and whole in (judge, metadata.params(judge={"id": judge})["judge"])
        params["judge"] = judge if judge and is_plain else " ".join(filter(None, (judge, whole)))
    if "rubricPrompt" in params:
        params.setdefault("judge_prompt", params.pop("rubricPrompt"))


# Names that are redacted or hidden in only some runs, as after a change of the rules or of `publish`


def with_true_names(parts: Sequence[SpooledRun], spool: Spool) -> list[SpooledRun]:
    """Restore names that are redacted or hidden in some runs from the suite's other runs, which publish them already."""
    suites = {part.header.suite for part in parts}
    true_suites = _true_names(set(filter(_is_hidden, suites)), suites)
    by_suite: dict[str, list[int]] = defaultdict(list)
    for place, part in enumerate(parts):
        by_suite[true_suites.get(part.header.suite, part.header.suite)].append(place)
    restored = list(parts)
    for places in by_suite.values():
        marked = [place for place in places if _is_marked(parts[place])]
        mangled = {name for place in marked for name in _names(parts[place].whole()) if _is_hidden(name)}
        known = (name for place in places for name in _names(parts[place].whole()))
        if mangled and (true := _true_names(mangled, set(known))):
            for place in marked:
                part = parts[place]
                renamed = spool.add(_renamed(part.whole(), true), part.files)
                restored[place] = replace(part, header=renamed.header, rows=renamed.rows)
    return restored


def spell_like(stored: Run, fresh: Run) -> None:
    """Give a stored run's scenarios the spelling that they have in a new reading, or they would be added again."""
    offered = {row["scenario"]: row for row in rows_of(fresh)}
    own = {row["scenario"] for row in stored.rows}
    old, new = own - offered.keys(), offered.keys() - own
    renames = _true_names(set(filter(_is_hidden, old)), new)
    renames |= {true: name for name, true in _true_names(set(filter(_is_hidden, new)), old).items()}
    for row in rows_of(stored):
        if name := renames.get(row["scenario"]):
            row["scenario"] = name
            row["public_name"] = offered[name].get("public_name")


def _is_marked(part: SpooledRun) -> bool:
    """Whether the run holds a redacted or hidden name. It searches the raw JSON, since most runs hold none."""
    text = part.rows.as_json()
    return MARK.encode() in text or f'"{HIDDEN}'.encode() in text or any(map(_is_hidden, _names(part.header)))


def _is_hidden(name: str) -> bool:
    return MARK in name or name.startswith(HIDDEN)


def _names(run: Run) -> Iterator[str]:
    yield from (run.suite, run.candidate, run.id or "")
    yield from (row["scenario"] for row in run.rows)
    for names in run.recorded_names:
        yield from names


def _true_names(mangled: set[str], names: set[str]) -> dict[str, str]:
    by_ending: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name in names:
        for digits in (SHORT_HASH, LONG_HASH):
            by_ending[fingerprint(name, digits)].append((name, name))
        if ended := _ENDING.fullmatch(name):
            for ending in {ended[2], ended[2][: 1 + SHORT_HASH]}:
                by_ending[ending].append((name, ended[1]))
    true = {}
    for stored in filter(None, map(_ENDING.fullmatch, mangled)):
        if len(fitting := _fitting(stored, by_ending)) == 1:
            true[stored[0]] = fitting[0]
    return true


def _fitting(stored: re.Match[str], by_ending: Mapping[str, list[tuple[str, str]]]) -> list[str]:
    """The names that have its ending and show more of it. `by_ending` holds each name with its stem."""
    if stored[0].startswith(HIDDEN):
        # A name that held a secret has only the start of the fingerprint.
        alike = [name for name, _ in by_ending[stored[2][: 1 + SHORT_HASH]]]
        longer = [name for name in alike if name.startswith(stored[0]) and name != stored[0]]
        inputs = [
            name
            for name in sorted(alike, key=lambda name: name.count(MARK))
            if "=" in name and all(map(eq, true_fingerprint(name), stored[2]))
        ]
        return inputs[:1] or longer
    # The ending is short, so what was left of the name must fit as well.
    is_cut = len(stored[2]) == 1 + _DIGEST
    return [
        name
        for name, stem in by_ending[stored[2]]
        if stem.count(MARK) < stored[1].count(MARK) and _fits(stored[1], stem, is_cut=is_cut)
    ]


def _fits(stored: str, name: str, *, is_cut: bool) -> bool:
    """Whether `name` could be what the redacted name `stored` was. If that was also cut, only its start is compared."""
    first, *_, last = stored.split(MARK)
    return name.startswith(first) and (is_cut or name.endswith(last))


def _renamed(run: Run, true: Mapping[str, str]) -> Run:
    run.suite, run.candidate = true.get(run.suite, run.suite), true.get(run.candidate, run.candidate)
    run.id = run.id and true.get(run.id, run.id)
    # A run that holds both spellings would otherwise hold one trial twice.
    own = {row["scenario"] for row in run.rows}
    for row in run.rows:
        if (name := true.get(row["scenario"], row["scenario"])) not in own:
            row["scenario"] = name
    for names in run.recorded_names:
        names[:] = [true.get(name, name) for name in names]
    return run
