-- Who may use Statewall.

-- Client roles may call every function but the triggers and those named privileged_*. They may read the
-- registry, and the tables that have a row-level policy. They may write no table. The `worker` is one of them, with more.
create function statewall.grant_access(roles text[], worker text default null) returns void
language plpgsql as $$
declare
  home constant regnamespace := statewall.home();
  grantee text;
  target text;
begin
  roles := array(select distinct name from unnest(roles || worker) name where name is not null);
  foreach grantee in array roles loop
    if to_regrole(quote_ident(grantee)) is null then
      perform statewall.cannot_migrate(
        format('The role %s in %s does not exist.', to_jsonb(grantee), case grantee when worker then 'worker.role' else 'grantTo' end), 'Create the role first.');
    end if;
  end loop;

  -- Default privileges would otherwise hand an application role the right to edit history.
  for grantee in
    select 'public' union
    select quote_ident(r.rolname) from pg_roles r
    where r.oid <> (select nspowner from pg_namespace where oid = home) and r.rolname <> current_user
      and (r.rolname in (select name from statewall.client_roles where name <> all (roles) or is_worker and name is distinct from worker) or r.oid in (
        select granted.grantee from pg_default_acl d, aclexplode(d.defaclacl) granted
        where d.defaclnamespace in (0, home)))
  loop
    execute format(
      'revoke all on all tables in schema %1$s from %2$s; revoke all on all sequences in schema %1$s from %2$s; '
      'revoke all on all functions in schema %1$s from %2$s; revoke all on schema %1$s from %2$s', home, grantee);
  end loop;
  delete from statewall.client_roles where name <> all (roles);
  insert into statewall.client_roles select name, name is not distinct from worker from unnest(roles) name
  on conflict (name) do update set is_worker = excluded.is_worker;

  foreach grantee in array roles loop
    for target in
      select format('usage on schema %s', home)
      union all
      select format('execute on function %s', oid::regprocedure) from pg_proc
      where pronamespace = home and prorettype <> 'trigger'::regtype and not starts_with(proname, 'privileged_')
      union all
      select format('select on table %s', oid::regclass) from pg_class
      where relnamespace = home and (oid in (select relation from statewall.tables_with_policies())
        or relname in ('upgrades', 'migrations', 'machines', 'definitions', 'event_versions', 'objects'))
      union all
      select format(rights, home) from unnest(array[
        'select, update, delete on table %s.outbox', 'select, update on table %s.timers', 'select, insert, update on table %s.scan_turns',
        'execute on function %1$s.privileged_record_scan, %1$s.privileged_quarantine']) rights where grantee = worker
    loop
      execute format('grant %s to %I', target, grantee);
    end loop;
  end loop;

  -- A new partition gets copies of the triggers, and whoever creates it must be allowed to execute them.
  for target in
    select distinct format('function %s to %s', p.oid::regprocedure, c.relowner::regrole)
    from pg_trigger t join pg_proc p on p.oid = t.tgfoid join pg_class c on c.oid = t.tgrelid
    where p.pronamespace = home and c.relkind = 'p' and not has_function_privilege(c.relowner, p.oid, 'execute')
  loop
    execute 'grant execute on ' || target;
  end loop;
  perform statewall.switch_row_security();
end $$;

-- Gives the roles that have access what they lack, as after new functions were created.
create function statewall.grant_again() returns void
language sql as $$
  select statewall.grant_access(coalesce(array_agg(name), '{}'), min(name) filter (where is_worker))
  from statewall.client_roles where to_regrole(quote_ident(name)) is not null
$$;

create function statewall.require_worker() returns void
language plpgsql stable as $$
begin
  if not has_table_privilege(statewall.caller(), 'statewall.outbox', 'delete') then
    raise insufficient_privilege using message = 'permission denied: this is for the owner, and the role in worker.role';
  end if;
end $$;

create function statewall.tables_with_policies() returns table (relation regclass, is_secured boolean)
language sql stable as $$
  select c.oid, c.relrowsecurity from pg_class c where c.relnamespace = statewall.home() and c.oid in (select polrelid from pg_policy)
$$;

-- Once another role may read, the policies stay on, since a table of the user's may get its own at any time.
create function statewall.needs_row_security() returns boolean
language sql stable as $$
  select exists (
    select from statewall.tables_with_policies() join pg_class c on c.oid = relation, aclexplode(c.relacl) granted where granted.grantee <> c.relowner
  ) or exists (
    select from statewall.machines m join pg_class c on c.relname = (parse_ident(m.definition ->> 'table'))[2]
    join pg_namespace n on n.oid = c.relnamespace and n.nspname = (parse_ident(m.definition ->> 'table'))[1] where c.relrowsecurity)
$$;

-- pg_dump fails on a table with row-level security unless its role is exempt, so it is on only where it is needed.
create function statewall.switch_row_security() returns void
language plpgsql as $$
declare
  needed constant boolean := statewall.needs_row_security();
  names constant text[] := array(select relation::text from statewall.tables_with_policies() where is_secured <> needed);
  name text;
begin
  perform statewall.lock_tables(variadic names);
  foreach name in array names loop
    execute format('alter table %s %s row level security', name, case when needed then 'enable' else 'disable' end);
  end loop;
end $$;
