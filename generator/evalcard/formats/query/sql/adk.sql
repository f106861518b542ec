-- Google's Agent Development Kit: one row per result of an eval case.
-- A status is 1 for passed, 2 for failed, 3 for not evaluated, and 4 for a metric that only informs.

with cases as (
    select
        doc ->> 'eval_set_id' as suite,
        -- The id is APP_SET_TIME.
        regexp_extract(doc ->> 'eval_set_result_id', '^(.+)_' || regexp_escape(suite) || '_[\d.]+$', 1) as candidate,
        to_timestamp(nullif(number(doc -> 'creation_timestamp'), 0)) as run_at,
        unnest(if(len(items(doc -> 'eval_case_results')) > 0, items(doc -> 'eval_case_results'), [null])) as result
    from records($records)
),

parts as (
    select
        *,
        result ->> 'final_eval_status' as status,
        items(result -> 'overall_eval_metric_results') as checks,
        [item ->> 'eval_status' for item in checks] as statuses,
        result -> '$.eval_metric_result_per_invocation[#-1]' as last_turn,
        -- The session holds the agent's calls alone, not the judge's.
        json_extract(result, '$.session_details.events[*].usage_metadata') as calls,
        list_distinct(json_extract_string(result, '$.session_details.events[*].model_version')) as models,
        -- An agent that crashed is marked as failed, with nothing evaluated.
        (result ->> 'overall_eval_metric_results') = '[]' and last_turn is null as has_crashed
    from cases
)

select
    suite,
    candidate,
    run_at,
    result is not null as complete,
    if(len(models) = 1, models[1], null) as model,
    {'judge': list_min([item ->> '$.criterion.judge_model_options.judge_model' for item in checks])} as params,
    result ->> 'eval_id' as scenario,
    case
        when result is null then null
        when status = '2' and has_crashed is not true then 'fail'
        -- ADK passes a case although one of its judges broke.
        when status = '1' and not list_contains(statuses, '3') then 'pass'
        when list_distinct(statuses) = ['4'] then 'measured'
        else 'error'
    end as outcome,
    as_map([
        {'key': item ->> 'metric_name', 'value': number(item -> 'score')}
        for item in checks if (item ->> 'metric_name') is not null
    ]) as metrics,
    list_sum([number(call -> 'prompt_token_count') for call in calls]) as input_tokens,
    list_sum([number(call -> 'cached_content_token_count') for call in calls]) as cached_tokens,
    list_sum([
        number(call -> 'candidates_token_count') + coalesce(number(call -> 'thoughts_token_count'), 0)
        for call in calls
    ]) as output_tokens,
    last_turn ->> '$.actual_invocation.user_content.parts[0].text' as input,
    last_turn ->> '$.actual_invocation.final_response.parts[#-1].text' as output,
    nullif(present([
        (item ->> 'metric_name') || case item ->> 'eval_status'
            when '2' then ' missed its threshold of ' || (item ->> 'threshold')
            when '3' then ' was not evaluated'
        end
        for item in checks
    ] || [
        if(has_crashed and outcome = 'error', 'the agent gave no result', null),
        if(outcome = 'fail', target_note(last_turn -> '$.expected_invocation.final_response.parts[0].text'), null)
    ]), []) as notes
from parts
