-- One row per version, in the order of their numbers.
select version from internal.versions order by id;
