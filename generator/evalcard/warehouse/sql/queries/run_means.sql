-- One row per run that has metrics, as the runs view gives them.
-- Needs: score metrics totals
select run_id, map_from_entries(list_sort(list((metric, mean)))) from internal.metrics group by run_id;
