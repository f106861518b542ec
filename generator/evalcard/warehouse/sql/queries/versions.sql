-- One row per version, in the order of their numbers.
-- Needs: version
select version from internal.versions order by id;
