-- How a judged write ends: as a refusal, or as an entry with its messages and timers.

create function statewall.refusal_message(entry statewall.history, reason text) returns text
language sql stable as $$
  select format('Cannot %s: %s', case entry.kind
    when 'creation' then format('insert %s %s as %s', entry.machine, entry.entity_id, statewall.show_state(entry.to_state))
    when 'transition' then format('change %s %s from %s to %s', entry.machine, entry.entity_id,
      statewall.show_state(entry.from_state), statewall.show_state(entry.to_state))
    else format('%s %s %s while it is %s', case entry.kind when 'deletion' then 'delete' else 'edit' end,
      entry.machine, entry.entity_id, statewall.show_state(entry.from_state))
  end, reason)
$$;

create function statewall.refuse(definition jsonb, entry statewall.history, verdict jsonb) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  exits constant jsonb := definition #> array['edges', entry.from_state];
begin
  raise sqlstate 'SW001' using
    message = statewall.refusal_message(entry, verdict ->> 'reason'),
    detail = verdict || statewall.note_refusal(entry, verdict) || jsonb_build_object(
      'machine', entry.machine, 'id', entry.entity_id, 'from', entry.from_state, 'to', entry.to_state,
      'allowed', case when entry.kind = 'creation' then statewall.text_array(definition -> 'initial') else array(
        select name from unnest(statewall.in_order(definition -> 'states')) name where exits -> name is not null) end,
      'events', array(
        select name from unnest(statewall.in_order(definition -> 'events')) name
        where name in (select jsonb_path_query(exits, '$.*[*].event') #>> '{}')));
end $$;

-- Writes the entry with its messages and timers. With a verdict it refuses the write instead, unless
-- the machine only observes.
create function statewall.record(
  definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, "row" anyelement
) returns void language plpgsql as $$
declare
  drawn constant bigint := entry.seq;
begin
  if verdict is not null then
    if definition ->> 'mode' <> 'observe' or verdict ->> 'code' = 'quarantined' then
      perform statewall.refuse(definition, entry, verdict);
    end if;
    entry.violation := true;
    entry.code := verdict ->> 'code';
    entry.message := statewall.refusal_message(entry, verdict ->> 'reason');
    entry.failed := statewall.text_array(verdict -> 'failed');
    perform statewall.tally(entry.machine, 'observed violations', entry.seq);
  end if;
  if pg_trigger_depth() > 1 or current_setting('statewall_call.overtaken', true) = 'true' then
    entry := statewall.in_its_place(entry);
  end if;
  insert into statewall.history values (entry.*);
  if topics <> '[]' then
    perform statewall.emit(entry, topics, statewall.exposed(definition, "row"));
  end if;
  -- An entry that overtook another sets the timers for both.
  if entry.seq > drawn or entry.seq = drawn and entry.from_state is distinct from entry.to_state
    and jsonb_exists_any(definition -> 'timed', array[entry.from_state, entry.to_state])
  then
    perform statewall.reset_timers(definition, entry);
  end if;
end $$;
