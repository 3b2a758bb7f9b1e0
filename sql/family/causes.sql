-- Cascades and roll-ups. They run with the owner's rights, as a foreign key's actions do, and each is a call like any other.
--
-- The setting `statewall_call.family` has the `cause` of the call at hand, the parents that are `cascading`, the `lease`
-- and `scope` of the first caller, and the machine whose parents are rolled up `later`, after its event's `write`.

create function statewall.family_context() returns jsonb
language sql stable as $$
  select coalesce(nullif(current_setting('statewall_call.family', true), ''), '{}')::jsonb
$$;

create function statewall.set_family_context(context jsonb) returns text
language sql as $$
  select set_config('statewall_call.family', context::text, true)
$$;

-- The user's conditions and triggers expect their table's schema and `public` on the search path. One in which the
-- caller could put a function of its own stays off it, since that would run with the owner's rights. pg_catalog comes
-- first unnamed, as on a usual path, so that the plans which were made under that are kept.
create function statewall.use_search_path(definition jsonb) returns text
language plpgsql as $$
declare
  name text;
  path text;
begin
  foreach name in array array[(parse_ident(definition ->> 'table'))[1], 'public'] loop
    if pg_has_role(statewall.caller(), current_user, 'member') or not has_schema_privilege(statewall.caller(), to_regnamespace(quote_ident(name)), 'create') then
      path := concat_ws(', ', path, quote_ident(name));
    end if;
  end loop;
  return set_config('search_path', coalesce(path, 'pg_catalog') || ', pg_temp', true);
end $$;

-- Has the rows with these ids take an event, as one batch. It says whether any `changed`, and gives the first rejection.
-- The user's conditions and triggers run here, so they get a usual search path, and the planner its usual freedom.
create function statewall.cause(cause statewall.history, via text, member jsonb, ids jsonb, event text, out changed boolean, out rejection jsonb)
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = on as $$
declare
  context constant jsonb := statewall.family_context();
  earlier_intent constant text := current_setting('statewall_call.intent', true);
  earlier_caused constant text := current_setting('statewall_call.caused', true);
  caused jsonb;
