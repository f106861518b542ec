-- One row per candidate and size of suite.
create table internal.sensitivity as
from read_json($file, format = 'array', hive_partitioning = false, columns = {
    suite: 'varchar', candidate: 'varchar', plan: 'varchar', runs: 'integer', scenarios: 'integer', trials: 'integer',
    first_run: 'double', seven_runs: 'double'
});
