-- Who may read what Statewall keeps of an entity: whoever can see its row.

create function statewall.last_deletion(machine text, entity_id text) returns bigint
language sql stable security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
  select coalesce(max(h.seq), 0) from statewall.history h
  where h.machine = $1 and h.entity_id = $2 and h.kind = 'deletion'
$$;

-- The query that says whether the current role can see an entity's row. Under row-level security an earlier
-- life of the same id may have been someone else's, so entries from before its deletion stay hidden.
create function statewall.visibility_query(machine text, entity_id text, seq bigint) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
  registered statewall.machines;
  relation regclass;
begin
  select * into registered from statewall.machines m where m.name = machine;
  relation := to_regclass(registered.definition ->> 'table');
  if has_table_privilege(relation, 'select') is not true then
    return 'select false';
  elsif not row_security_active(relation) then
    return 'select true';
  elsif registered.removed_at is not null or seq <= statewall.last_deletion(machine, entity_id) then
    return 'select false';
  end if;
  return (
    select format('select exists (select from %s as entity where %s)', registered.definition ->> 'table',
      string_agg(format('entity.%I operator(%s.=) %L', name, coalesce(equality.home, 'pg_catalog'),
        case when registered.definition -> 'compositeKey' = 'true' then entity_id::jsonb ->> (place::integer - 1)
        else entity_id end), ' and '))
    from jsonb_array_elements_text(registered.definition -> 'key') with ordinality as key (name, place)
    left join lateral (
      select c.opcnamespace::regnamespace as home
      from pg_attribute a join pg_type t on t.oid = a.atttypid
      join pg_opclass c on c.opcintype = coalesce(nullif(t.typbasetype, 0), t.oid) and c.opcdefault
      where a.attrelid = relation and a.attname = name::name order by c.oid limit 1
    ) equality on true);
end $$;

-- The table's policies may rely on the reader's search path, so this keeps it, and takes no name from it.
-- Nor do they get the planner settings of a function that reads through this one.
create function statewall.can_read(machine text, entity_id text, seq bigint default null) returns boolean
language plpgsql stable set enable_seqscan = on as $$
declare
  visible boolean;
begin
  execute statewall.visibility_query(machine, entity_id, seq) into visible;
  return visible;
exception when data_exception or insufficient_privilege then
  return false;
end $$;

create policy visible_rows on statewall.history for select using (statewall.can_read(machine, entity_id, seq));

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

-- FORCE ROW LEVEL SECURITY hides rows even from a table's owner, unless a policy shows it all of them.
create function statewall.sees_every_row(relation regclass) returns boolean
language sql stable set search_path = pg_catalog, pg_temp as $$
  select not row_security_active(relation) or coalesce(
    bool_or(polpermissive and shows_all) and bool_and(polpermissive or shows_all), false)
  from pg_policy, lateral (select pg_get_expr(polqual, polrelid) = 'true') policy (shows_all)
  where polrelid = relation and polcmd in ('r', '*')
    and exists (select from unnest(polroles) role where case role when 0 then true else pg_has_role(role, 'usage') end)
$$;

create function statewall.require_every_row(relation regclass, task text) returns void
language sql as $$
  select statewall.cannot_migrate(
    format('Cannot %s: row-level security hides rows of %s from the role %I.', task, relation, current_user),
    format('Use a role with BYPASSRLS, or for the time being: create policy statewall_reads on %s for select to %I using (true)',
      relation, current_user))
  where not statewall.sees_every_row(relation)
$$;
