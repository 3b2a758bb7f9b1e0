-- Messages that leave the database after the change that caused them has committed.

-- The time by which timers, leases, back-off and retention go.
create function statewall.clock() returns timestamptz
language sql as $$
  select clock_timestamp()
$$;

-- When to try again after so many failures: in a second, then twice as long each time, up to ten minutes.
create function statewall.next_try(failures integer) returns timestamptz
language sql as $$
  select statewall.clock() + least(2 ^ least(failures - 1, 10), 600) * interval '1 second'
$$;

-- It has no row-level policy, so no role in grantTo can read it.
create table statewall.outbox (
  id uuid not null default gen_random_uuid(),
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  seq bigint not null,
  position integer not null,
  topic text not null,
  payload jsonb not null,
  delivered_at timestamptz,
  failures integer not null default 0,
  retry_at timestamptz,
  last_error text,
  -- Not the id: an index on random values would slow every write down as the table grows.
  primary key (seq, position)
);

create index outbox_pending on statewall.outbox (machine, entity_id, seq, position) where delivered_at is null;
create index outbox_stuck on statewall.outbox (id) where delivered_at is null and failures > 0;
create index outbox_delivered on statewall.outbox (delivered_at) where delivered_at is not null;

-- A row's key, state and exposed columns. Bigint and numeric are strings, which no JSON reader rounds.
create function statewall.exposed(definition jsonb, "row" anyelement) returns jsonb
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
  columns constant jsonb := to_jsonb("row");
begin
  return (
    select jsonb_object_agg(a.attname, case
      when coalesce(nullif(t.typbasetype, 0), t.oid) in ('bigint'::regtype, 'numeric'::regtype)
        then to_jsonb(columns ->> a.attname)
      when t.typelem in ('bigint'::regtype, 'numeric'::regtype)
        then regexp_replace(columns ->> a.attname, '[-0-9.]*[0-9]', E'"\\&"', 'g')::jsonb
      else columns -> a.attname end)
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    where a.attrelid = (select typrelid from pg_type where oid = pg_typeof("row"))
      and statewall.has(definition -> 'exposed', a.attname));
end $$;

create function statewall.emit(entry statewall.history, topics jsonb, data jsonb) returns void
language plpgsql as $$
begin
  insert into statewall.outbox (machine, entity_id, seq, position, topic, payload)
  select entry.machine, entry.entity_id, entry.seq, place, name, jsonb_build_object(
    'event', entry.event, 'from', entry.from_state, 'to', entry.to_state, 'via', entry.via,
    'actor', entry.actor, 'at', entry.at, 'data', data)
  from jsonb_array_elements_text(topics) with ordinality as listed (name, place);
end $$;
