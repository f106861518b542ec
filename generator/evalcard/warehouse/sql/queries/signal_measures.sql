-- One row per run and metric: each scenario's mean.
-- Needs: score metrics
with means as (
    select run_id, metric, place, list_sum(list_sort(list(value * answered))) / sum(answered) as mean
    from internal.measurements
    inner join internal.places using (scenario)
    group by all
)

select run_id, metric, list(place), list(mean) from means group by all order by run_id, metric;
