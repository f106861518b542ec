-- One row per row of a reviews file, matched to its trial.
insert into internal.filed_reviews
from read_json($file, format = 'array', hive_partitioning = false, columns = {
    run_id: 'integer', scenario: 'varchar', trial: 'bigint', review: 'varchar'
});
