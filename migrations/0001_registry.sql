-- What is installed: migrations, machines, and the objects that each machine owns.

create table statewall.migrations (
  name text primary key,
  checksum text not null,
  previous text unique references statewall.migrations,
  applied_at timestamptz not null default now()
);

create function statewall.latest_migration() returns text
language sql stable as $$
  select m.name from statewall.migrations m
  where not exists (select from statewall.migrations later where later.previous = m.name)
$$;

create sequence statewall.history_seq;

create table statewall.machines (
  name text primary key,
  definition jsonb not null,
  -- Drawn before the triggers first ran, so that a baseline sorts before every later entry.
  baseline_seq bigint not null default nextval('statewall.history_seq'),
  removed_at timestamptz
);

-- Every definition that has been in force, from which point of history on.
create table statewall.definitions (
  machine text not null,
  seq bigint not null default nextval('statewall.history_seq'),
  definition jsonb not null,
  applied_at timestamptz not null default now(),
  -- Its entries keep the states' names of their time. This has today's name of each state that has moved since.
  names_now jsonb not null default '{}',
  -- If it only observed: each `edge_key` that it or a later definition declared, in the names of its time.
  declared_since jsonb not null default '{}',
  primary key (machine, seq)
);

-- Code that holds one of these versions of an event is older than the database, not ahead of it.
create table statewall.event_versions (
  machine text,
  event text,
  version text,
  migration text default statewall.latest_migration() references statewall.migrations on delete cascade,
  primary key (machine, event, version)
);

-- `fingerprint` is what the catalog said of an object when it was created.
create table statewall.objects (
  machine text,
  kind text,
  name text,
  statement text not null,
  fingerprint jsonb,
  position bigint generated always as identity,
  primary key (machine, kind, name)
);

create table statewall.shared_functions (
  signature text primary key,
  statement text not null,
  fingerprint jsonb not null
);

-- The config's grantTo.
create table statewall.client_roles (name text primary key);

-- Statewall's own schema, whatever its name.
create function statewall.home() returns regnamespace
language sql stable as $$
  select relnamespace::regnamespace from pg_catalog.pg_class where oid = 'statewall.objects'::regclass
$$;

create function statewall.definition_of(machine text) returns jsonb
language sql stable as $$
  select m.definition from statewall.machines m where m.name = machine
$$;

-- One row for each version. Of a version that came back, it is the first, which has seen every move since.
create function statewall.versions_of(machine text) returns setof statewall.definitions
language sql stable as $$
  select distinct on (d.definition ->> 'version') * from statewall.definitions d
  where d.machine = $1 order by d.definition ->> 'version', d.seq
$$;

create function statewall.has(list jsonb, item text) returns boolean
language sql immutable as $$
  select coalesce(jsonb_exists(list, item), false)
$$;

create function statewall.text_array(list jsonb) returns text[]
language sql immutable strict as $$
  select case when jsonb_typeof(list) = 'array' then array(select jsonb_array_elements_text(list)) end
$$;

-- "a", "b" or "c"
create function statewall.any_of(names text[]) returns text
language sql stable as $$
  select string_agg(
    case when place = 1 then '' when place = cardinality(names) then ' or ' else ', ' end || to_jsonb(name),
    '' order by place)
  from unnest(names) with ordinality as listed (name, place)
$$;

-- The names of a definition's states or events, in the order of declaration.
create function statewall.in_order(named jsonb) returns text[]
language sql immutable as $$
  select array(select key from jsonb_each(named) order by (value ->> 'position')::integer)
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
