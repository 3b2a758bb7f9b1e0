-- How a call ends: why it was rejected, and what is allowed instead.

create function statewall.reachable(definition jsonb, state text) returns text[]
language sql immutable as $$
  with recursive reached (name) as (
    select state
    union
    select next from reached, jsonb_object_keys(definition #> array['edges', name]) next
  )
  select array_agg(name) from reached
$$;

-- The verdict when no branch of an event was taken: `failed` is empty if none leaves this state.
create function statewall.no_branch(definition jsonb, event text, state text, failed text[]) returns jsonb
language plpgsql stable as $$
declare
  branches constant jsonb := definition #> array['events', event, 'branches'];
  sources text[];
begin
  if failed <> '{}' then
    return (
      select statewall.verdict('precondition_failed', true,
        string_agg(message, ' ' order by array_position(failed, name)),
        array_agg(name order by array_position(failed, name)))
      from (
        select distinct on (rule.name) rule.name, rule.message
        from jsonb_array_elements(branches) with ordinality as listed (branch, place),
          jsonb_to_recordset(branch -> 'when') as rule (name text, message text)
        where statewall.has(branch -> 'from', state) and rule.name = any (failed)
        order by rule.name, place) rules);
  end if;
  sources := array(
    select name from unnest(statewall.in_order(definition -> 'states')) name
    where branches @> jsonb_build_array(jsonb_build_object('from', array[name])));
  return statewall.verdict('illegal_transition', sources && statewall.reachable(definition, state),
    format('it is %s, and %s needs %s.', statewall.show_state(state), event, statewall.any_of(sources)));
end $$;

-- Each event, open or closed for this caller. Conditions on input and guards cannot be judged here.
create function statewall.event_statuses(definition jsonb, attempt statewall.attempt, "row" anyelement)
returns table (event text, status jsonb) language plpgsql as $$
declare
  closed constant jsonb := coalesce(
    statewall.check_quarantine(attempt.machine, attempt.id),
    statewall.check_lease(attempt.machine, attempt.id, attempt.options ->> 'lease'));
  verdict jsonb;
begin
  foreach event in array statewall.in_order(definition -> 'events') loop
    attempt.event := event;
    verdict := coalesce(statewall.check_actor(definition #> array['events', event, 'actors'], attempt.actor), closed);
    if verdict is null then
      begin
        execute format('select statewall.%I($1, $2, $3, $4, null)', definition #>> '{functions,check}')
        into verdict using "row", attempt.state, event, attempt.actor;
      exception when data_exception or insufficient_privilege or raise_exception or cardinality_violation then
        -- A fault in one event's condition must not spoil the answer about another event.
        verdict := statewall.verdict('precondition_failed', false, 'its conditions could not be evaluated.');
      end;
    end if;
    status := case when verdict -> 'code' is null
      then jsonb_build_object('open', true, 'to', verdict -> 'to', 'needsApproval', verdict -> 'needsApproval')
      else jsonb_build_object('open', false, 'code', verdict -> 'code', 'failed', verdict -> 'failed',
        'message', statewall.headline(attempt, verdict ->> 'reason')) end;
    return next;
  end loop;
end $$;

-- Turns a verdict into the call's result, and logs it if it is a rejection.
create function statewall.close_attempt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement)
returns jsonb language plpgsql as $$
declare
  preview constant boolean := coalesce(attempt.options -> 'preview' = 'true', false);
  allowed text[] := '{}';
  rejection jsonb;
  copy jsonb;
begin
  perform statewall.restore_lock_timeout(attempt);
  if attempt.options -> 'receipt' is not null and not preview then
    perform statewall.write_receipt(definition, attempt, verdict, "row");
  end if;
  if verdict -> 'code' is null then
    if verdict @> '{"changed": false, "replayed": false}' and attempt.key is not null and not preview then
      perform statewall.remember_unchanged(attempt.machine, attempt.id, attempt.key, statewall.request_digest(attempt),
        verdict || jsonb_build_object('row', to_jsonb("row")));
    end if;
    return verdict - 'row';
  end if;

  if attempt.version is not null then
    allowed := array(
      select event from statewall.event_statuses(definition, attempt, "row")
      where status -> 'open' = 'true' and not (event = attempt.event
        and verdict ->> 'code' in ('precondition_failed', 'approval_required', 'approval_denied', 'constraint_violated')));
  end if;
  rejection := verdict - 'reason' || jsonb_build_object(
    'ok', false, 'state', attempt.state, 'allowed', allowed,
    'message', statewall.headline(attempt, verdict ->> 'reason') || case
      when allowed <> '{}' then format(' Allowed now: %s.', array_to_string(allowed, ', '))
      else '' end);
  if preview then
    return rejection;
  end if;
  if verdict ->> 'code' = 'invalid_input' then -- It may be huge, or hold a secret under a misspelt name.
    attempt.input := '{}';
  end if;
  copy := statewall.log_rejection(attempt.machine, attempt.id, statewall.intent_of(definition, attempt), rejection);
  return case when attempt.options -> 'logCopy' = 'true' then rejection || jsonb_build_object('logCopy', copy)
    else rejection end;
end $$;
