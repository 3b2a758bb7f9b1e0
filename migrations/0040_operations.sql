-- What quarantine and repair share, and quarantine itself.
--
-- The privileged_* functions touch rows with the caller's rights. Their bookkeeping has the owner's rights
-- and is callable by client roles, so it asks for the same privilege again.

create function statewall.has_privilege(task text) returns boolean
language sql stable as $$
  select has_function_privilege(statewall.caller(), format('statewall.%I(text, jsonb)', 'privileged_' || task), 'execute')
$$;

create function statewall.require_privilege(task text) returns void
language plpgsql as $$
begin
  if not statewall.has_privilege(task) then
    raise insufficient_privilege using message = format('permission denied for function privileged_%s', task);
  end if;
end $$;

-- An override without a name and a reason is not audited.
create function statewall.require_author(request jsonb) returns void
language plpgsql as $$
begin
  if (request #>> '{actor,type}' <> '' and request #>> '{actor,id}' <> '' and request ->> 'reason' ~ '\S') is not true then
    raise invalid_parameter_value using message = 'This needs an actor, with a type and an id, and a reason.';
  end if;
end $$;

-- `state` and `version` are NULL if the row is gone. `recorded` is the entry that its history ends with.
create type statewall.entity as (id text, state text, version text, "row" jsonb, recorded statewall.history);

-- Locks in the order that batches of transitions do, so that the two never deadlock.
create function statewall.lock_entities(installed statewall.machines, ids jsonb) returns setof statewall.entity
language plpgsql as $$
declare
  entity statewall.entity;
begin
  for entity.id in execute format(
    'select distinct statewall.%I(id) collate "C" from jsonb_array_elements_text($1) id order by 1',
    installed.definition #>> '{functions,id}') using ids
  loop
    begin
      execute format('select state, version, to_jsonb("row") from statewall.%I($1, null, true)',
        installed.definition #>> '{functions,find}')
      into entity.state, entity.version, entity."row" using entity.id;
    exception when data_exception then -- An id of the wrong type finds nothing.
      select null, null, null into entity.state, entity.version, entity."row";
    end;
    entity.recorded := (
      select h from statewall.state_entries(installed.name, installed.baseline_seq) h
      where h.entity_id = entity.id order by h.seq desc limit 1);
    return next entity;
  end loop;
end $$;

create function statewall.is_known(entity statewall.entity) returns boolean
language sql immutable as $$
  select entity.version is not null or coalesce((entity.recorded).kind <> 'deletion', false)
$$;

-- `kind` is 'quarantine' or 'release'. False, with nothing written, if the entity already is so.
create function statewall.record_quarantine(machine text, kind text, entity statewall.entity, request jsonb)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  -- Not the row's state, which may be the very thing that is wrong.
  state constant text := case when (entity.recorded).kind is null then entity.state else (entity.recorded).to_state end;
  entry statewall.history;
begin
  perform statewall.require_privilege('quarantine');
  perform statewall.require_author(request);
  if kind = 'quarantine' then
    insert into statewall.quarantine values (machine, entity.id, request ->> 'reason') on conflict do nothing;
  elsif kind = 'release' then
    delete from statewall.quarantine q where q.machine = $1 and q.entity_id = entity.id;
  else
    raise invalid_parameter_value using message = 'The kind must be "quarantine" or "release".';
  end if;
  if not found then
    return false;
  end if;
  entry := statewall.new_entry(statewall.definition_of(machine), kind, entity.id, state, state,
    statewall.new_intent('call', request -> 'actor'));
  entry.message := request ->> 'reason';
  insert into statewall.history values (entry.*);
  return true;
end $$;

-- Quarantines or releases `ids`, all or none, and returns those that changed. With `ifViolating` it takes
-- only those that break a rule now that they are locked: a scan's finding may be stale.
create function statewall.privileged_quarantine(machine text, request jsonb) returns jsonb
language plpgsql set lock_timeout = '5s' as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  entities constant statewall.entity[] := array(select e from statewall.lock_entities(installed, request -> 'ids') e);
  unknown constant text[] := array(select e.id from unnest(entities) e where not statewall.is_known(e) limit 10);
begin
  if request -> 'ifViolating' = 'true' then
    return (
      select coalesce(jsonb_agg(e.id) filter (
        where statewall.record_quarantine(machine, 'quarantine', e, request || jsonb_build_object('reason', found.reason))), '[]')
      from unnest(entities) e join (
        select id, 'The scan found: ' || string_agg(rule, ', ' order by rule) || '.' as reason
        from statewall.violations_of(installed, array(select id from unnest(entities))) group by id
      ) found using (id));
  elsif unknown <> '{}' then
    raise no_data_found using message = format('There is no %s %s. Nothing was changed.', machine, statewall.any_of(unknown));
  end if;
  return (
    select coalesce(jsonb_agg(e.id) filter (where statewall.record_quarantine(machine, request ->> 'kind', e, request)), '[]')
    from unnest(entities) e);
end $$;
