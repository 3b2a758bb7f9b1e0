-- What the catalog says of a machine's table.

create function statewall.is_partitioned(relation regclass) returns boolean
language sql stable as $$
  select exists (select from pg_catalog.pg_partitioned_table where partrelid = relation)
$$;

-- A table, and its partitions if it has any.
create function statewall.guarded_tables(relation regclass) returns setof regclass
language sql stable strict as $$
  select relation union select relid from pg_partition_tree(relation)
$$;

create function statewall.has_column(relation regclass, name text) returns boolean
language sql stable as $$
  select exists (select from pg_attribute where attrelid = relation and attname = name and attnum > 0)
$$;

-- The size in pages of each table that stores the relation's rows.
create function statewall.page_counts(relation regclass) returns setof bigint
language sql as $$
  select pg_relation_size(relid) / current_setting('block_size')::bigint
  from statewall.guarded_tables(relation) relid
$$;

-- By size, which neither a policy nor an old snapshot can hide.
create function statewall.is_unused(relation regclass) returns boolean
language sql as $$
  select sum(pages) = 0 from statewall.page_counts(relation) pages
$$;

-- A migration must see every row, also where policies bind the table's owner. The caller holds the
-- table's lock, and passes the result back to put things as they were.
create function statewall.force_row_security(relation regclass, forced boolean) returns boolean
language plpgsql as $$
declare
  earlier constant boolean := (select relforcerowsecurity from pg_class where oid = relation);
begin
  if earlier <> forced then
    execute format('alter table %s %s force row level security', relation, case when not forced then 'no' end);
  end if;
  return earlier;
end $$;

create function statewall.require_current_rows(relation regclass) returns void
language sql as $$
  select statewall.cannot_migrate(
    format('This change must see every row of %s, and a %s transaction may not.',
      relation, upper(current_setting('transaction_isolation'))),
    'Run it at READ COMMITTED.')
  where current_setting('transaction_isolation') in ('repeatable read', 'serializable')
$$;
