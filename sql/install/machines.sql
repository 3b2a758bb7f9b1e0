-- Putting a definition in force, and taking it away. Only the owner of Statewall's schema has the rights for it.

-- What has to read a table comes before its lock. A migration of several machines calls this for each of them
-- before it locks any. `moved` says where the rows of states that no longer exist go: {"old": "new"}.
create function statewall.prepare_machine(definition jsonb, moved jsonb default '{}') returns jsonb
language plpgsql as $$
declare
  setting constant text := 'statewall_call.prepared_' || (definition ->> 'version');
begin
  return coalesce(nullif(current_setting(setting, true), ''), set_config(setting, jsonb_build_object(
    'checked', statewall.check_existing_rows(definition, moved),
    'strays', statewall.moves_in_use(definition, statewall.stray_moves(definition)))::text, true));
end $$;

create function statewall.register_machine(definition jsonb, moved jsonb default '{}') returns void
language plpgsql as $$
#variable_conflict use_variable
declare
  machine constant text := definition ->> 'name';
  earlier constant jsonb := statewall.definition_of(machine);
  strays constant statewall.state_move[] := statewall.stray_moves(definition);
  prepared constant jsonb := statewall.prepare_machine(definition, moved);
begin
  perform set_config('statewall_call.prepared_' || (definition ->> 'version'), '', true);
  perform set_config('statewall_call.checked_machine', case when prepared -> 'checked' = 'true' then machine else '' end, true);
  -- No transaction may run half under the old rules and half under the new.
  perform statewall.lock_tables(definition ->> 'table');
  perform statewall.verify_machine(definition);
  perform statewall.verify_new_key(definition);
  perform statewall.carry_over(definition, moved,
    array(select move from jsonb_populate_recordset(null::statewall.state_move, prepared -> 'strays') move));

  perform statewall.add_definition(definition,
    moved || coalesce((select jsonb_object_agg(from_state, to_state) from unnest(strays)), '{}'));
  perform statewall.follow_tenant(earlier, definition);
end $$;

-- Enters a definition in the registry.
create function statewall.add_definition(definition jsonb, moved jsonb) returns void
language sql as $$
  insert into statewall.machines as m (name, definition) values ($1 ->> 'name', $1)
  on conflict (name) do update set
    definition = excluded.definition,
    baseline_seq = case when m.removed_at is null then m.baseline_seq else excluded.baseline_seq end,
    removed_at = null;
  select statewall.start_baseline($1 ->> 'name');
  update statewall.definitions d set names_now = moved || coalesce(
    (select jsonb_object_agg(key, coalesce(moved ->> value, value)) from jsonb_each_text(d.names_now)), '{}')
  where d.machine = $1 ->> 'name' and moved <> '{}';
  -- A version can come back, as when a migration is undone. Its names are then today's again.
  update statewall.definitions d set names_now = '{}'
  where d.machine = $1 ->> 'name' and d.definition -> 'version' = $1 -> 'version';
  insert into statewall.definitions (machine, definition) values ($1 ->> 'name', $1);
  insert into statewall.event_versions
  select $1 ->> 'name', key, value ->> 'version', statewall.latest_migration() from jsonb_each($1 -> 'events')
  on conflict do nothing;
$$;

-- History stays.
create function statewall.remove_machine(machine text) returns void
language sql as $$
  select statewall.lock_tables(statewall.definition_of($1) ->> 'table');
  select statewall.uninstall($1, o.kind, o.name) from statewall.objects o where o.machine = $1;
  delete from statewall.timers t where t.machine = $1;
  update statewall.machines m set removed_at = now() where m.name = $1;
$$;
