-- What generated migrations call. Only the owner of Statewall's schema has the rights that these need.

create function statewall.cannot_migrate(problem text, fix text) returns void
language plpgsql as $$
begin
  raise exception using errcode = 'SW002', message = problem, hint = fix;
end $$;

create function statewall.is_partitioned(relation regclass) returns boolean
language sql stable as $$
  select exists (select from pg_catalog.pg_partitioned_table where partrelid = relation)
$$;

create function statewall.verify_columns(definition jsonb, relation regclass) returns void
language plpgsql as $$
declare
  machine constant text := to_jsonb(definition ->> 'name');
  missing text[];
  col record;
begin
  missing := array(
    select name from unnest(statewall.text_array(definition -> 'columns')) name
    where not exists (select from pg_attribute where attrelid = relation and attname = name and attnum > 0));
  if missing <> '{}' then
    perform statewall.cannot_migrate(
      format('Table %s has no column %s, which the machine %s uses.', relation, statewall.any_of(missing), machine),
      'Add the column first, or correct the definition and generate the migration again.');
  end if;

  for col in
    select a.attname, format_type(a.atttypid, a.atttypmod) as type, base.oid as base, base.typcategory
    from pg_attribute a
    join pg_type t on t.oid = a.atttypid
    join pg_type base on base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    where a.attrelid = relation and a.attnum > 0
  loop
    -- History is keyed by the key's text, which for these types depends on session settings.
    if statewall.has(definition -> 'key', col.attname)
      and (col.typcategory in ('D', 'T') or col.base = any ('{float4,float8,money,bytea}'::regtype[]))
    then
      perform statewall.cannot_migrate(
        format('The key column %s of the machine %s has the type %s.', to_jsonb(col.attname), machine, col.type),
        'Use integer, uuid or text columns as the key. It need not be the primary key.');
    end if;
    if col.attname = definition ->> 'column' then
      perform statewall.verify_values(definition, col.type, col.base);
    end if;
  end loop;
end $$;

create function statewall.verify_values(definition jsonb, type text, base regtype) returns void
language plpgsql as $$
declare
  stored text;
  fits boolean;
begin
  for stored in select state.value ->> 'value' from jsonb_each(definition -> 'states') state loop
    begin
      -- A label added in this transaction cannot be cast yet.
      fits := exists (select from pg_enum where enumtypid = base and enumlabel = stored);
      if not fits then
        execute format('select $1::%s::text = $1', type) into fits using stored;
      end if;
    exception when data_exception or check_violation then
      fits := false;
    end;
    if not fits then
      perform statewall.cannot_migrate(
        format('Column %s of %s has the type %s, which cannot store %s.',
          to_jsonb(definition ->> 'column'), definition ->> 'table', type, to_jsonb(stored)),
        'Change the column''s type first, or give the state a value that it can store.');
    end if;
  end loop;
end $$;

-- PL/pgSQL plans a statement when it first runs, so a mistake would otherwise wait for production.
create function statewall.verify_statement(rule text, statement text) returns void
language plpgsql as $$
begin
  execute 'explain ' || statement;
exception when syntax_error_or_access_rule_violation or data_exception or feature_not_supported then
  perform statewall.cannot_migrate(
    format('%s does not fit the database: %s.', rule, sqlerrm),
    'Change the tables first, or correct the definition and generate the migration again.');
end $$;

create function statewall.verify_expressions(definition jsonb) returns void
language plpgsql as $$
declare
  machine constant text := definition -> 'name';
  inputs constant text := '(select null::jsonb as sw_input, null::jsonb as sw_actor) as sw_call';
  part jsonb;
begin
  for part in
    select jsonb_path_query(definition, path) from unnest(array[
      '$.events.*.branches[*].when[*]', '$.events.*.approval.when', '$.invariants[*]']::jsonpath[]) path
  loop
    perform statewall.verify_statement(format('The condition %s of the machine %s', part -> 'name', machine),
      format('select (%s) is true from (select * from %s) as %s, %s',
        part ->> 'sql', definition ->> 'table', definition ->> 'alias', inputs));
  end loop;
  for part in select jsonb_path_query(definition, '$.events.*.branches[*].set[*]') loop
    perform statewall.verify_statement(format('The value that the machine %s sets in %s', machine, part -> 'column'),
      format('update %s as %s set %I = %s from %s',
        definition ->> 'table', definition ->> 'alias', part ->> 'column', part ->> 'sql', inputs));
  end loop;
