-- Checking a call's input, and reading a part of it as the type of the column that it meets.

create function statewall.has_type(value jsonb, type text) returns boolean
language plpgsql stable as $$
begin
  if type like '%[]' and jsonb_typeof(value) = 'array' then
    return not exists (
      select from jsonb_array_elements(value) item where item <> 'null' and not statewall.has_type(item, left(type, -2)));
  end if;
  return case type
    when 'json' then true
    when 'unknown' then true
    when 'integer' then value #>> '{}' ~ '^-{0,1}[0-9]+$' -- A bigint travels as a string.
    when 'text' then jsonb_typeof(value) = 'string'
    when 'date' then value #>> '{}' ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$'
    when 'timestamp' then value #>> '{}' ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}'
    else jsonb_typeof(value) = type end;
end $$;

create function statewall.check_input(fields jsonb, input jsonb) returns jsonb
language plpgsql stable as $$
declare
  field jsonb;
  value jsonb;
begin
  if fields is null then
    return case when input <> '{}' then statewall.verdict('invalid_input', false, 'this event takes no input.') end;
  end if;
  for place in 0 .. jsonb_array_length(fields) - 1 loop
    field := fields -> place;
    value := input -> (field ->> 'name');
    if not (case
      when value is null then field -> 'optional' = 'true'
      when value = 'null' then field -> 'nullable' = 'true'
      else statewall.has_type(value, field ->> 'type') end)
    then
      return statewall.verdict('invalid_input', false, format('the input %s %s.', field -> 'name',
        case when value is null then 'is missing' else 'must be of type ' || (field ->> 'type') end),
        array[field ->> 'name']);
    end if;
  end loop;
  return null;
end $$;

-- Code that is older than an input field does not send it. This fills in the field's default, as newer code does.
create function statewall.with_fallbacks(fields jsonb, options jsonb) returns jsonb
language sql as $$
  select case when count(*) = 0 then options else coalesce(nullif(options, 'null'), '{}') || jsonb_build_object(
    'input', coalesce(nullif(options -> 'input', 'null'), '{}') || jsonb_object_agg(name, case fallback ->> 'kind'
      when 'now' then to_jsonb(to_char(now() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
      when 'uuid' then to_jsonb(gen_random_uuid()) else fallback -> 'value' end),
    'defaulted', coalesce(nullif(options -> 'defaulted', 'null'), '[]') || jsonb_agg(name)) end
  from jsonb_to_recordset(fields) as field (name text, fallback jsonb)
  where fallback is not null and options #> array['input', name] is null
$$;

-- Reads text as the type of a column, so that an id or an input can meet a uuid, an enum or a number.
create function statewall.as_type_of(sample anyelement, value text) returns anyelement
language plpgsql stable as $$
begin
  return value;
end $$;

create function statewall.as_type_of_or_null(sample anyelement, value text) returns anyelement
language plpgsql stable as $$
begin
  return statewall.as_type_of(sample, value);
exception when data_exception then
  return null;
end $$;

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
