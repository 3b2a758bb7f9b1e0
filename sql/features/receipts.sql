-- One receipt for each tool call. History holds changes and rejections; this also has replays and reads.

create policy visible_rows on statewall.receipts for select using (statewall.can_read(machine, entity_id, seq));

-- `options` has the call's actor, context and arguments, and `met` what came of it.
create function statewall.log_receipt(machine text, entity_id text, options jsonb, met jsonb) returns void
language sql security definer set search_path = pg_catalog, pg_temp as $$
  insert into statewall.receipts values (
    nextval('statewall.history_seq'), clock_timestamp(), machine, left(coalesce(entity_id, ''), 500),
    options #>> '{context,runId}', statewall.caller(),
    jsonb_strip_nulls(jsonb_build_object(
      'tool', options #> '{context,tool}', 'callId', options #> '{context,callId}', 'actor', options -> 'actor',
      'approval', options #> '{context,approval}', 'bodyRan', options #> '{context,bodyRan}',
      'bodySucceeded', options #> '{context,bodySucceeded}', 'providerKey', options #> '{context,providerKey}'))
      || jsonb_build_object('arguments', options #> '{receipt,arguments}') || met)
$$;

-- The named rules that a call is known to have passed. Which branch it took is not known here, so of
-- those that it may have taken, only the conditions that they share count.
create function statewall.rules_passed(definition jsonb, attempt statewall.attempt, verdict jsonb) returns text[]
language plpgsql stable as $$
declare
  event constant jsonb := definition #> array['events', attempt.event];
  code constant text := verdict ->> 'code';
  failed constant text[] := coalesce(statewall.text_array(verdict -> 'failed'), '{}');
  guards text[] := array(
    select substr(step, 7) from unnest(statewall.text_array(event -> 'steps')) step where starts_with(step, 'guard '));
  conditions text[];
begin
  if code not in ('precondition_failed', 'approval_required', 'approval_denied', 'constraint_violated')
    or verdict -> 'replayed' = 'true' or verdict -> 'changed' = 'false'
  then
    return '{}';
  end if;
  if code = 'precondition_failed' then
    guards := case when attempt.options -> 'refusal' is null then '{}'
      else guards[: coalesce(array_position(guards, failed[1]) - 1, cardinality(guards))] end;
  end if;
  with possible as (
    select branch from jsonb_array_elements(event -> 'branches') branch
    where statewall.has(branch -> 'from', attempt.state) and (branch -> 'to' = verdict -> 'to') is not false
  )
  select array_agg(name order by place) into conditions from (
    select rule ->> 'name' as name, min(place) as place
    from possible, jsonb_array_elements(branch -> 'when') with ordinality as listed (rule, place)
    group by 1 having count(*) >= (select count(*) from possible)) shared
  where name <> all (failed);
  return coalesce(conditions, '{}') || guards;
end $$;

-- Each column that a call changed, with its values only if it is exposed.
create function statewall.changes(definition jsonb, id text, before anyelement) returns jsonb
language sql as $$
  select coalesce(jsonb_agg(jsonb_build_object('column', name) || case when shown_before -> name is null then '{}'
    else jsonb_build_object('from', shown_before -> name, 'to', after.shown -> name) end order by name collate "C"), '[]')
  from statewall.find_entity(definition ->> 'name', $2) after, statewall.exposed(definition, before) shown_before,
    jsonb_each(to_jsonb(before)) was (name, value)
  where was.value <> after."row" -> name
$$;

-- Runs in the statement that applies or rejects a tool's call. `row` is the row that the call met.
create function statewall.write_receipt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement)
returns void language plpgsql as $$
declare
  outcome constant text := case
    when verdict -> 'code' is not null then 'rejected'
    when verdict -> 'replayed' = 'true' then 'replayed'
    when verdict -> 'changed' = 'false' then 'ignored'
    when verdict -> 'changed' = 'true' and verdict -> 'paused' is null then 'applied' end;
begin
  if outcome is not null then
    perform statewall.log_receipt(attempt.machine, attempt.id, attempt.options, jsonb_build_object(
      'event', attempt.event, 'outcome', outcome, 'code', verdict -> 'code', 'approvalId', verdict -> 'approvalId',
      'state', attempt.state, 'version', attempt.version, 'to', verdict -> 'to',
      'passed', statewall.rules_passed(definition, attempt, verdict), 'failed', coalesce(verdict -> 'failed', '[]'),
      'changes', case when outcome = 'applied' then statewall.changes(definition, attempt.id, "row") else '[]' end));
  end if;
end $$;

-- Oldest first. `filter` has machines and limit, and may have entityId, runId and after. Within a scope
-- there are receipts only for a row that is in it now, and only for its present life.
create function statewall.list_receipts(filter jsonb, options jsonb default '{}') returns setof statewall.receipts
language plpgsql set plan_cache_mode = force_custom_plan as $$
declare
  scope constant jsonb := nullif(options -> 'scope', 'null');
  entity constant text := filter ->> 'entityId';
  run constant text := filter ->> 'runId';
  previous constant bigint := coalesce(filter ->> 'after', '0');
  room integer := filter ->> 'limit';
  listed statewall.receipts;
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  for listed in
    select * from statewall.receipts r
    where r.machine = any (statewall.text_array(filter -> 'machines')) and r.seq > previous
      and (entity is null or r.entity_id = entity) and (run is null or r.run_id = run)
    order by r.seq
  loop
    exit when room = 0;
    continue when scope is not null and (listed.receipt ->> 'version' is null
      or listed.seq < statewall.last_deletion(listed.machine, listed.entity_id)
      or (statewall.find_entity(listed.machine, listed.entity_id, scope)).id is null);
    return next listed;
    room := room - 1;
  end loop;
end $$;
