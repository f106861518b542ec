-- One row per trial or tally, as read, and priced unless it states a cost. A trial has an outcome; a tally has counts.
create table internal.staged_rows as
select
    runs.run_id, spooled.* exclude (start, cost_usd), cost_usd is not null as cost_is_reported,
    coalesce(cost_usd, internal.priced(input_tokens, cached_tokens, cache_write_tokens, output_tokens, prices)) as cost_usd
from read_json($files, format = 'newline_delimited', hive_partitioning = false, maximum_object_size = $longest, columns = {
    start: 'bigint',
    scenario: 'varchar', trial: 'bigint', outcome: 'varchar', review: 'varchar',
    passed: 'bigint', scored: 'bigint', errored: 'bigint', skipped: 'bigint',
    score: 'double', confidence: 'double', latency_ms: 'double',
    input_tokens: 'bigint', cached_tokens: 'bigint', cache_write_tokens: 'bigint',
    output_tokens: 'bigint', cost_usd: 'double', judge_cost_usd: 'double',
    gated: 'boolean', version: 'varchar', notes: 'varchar[]',
    metrics: 'map(varchar, double)', labels: 'map(varchar, varchar)',
    input: 'varchar', output: 'varchar', url: 'varchar'
}) as spooled
-- The files also hold the parts that runs were merged from.
inner join internal.runs_and_reruns as runs on spooled.file_index = runs.rows_file and spooled.start = runs.rows_start;
