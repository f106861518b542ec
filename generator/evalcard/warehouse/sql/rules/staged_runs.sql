-- One row per run that is not a rerun. A rerun is evidence for the run that it checks, and is in no rate or baseline.
create view internal.staged_runs as from internal.runs_and_reruns where confirms is null;
