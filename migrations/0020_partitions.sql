-- The writes that row triggers see in pieces, or not at all: moves between partitions, and TRUNCATE.

-- A move fires a DELETE and then an INSERT. The first judges it as one update and leaves a note here,
-- where no writer can forge one, so that the second lets it pass.
create unlogged table statewall.moves (
  machine text collate "C",
  entity_id text collate "C",
  transaction xid8 default pg_current_xact_id()
);

create index moves_entity on statewall.moves (machine, entity_id, transaction);

-- A move does not tell which columns its statement named, so it is a self-transition only from a role
-- that may write the state.
create function statewall.record_move(
  definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text
) returns void language plpgsql as $$
begin
  perform statewall.record_update(definition, id, from_state, to_state, before, after, version,
    has_column_privilege(statewall.caller(), definition ->> 'table', definition ->> 'column', 'update'));
  insert into statewall.moves values (definition ->> 'name', id);
end $$;

create function statewall.ends_move(machine text, entity_id text) returns boolean
language plpgsql set enable_seqscan = off set jit = off as $$
begin
  delete from statewall.moves m where m.machine = $1 and m.entity_id = $2 and m.transaction = pg_current_xact_id();
  return found;
end $$;

-- A new partition gets copies of the triggers, and whoever creates it must be allowed to execute them.
create function statewall.allow_new_partitions(home regnamespace) returns void
language plpgsql as $$
declare
  statement text;
begin
  for statement in
    select distinct format('grant execute on function %s to %s', p.oid::regprocedure, c.relowner::regrole)
    from pg_trigger t join pg_proc p on p.oid = t.tgfoid join pg_class c on c.oid = t.tgrelid
    where p.pronamespace = home and c.relkind = 'p' and not has_function_privilege(c.relowner, p.oid, 'execute')
  loop
    execute statement;
  end loop;
end $$;

-- With row_security off, a policy that would hide rows from the owner is an error and no gap in history.
create function statewall.record_truncate() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set row_security = off as $$
declare
  definition constant jsonb := statewall.definition_of(tg_argv[0]);
  root constant regclass := to_regclass(definition ->> 'table');
  leaf regclass;
begin
  if tg_relid <> root and not exists (select from pg_partition_ancestors(tg_relid) where relid = root) then
    return null; -- A partition that has since been detached.
  end if;
  if definition -> 'deletable' is not null and definition ->> 'mode' <> 'observe'
    and current_setting('transaction_isolation') in ('repeatable read', 'serializable')
  then
    raise feature_not_supported using
      message = format('Cannot truncate %s: it would remove rows that this transaction cannot see.', tg_relid::regclass),
      hint = 'Use READ COMMITTED, or DELETE.';
  end if;
  -- A partition with this trigger speaks for itself. The root speaks for those added since.
  for leaf in
    select tg_relid where not statewall.is_partitioned(tg_relid)
    union
    select relid from pg_partition_tree(tg_relid)
    where isleaf and not exists (select from pg_trigger where tgrelid = relid and tgname = tg_name)
  loop
    execute format('select count(statewall.record_delete($1, %s, %s)) from only %s as entity',
      definition #>> '{sql,id}', definition #>> '{sql,state}', leaf) using definition;
  end loop;
  return null;
end $$;
