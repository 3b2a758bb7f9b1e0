-- Putting back what was lost: objects that drifted, the guards of a table that was made again, or the registry.

-- A copy of the schema has Statewall's tables without their rows. What they must hold is read from the catalog.
create function statewall.restore_registry() returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  home constant regnamespace := statewall.home();
  rules regproc;
  definition jsonb;
begin
  insert into statewall.signing_key select gen_random_uuid()::text || gen_random_uuid()::text
  where not exists (select from statewall.signing_key);
  if not found then
    return;
  end if;
  for rules in select oid from pg_proc where pronamespace = home and proname ~ '_rules$' and pronargs = 0 loop
    execute format('select %s()', rules) into definition;
    perform statewall.add_definition(definition, '{}');
    insert into statewall.objects (machine, kind, name, statement, fingerprint)
    select definition ->> 'name', kind, name, statement, statewall.fingerprint(kind, name, to_regclass(definition ->> 'table'))
    from statewall.catalog_objects(definition);
  end loop;
  insert into statewall.client_roles
  select distinct pg_get_userbyid(granted.grantee), has_table_privilege(granted.grantee, 'statewall.outbox', 'delete')
  from pg_proc p, aclexplode(p.proacl) granted
  where p.oid = 'statewall.open_attempt'::regproc and granted.grantee not in (0, p.proowner)
    and exists (select from statewall.machines);
  perform statewall.remember_shared(null);
end $$;

-- A machine's objects as the catalog has them.
create function statewall.catalog_objects(definition jsonb) returns table (kind text, name text, statement text)
language sql stable as $$
  with functions as (
    select p.oid, p.proname from pg_proc p where p.pronamespace = statewall.home() and p.proname in (
      select value from jsonb_each_text(definition -> 'functions')
      -- A definition of 0.0.0 lists only some.
      union select left(definition #>> '{functions,rules}', -5) || unnest('{transition_many,create,inspect,judge,record}'::text[]))
  )
  (select 'function', proname::text, pg_get_functiondef(oid) from functions order by oid)
  union all
  select case when tgtype & 32 <> 0 then 'truncate trigger'
    when tgname ~ '^0_statewall_(judge_move|record_key)_' then 'partitioned trigger' else 'trigger' end, tgname, pg_get_triggerdef(oid)
  from pg_trigger where tgrelid = to_regclass(definition ->> 'table') and (tgfoid in (select oid from functions)
    or tgfoid = 'statewall.record_truncate'::regproc and tgargs = convert_to(definition ->> 'name', 'utf8') || decode('00', 'hex'))
  union all
  select rule ->> 'kind', key, case rule ->> 'kind'
    when 'index' then replace(pg_get_indexdef(c.oid), ' ON ONLY ', ' ON ')
    else format('alter table %s add constraint %I check (%s)', definition ->> 'table', key, rule ->> 'sql') end
  from jsonb_each(definition -> 'constraints') listed (key, rule)
  left join (pg_index i join pg_class c on c.oid = i.indexrelid) on i.indrelid = to_regclass(definition ->> 'table') and c.relname = key
  where definition ->> 'mode' <> 'observe' and (rule ->> 'kind' <> 'index' or c.oid is not null)
$$;

-- Puts back whatever `drift` reports. What was written in the meantime is for the scan to find.
create function statewall.reinstall() returns void
language plpgsql set check_function_bodies = off as $$
declare
  shared text;
  drifted statewall.machines[];
  machine statewall.machines;
begin
  -- All of them, and unasked, since those that would find the drift may be among the damaged.
  for shared in select statement from statewall.shared_functions loop
    execute shared;
  end loop;
  perform statewall.restore_registry();
  drifted := array(select m from statewall.machines m where m.name in (select d.machine from statewall.drift() d) order by m.name);
  perform statewall.lock_tables(variadic array(select definition ->> 'table' from unnest(drifted)));
  foreach machine in array drifted loop
    perform statewall.verify_machine(machine.definition);
    perform statewall.follow_new_table(machine.definition);
    perform statewall.attach(machine.name);
  end loop;
  perform statewall.grant_again();
end $$;
