-- Comparing the catalog with what the migrations installed.

create function statewall.function_fingerprint(routine oid) returns jsonb
language sql stable set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
  select jsonb_build_object(
    'body', encode(sha256(convert_to(replace(p.prosrc, chr(13), ''), 'utf8')), 'hex'),
    'signature', pg_get_function_arguments(p.oid) || ' returns ' || coalesce(pg_get_function_result(p.oid), ''),
    'SECURITY DEFINER', p.prosecdef,
    'settings', p.proconfig,
    'volatility', p.provolatile,
    'strictness', p.proisstrict)
  from pg_proc p where p.oid = routine
$$;

-- What the catalog says of one object, or NULL if it is not there. A dump and restore regroups the
-- casts and brackets of an expression, and a type may be renamed, so those are left out.
create function statewall.fingerprint(kind text, name text, relation regclass) returns jsonb
language sql stable set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
  select statewall.function_fingerprint(p.oid) from pg_proc p
  where kind = 'function' and p.pronamespace = statewall.home() and p.proname = name
  union all
  select jsonb_build_object('definition', regexp_replace(definition, E'::(character varying|\\w|[.]|"[^"]*"|\\[\\])+|[()]', '', 'g'))
  from (
    select replace(pg_get_triggerdef(t.oid), format(' ON %s ', relation), ' ') from pg_trigger t
    where kind like '%trigger' and t.tgrelid = relation and t.tgname = name
    union all
    select regexp_replace(pg_get_constraintdef(c.oid), ' NOT VALID$', '') from pg_constraint c
    where kind = 'constraint' and c.conrelid = relation and c.conname = name
    union all
    select pg_get_indexdef(c.oid) from pg_index i join pg_class c on c.oid = i.indexrelid
    where kind = 'index' and i.indrelid = relation and c.relname = name
  ) found (definition)
$$;

create function statewall.differences(expected jsonb, actual jsonb) returns text
language sql immutable as $$
  select string_agg(key, ', ' order by key) from jsonb_each(actual) where value is distinct from expected -> key
$$;

-- The functions that belong to no one machine, as they are now.
create function statewall.shared_catalog() returns setof statewall.shared_functions
language sql stable set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
  select p.oid::regprocedure::text, pg_get_functiondef(p.oid), statewall.function_fingerprint(p.oid) from pg_proc p
  where p.pronamespace = statewall.home() and p.prokind in ('f', 'p')
    and p.proname not in (select o.name from statewall.objects o where o.kind = 'function')
$$;

-- Takes in only what an upgrade did since `before`, so that it does not bless earlier drift.
create function statewall.remember_shared(before jsonb) returns void
language sql as $$
  delete from statewall.shared_functions
  where before -> signature is not null and signature not in (select signature from statewall.shared_catalog());
  insert into statewall.shared_functions
  select * from statewall.shared_catalog() where fingerprint is distinct from before -> signature
  on conflict (signature) do update set statement = excluded.statement, fingerprint = excluded.fingerprint;
$$;

-- One row for each table or partition on which an object is not as it was installed.
create function statewall.object_drift(object statewall.objects)
returns table (relation regclass, problem text, detail text) language sql stable set jit = off as $$
  with places as (
    select place, place = root as is_root, statewall.fingerprint(object.kind, object.name, place) as actual
    from statewall.table_of(object.machine) root, statewall.guarded_tables(root) place join pg_class c on c.oid = place
    where case object.kind
      when 'trigger' then true
      when 'partitioned trigger' then statewall.is_partitioned(root)
      when 'truncate trigger' then place = root or c.relkind = 'r'
      else place = root end
  ), problems as (
    select place, is_root,
      case when actual is null then 'missing' when state is not null then 'disabled'
        when actual is distinct from object.fingerprint then 'altered' end as problem,
      coalesce(state, statewall.differences(object.fingerprint, actual)) as detail
    from places left join lateral (
      select case t.tgenabled when 'D' then 'DISABLE TRIGGER' else 'ENABLE REPLICA TRIGGER' end from pg_trigger t
      where object.kind like '%trigger' and t.tgrelid = place and t.tgname = object.name and t.tgenabled in ('D', 'R')
      union all
      select 'INVALID' from pg_index i join pg_class c on c.oid = i.indexrelid
      where object.kind = 'index' and i.indrelid = place and c.relname = object.name and not i.indisvalid
    ) switched (state) on true
  )
  -- What is wrong with the table is not said again for each partition.
  select p.place, p.problem, p.detail from problems p
  where p.problem is not null and (p.is_root or p.problem not in (select r.problem from problems r where r.is_root and r.problem is not null))
$$;

-- With the owner's rights, so that a client role can ask. It tells only of Statewall's own objects.
create function statewall.drift()
returns table (machine text, kind text, name text, relation text, problem text, detail text)
language sql stable security definer set search_path = pg_catalog, pg_temp set jit = off as $$
  select m.name, 'table', m.definition ->> 'table', null, 'missing', null from statewall.machines m
  where m.removed_at is null and statewall.table_of(m.name) is null
  union all
  select o.machine, substring(o.kind from '[a-z]+$'), o.name, case when o.kind <> 'function' then d.relation::text end,
    d.problem, d.detail
  from statewall.objects o, statewall.object_drift(o) d
  union all
  select null, 'function', signature, null, case when actual.fingerprint is null then 'missing' else 'altered' end,
    statewall.differences(expected.fingerprint, actual.fingerprint)
  from statewall.shared_functions expected left join statewall.shared_catalog() actual using (signature)
  where actual.fingerprint is distinct from expected.fingerprint
  order by 1, 2, 3, 4
$$;
