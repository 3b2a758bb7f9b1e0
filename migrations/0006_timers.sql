-- The events that `after` will fire.

create table statewall.timers (
  machine text collate "C",
  entity_id text collate "C",
  after text,
  state text not null,
  event text not null,
  due_at timestamptz not null,
  primary key (machine, entity_id, after)
);

create index timers_due on statewall.timers (due_at);

-- Cancels the timers of the state that an entity left, and starts those of the state that it entered.
create function statewall.reset_timers(definition jsonb, entry statewall.history) returns void
language plpgsql set enable_seqscan = off as $$
begin
  delete from statewall.timers t where t.machine = entry.machine and t.entity_id = entry.entity_id;
  insert into statewall.timers (machine, entity_id, after, state, event, due_at)
  select entry.machine, entry.entity_id, timer.after, entry.to_state, timer.event,
    entry.at + timer.milliseconds * interval '1 millisecond'
  from jsonb_to_recordset(definition #> array['states', entry.to_state, 'timers'])
    as timer (after text, event text, milliseconds bigint)
  -- An open batch of the baseline may hold a timer that the delete could not see.
  on conflict on constraint timers_pkey do update
  set state = excluded.state, event = excluded.event, due_at = excluded.due_at;
end $$;
