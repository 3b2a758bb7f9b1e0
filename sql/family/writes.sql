-- What the recording trigger does for a member of a family. In `observe` mode, a direct write is only judged.

create function statewall.is_observed(definition jsonb, via text) returns boolean
language sql immutable as $$
  select definition ->> 'mode' = 'observe' and coalesce(via, 'direct') = 'direct'
$$;

-- Comes before each transition is recorded. Whoever changes a child takes its parent's turn.
create function statewall.require_current_family(definition jsonb, entry statewall.history) returns void
language plpgsql as $$
begin
  if statewall.is_observed(definition, entry.via) then
    return;
  end if;
  perform statewall.require_whole_family(definition);
  if current_setting('transaction_isolation') <> 'read committed' then
    perform statewall.take_turns(array[statewall.turn_of(entry.machine, entry.entity_id)]);
  end if;
end $$;

-- The entry of the write at hand. A move that leaves the state alone has none, so this makes one up.
create function statewall.entry_at_hand(definition jsonb, id text, state text) returns statewall.history
language plpgsql as $$
declare
  entry statewall.history := statewall.last_entry(definition ->> 'name', id);
begin
  if (entry.transaction = pg_current_xact_id() and entry.at >= statement_timestamp()) is not true then
    entry := statewall.new_entry(definition, 'edit', id, state, state, statewall.current_intent(definition));
    entry.seq := null;
  end if;
  return entry;
end $$;

-- Whoever cannot see a parent may not give it a child, which could then roll it up.
create function statewall.refuse_hidden(definition jsonb, id text, from_state text, to_state text) returns void
language plpgsql as $$
declare
  intent constant statewall.intent := statewall.current_intent(definition);
begin
  if statewall.is_privileged(intent) is not true then
    perform statewall.refuse(definition,
      statewall.new_entry(definition, case when from_state is null then 'creation' else 'edit' end, id, from_state, to_state, intent), statewall.parent_not_found(definition));
  end if;
end $$;

-- A row that comes to another parent is judged as a new one of that parent is.
create function statewall.judge_joining(definition jsonb, id text, state text, "row" anyelement) returns void
language plpgsql as $$
declare
  via constant text := (statewall.entry_at_hand(definition, id, state)).via;
  entry constant statewall.history := statewall.new_entry(definition, 'edit', id, state, state, statewall.new_intent(via));
  verdict constant jsonb := coalesce(
    statewall.check_quarantine(entry.machine, id), statewall.check_parent_in(definition, definition #> '{create,parentIn}', "row"));
begin
  if verdict is null or via = 'repair' then
    return;
  elsif via <> 'direct' then
    perform statewall.refuse(definition, entry, verdict);
  end if;
  perform statewall.record(definition, entry, verdict, null, "row");
end $$;

-- A parent is rolled up once the statement has recorded all of its rows: closed after the first, it would refuse the
-- second. `parents` are those of the row before and after the write.
create function statewall.note_roll_ups(definition jsonb, id text, state text, parents jsonb[]) returns void
language plpgsql as $$
declare
  link constant jsonb := definition #> '{family,parent}';
  entry statewall.history;
  parent jsonb;
  noted tid;
begin
  -- A parent that is cascading looks at its children afterwards.
  if cardinality(parents) = 1 and statewall.family_context() #> array['cascading', link ->> 'machine'] = parents[1] -> 'id' then
    return;
  end if;
  entry := statewall.entry_at_hand(definition, id, state);
  if statewall.is_observed(definition, entry.via) or entry.via = 'import' then
    return;
  end if;
  perform statewall.require_whole_family(definition);
  foreach parent in array parents loop
    continue when not statewall.has(link -> 'rollsUpFrom', parent ->> 'state');
    insert into statewall.pending_roll_ups values (
      nullif(current_setting('statewall_call.pending', true), '')::tid,
      case when statewall.family_context() ->> 'later' = entry.machine then 0 else pg_trigger_depth() end, link ->> 'machine', parent ->> 'id', to_jsonb(entry))
    returning set_config('statewall_call.pending', ctid::text, true) into noted;
  end loop;
end $$;

-- Each parent once, for the last of its children. What an outer statement has noted stays for that.
create function statewall.roll_up_noted() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
  last tid := nullif(current_setting('statewall_call.pending', true), '');
  note statewall.pending_roll_ups;
  notes statewall.pending_roll_ups[];
  due record;
begin
  while last is not null loop
    delete from statewall.pending_roll_ups p where p.ctid = last and p.depth >= pg_trigger_depth() returning * into note;
    exit when not found;
    notes := notes || note;
    last := note.previous;
  end loop;
  if notes is null then
    return;
  end if;
  perform set_config('statewall_call.pending', coalesce(last::text, ''), true);
  for due in
    select n.machine, n.entity_id, array_agg(distinct n.cause ->> 'machine') as children, min(n.ordinality) as latest
    from unnest((select notes)) with ordinality n group by 1, 2 order by 1, 2
  loop
    perform statewall.roll_up(statewall.definition_of(due.machine), due.entity_id,
      jsonb_populate_record(null::statewall.history, notes[due.latest].cause), due.children);
  end loop;
end $$;

create function statewall.finish_roll_ups() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  if current_setting('statewall_call.pending', true) <> '' then
    perform statewall.roll_up_noted();
  end if;
  return null;
end $$;
