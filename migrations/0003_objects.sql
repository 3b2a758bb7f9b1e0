-- Creating and dropping the functions, triggers, constraints and indexes that a machine owns.

create function statewall.table_of(machine text) returns regclass
language sql stable as $$
  select to_regclass(statewall.definition_of(machine) ->> 'table')
$$;

-- Every other query on the table queues behind a waiting lock, so the wait is short.
create function statewall.lock_table(relation regclass) returns void
language plpgsql as $$
declare
  earlier constant text := current_setting('lock_timeout');
  patience constant text := coalesce(nullif(earlier, '0'), '5s');
begin
  if exists (select from pg_class where oid = relation and relkind in ('r', 'p')) then
    perform set_config('lock_timeout', patience, true);
    execute format('lock table %s in access exclusive mode', relation);
    perform set_config('lock_timeout', earlier, true);
  end if;
exception when lock_not_available then
  raise lock_not_available using
    message = format('Table %s is busy: its lock was not free within the lock timeout of %s. Nothing was changed.',
      relation, patience),
    detail = coalesce((
      select 'It is in use by the backends with these process ids: ' || string_agg(distinct l.pid::text, ', ') || '.'
      from pg_locks l join pg_database d on d.oid = l.database and d.datname = current_database()
      where l.granted and l.pid <> pg_backend_pid()
        and (l.relation = lock_table.relation or l.relation in (select relid from pg_partition_tree(lock_table.relation)))
    ), 'The transaction that held it has ended since.'),
    hint = 'Try again when the long transaction has ended, or set a higher lock_timeout for this session.';
end $$;

-- Drops an object from the catalog. Its statement is kept.
create function statewall.drop_object(machine text, kind text, name text) returns void
language plpgsql as $$
declare
  relation constant regclass := statewall.table_of(machine);
  command text;
begin
  foreach command in array array(
    select format('drop function %s cascade', p.oid::regprocedure) from pg_proc p
    where kind = 'function' and p.pronamespace = statewall.home() and p.proname = name
    union all
    select format('alter table %s drop constraint %I', relation, name) from pg_constraint c
    where kind = 'constraint' and c.conrelid = relation and c.conname = name
    union all
    select format('drop index %s', c.oid::regclass) from pg_index i join pg_class c on c.oid = i.indexrelid
    where kind = 'index' and i.indrelid = relation and c.relname = name
    union all
    -- By its function too, since a detached partition or a renamed table takes its triggers along.
    select format('drop trigger %I on %s', name, t.tgrelid::regclass) from pg_trigger t join pg_proc p on p.oid = t.tgfoid
    where kind like '%trigger' and t.tgname = name and t.tgparentid = 0
      and (p.pronamespace = statewall.home() or t.tgrelid in (select statewall.guarded_tables(relation)))
  ) loop
    execute command;
  end loop;
end $$;

-- A table, and its partitions if it has any.
create function statewall.guarded_tables(relation regclass) returns setof regclass
language sql stable strict as $$
  select relation union select relid from pg_partition_tree(relation)
$$;

-- In place if it can be, which keeps its grants and the triggers that call it.
create function statewall.replace_function(machine text, name text, statement text) returns void
language plpgsql as $$
begin
  begin
    execute statement;
    if (select count(*) from pg_proc where pronamespace = statewall.home() and proname = name) = 1 then
      return;
    end if;
  exception when invalid_function_definition then
    null; -- Its result has another type now.
  end;
  perform statewall.drop_object(machine, 'function', name);
  execute statement;
end $$;

-- Creates an object from its statement, in place of whatever has its name.
create function statewall.create_object(object statewall.objects) returns void
language plpgsql as $$
declare
  relation constant regclass := statewall.table_of(object.machine);
  leaf regclass;
begin
  if object.kind = 'function' then
    perform statewall.replace_function(object.machine, object.name, object.statement);
  else
    perform statewall.drop_object(object.machine, object.kind, object.name);
    if object.kind <> 'partitioned trigger' or statewall.is_partitioned(relation) then
      execute statewall.without_scan(object);
    end if;
  end if;
  -- Partitions inherit row triggers, but not TRUNCATE triggers.
  if object.kind = 'truncate trigger' then
    for leaf in
      select relid from pg_partition_tree(relation) join pg_class c on c.oid = relid where level > 0 and relkind = 'r'
    loop
      execute format('create trigger %I before truncate on %s execute function statewall.record_truncate(%L)',
        object.name, leaf, object.machine);
    end loop;
  end if;
  update statewall.objects o set fingerprint = statewall.fingerprint(object.kind, object.name, relation)
  where (o.machine, o.kind, o.name) = (object.machine, object.kind, object.name);
end $$;

create function statewall.install(machine text, kind text, name text, statement text) returns void
language plpgsql as $$
declare
  object statewall.objects;
begin
  insert into statewall.objects as o values ($1, $2, $3, $4)
  on conflict on constraint objects_pkey do update set statement = excluded.statement
  returning o.* into object;
  perform statewall.create_object(object);
end $$;

create function statewall.uninstall(machine text, kind text, name text) returns void
language plpgsql as $$
begin
  perform statewall.drop_object(machine, kind, name);
  delete from statewall.objects o where (o.machine, o.kind, o.name) = ($1, $2, $3);
end $$;

-- Takes a machine's triggers, constraints and indexes off its table. The caller holds the table's lock,
-- and calls `attach` before the transaction ends.
create function statewall.detach(machine text) returns void
language sql as $$
  select statewall.drop_object(o.machine, o.kind, o.name) from statewall.objects o
  where o.machine = $1 and o.kind <> 'function'
$$;

-- Creates each object of a machine that is missing, disabled or altered.
create function statewall.attach(machine text) returns void
language plpgsql as $$
declare
  object statewall.objects;
begin
  for object in select * from statewall.objects o where o.machine = $1 order by o.kind <> 'function', o.position loop
    if exists (select from statewall.object_drift(object)) then
      perform statewall.create_object(object);
    end if;
  end loop;
end $$;

-- Whether a table carries any of a machine's triggers.
create function statewall.is_guarded(machine text, relation regclass) returns boolean
language sql stable as $$
  select exists (
    select from statewall.objects o join pg_trigger t on t.tgname = o.name and t.tgrelid = relation
    where o.machine = $1 and o.kind like '%trigger')
$$;
