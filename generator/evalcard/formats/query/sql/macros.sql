-- What the shipped queries share. A value that is absent or of another type gives null, or an empty list.

create macro items(value) as coalesce(json_extract(value, '$[*]'), []);

-- One row per object of a JSON array, with its position.
create macro records(text) as table
select unnest(docs) as doc, generate_subscripts(docs, 1) as position
from (select items(text::json) as docs);

create macro number(value) as case
    when json_type(value) in ('BOOLEAN', 'BIGINT', 'UBIGINT', 'DOUBLE') and isfinite(try_cast(value as double))
    then try_cast(value as double)
end;

-- The numbers in an object, as a list of {key, value}.
create macro numbers(object) as [
    {'key': name, 'value': number(try_cast(object as map(varchar, json))[name])}
    for name in coalesce(json_keys(object), [])
    if number(try_cast(object as map(varchar, json))[name]) is not null
];

-- A list of {key, value} as a map. Of two entries with one key, the first is kept.
create macro as_map(entries) as map_from_entries(
    list_filter(entries, lambda entry, place: list_position([other.key for other in entries], entry.key) = place)
);

create macro present(list) as list_filter(list, lambda item: item is not null);

create macro digest(value) as left(sha256(value::varchar), 8);

-- Notes that start in these ways give answers away, and are published only where answers are.
create macro target_note(expected) as '[target] ' || (expected ->> '$');
create macro reason_note(scorer, reason) as '[reason from ' || scorer || '] ' || reason;
