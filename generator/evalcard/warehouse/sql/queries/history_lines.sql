-- One row per line of history.jsonl: what a reviewer needs first, and the long lists last.
select
    run_at, suite, candidate, verdict, state, passed, scored, summary, changed, metrics, regressed, improved,
    * exclude (
        run_at, suite, candidate, verdict, state, passed, scored, summary, changed, metrics, regressed, improved,
        newly_failing, newly_passing
    ),
    newly_failing, newly_passing
from runs;
