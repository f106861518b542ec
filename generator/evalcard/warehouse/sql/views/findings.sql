-- One row per thing that went wrong. `ended` is null while it is open, and `incident` is the run that announced it.
create view findings as from internal.findings order by suite, candidate, first_bad, kind, subject, measure, ended, summary;
