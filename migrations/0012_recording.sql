-- What the triggers do: judge each write, then record it. These run with the owner's rights.

-- A function announces the write that it is about to make in a transaction-local setting. The claim
-- covers one table at one trigger depth, so the writes of other triggers are judged on their own.
create function statewall.announce(definition jsonb, claim jsonb) returns text
language plpgsql as $$
declare
  earlier constant text := coalesce(current_setting('statewall_call.claim', true), '');
begin
  perform set_config('statewall_call.claim', (claim || jsonb_build_object(
    'machine', definition -> 'name', 'table', definition -> 'table', 'depth', pg_trigger_depth() + 1))::text, true);
  return earlier;
end $$;

-- Ends an announcement. Recording a transition uses its claim up, so one that is left was not recorded.
create function statewall.withdraw(earlier text) returns void
language plpgsql as $$
begin
  if nullif(current_setting('statewall_call.claim'), '')::jsonb -> 'branch' is not null then
    raise object_not_in_prerequisite_state using
      message = 'The transition was not recorded, because Statewall''s triggers did not fire.',
      hint = 'Run "statewall status", and check that session_replication_role is not "replica".';
  end if;
  perform set_config('statewall_call.claim', earlier, true);
end $$;

-- The announcement that covers the write at hand, if any. Anyone can set a setting, so a claim that
-- overrides the graph counts only from a role that may call the function privileged_<via>.
create function statewall.current_claim(definition jsonb) returns jsonb
language plpgsql as $$
declare
  claim constant jsonb := nullif(current_setting('statewall_call.claim', true), '');
begin
  if (claim ->> 'depth' = pg_trigger_depth()::text and claim -> 'table' = definition -> 'table') is not true then
    return null;
  elsif claim ->> 'via' in ('call', 'tool', 'timer') then
    return claim - 'privileged';
  end if;
  return (
    select claim || '{"privileged": true}' from pg_proc p
    where p.proname = 'privileged_' || (claim ->> 'via')
      and p.pronamespace = (select relnamespace from pg_class where oid = 'statewall.history'::regclass)
      and has_function_privilege(statewall.caller(), p.oid, 'execute')
    limit 1);
end $$;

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
language plpgsql as $$
declare
  exits constant jsonb := definition #> array['edges', entry.from_state];