begin
  if pg_trigger_depth() > 64 then
    raise statement_too_complex using hint = 'Break the circle with a state or a condition.',
      message = format('The cascades and roll-ups around %s of the machine %s cause each other without end.', to_jsonb(event), member -> 'name');
  end if;
  -- Each call below saves the list of its own caller, which must not be a long one.
  perform statewall.withdraw(''), set_config('statewall_call.caused', '', true), statewall.use_search_path(member), statewall.set_family_context(
    context || jsonb_build_object('cause', jsonb_build_object('machine', cause.machine, 'id', cause.entity_id, 'seq', cause.seq::text)));
  execute format($sql$
    with called as materialized (
      select place, result, jsonb_build_object('machine', $4 -> 'name', 'id', $1 -> (place - 1), 'event', $2) as call
      from statewall.%I($1, $2, $3))
    select (
      select jsonb_agg(item order by place, step) from called, jsonb_array_elements(
        (call || jsonb_build_object('from', result -> 'from', 'to', result -> 'to')) || coalesce(result -> 'caused', '[]')) with ordinality as listed (item, step)
      where result -> 'changed' = 'true'), (
      -- An earlier call of the batch may have moved a row on.
      select result || jsonb_build_object('member', coalesce(result -> 'member', call || (result - 'message'))) from called
      where result -> 'ok' = 'false' and (result ->> 'code' <> 'illegal_transition' or statewall.leaves($4, $2, result ->> 'state'))
      order by place limit 1)$sql$, member #>> '{functions,transition_many}')
  into caused, rejection using ids, event, jsonb_strip_nulls(jsonb_build_object('caused', via, 'actor', cause.actor,
    -- The rest of a context may be personal, and must not outlast an erasure of the row that it was given for.
    'context', nullif(jsonb_strip_nulls(jsonb_build_object('runId', cause.context -> 'runId', 'callId', cause.context -> 'callId')), '{}'))), member;
  perform statewall.withdraw(earlier_intent), statewall.set_family_context(context), statewall.note_caused(earlier_caused, caused);
  changed := caused is not null;
end $$;

-- Refuses a write for the sake of a relative. A call's own function names that, if its caller can see it.
create function statewall.stop_for(entry statewall.history, via text, rejection jsonb) returns void
language plpgsql as $$
declare
  member constant jsonb := rejection -> 'member';
  verdict jsonb := statewall.verdict(rejection ->> 'code', rejection -> 'retryable' = 'true',
    format('a %s that would change with it stands in the way.', member ->> 'machine'), array[case via when 'cascade' then via else 'rollUp' end]);
begin
  if entry.via <> 'direct' then
    verdict := verdict || jsonb_build_object('member', member);
  elsif statewall.is_open_to_caller(member ->> 'machine') then
    verdict := statewall.naming(verdict, member);
  end if;
  perform statewall.refuse(statewall.definition_of(entry.machine), entry, verdict);
end $$;

-- The children do not roll their parent up one by one. That is done once, after all of them.
create function statewall.cascade(definition jsonb, entry statewall.history, event text) returns void
language plpgsql as $$
declare
  context constant jsonb := statewall.family_context();
  changed text[] := '{}';
  rule jsonb;
  child jsonb;
  ids jsonb;
  outcome record;
begin
  perform statewall.set_family_context(context || jsonb_build_object(
    'cascading', coalesce(context -> 'cascading', '{}') || jsonb_build_object(entry.machine, entry.entity_id)));
  for rule in select jsonb_array_elements(definition #> array['family', 'cascades', event]) loop
    child := statewall.definition_of(rule ->> 'child');
    execute format('select statewall.%I($1, $2)', child #>> '{functions,children}')
    into ids using entry.entity_id, statewall.sources(child, child #> array['events', rule ->> 'takes', 'branches']);
    continue when ids is null;
    outcome := statewall.cause(entry, 'cascade', child, ids, rule ->> 'takes');
    if outcome.rejection is not null then
      perform statewall.stop_for(entry, 'cascade', outcome.rejection);
    elsif outcome.changed then
      changed := changed || (rule ->> 'child');
    end if;
  end loop;
  perform statewall.set_family_context(context);
  if changed <> '{}' and definition #> '{family,rollUps}' is not null then
    perform statewall.roll_up(definition, entry.entity_id, entry, changed);
  end if;
end $$;

-- A parent takes each event that is due, once at most. It starts with the rules of the `children` that changed, and
-- looks at all of them again after each step. What the parent's own rules refuse stays in its history.
create function statewall.roll_up(definition jsonb, id text, cause statewall.history, children text[]) returns void
language plpgsql as $$
declare
  rules constant jsonb := definition #> '{family,rollUps}';
  tried text[] := '{}';
  place integer := 0;
  state text;
  rule jsonb;
  outcome record;
begin
  while place < jsonb_array_length(rules) loop
    if place = 0 then
      execute format('select state from statewall.%I($1)', definition #>> '{functions,find}') into state using id;
    end if;
    rule := rules -> place;
    place := place + 1;
    continue when rule ->> 'event' = any (tried) or (rule ->> 'child' = any (children)) is false or not statewall.leaves(definition, rule ->> 'event', state);
    continue when statewall.roll_up_holds(rule, id) is not true;
    tried := tried || (rule ->> 'event');
    outcome := statewall.cause(cause, 'roll_up', definition, jsonb_build_array(id), rule ->> 'event');
    if outcome.changed then
      place := 0;
      children := null;
    elsif outcome.rejection ->> 'code' in ('quarantined', 'leased', 'lock_timeout') and cause.via <> 'repair' then
      perform statewall.stop_for(cause, 'roll_up', outcome.rejection);
    end if;
  end loop;
end $$;

-- The token that a call's own row is held to. In a family, a live lease may be that of another member, which the call
-- may then cause to change.
create function statewall.token_for(attempt statewall.attempt) returns text
language plpgsql as $$
declare
  given constant text := case when attempt.options ? 'caused' then statewall.family_context() ->> 'lease' else attempt.options ->> 'lease' end;
begin
  if given is null or given = (statewall.lease_of(attempt.machine, attempt.id)).token::text or not statewall.definition_of(attempt.machine) ? 'family' then
    return given;
  elsif attempt.options ? 'caused' or exists (
    select from statewall.leases l
    where l.token::text = given and l.expires_at > statewall.clock() and statewall.definition_of(l.machine) ? 'family'
  ) then
    return null;
  end if;
  return given;
end $$;
