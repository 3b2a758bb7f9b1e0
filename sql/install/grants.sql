-- Who may use Statewall.

-- Client roles may call every function but the triggers and those named privileged_*. They may read the
-- registry, and the tables that have a row-level policy. They may write no table.
create function statewall.grant_access(roles text[]) returns void
language plpgsql as $$
declare
  home constant regnamespace := statewall.home();
  grantee text;
  target text;
begin
  foreach grantee in array roles loop
    if to_regrole(quote_ident(grantee)) is null then
      perform statewall.cannot_migrate(
        format('The role %s in grantTo does not exist.', to_jsonb(grantee)), 'Create the role first.');
    end if;
  end loop;

  -- Default privileges would otherwise hand an application role the right to edit history.
  for grantee in
    select 'public' union
    select quote_ident(r.rolname) from pg_roles r
    where r.oid <> (select nspowner from pg_namespace where oid = home) and r.rolname <> current_user
      and (r.rolname in (select name from statewall.client_roles where name <> all (roles)) or r.oid in (
        select granted.grantee from pg_default_acl d, aclexplode(d.defaclacl) granted
        where d.defaclnamespace in (0, home)))
  loop
    execute format(
      'revoke all on all tables in schema %1$s from %2$s; revoke all on all sequences in schema %1$s from %2$s; '
      'revoke all on all functions in schema %1$s from %2$s; revoke all on schema %1$s from %2$s', home, grantee);
  end loop;
  delete from statewall.client_roles where name <> all (roles);
  insert into statewall.client_roles select unnest(roles) on conflict do nothing;

  foreach grantee in array roles loop
    for target in
      select format('usage on schema %s', home)
      union all
      select format('execute on function %s', oid::regprocedure) from pg_proc
      where pronamespace = home and prorettype <> 'trigger'::regtype and not starts_with(proname, 'privileged_')
      union all
      select format('select on table %s', oid::regclass) from pg_class
      where relnamespace = home and (relrowsecurity
        or relname in ('upgrades', 'migrations', 'machines', 'definitions', 'event_versions', 'objects'))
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
end $$;
