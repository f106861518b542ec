-- One row per row of a reviews file. It stays empty unless a command shows reviews.
create table internal.filed_reviews (run_id integer, scenario varchar, trial bigint, review varchar);
