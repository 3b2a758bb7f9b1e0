-- Starting and cancelling the timers of `after`.

-- Cancels the timers of the state that an entity left, and starts those of the state that it entered.
create function statewall.reset_timers(definition jsonb, entry statewall.history) returns void
language plpgsql set enable_seqscan = off set jit = off as $$
begin
  delete from statewall.timers t where t.machine = entry.machine and t.entity_id = entry.entity_id;
  insert into statewall.timers (machine, entity_id, after, state, event, due_at)
  select entry.machine, entry.entity_id, timer.after, entry.to_state, timer.event,
    statewall.clock() + timer.milliseconds * interval '1 millisecond'
  from jsonb_to_recordset(definition #> array['states', entry.to_state, 'timers'])
    as timer (after text, event text, milliseconds bigint)
  -- An open batch of the baseline may hold a timer that the delete could not see.
  on conflict on constraint timers_pkey do update
  set state = excluded.state, event = excluded.event, due_at = excluded.due_at;
end $$;

-- When an entity came into its present state, or NULL if history does not say. A rename is no arrival.
create function statewall.entered_at(machine text, entity_id text) returns timestamptz
language plpgsql stable set enable_seqscan = off set jit = off as $$
begin
  return (
    select h.at from statewall.history h
    where h.machine = $1 and h.entity_id = $2 and h.outcome = 'applied' and h.from_state is distinct from h.to_state
      and h.seq >= (select m.baseline_seq from statewall.machines m where m.name = $1)
      and (h.via <> 'migration' or (
        select d.definition #> array['states', h.to_state] is not null from statewall.definitions d
        where d.machine = $1 and d.seq < h.seq order by d.seq desc limit 1))
    order by h.seq desc limit 1);
end $$;

-- Gives the rows in one state the timers that it has now, counted from when each row came into it.
create function statewall.retime_state(definition jsonb, state text) returns void
language plpgsql as $$
begin
  execute format($sql$
    with wanted as (
      select * from jsonb_to_recordset($3) as timer (after text, event text, milliseconds bigint)
    ), removed as (
      delete from statewall.timers t
      where t.machine = $1 and t.state = $2 and (t.after, t.event) not in (select after, event from wanted)
      returning t.entity_id, t.event, t.due_at
    ), fired as (
      select entity_id, event from removed group by 1, 2 having bool_or(due_at is null)
    )
    insert into statewall.timers (machine, entity_id, after, state, event, due_at)
    select $1, present.id, wanted.after, $2, wanted.event, case when fired.event is null then
      coalesce(statewall.entered_at($1, present.id), statewall.clock()) + wanted.milliseconds * interval '1 millisecond' end
    from (select %s, %s from %s as entity) as present (id, state) cross join wanted
    left join fired on fired.entity_id = present.id collate "C" and fired.event = wanted.event
    where present.state = $2 and present.id is not null
    on conflict do nothing$sql$, definition #>> '{sql,id}', definition #>> '{sql,state}', definition ->> 'table')
  using definition ->> 'name', state, definition #> array['states', state, 'timers'];
end $$;

-- The last step of a machine's migration, while its table is locked. It reads rows only if an `after` changed.
create function statewall.follow_timers(machine text) returns void
language plpgsql as $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  relation constant regclass := definition ->> 'table';
  earlier constant jsonb := (
    select d.definition from statewall.definitions d where d.machine = $1 order by d.seq desc offset 1 limit 1);
  -- A new state may have rows: those that held its value already, or those of a renamed state, with its timers.
  changed constant text[] := array(
    select state.key from jsonb_each(definition -> 'states') state
    where coalesce(state.value -> 'timers' <> earlier #> array['states', state.key, 'timers'], state.value -> 'timers' <> '[]' or exists (
      select from jsonb_each(earlier -> 'states') gone
      where definition #> array['states', gone.key] is null and gone.value -> 'timers' <> '[]')));
  was_forced boolean;
begin
  if changed <> '{}' then
    perform statewall.require_current_rows(relation);
    was_forced := statewall.force_row_security(relation, false);
    perform statewall.retime_state(definition, state) from unnest(changed) state;
    perform statewall.force_row_security(relation, was_forced);
  end if;
end $$;
