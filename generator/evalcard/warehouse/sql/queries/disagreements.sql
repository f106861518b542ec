-- One row per trial that people and the judge graded differently, newest first.
-- Needs: review
-- Views: reviews
select suite, candidate, judge, run, scenario, trial, outcome, score, metrics, notes, input, output
from reviews
where outcome in ('pass', 'fail') and outcome <> review
order by suite, run_at desc, run, scenario, trial, candidate;
