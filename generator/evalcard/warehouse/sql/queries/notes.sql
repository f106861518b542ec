-- One row per run and scenario whose misses have notes: the five commonest.
-- Needs: notes
with noted as (
    select run_id, scenario, unnest(notes) as note, generate_subscripts(notes, 1) as place
    from internal.results
    where notes is not null and passed < graded + errored + skipped
),

counted as (
    select run_id, scenario, note, -count(*) as rarity, min(place) as first
    from noted
    where trim(note) <> ''
    group by run_id, scenario, note
)

select run_id, scenario, list_transform(list_sort(list((rarity, first, note)))[:5], lambda entry: entry[3])
from counted
group by run_id, scenario;
