-- Keeping rows and history true while a definition, or the table under it, changes.

-- A migration must see every row, also where policies bind the table's owner. The caller holds the
-- table's lock, and passes the result back to put things as they were.
create function statewall.force_row_security(relation regclass, forced boolean) returns boolean
language plpgsql as $$
declare
  earlier constant boolean := (select relforcerowsecurity from pg_class where oid = relation);
begin
  if earlier <> forced then
    execute format('alter table %s %s force row level security', relation, case when not forced then 'no' end);
  end if;
  return earlier;
end $$;

create function statewall.require_current_rows(relation regclass) returns void
language sql as $$
  select statewall.cannot_migrate(
    format('This change must see every row of %s, and a %s transaction may not.',
      relation, upper(current_setting('transaction_isolation'))),
    'Run it at READ COMMITTED.')
  where current_setting('transaction_isolation') in ('repeatable read', 'serializable')
$$;

create function statewall.has_column(relation regclass, name text) returns boolean
language sql stable as $$
  select exists (select from pg_attribute where attrelid = relation and attname = name and attnum > 0)
$$;

-- Differs if any id, or the value of this SQL for any id, does.
create function statewall.states_digest(definition jsonb, state_sql text) returns numeric
language plpgsql as $$
declare
  digest numeric;
begin
  execute format('select coalesce(sum(hashtextextended(jsonb_build_array(%s, %s)::text, 0)), 0) from %s as entity',
    definition #>> '{sql,id}', state_sql, definition ->> 'table')
  into digest;
  return digest;
end $$;

create function statewall.last_recorded_state(machine text, entity_id text) returns text
language sql stable set enable_seqscan = off set jit = off as $$
  select h.to_state from statewall.history h
  where h.machine = $1 and h.entity_id = $2 and h.outcome = 'applied' order by h.seq desc limit 1
$$;

-- Records the deletion of the entities that went while the machine was not watching, so that a new row
-- with the same id inherits no timer and no idempotency key.
create function statewall.end_lives(definition jsonb, of_all boolean) returns void
language plpgsql as $$
declare
  machine_name constant text := definition ->> 'name';
  entry statewall.history;
  ended text[];
begin
  for entry in execute format(
    $sql$select ending.* from (
      select distinct on (h.entity_id) h.entity_id, h.kind, h.to_state from statewall.history h
      where h.machine = $1 and h.outcome = 'applied' order by h.entity_id, h.seq desc
    ) last, statewall.new_entry($2, 'deletion', last.entity_id, last.to_state, null, statewall.new_intent('migration')) ending
    where last.kind <> 'deletion' and not exists (select from %s as entity where not $3 and (%s) collate "C" = last.entity_id)
    $sql$, definition ->> 'table', definition #>> '{sql,id}') using machine_name, definition, of_all
  loop
    insert into statewall.history values (entry.*);
    perform statewall.reset_timers(definition, entry);
    perform statewall.forget(machine_name, entry.entity_id);
    ended := ended || entry.entity_id;
  end loop;
  -- The key that created a row outlives a deletion, but here it would answer for another row.
  delete from statewall.idempotency_keys k
  where k.machine = machine_name and k.subject = '' and k.entity_id in (select unnest(ended));
end $$;

-- History knows an entity by its id, so a machine can follow its table and key through a rename, but no further.
create function statewall.verify_same_entities(earlier jsonb, definition jsonb) returns void
language plpgsql as $$
declare
  machine constant text := definition ->> 'name';
  relation constant regclass := definition ->> 'table';
  earlier_relation constant regclass := statewall.table_of(machine);
  fix constant text := 'Give the machine a new name. The history under the old name stays.';
begin
  if earlier_relation <> relation and statewall.is_guarded(machine, earlier_relation) then
    perform statewall.cannot_migrate(format('The machine %s cannot move to %s: its history is about the rows of %s.',
      to_jsonb(machine), relation, earlier_relation), fix);
  end if;
  if exists (
    select from unnest(statewall.text_array(earlier -> 'key'), statewall.text_array(definition -> 'key')) key (was, becomes)
    where was <> becomes and statewall.has_column(relation, was)
  ) then
    perform statewall.cannot_migrate(format('The machine %s cannot take the key %s: its history knows rows by %s.',
      to_jsonb(machine), definition -> 'key', earlier -> 'key'), fix);
  end if;
end $$;

-- Takes rows and history from the registered definition, if there is one, to this one.
create function statewall.carry_over(definition jsonb, moved jsonb, strays statewall.state_move[]) returns void
language plpgsql as $$
#variable_conflict use_variable
declare
  machine constant text := definition ->> 'name';
  relation constant regclass := definition ->> 'table';
  earlier constant jsonb := statewall.definition_of(machine);
  was_forced boolean;
begin
  if earlier is null then
    return;
  end if;
  was_forced := statewall.force_row_security(relation, false);
  if exists (select from statewall.machines m where m.name = machine and m.removed_at is not null) then
    perform statewall.end_lives(definition,
      of_all => (earlier -> 'table', earlier -> 'key') <> (definition -> 'table', definition -> 'key'));
  else
    perform statewall.verify_same_entities(earlier, definition);
    if not statewall.is_guarded(machine, relation) then
      perform statewall.end_lives(definition, of_all => false);
    end if;
    -- From here on, the machine's objects are looked for on the table under its new name.
    update statewall.machines m set definition = m.definition || jsonb_build_object('table', definition -> 'table')
    where m.name = machine;
    perform statewall.move_rows(earlier, definition, moved, strays);
  end if;
  perform statewall.force_row_security(relation, was_forced);
end $$;

-- Runs statements that a machine's triggers would block, such as ALTER COLUMN ... TYPE. The table is
-- locked throughout, and every row must come out with the id and the state that it had.
create function statewall.alter_table(relation regclass, statements text) returns void
language plpgsql as $$
#variable_conflict use_variable
declare
  machines constant text[] := array(
    select m.name from statewall.machines m where m.removed_at is null and statewall.table_of(m.name) = relation);
  digests jsonb := '{}';
  was_forced boolean;
  machine text;
  definition jsonb;
begin
  perform statewall.require_current_rows(relation);
  perform statewall.lock_table(relation);
  was_forced := statewall.force_row_security(relation, false);
  foreach machine in array machines loop
    definition := statewall.definition_of(machine);
    digests := digests || jsonb_build_object(machine, statewall.states_digest(definition, definition #>> '{sql,state}'));
    perform statewall.detach(machine);
  end loop;

  execute statements;

  set constraints all immediate;
  was_forced := statewall.force_row_security(relation, false) or was_forced;
  foreach machine in array machines loop
    definition := statewall.definition_of(machine);
    perform statewall.verify_machine(definition);
    if (digests ->> machine)::numeric <> statewall.states_digest(definition, definition #>> '{sql,state}') then
      perform statewall.cannot_migrate(
        format('These statements change ids or states of the machine %s, which history would not show.', to_jsonb(machine)),
        'Change only the type here. To store other values, change "value" in the definition and generate a migration.');
    end if;
    -- The functions too, so that open sessions drop the plans that they made for the old types.
    perform statewall.create_object(o) from statewall.objects o where o.machine = machine and o.kind = 'function';
    perform statewall.attach(machine);
  end loop;
  perform statewall.force_row_security(relation, was_forced);
end $$;
