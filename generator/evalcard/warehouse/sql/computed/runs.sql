-- One row per run: what it confirmed or ended, and the state that it left.
create table internal.verdicts as
from read_json($file, format = 'array', hive_partitioning = false, columns = {
    run_id: 'integer', verdict: 'varchar', regressed: 'varchar[]', improved: 'varchar[]', state: 'varchar',
    summary: 'varchar', changed: 'varchar[]'
});
