-- One row per run that states a confidence.
-- Needs: confidence
-- Views: calibration
select run_id, brier from calibration inner join internal.runs using (suite, candidate, run);
