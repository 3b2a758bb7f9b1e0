-- Keeping each stored definition's `names_now` and `declared_since` up to date, so that old entries can be read today.

-- A creation is an edge from NULL.
create function statewall.edge_key(from_state text, to_state text) returns text
language sql stable as $$
  select jsonb_build_array(from_state, to_state)::text
$$;

-- The edges of a definition, with its states called as they were before `names_now`.
create function statewall.edges_as_named(definition jsonb, names_now jsonb) returns jsonb
language sql stable as $$
  with names (earlier, now) as (
    select key, value from jsonb_each_text(names_now)
    union all
    select name, name from jsonb_object_keys(definition -> 'states') name where names_now -> name is null
  )
  select coalesce(jsonb_object_agg(key, true), '{}') from (
    select statewall.edge_key(null, earlier) from names where statewall.has(definition -> 'initial', now)
    union all
    -- Between two states that have been merged, a write changes nothing.
    select statewall.edge_key(source.earlier, target.earlier) from names source, names target
    where definition #> array['edges', source.now, target.now] is not null
      or source.now = target.now and source.earlier <> target.earlier
  ) edges (key)
$$;

create function statewall.add_definition(definition jsonb, moved jsonb) returns void
language sql as $$
  update statewall.definitions d set names_now = moved || coalesce(
    (select jsonb_object_agg(key, coalesce(moved ->> value, value)) from jsonb_each_text(d.names_now)), '{}')
  where d.machine = $1 ->> 'name' and moved <> '{}';
  -- A version can come back, as when a migration is undone. Its names are then today's again.
  update statewall.definitions d set names_now = '{}'
  where d.machine = $1 ->> 'name' and d.definition -> 'version' = $1 -> 'version';
  insert into statewall.definitions (machine, definition) values ($1 ->> 'name', $1);
  update statewall.definitions d set declared_since = d.declared_since || statewall.edges_as_named($1, d.names_now)
  where d.machine = $1 ->> 'name' and d.definition ->> 'mode' = 'observe';
$$;
