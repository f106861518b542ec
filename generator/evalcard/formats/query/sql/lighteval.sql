-- lighteval: one row per task, which is a run with only metrics. Its `start_time` is a stopwatch's, not a date.

with tasks as (
    select
        doc -> 'config_general' as config,
        task.key as full_name,
        -- The key is SUITE|TASK|SHOTS, or TASK|SHOTS.
        regexp_extract(task.key, '([^|]+)(?:\|(\d+))?$', ['name', 'shots']) as parts,
        [figure for figure in numbers(task.value) if figure.key not like '%\_stderr' escape '\'] as figures
    from records($records), json_each(doc -> 'results') as task
    where task.key <> 'all' and not contains(task.key, ':_average')
)

select
    if(count(*) over (partition by parts.name) > 1, full_name, parts.name) as suite,
    config ->> 'model_name' as model,
    len(figures) > 0 as complete,
    {
        'fewshot': parts.shots,
        'max_samples': config ->> 'max_samples',
        'temperature': config ->> '$.model_config.generation_parameters.temperature',
        'system_prompt': config ->> '$.model_config.system_prompt',
        'revision': coalesce(config ->> 'model_sha', config ->> '$.model_config.revision')
    } as params,
    as_map(figures) as metrics
from tasks
