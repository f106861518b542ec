-- OpenAI evals: one row per match event, or per sample that has none, and one for the run.

with lines as (
    select doc, position, count(doc -> 'spec') over (order by position) as log
    from records($records)
),

logs as (
    select log, any_value(doc -> 'spec') as spec, any_value(doc -> 'final_report') as report
    from lines
    group by log
),

events as (
    select log, position, doc ->> 'sample_id' as scenario, doc ->> 'type' as kind, doc -> 'data' as data
    from lines
    where (doc ->> 'sample_id') is not null
),

gathered as (
    select
        log,
        scenario,
        list(data order by position) filter (kind = 'match') as matches,
        list(data order by position) filter (kind = 'sampling') as calls,
        flatten(list(numbers(data) order by position desc) filter (kind = 'metrics')) as figures,
        max(data ->> 'choice') filter (kind = 'metrics') as choice,
        max(concat_ws(': ', data ->> 'type', data ->> 'message')) filter (kind = 'error') as fault
    from events
    group by log, scenario
),

samples as (
    select
        *,
        -- A model-graded sample's last call is the judge's.
        if(choice is null, calls, calls[:-2]) as answers,
        -- Of several calls, nothing says which were the candidate's.
        if(len(answers) = 1, answers[1], null) as answer,
        coalesce(as_map(figures)['score'], as_map(figures)['accuracy']) as mark,
        [figure for figure in figures if figure.key not in ('score', 'accuracy')] as others,
        fault is not null or choice is not distinct from '__invalid__' as is_broken,
        bool_or(matches is not null or len(figures) > 0) over (partition by log) as has_results
    from gathered
),

trials as (
    select
        log,
        scenario,
        case
            when is_broken then 'error'
            when json_type(match, 'correct') = 'BOOLEAN' then match ->> 'correct'
            when mark is null and coalesce(len(others), 0) = 0 then 'error'
        end as outcome,
        if(outcome is null, mark, null) as score,
        if(is_broken, null, as_map(others)) as metrics,
        answer ->> '$.model' as model,
        coalesce(answer ->> '$.prompt[#-1].content', answer ->> '$.prompt') as input,
        coalesce(answer ->> '$.sampled[0]', answer ->> '$.sampled') as output,
        if(place = 1, number(answer -> '$.usage.prompt_tokens'), null) as input_tokens,
        if(place = 1, number(answer -> '$.usage.prompt_tokens_details.cached_tokens'), null) as cached_tokens,
        if(place = 1, number(answer -> '$.usage.completion_tokens'), null) as output_tokens,
        present([
            if(outcome = 'error', coalesce(fault, 'it was not graded'), null),
            if(outcome = 'false', target_note(match -> 'expected'), null),
            reason_note('judge', if(choice is null, null, calls[-1] ->> '$.sampled[0]'))
        ]) as notes
    from (
        select *, unnest(coalesce(matches, [null])) as match, unnest(range(1, greatest(len(matches), 1) + 1)) as place
        from samples
    )
    -- Some evals grade only the whole run.
    where has_results or is_broken
),

counted as (
    select
        log,
        avg((outcome = 'true')::int) filter (outcome in ('true', 'false')) as accuracy,
        list_distinct(flatten(list(map_keys(metrics)))) as names
    from trials
    group by log
),

runs as (
    select
        log,
        regexp_replace(spec ->> 'eval_name', '\.v\d+$', '') as suite,
        coalesce(spec ->> '$.completion_fns[0]', spec ->> 'model_name') as candidate,
        spec ->> 'run_id' as run,
        spec ->> 'created_at' as run_at,
        {
            'eval': spec ->> 'eval_name',
            'judge': if(len(items(spec -> 'completion_fns')) > 1, spec ->> '$.completion_fns[#-1]', null),
            'dataset': spec ->> '$.run_config.eval_spec.args.samples_jsonl',
            'max_samples': spec ->> '$.run_config.max_samples'
        } as params,
        -- The last events are written after the report, so a log can have its report and still be cut short.
        report is not null and (
            coalesce(spec ->> '$.run_config.eval_spec.cls', '') not like 'evals.elsuite.basic.%'
            or (counted.log is not null and coalesce(abs(accuracy - number(report -> 'accuracy')) < 1e-6, true))
        ) as complete,
        -- What only sums up the trials is not a second result.
        as_map([
            figure for figure in numbers(report)
            if not regexp_matches(figure.key, '^usage_|_std$') and (counted.log is null or not (
                regexp_matches(figure.key, '^(accuracy|score|counts/.*)$') or list_contains(names, figure.key) is true
            ))
        ]) as figures
    from logs
    left join counted using (log)
)

select runs.* exclude (log, figures), results.* exclude (log)
from runs
join (select * from trials union all by name select log, figures as metrics from runs) as results using (log)
order by log, scenario
