-- The writes that row triggers see in pieces, or not at all: moves between partitions, and TRUNCATE.

-- A move does not tell which columns its statement named, so it is a self-transition only from a role
-- that may write the state.
create function statewall.record_move(
  definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text
) returns void language plpgsql as $$
begin
  perform statewall.record_transfer(definition, id, from_state, statewall.tenant_of(definition, before), statewall.tenant_of(definition, after));
  perform statewall.record_update(definition, id, from_state, to_state, before, after, version,
    has_column_privilege(statewall.caller(), definition ->> 'table', definition ->> 'column', 'update'));
  if definition ? 'timeColumns' and from_state = to_state then
    perform statewall.move_timers(definition, id, to_state, to_jsonb(before), to_jsonb(after));
  end if;
  insert into statewall.moves values (definition ->> 'name', id);
end $$;

create function statewall.ends_move(machine text, entity_id text) returns boolean
language plpgsql set enable_seqscan = off set jit = off as $$
begin
  delete from statewall.moves m where m.machine = $1 and m.entity_id = $2 and m.transaction = pg_current_xact_id();
  return found;
end $$;

-- Forced policies may hide rows from the owner, and cannot be lifted during a TRUNCATE. History then says what goes.
create function statewall.record_hidden_truncate(definition jsonb, relation regclass) returns void
language plpgsql as $$
begin
  if relation <> (definition ->> 'table')::regclass
    or definition ? 'deletable' and not statewall.baseline_complete(definition ->> 'name')
  then
    raise feature_not_supported using
      message = format('Cannot truncate %s: row-level security hides its rows from %I, and history does not say which they are.', relation, current_user),
      hint = format('Use DELETE, or truncate all of %s once "statewall baseline" has run.', definition ->> 'table');
  end if;
  perform statewall.record_delete(definition, entity_id, to_state, tenant) from statewall.lost_entities(definition, 'false');
end $$;

create function statewall.record_truncate() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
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
  if statewall.ends_move(definition ->> 'name', chr(9) || tg_relid) then
    return null;
  elsif exists (
    select from statewall.guarded_tables(tg_relid) part
    where not statewall.is_partitioned(part) and not statewall.is_unused(part) and not statewall.sees_every_row(part)
  ) then
    perform statewall.record_hidden_truncate(definition, tg_relid);
    -- A note for each partition's trigger, which has nothing left to record.
    insert into statewall.moves select definition ->> 'name', chr(9) || tgrelid from pg_trigger
    where tgname = tg_name and tgrelid <> tg_relid and tgrelid in (select relid from pg_partition_tree(tg_relid));
    return null;
  end if;
  -- A partition with this trigger speaks for itself. The root speaks for those added since.
  for leaf in
    select tg_relid where not statewall.is_partitioned(tg_relid)
    union
    select relid from pg_partition_tree(tg_relid)
    where isleaf and not exists (select from pg_trigger where tgrelid = relid and tgname = tg_name)
  loop
    continue when statewall.is_unused(leaf);
    execute format('select count(statewall.record_delete($1, %s, %s, statewall.tenant_of($1, entity.*))) from only %s as entity',
      definition #>> '{sql,id}', definition #>> '{sql,state}', leaf) using definition;
  end loop;
  return null;
end $$;
