-- One row per scenario name, numbered so that the tests of health can work on arrays.
create table internal.places as
select scenario, (row_number() over (order by scenario) - 1)::integer as place
from internal.scenario_runs
group by scenario;

-- One row per version of any scenario, numbered from 1.
create table internal.versions as
select version, (row_number() over (order by version))::integer as id
from internal.scenario_runs
where version is not null
group by version;
