-- One row per run, as read. run_id rises with time. A probe or a void run is not evidence.
create table internal.runs_and_reruns as
from read_json($file, format = 'array', hive_partitioning = false, columns = {
    run_id: 'integer', suite: 'varchar', candidate: 'varchar', run: 'varchar', run_at: 'timestamp',
    rows_file: 'ubigint', rows_start: 'bigint',
    grain: 'varchar', model: 'varchar', commit: 'varchar', url: 'varchar', stage: 'varchar',
    params: 'map(varchar, varchar)', judge: 'varchar', known_metrics: 'map(varchar, double)',
    confirms: 'varchar', checked_run_id: 'integer',
    is_misdated: 'boolean', is_accepted: 'boolean', is_extra: 'boolean', accepted_coverage: 'double',
    archived: 'struct(verdict varchar, state varchar, summary varchar, changed varchar[])',
    complete: 'boolean', evidence: 'boolean', is_probe: 'boolean', void_reason: 'varchar',
    missing_shards: 'integer', is_configured: 'boolean', all_must_pass: 'boolean',
    prices: 'struct(input double, cached double, cache_write double, output double)', price_basis: 'varchar',
    usage: 'struct(
        input_tokens bigint, cached_tokens bigint, cache_write_tokens bigint, output_tokens bigint,
        cost_usd double, judge_cost_usd double
    )',
    totals: 'struct(
        passed bigint, scored bigint, flaky bigint, errored bigint, skipped bigint,
        trial_pass_rate double, p50_ms double, p95_ms double,
        recorded struct(
            status varchar, cost_basis varchar, cost_is_partial boolean,
            newly_failing varchar[], newly_passing varchar[],
            regressed varchar[], improved varchar[], means map(varchar, double)
        )
    )'
});
