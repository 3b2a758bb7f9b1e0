-- Judging writes that took place, for the scan, the report and replay.

-- The code with which a definition would refuse a write, or NULL. `event` is NULL for a direct write. Conditions
-- and frozen columns need the row as it was, so they are not judged.
create function statewall.judge_past_write(definition jsonb, kind text, from_state text, to_state text, event text)
returns text language sql immutable as $$
  select case
    when kind = 'creation' then case when not statewall.has(definition -> 'initial', to_state) then 'illegal_transition' end
    when kind = 'deletion' then case when definition -> 'deletable' is not null
      and not statewall.has(definition -> 'deletable', from_state) then 'constraint_violated' end
    when event is null and from_state = to_state then null -- Two states that have since become one.
    when (definition #> array['edges', from_state, to_state]
      @> jsonb_build_array(jsonb_strip_nulls(jsonb_build_object('event', event)))) is not true then 'illegal_transition'
    when event is null and not definition #> array['edges', from_state, to_state] @? '$[*] ? (@.direct != "never")' then 'forbidden'
  end
$$;

-- Today's name of a state, by a past definition's `names_now`.
create function statewall.name_now(names_now jsonb, state text) returns text
language sql immutable as $$
  select coalesce(names_now ->> state, state)
$$;

-- Whether a write that `observe` let through is no flaw now: a definition has had its edge since, or the write
-- corrected a value that is no state.
create function statewall.is_excused(entry statewall.history) returns boolean
language sql stable set enable_seqscan = on set jit = off as $$
  select entry.kind = 'transition' and own.definition #> array['states', entry.from_state] is null
    and statewall.definition_of(entry.machine) #> array['states', statewall.name_now(own.names_now, entry.from_state)] is null
    or exists (
      select from statewall.definitions later,
        jsonb_object_keys(later.definition -> 'states') source, jsonb_object_keys(later.definition -> 'states') target
      where later.machine = own.machine and later.seq >= own.seq
        and (entry.kind = 'creation' or statewall.name_now(later.names_now, source) = statewall.name_now(own.names_now, entry.from_state))
        and statewall.name_now(later.names_now, target) = statewall.name_now(own.names_now, entry.to_state)
        and statewall.judge_past_write(later.definition, entry.kind, source, target, null) is distinct from 'illegal_transition')
  from statewall.definitions own
  where own.machine = entry.machine and own.definition ->> 'version' = entry.definition_version order by own.seq limit 1
$$;

-- Where an entity's history ends, and its last flaw. A deletion or a repair settles the flaws before it.
-- `graphs` has each version of the definition.
create function statewall.trace(machine text, entity_id text, since bigint, graphs jsonb, baselined boolean)
returns table (kind text, state text, flaw text) language sql stable as $$
  select min(kind) filter (where is_last), min(to_state) filter (where is_last),
    case when max(seq) filter (where flaw is not null) >= coalesce(max(seq) filter (where settles), 0)
      then (array_agg(format('entry %s %s', seq, flaw) order by seq desc) filter (where flaw is not null))[1] end
  from (
    select h.seq, h.kind, h.to_state, lead(h.seq) over path is null as is_last,
      h.kind = 'deletion' or h.via = 'repair' as settles,
      case
        when h.kind in ('deletion', 'baseline') then null
        when h.violation and (h.code = 'illegal_transition' and statewall.is_excused(h)) is not true
          then format('is an illegal write that was let through (%s)', rtrim(h.message, '.'))
        when h.via = 'repair' then null
        when h.kind = 'creation' then case
          when lag(h.kind) over path <> 'deletion' then 'creates it again, with no deletion before'
          when is_illegal then format('creates it as %s, which was no initial state', statewall.show_state(h.to_state)) end
        when lag(h.kind) over path is null and not baselined then null
        when coalesce(lag(h.kind) over path, 'deletion') = 'deletion' then 'changes a row whose creation is not recorded'
        when lag(h.to_state) over path is distinct from h.from_state then format(
          'starts from %s, but the entry before it ends at %s',
          statewall.show_state(h.from_state), statewall.show_state(lag(h.to_state) over path))
        when is_illegal then format('goes from %s to %s, where no event led',
          statewall.show_state(h.from_state), statewall.show_state(h.to_state))
      end as flaw
    from statewall.state_entries($1, $3) h, lateral (
      select not h.violation and h.via not in ('import', 'migration', 'transfer')
        and statewall.judge_past_write(graphs -> h.definition_version, h.kind, h.from_state, h.to_state, h.event) = 'illegal_transition'
    ) judged (is_illegal)
    where h.entity_id = $2
    window path as (order by h.seq)
  ) judged
$$;
