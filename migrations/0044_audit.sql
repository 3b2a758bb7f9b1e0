-- Reading history across entities, with the caller's rights.

-- Every write pays for this one, but only at its right edge, which stays in memory. It leaves out the machine,
-- so that the planner cannot take it for the way to one entity. A baseline is millions of entries at one instant.
create index history_in_time on statewall.history (at) where kind <> 'baseline';

-- Only tool calls pay for this one.
create index history_runs on statewall.history ((context ->> 'runId'), at) where context ->> 'runId' is not null;

-- The policy on single rows costs a function call for each entry. This one is evaluated once for a statement,
-- and covers the machines whose whole table the role may read.
create function statewall.open_machines() returns setof text
language sql stable set search_path = pg_catalog, pg_temp as $$
  select m.name from statewall.machines m
  join pg_namespace n on n.nspname = (parse_ident(m.definition ->> 'table'))[1]
  join pg_class c on c.relnamespace = n.oid and c.relname = (parse_ident(m.definition ->> 'table'))[2]
  where has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')
    and statewall.sees_every_row(c.oid)
$$;

create policy whole_machines on statewall.history for select using (machine in (select statewall.open_machines()));

-- One page, newest first. The plan is made for each call, so that absent filters fold away.
create function statewall.audit_page(query jsonb) returns setof statewall.history
language plpgsql set plan_cache_mode = force_custom_plan as $$
declare
  machines constant text[] := statewall.text_array(query -> 'machines');
  before constant timestamptz := query #>> '{after,at}';
  id text := query ->> 'id';
begin
  perform set_config(key, value, true) from jsonb_each_text(query -> 'settings');
  if id is not null and exists (select from statewall.machines m where m.name = machines[1] and m.removed_at is null) then
    execute format('select statewall.%I($1)', statewall.definition_of(machines[1]) #>> '{functions,id}') into id using id;
  end if;
  return query
    select * from statewall.history h
    where h.machine = any (machines)
      and case when id is null then h.kind <> 'baseline' else h.entity_id = id end
      and (query ->> 'runId' is null or h.context ->> 'runId' = query ->> 'runId')
      and (query -> 'actor' is null or h.actor @> (query -> 'actor'))
      and (query ->> 'outcome' is null or h.outcome = query ->> 'outcome')
      and (query ->> 'code' is null or h.code = query ->> 'code')
      and (query ->> 'via' is null or h.via = query ->> 'via')
      and (query ->> 'since' is null or h.at >= (query ->> 'since')::timestamptz)
      and (query ->> 'until' is null or h.at < (query ->> 'until')::timestamptz)
      and (before is null or h.at <= before and (h.at < before or h.seq < (query #>> '{after,seq}')::bigint))
    order by h.at desc, h.seq desc limit (query ->> 'limit')::integer;
end $$;

-- One page of the writes that a definition has a say in, by entity. Repairs, imports and migrations override it.
create function statewall.replay_page(machine text, request jsonb) returns jsonb
language plpgsql set enable_seqscan = off set jit = off as $$
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  return (
    select coalesce(jsonb_agg(to_jsonb(page) || jsonb_build_object('seq', page.seq::text) order by page.entity_id, page.seq), '[]')
    from (
      select * from statewall.history h
      where h.machine = $1 and h.outcome = 'applied' and h.kind in ('creation', 'transition', 'deletion')
        and h.via not in ('repair', 'import', 'migration') and (h.at < (request ->> 'since')::timestamptz) is not true
        and (h.entity_id, h.seq) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,seq}', '0')::bigint)
      order by h.entity_id, h.seq limit (request ->> 'size')::integer) page);
end $$;

-- The installed states. And by version, the events of each past definition and today's names of its states.
create function statewall.past_definitions(machine text, request jsonb) returns jsonb
language plpgsql as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
begin
  return jsonb_build_object('states', statewall.in_order(installed.definition -> 'states'), 'versions', (
    select jsonb_object_agg(d.definition ->> 'version',
      jsonb_build_object('events', d.definition -> 'events', 'namesNow', d.names_now))
    from statewall.versions_of($1) d));
end $$;