end $$;

create function statewall.verify_machine(definition jsonb) returns void
language plpgsql as $$
declare
  machine constant text := to_jsonb(definition ->> 'name');
  relation constant regclass := to_regclass(definition ->> 'table');
  rule jsonb;
begin
  if relation is null then
    perform statewall.cannot_migrate(
      format('Table %s of the machine %s does not exist.', definition ->> 'table', machine),
      'Create the table first, or correct "table" in the definition and generate the migration again.');
  end if;
  if not statewall.is_partitioned(relation) and exists (
    select from pg_class c
    where c.oid = relation and (c.relkind <> 'r' or exists (select from pg_inherits where inhparent = relation))
  ) then
    perform statewall.cannot_migrate(
      format('%s is a view, a foreign table or a parent of inheriting tables, so triggers cannot guard it.', relation),
      'Name the plain or partitioned table that holds the rows.');
  end if;
  perform statewall.verify_columns(definition, relation);
  perform statewall.verify_expressions(definition);

  for rule in select value from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'index' loop
    if exists (
      select from pg_partition_tree(relation) tree
      join pg_partitioned_table p on p.partrelid = tree.relid
      cross join unnest(p.partattrs) attribute
      left join pg_attribute a on a.attrelid = tree.relid and a.attnum = attribute
      where not statewall.has(rule -> 'columns', a.attname)
    ) then
      perform statewall.cannot_migrate(
        format('The unique rule %s is an index, so on the partitioned table %s it needs the partition key.',
          rule -> 'rule', relation),
        'Add the partition key to its columns, or make it an invariant.');
    end if;
  end loop;

  if not exists (
    select from pg_index i
    where i.indrelid = relation and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null
      and definition -> 'key' @> (
        select jsonb_agg(attname) from pg_attribute
        where attrelid = relation and attnum = any (i.indkey[0:i.indnkeyatts - 1]))
  ) then
    raise warning 'The key of the machine % has no unique index of its own. Keep it unique, and indexed.', machine;
  end if;
end $$;

-- What becomes of one earlier state. `to_state` is NULL if the definition does not say.
create type statewall.state_move as (from_state text, from_value text, to_state text, to_value text);

-- `moved` says where the rows of states that no longer exist go: {"old": "new"}.
create function statewall.register_machine(definition jsonb, moved jsonb default '{}') returns void
language plpgsql as $$
#variable_conflict use_variable
declare
  machine constant text := definition ->> 'name';
  strays constant statewall.state_move[] := coalesce((
    select statewall.stray_moves(m.definition, definition) from statewall.machines m
    where m.name = machine and m.removed_at is null), '{}');
  strays_in_use constant statewall.state_move[] := statewall.moves_in_use(definition, strays);
begin
  perform statewall.check_existing_rows(definition, moved);
  -- No transaction may run half under the old rules and half under the new.
  perform statewall.lock_table(to_regclass(definition ->> 'table'));
  perform statewall.verify_machine(definition);
  perform statewall.carry_over(definition, moved, strays_in_use);

  insert into statewall.machines as m (name, definition) values (machine, definition)
  on conflict on constraint machines_pkey do update set
    definition = excluded.definition,
    baseline_seq = case when m.removed_at is null then m.baseline_seq else excluded.baseline_seq end,
    removed_at = null;
  perform statewall.start_baseline(machine);
  perform statewall.add_definition(definition,
    moved || coalesce((select jsonb_object_agg(from_state, to_state) from unnest(strays)), '{}'));
  insert into statewall.event_versions
  select machine, event.key, event.value ->> 'version' from jsonb_each(definition -> 'events') event
  on conflict do nothing;
end $$;

-- History stays.
create function statewall.remove_machine(machine text) returns void
language plpgsql as $$
#variable_conflict use_variable
begin
  perform statewall.lock_table(statewall.table_of(machine));
  perform statewall.uninstall(machine, o.kind, o.name) from statewall.objects o where o.machine = machine;
  delete from statewall.timers t where t.machine = machine;
  update statewall.machines m set removed_at = now() where m.name = machine;
end $$;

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
  perform statewall.allow_new_partitions(home);
end $$;
