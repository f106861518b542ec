-- One row per run and metric: its mean and how many scored trials have it, or the run's own figure.
create view metrics as
select runs.suite, runs.candidate, runs.run, runs.run_at, m.metric, m.mean, m.trials, m.is_own
from internal.metrics as m
inner join internal.runs using (run_id)
order by run_id, m.metric;
