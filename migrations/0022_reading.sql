-- Reading one entity, with the caller's rights and inside the caller's scope.

create function statewall.inspect_entity(
  definition jsonb, id text, options jsonb, out result jsonb, inout "row" anyelement
) language plpgsql as $$
declare
  attempt statewall.attempt := statewall.open_attempt(definition ->> 'name', id, null, options);
  stored record;
begin
  begin
    execute format('select * from statewall.%I($1, $2)', definition #>> '{functions,find}')
    into stored using id, options -> 'scope';
    attempt.id := stored.id;
    attempt.state := stored.state;
    attempt.version := stored.version;
    "row" := stored."row";
  exception when data_exception then
    null; -- An id of the wrong type finds nothing.
  end;
  if attempt.version is not null then
    select jsonb_build_object('id', attempt.id, 'state', attempt.state, 'version', attempt.version,
      'events', coalesce(jsonb_object_agg(event, status), '{}'))
    into result from statewall.event_statuses(definition, attempt, "row");
  end if;
  perform statewall.close_attempt(definition, attempt, '{}', "row");
end $$;

-- A sequential scan, planned while the table was small, would stay cached as it grows.
create function statewall.entries_since(machine text, entity_id text, seq bigint) returns setof statewall.history
language plpgsql stable set enable_seqscan = off set jit = off as $$
begin
  return query select * from statewall.history h where h.machine = $1 and h.entity_id = $2 and h.seq > $3 order by h.seq;
end $$;

-- Within a scope there is history only for a row that is in it now, and only for its present life.
create function statewall.entity_history(machine text, id text, options jsonb default '{}')
returns setof statewall.history language plpgsql as $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  scope constant jsonb := nullif(options -> 'scope', 'null');
  stored text;
  since bigint := 0;
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  if exists (select from statewall.machines m where m.name = machine and m.removed_at is null) then
    begin
      execute format('select stored.id, statewall.%I($1) from statewall.%I($1, $2) stored',
        definition #>> '{functions,id}', definition #>> '{functions,find}')
      into stored, id using id, scope;
    exception when data_exception then
      null; -- An id of the wrong type can still have rejections.
    end;
  end if;
  if scope is not null then
    if stored is null then
      return;
    end if;
    since := statewall.last_deletion(machine, stored);
  end if;
  return query select * from statewall.entries_since(machine, coalesce(stored, id), since);
end $$;
