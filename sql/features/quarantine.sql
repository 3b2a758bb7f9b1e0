-- Entities that are closed to every change until someone releases them.

create policy visible_rows on statewall.quarantine for select using (statewall.can_read(machine, entity_id));

create function statewall.check_quarantine(machine text, entity_id text) returns jsonb
language plpgsql set enable_seqscan = off set jit = off as $$
begin
  return (
    select statewall.verdict('quarantined', true, 'it is quarantined until someone releases it.')
    from statewall.quarantine q where q.machine = $1 and q.entity_id = $2);
end $$;

-- One page, by id, of the entities that the caller can see.
create function statewall.list_quarantined(machine text, request jsonb) returns jsonb
language plpgsql set plan_cache_mode = force_custom_plan as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  ids constant text[] := statewall.own_ids(machine);
  after constant text := case when request ->> 'after' is not null then statewall.id_as_stored(installed.name, request ->> 'after') end;
begin
  return (
    select coalesce(jsonb_agg(page order by page.entity_id), '[]') from (
      select * from statewall.quarantine q
      where q.machine = $1 and (after is null or q.entity_id > after) and (ids is null or q.entity_id = any (ids))
      order by q.entity_id limit (request ->> 'limit')::integer) page);
end $$;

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
    statewall.new_intent('call', request -> 'actor'), statewall.tenant_of_entity(machine, entity));
  entry.message := request ->> 'reason';
  perform statewall.append_entry(entry);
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
        from statewall.violations_of(installed, array(select id from unnest(entities)))
        where rule <> 'behind_children' group by id -- A quarantine would stop the very event that it lacks.
      ) found using (id));
  elsif unknown <> '{}' then
    raise no_data_found using message = format('There is no %s %s. Nothing was changed.', machine, statewall.any_of(unknown));
  end if;
  return (
    select coalesce(jsonb_agg(e.id) filter (where statewall.record_quarantine(machine, request ->> 'kind', e, request)), '[]')
    from unnest(entities) e);
end $$;
