-- One row per run that scored named scenarios: what flipped since the run before it.
-- Outages, probes and retries are passed over. The headline's successor follows its predecessor.
create table internal.flips as
with comparable as (
    select
        run_id,
        coalesce(
            if(is_configured, lag(baseline ignore nulls) over (partition by suite, is_configured order by run_id), null),
            lag(baseline ignore nulls) over (partition by suite, candidate order by run_id)
        ) as previous_run_id
    from (select *, if(is_extra, null, run_id) as baseline from internal.staged_runs)
    inner join internal.run_figures using (run_id)
    where evidence and grain in ('trials', 'tallies') and not is_outage
),

flipped as (
    select
        comparable.run_id,
        list_sort(list(latest.scenario) filter (previous.status = 'pass')) as newly_failing,
        list_sort(list(latest.scenario) filter (latest.status = 'pass')) as newly_passing
    from comparable
    inner join internal.scenario_runs as latest using (run_id)
    inner join internal.scenario_runs as previous
        on comparable.previous_run_id = previous.run_id and latest.scenario = previous.scenario
    where latest.trials_scored > 0 and previous.trials_scored > 0
        and (latest.status = 'pass') <> (previous.status = 'pass')
    group by comparable.run_id
)

select run_id, newly_failing, newly_passing
from comparable
left join flipped using (run_id);
