-- One row per candidate and plan: the fall in the pass rate that turns the suite red 4 times in 5.
create view sensitivity as
select suite, candidate, plan, runs, scenarios, trials, first_run, seven_runs
from internal.sensitivity
order by suite, candidate, plan;
