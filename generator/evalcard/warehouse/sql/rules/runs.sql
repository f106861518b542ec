-- One row per run, with its status and the reasons for it.
create table internal.runs as
with eras as (
    -- An accepted change starts the count afresh.
    select
        run_id, suite, candidate, grain, evidence, is_extra, accepted_coverage,
        sum(is_accepted::int) over (partition by suite, candidate order by run_id) as era
    from internal.staged_runs
),

sized as (
    -- Outages, probes and void runs say nothing about how many scenarios a run should score.
    select eras.*, scored + measured as size
    from eras
    inner join internal.run_figures using (run_id)
    where evidence and (size > 0 or (grain = 'metrics' and not is_outage))
),

medians as (
    select run_id, median(size) over latest as size
    from sized
    where not is_extra
    window latest as (partition by suite, candidate, era order by run_id rows 6 preceding)
),

usual as (
    select run_id, lag(medians.size ignore nulls) over earlier * accepted_coverage as usual_scored
    from sized
    left join medians using (run_id)
    window earlier as (partition by suite, candidate, era order by run_id)
),

required as (
    select run_id, unnest(must_pass, recursive := true)
    from internal.staged_runs
    inner join internal.rules using (suite)
),

unmet as (
    select run_id, list_sort(list(pattern)) as unmet_must_pass
    from (
        select required.run_id, pattern
        from required
        left join internal.scenario_runs as s
            on required.run_id = s.run_id and regexp_full_match(s.scenario, regex)
        group by required.run_id, pattern
        having not coalesce(bool_and(s.status = 'pass'), false)
    )
    group by run_id
),

checked as (
    select
        run_id,
        coalesce(trials_errored, totals.errored, 0) as attempts_errored,
        coalesce(trials, scored + errored + skipped) as attempts,
        list_filter([
            if(not complete, 'complete', null),
            if(missing_shards > 0, 'shards', null),
            if(internal.exceeds(attempts_errored, attempts, max_error_rate), 'max_error_rate', null),
            if(skipped > scored + measured + errored, 'skipped', null),
            if(all_must_pass and skipped + errored > 0, 'all_must_pass', null),
            if(not internal.reaches(2 * (scored + measured), (2 * usual_scored)::bigint, min_coverage), 'min_coverage', null),
            if(gated > 0 and gated_scored = 0, 'gated_scored', null)
        ], lambda gap: gap is not null) as gaps,
        not internal.reaches(gated_passed, gated_scored, fail_under)
            or (all_must_pass and gated_passed < gated_scored) as is_under_threshold,
        coalesce(unmet_must_pass, []) as unmet_must_pass,
        usual_scored
    from internal.staged_runs
    inner join internal.run_figures using (run_id)
    inner join internal.rules using (suite)
    left join usual using (run_id)
    left join unmet using (run_id)
)

select
    run_id, suite, candidate, run, run_at, grain, model, commit, url, params, evidence, is_probe, void_reason,
    is_misdated, is_accepted, is_extra, is_configured, missing_shards,
    all_must_pass, judge, stage, prices, price_basis,
    case
        when scored + measured = 0 and not has_only_figures then 'error'
        when totals.recorded.status is not null then totals.recorded.status
        when len(gaps) > 0 then 'partial'
        when is_under_threshold or len(unmet_must_pass) > 0 then 'fail'
        else 'pass'
    end as status,
    totals.recorded.status is not null as status_is_recorded,
    is_outage or list_contains(gaps, 'max_error_rate') or 2 * attempts_errored > attempts as has_widespread_errors,
    passed / nullif(scored, 0) as pass_rate,
    -- An outage's metrics are dropped: its F1 of 0 measures nothing.
    if(is_outage, map {}, known_metrics) as own_metrics,
    coalesce(totals.recorded.means, map {}) as recorded_means,
    run_figures.* exclude (run_id),
    checked.* exclude (run_id),
    archived.verdict as archived_verdict,
    archived.state as archived_state,
    archived.summary as archived_summary,
    archived.changed as archived_changed,
    coalesce(totals.recorded.regressed, []) as recorded_regressed,
    coalesce(totals.recorded.improved, []) as recorded_improved,
    if(grain in ('totals', 'metrics'), totals.recorded.newly_failing, coalesce(newly_failing, [])) as newly_failing,
    if(grain in ('totals', 'metrics'), totals.recorded.newly_passing, coalesce(newly_passing, [])) as newly_passing
from internal.staged_runs
inner join internal.run_figures using (run_id)
inner join checked using (run_id)
left join internal.flips using (run_id)
order by run_id;
