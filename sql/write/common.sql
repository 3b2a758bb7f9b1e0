-- The parts of the recording trigger's common case: one legal transition, by a compiled call or a direct write.

-- Whether no other write of this transaction can be out of order with the one at hand.
create function statewall.is_in_order() returns boolean
language sql stable as $$
  select pg_trigger_depth() <= 1 and current_setting('statewall_call.reordered', true) is distinct from 'true'
$$;

-- A route of the call's event among those of an edge, if the write is to the call's row.
create function statewall.route_of_call(routes jsonb, call jsonb, id text) returns jsonb
language sql immutable as $$
  select case when call ->> 'id' <> id then null when routes -> 0 -> 'event' = call -> 'event' then routes -> 0
    else jsonb_path_query_first(routes, '$[*] ? (@.event == $event)', call) end
$$;

-- As `judge_direct_write`, which an edge does not need if it has one route, and that is open.
create function statewall.route_of_write(definition jsonb, routes jsonb, from_state text, to_state text) returns jsonb
language sql as $$
  select case when routes -> 1 is null and case routes -> 0 ->> 'direct' when 'always' then true
    when 'judged' then current_setting(definition ->> 'judgedSetting')::jsonb -> (routes -> 0 ->> 'event') = routes -> 0 -> 'branch' end
  then routes -> 0 else statewall.judge_direct_write(definition, from_state, to_state) end
$$;

-- `call` is NULL for a direct write.
create function statewall.common_entry(definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb)
returns statewall.history language sql as $$
  select statewall.entry_of(definition, 'transition', id, from_state, to_state, route ->> 'event',
    case when call is not null then statewall.via_of(call) end, nullif(call -> 'actor', 'null'),
    case when call ? 'input' then statewall.kept_input(definition #> array['events', route ->> 'event', 'redact'], call -> 'input') end,
    nullif(call -> 'context', 'null'))
$$;