begin
  raise sqlstate 'SW001' using
    message = statewall.refusal_message(entry, verdict ->> 'reason'),
    detail = verdict || jsonb_build_object(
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
begin
  if verdict is not null then
    if definition ->> 'mode' <> 'observe' or verdict ->> 'code' = 'quarantined' then
      perform statewall.refuse(definition, entry, verdict);
    end if;
    entry.violation := true;
    entry.code := verdict ->> 'code';
    entry.message := statewall.refusal_message(entry, verdict ->> 'reason');
    entry.failed := statewall.text_array(verdict -> 'failed');
  end if;
  insert into statewall.history values (entry.*);
  if topics <> '[]' then
    perform statewall.emit(entry, topics, statewall.exposed(definition, "row"));
  end if;
  if entry.from_state is distinct from entry.to_state and (
    definition #> array['states', entry.from_state, 'timers'] <> '[]'
    or definition #> array['states', entry.to_state, 'timers'] <> '[]')
  then
    perform statewall.reset_timers(definition, entry);
  end if;
end $$;

create function statewall.record_result(
  definition jsonb, entry statewall.history, claim jsonb, "row" anyelement, version text
) returns void language plpgsql as $$
begin
  if not statewall.remember(
    entry.machine, case entry.kind when 'creation' then '' else entry.entity_id end, entry.entity_id, claim,
    statewall.success(true, entry.from_state, entry.to_state, version) || jsonb_build_object('row', to_jsonb("row")))
  then
    perform statewall.refuse(definition, entry,
      statewall.verdict('idempotency_conflict', false, 'this idempotency key was used for another row.'));
  end if;
end $$;

create function statewall.check_initial(definition jsonb, state text) returns jsonb
language sql stable as $$
  select case when not statewall.has(definition -> 'initial', state) then statewall.verdict(
    'illegal_transition', false,
    format('a new row starts as %s.', statewall.any_of(statewall.text_array(definition -> 'initial')))) end
$$;

create function statewall.record_insert(definition jsonb, id text, state text, "row" anyelement, version text)
returns void language plpgsql as $$
declare
  claim constant jsonb := statewall.current_claim(definition) - 'event' - 'input';
  entry constant statewall.history := statewall.new_entry(definition, 'creation', coalesce(id, ''), null, state, claim);
  imported constant boolean := claim -> 'privileged' is not null and definition #> array['states', state] is not null;
  verdict constant jsonb := case
    when id is null then statewall.verdict('constraint_violated', false, 'its key is NULL.', '{key}')
    when not imported then statewall.check_initial(definition, state) end;
begin
  perform statewall.record(definition, entry, verdict,
    case when verdict is null and not imported then definition -> 'emitOnCreate' end, "row");
  if claim ->> 'key' is not null and claim -> 'machine' = definition -> 'name' then
    perform statewall.record_result(definition, entry, claim, "row", version);
  end if;
end $$;

-- A new life of the same id starts clean.
create function statewall.forget(machine text, entity_id text) returns void
language plpgsql set enable_seqscan = off as $$
begin
  delete from statewall.idempotency_keys k where k.machine = $1 and k.subject = $2;
  delete from statewall.leases l where l.machine = $1 and l.entity_id = $2;
  delete from statewall.quarantine q where q.machine = $1 and q.entity_id = $2;
end $$;

create function statewall.record_delete(definition jsonb, id text, state text) returns void
language plpgsql as $$
declare
  deletable constant jsonb := definition -> 'deletable';
begin
  perform statewall.record(
    definition, statewall.new_entry(definition, 'deletion', coalesce(id, ''), state, null, null),
    coalesce(
      statewall.check_quarantine(definition ->> 'name', id),
      case when deletable is not null and not statewall.has(deletable, state) then statewall.verdict(
        'constraint_violated', false,
        coalesce('it can be deleted only as ' || statewall.any_of(statewall.text_array(deletable)), 'it can never be deleted')
          || '.', '{deletable}') end),
    null, id);
  perform statewall.forget(definition ->> 'name', id);
end $$;

-- A column is frozen if the state before and the state after both freeze it.
create function statewall.check_frozen(
  definition jsonb, from_state text, to_state text, before anycompatible, after anyelement
) returns jsonb language plpgsql stable set extra_float_digits = 1 as $$
declare
  old constant jsonb := to_jsonb(before);
  new constant jsonb := to_jsonb(after);
begin
  return (
    select statewall.verdict('constraint_violated', false,
      format('%s is frozen.', statewall.any_of(array_agg(name))), array_agg('frozen:' || name))
    from jsonb_array_elements_text(definition #> array['states', from_state, 'frozen']) name
    where statewall.has(definition #> array['states', to_state, 'frozen'], name) and old -> name <> new -> name
    having count(*) > 0);
end $$;

-- A direct write is credited to the one event that fits. If several do, it emits the topics they share.
-- A setting holds what the judging trigger found just before, with the writer's rights.
create function statewall.judge_direct_write(
  definition jsonb, from_state text, to_state text, out verdict jsonb, out event text, out topics jsonb
) language plpgsql as $$
declare
  routes constant jsonb := definition #> array['edges', from_state, to_state];
  judged jsonb;
  route jsonb;
  fitting integer := 0;
begin
  if routes is null then
    verdict := statewall.verdict('illegal_transition', to_state = any (statewall.reachable(definition, from_state)) is true,
      'no event leads there.' || coalesce(' It can become ' || statewall.any_of(array(
        select name from unnest(statewall.in_order(definition -> 'states')) name
        where name <> from_state and definition #> array['edges', from_state, name] is not null)) || '.', ''));
    return;
  end if;
  for place in 0 .. jsonb_array_length(routes) - 1 loop
    route := routes -> place;
    continue when route ->> 'direct' = 'never' or definition ->> 'mode' = 'strict';
    if route ->> 'direct' = 'judged' then
      judged := current_setting(definition ->> 'judgedSetting');
      continue when judged #> array['taken', route ->> 'event'] is distinct from route -> 'branch';
    end if;
    fitting := fitting + 1;
    event := case when fitting = 1 then route ->> 'event' end;
    if fitting = 1 then
      topics := route -> 'emit';
    else
      topics := topics - statewall.text_array(topics - statewall.text_array(route -> 'emit'));
    end if;
  end loop;
  if fitting > 0 then
    return;
  elsif judged is null then
    verdict := statewall.verdict('forbidden', false, format('that takes a call of %s through Statewall.',
      statewall.any_of(array(select distinct listed ->> 'event' from jsonb_array_elements(routes) listed))));
  else
    verdict := (
      select statewall.verdict('precondition_failed', true,
        coalesce(string_agg(distinct rule.message, ' '), 'an earlier branch of the event applies.'),
        coalesce(array_agg(distinct rule.name), '{}'))
      from jsonb_array_elements(routes) listed,
        jsonb_to_recordset(definition #> array['events', listed ->> 'event', 'branches', listed ->> 'branch', 'when'])
          as rule (name text, message text)
      where statewall.has(judged #> array['failed', listed ->> 'event'], rule.name));
  end if;
end $$;

-- `state_written` says that the statement names the state column, which takes the right to update it.
-- Without that, a role could pass off any edit as a self-transition.
create function statewall.record_update(
  definition jsonb, id text, from_state text, to_state text,
  before anycompatible, after anyelement, version text, state_written boolean
) returns void language plpgsql as $$
declare
  claim jsonb := statewall.current_claim(definition);
  stays constant boolean := from_state is not distinct from to_state;
  entry statewall.history;
  branch jsonb;
  verdict jsonb;
  topics jsonb;
  direct record;
begin
  if (claim -> 'machine' = definition -> 'name' and (claim ->> 'id' = id or claim -> 'privileged' is not null)
    and (state_written or not stays)) is not true
  then
    claim := null;
  end if;
  if definition #> array['states', from_state, 'frozen'] <> '[]' then
    verdict := statewall.check_frozen(definition, from_state, to_state, before, after);
  end if;
  if stays and claim is null then
    if verdict is not null then
      perform statewall.record(
        definition, statewall.new_entry(definition, 'edit', id, from_state, to_state, null), verdict, null, after);
    end if;
    return;
  end if;

  entry := statewall.new_entry(definition, 'transition', id, from_state, to_state, claim);
  if claim is null then
    direct := statewall.judge_direct_write(definition, from_state, to_state);
    verdict := coalesce(statewall.check_quarantine(entry.machine, id), direct.verdict, verdict);
    entry.event := direct.event;
    topics := direct.topics;
  elsif claim -> 'privileged' is null then
    perform set_config('statewall_call.claim', '', true);
    branch := definition #> array['events', claim ->> 'event', 'branches', claim ->> 'branch'];
    if statewall.has(branch -> 'from', from_state) and branch ->> 'to' = to_state then
      topics := branch -> 'emit';
    else
      verdict := statewall.verdict('illegal_transition', false,
        format('the write left it %s, where the event does not lead.', statewall.show_state(to_state)));
    end if;
  elsif definition #> array['states', to_state] is null then
    verdict := statewall.verdict('illegal_transition', false, 'that is no state of this machine.');
  end if;
  perform statewall.record(definition, entry, verdict, topics, after);
  if claim ->> 'key' is not null then
    perform statewall.record_result(definition, entry, claim, after, version);
  end if;
end $$;

create function statewall.record_key_change(definition jsonb, id text, state text, new_id text, new_state text)
returns void language plpgsql as $$
declare
  verdict constant jsonb := statewall.verdict('constraint_violated', false, 'its key cannot change.', '{key}');
begin
  if definition ->> 'mode' <> 'observe' then
    perform statewall.refuse(definition, statewall.new_entry(definition, 'edit', id, state, new_state, null), verdict);
  end if;
  perform statewall.record(
    definition, statewall.new_entry(definition, 'deletion', coalesce(id, ''), state, null, null), verdict, null, id);
  perform statewall.forget(definition ->> 'name', id);
  perform statewall.record(
    definition, statewall.new_entry(definition, 'creation', coalesce(new_id, ''), null, new_state, null), verdict, null, id);
end $$;
