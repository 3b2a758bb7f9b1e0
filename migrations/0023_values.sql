-- Reading a part of a call as the type of the column that it meets. `sample` is a NULL of that type.

-- A JSON column takes the value as it is, so a string stays a string.
create function statewall.read_as(sample anyelement, value jsonb) returns anyelement
language plpgsql stable as $$
begin
  if pg_typeof(sample) in ('json'::regtype, 'jsonb'::regtype) then
    return nullif(value, 'null')::text;
  elsif jsonb_typeof(value) = 'array' and pg_typeof(sample)::text like '%[]' then
    return statewall.text_array(value)::text;
  elsif pg_typeof(sample) in ('timestamp'::regtype, 'date'::regtype) and value #>> '{}' ~ 'T.*[Z+-]' then
    return (value #>> '{}')::timestamptz; -- In the session's zone, like now(). Read directly, its own is dropped.
  end if;
  return value #>> '{}';
end $$;

create function statewall.read_as_or_null(sample anyelement, value jsonb) returns anyelement
language plpgsql stable as $$
begin
  return statewall.read_as(sample, value);
exception when data_exception then
  return null;
end $$;
