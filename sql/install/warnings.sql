-- What `status` says of an install beyond drift. Any role can ask.

create function statewall.access_findings() returns table (problem text, name text, machine text, message text, fix text)
language sql stable as $$
  select 'altered', m.definition ->> 'table', m.name, problem,
    format('Write %s in the definition, and give the machine a new name. The history under the old name stays. %s', key, index)
  from statewall.machines m, statewall.key_problem(m.definition) where m.removed_at is null
  union all
  select 'disabled', relation::text, null, format('Row-level security is off on %s, so its readers see every tenant''s records.', relation),
    format('As the owner, run "select %s.reinstall()".', statewall.home())
  from statewall.tables_with_policies() where not is_secured and statewall.needs_row_security()
$$;

-- pg_dump gives up on a table whose policies bind its role. If a table of the user's does that too, they know already.
create function statewall.backup_warnings() returns table (message text, fix text)
language sql stable as $$
  select format('pg_dump fails for the role %I, because Statewall''s tables have row-level security for the roles in grantTo.', rolname),
    format('If it makes backups, run as a superuser: alter role %I bypassrls', rolname)
  from pg_roles r
  where rolcanlogin and not rolsuper and not rolbypassrls and pg_has_role(r.oid, 'pg_read_all_data', 'usage')
    and has_database_privilege(r.oid, current_database(), 'connect')
    and (select bool_and(relnamespace = statewall.home()) from pg_class where relrowsecurity and not pg_has_role(r.oid, relowner, 'usage'))
  order by rolname
$$;

create function statewall.install_warnings() returns table (message text, fix text)
language sql stable as $$
  select * from statewall.backup_warnings() union all select * from statewall.link_warnings()
$$;
