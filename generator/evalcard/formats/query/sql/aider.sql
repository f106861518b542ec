-- aider's benchmark: one row per exercise. aider_folder.py adds its name, and `is_missing` where it has no result.

with exercises as (
    select
        doc,
        coalesce(
            doc ->> 'aider_exercise',
            nullif(regexp_extract(doc ->> 'testdir', '([^/]+/)exercises/practice/', 1), '') || (doc ->> 'testcase'),
            doc ->> 'testcase'
        ) as name,
        nullif(regexp_extract(doc ->> 'testdir', '(\d{4}-\d\d-\d\d)-(\d\d-\d\d-\d\d)--'), '') as folder,
        items(doc -> 'tests_outcomes') as tries,
        -- aider reports a provider's error and runs the tests all the same, so some try has no reply.
        number(doc -> 'num_error_outputs') > 0
            and number(doc -> 'num_exhausted_context_windows') = 0
            and json_array_length(doc -> 'chat_hashes') < len(tries) as is_unanswered,
        case
            when (doc ->> 'exception') is not null then regexp_extract(doc ->> 'exception', '(.*)\s*$', 1)
            when is_unanswered then 'the model did not reply'
            when (doc ->> 'tests_outcomes') is null and (doc -> 'is_missing') is null then 'it has no outcome'
        end as fault
    from records($records)
)

select
    if(bool_or(name like '%/%') over (), 'aider-polyglot', 'aider') as suite,
    -- An exercise that crashed leaves only its traceback.
    coalesce(doc ->> 'model', min(doc ->> 'model') over ()) as model,
    strptime(coalesce(folder, min(folder) over ()), '%Y-%m-%d-%H-%M-%S--') as run_at,
    (doc -> 'is_missing') is null as complete,
    {
        'edit_format': doc ->> 'edit_format',
        'editor_model': doc ->> 'editor_model',
        'reasoning_effort': doc ->> 'reasoning_effort',
        'thinking_tokens': doc ->> 'thinking_tokens',
        'revision': doc ->> 'commit_hash'
    } as params,
    if(complete, name, null) as scenario,
    if(fault is null, tries[-1] ->> '$', 'error') as outcome,
    if(fault is null and len(tries) > 0, {'first_try': number(tries[1])}, null) as metrics,
    coalesce(fault, if(outcome = 'false', 'the tests failed on every try', null)) as notes,
    1000 * number(doc -> 'duration') as latency_ms,
    -- It gives 0 for a model whose price it does not know.
    nullif(number(doc -> 'cost'), 0) as cost_usd,
    number(doc -> 'prompt_tokens') as input_tokens,
    number(doc -> 'completion_tokens') as output_tokens
from exercises
