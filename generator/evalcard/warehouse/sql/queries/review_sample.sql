-- One row per answer drawn from the given runs. No scenario comes twice before each has come once.
-- Views: reviews
with shuffled as (
    select
        suite, candidate, run, scenario, trial, input, output, t.url,
        md5(concat_ws(chr(0), $seed::varchar, suite, candidate, run, scenario, trial)) as lot
    from internal.results as t
    inner join internal.runs using (run_id)
    where run_id in (select unnest($runs::integer[])) and outcome in ('pass', 'fail', 'measured')
),

drawn as (
    select *
    from shuffled
    anti join reviews using (suite, candidate, run, scenario, trial)
    order by row_number() over (partition by suite, candidate, scenario order by lot), lot
    limit $size
)

select suite, candidate, run, scenario, trial, input, output, url from drawn order by md5(lot);
