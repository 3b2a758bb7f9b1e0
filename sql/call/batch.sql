-- Which rows of a batch can be changed by one UPDATE, with the same outcome as one call each.

-- Whether an UPDATE of the state runs no code of the user's: no trigger, rule, policy, cascade or function in a CHECK.
create function statewall.updates_plainly(relation regclass, state_column text) returns boolean
language plpgsql stable as $$
begin
  return not row_security_active(relation) and not (select relhassubclass or relhasrules from pg_class where oid = relation)
    and not exists (
      select from pg_trigger t join pg_proc p on p.oid = t.tgfoid
      where t.tgrelid = relation and t.tgtype & 16 <> 0 -- On UPDATE.
        and not t.tgisinternal and p.pronamespace <> (select statewall.home()))
    and not exists (
      select from pg_trigger t join pg_constraint c on c.oid = t.tgconstraint
      join pg_attribute a on a.attrelid = c.confrelid and a.attnum = any (c.confkey)
      where t.tgrelid = relation and c.confrelid = relation and a.attname = state_column)
    and not exists (
      select from pg_constraint c join pg_depend d on d.classid = c.tableoid and d.objid = c.oid
      where c.conrelid in (relation, 0) -- The table's, or a domain's.
        and d.refclassid in ('pg_proc'::regclass, 'pg_operator'::regclass) and c.contype = 'c');
end $$;

-- Code of the user's may read other rows, and must find the earlier ones changed and the later ones not.
-- So the event may have no condition and no `set`. An option that is not `shared` is about one row.
create function statewall.fits_one_update(definition jsonb, attempt statewall.attempt, relation regclass) returns boolean
language plpgsql as $$
declare
  rules constant jsonb := definition -> 'events' -> attempt.event;
  shared constant text[] := '{actor,context,via,input,defaulted,idempotencyKey,scope,settings,lockTimeout,keepLockTimeout,logCopy,eventVersion,steps}';
begin
  return attempt.options - shared = '{}'
    and coalesce(statewall.check_definition(definition, attempt), statewall.check_call(rules, attempt)) is null
    and rules -> 'approval' is null
    and not exists (
      select from jsonb_array_elements(rules -> 'branches') branch where branch -> 'when' <> '[]' or branch -> 'set' <> '[]')
    and current_setting('transaction_isolation') = 'read committed' and current_setting('track_counts')::boolean
    and statewall.updates_plainly(relation, definition ->> 'column');
end $$;

-- The rows that an event without conditions takes with nothing in its way, each with its branch. An id that
-- comes twice is left out.
create function statewall.unblocked_rows(rules jsonb, attempt statewall.attempt, locked statewall.batch_row[])
returns statewall.batch_row[] language plpgsql set enable_seqscan = off set jit = off as $$
declare
  branches constant jsonb := (
    select jsonb_object_agg(state, place - 1 order by place desc) -- Of equal keys the last one stays.
    from jsonb_array_elements(rules -> 'branches') with ordinality as listed (branch, place),
      jsonb_array_elements_text(branch -> 'from') state
    where not statewall.has(rules -> 'ignoreIn', state));
begin
  return array(
    select row(place, id, state, address, branches -> state)::statewall.batch_row
    from (select *, count(*) over (partition by id collate "C") as copies from unnest(locked)) listed
    where copies = 1 and jsonb_exists(branches, state)
      and not exists (select from statewall.blockers(attempt.machine, listed.id, attempt.key) offset 0));
end $$;

-- How many rows of a table this transaction has changed or deleted, as far as Postgres counts.
create function statewall.writes_to(relation oid) returns bigint
language sql as $$
  select pg_stat_get_xact_tuples_updated(relation) + pg_stat_get_xact_tuples_deleted(relation)
$$;

-- How many entries this transaction has written, as far as Postgres counts.
create function statewall.entries_written() returns bigint
language sql as $$
  select pg_stat_get_xact_tuples_inserted('statewall.history'::regclass)
$$;
