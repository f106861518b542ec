-- Evalite: one row per result, and one for each eval or run that gave none.
-- It reads the export of `--outputPath`, and the older evalite-report.jsonl, where a line opens each run.

with lines as (
    select
        doc,
        position,
        (doc ->> 'type') like '%_RUN_BEGIN' or (doc -> 'run') is not null as opens,
        count(*) filter (opens) over (order by position) as batch
    from records($records)
),

batches as (
    select
        batch,
        arg_min(coalesce(doc ->> '$.run.createdAt', doc ->> 'startTime'), position) filter (opens) as started,
        bool_or((doc ->> 'type') = 'PARTIAL_RUN_BEGIN') is true as is_rerun
    from lines
    group by batch
),

evals as (
    select
        batch,
        coalesce(started, eval ->> 'startTime') as run_at,
        regexp_replace(parse_filename(eval ->> 'filepath'), '(\.eval)?\.\w+$', '') as suite,
        eval ->> 'variantName' as candidate,
        coalesce(eval ->> 'variantGroup', eval ->> 'name') as name,
        items(coalesce(eval -> 'results', eval -> 'evals')) as results
    from (
        select batch, unnest(if(opens, items(coalesce(doc -> 'suites', doc -> 'evals')), [doc])) as eval
        from lines
    )
    join batches using (batch)
),

results as (
    select
        * exclude (results),
        items(result -> 'scores') as scorers,
        [number(scorer -> 'score') for scorer in scorers] as marks,
        coalesce(result ->> 'status', 'success') as status,
        status <> 'success' or len(present(marks)) < len(marks) as is_broken
    from (select *, unnest(results) as result from evals)
)

select
    suite,
    candidate,
    run_at,
    -- A dataset that could not be loaded leaves one failure with no input.
    status = 'success' or (status = 'fail' and (result ->> 'input') is not null) as complete,
    name || ' #' || digest(coalesce(result -> 'input', 'null')) as scenario,
    digest(result ->> 'expected') as version,
    {'eval': name} as labels,
    if(is_broken, 'error', null) as outcome,
    if(is_broken, null, list_avg(marks)) as score,
    if(is_broken, null, as_map([
        {'key': scorer ->> 'name', 'value': number(scorer -> 'score')}
        for scorer in scorers if (scorer ->> 'name') is not null
    ])) as metrics,
    result ->> 'input' as input,
    if(status = 'success', coalesce(result ->> 'output', result ->> 'result'), null) as output,
    present([
        case
            when status = 'fail' then coalesce(result ->> '$.output.message', 'the task or a scorer threw')
            when is_broken then 'it was not scored'
        end,
        if(score < 1, target_note(result -> 'expected'), null)
    ] || [reason_note(scorer ->> 'name', scorer ->> '$.metadata.rationale') for scorer in scorers]) as notes
from results

union all by name

select suite, candidate, run_at, false as complete
from evals
where len(results) = 0

union all by name

-- A run that wrote nothing is an unfinished run of the suites that ran before it.
select distinct coalesce(suite, 'evalite') as suite, candidate, started as run_at, false as complete
from batches
left join evals on evals.batch = (select max(batch) from evals as earlier where earlier.batch < batches.batch)
where not is_rerun and batches.batch not in (select batch from evals)
