-- Reading one entity's entries, with the caller's rights.

-- The entries that say which state an entity is in. Those from before the machine was last added are void.
create function statewall.state_entries(machine text, since bigint) returns setof statewall.history
language sql stable as $$
  select * from statewall.history h
  where h.machine = $1 and h.seq >= $2 and h.outcome = 'applied' and h.kind not in ('quarantine', 'release')
$$;

-- The last entry, or the last before `before`, that says which state an entity is in.
create function statewall.last_entry(machine text, entity_id text, since bigint default 0, before bigint default null)
returns statewall.history language sql stable set enable_seqscan = off set jit = off as $$
  select * from statewall.state_entries($1, $3) h
  where h.entity_id = $2 and h.seq < coalesce($4, 9223372036854775807) order by h.seq desc limit 1
$$;

create function statewall.show_entry(entry statewall.history) returns jsonb
language sql stable as $$
  select to_jsonb(entry) || jsonb_build_object('seq', entry.seq::text) where entry.seq is not null
$$;

-- A sequential scan, planned while the table was small, would stay cached as it grows.
create function statewall.entries_since(machine text, entity_id text, seq bigint) returns setof statewall.history
language plpgsql stable set enable_seqscan = off set jit = off as $$
begin
  return query select * from statewall.history h where h.machine = $1 and h.entity_id = $2 and h.seq > $3 order by h.seq;
end $$;

-- Within a scope there is history only for a row that is in it now, and only for its present life.
create function statewall.entity_history(machine text, id text, options jsonb default '{}')
returns setof statewall.history language plpgsql as $$
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  if statewall.installed_definition(machine) is not null then
    id := statewall.id_as_stored(machine, id);
  end if;
  if nullif(options -> 'scope', 'null') is null then
    return query select * from statewall.entries_since(machine, id, 0);
  else
    return query select entry.* from statewall.find_entity(machine, id, options -> 'scope') stored,
      statewall.entries_since(machine, stored.id, statewall.last_deletion(machine, stored.id)) entry;
  end if;
end $$;
