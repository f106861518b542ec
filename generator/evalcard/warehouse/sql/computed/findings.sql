-- One row per finding.
create table internal.findings as
from read_json($file, format = 'array', hive_partitioning = false, columns = {
    suite: 'varchar', candidate: 'varchar', kind: 'varchar', subject: 'varchar', confirmed: 'boolean',
    first_bad: 'timestamp', last_good: 'timestamp', ended: 'timestamp', accepted: 'boolean',
    before: 'double', after: 'double', measure: 'varchar', incident: 'varchar', summary: 'varchar',
    withdrawn: 'boolean'
});
