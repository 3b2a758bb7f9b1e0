-- Keeping an entity's entries in order when a trigger's write is recorded before the write that caused it.
--
-- AFTER triggers fire row by row once a statement has changed all of its rows. So a trigger of the first row
-- can change the second again, and have that recorded, while the statement's own change of it still waits.

-- The entry with the seq that it must have: an earlier one if it comes late, and a later one if it comes early.
create function statewall.in_write_order(entry statewall.history) returns statewall.history
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
  kept statewall.kept_places;
begin
  delete from statewall.kept_places k
  where (k.machine, k.entity_id, k.state) = (entry.machine, entry.entity_id, entry.to_state)
    and k.transaction = pg_current_xact_id() and k.statement = statement_timestamp()
    and cardinality(k.seqs) >= pg_trigger_depth()
  returning * into kept;
  if found then
    entry.seq := kept.seqs[pg_trigger_depth()];
    entry.at := kept.at;
  elsif pg_trigger_depth() > 1 and entry.from_state is not null
    and entry.from_state is distinct from (statewall.last_entry(entry.machine, entry.entity_id)).to_state
  then
    kept.seqs := array(select nextval('statewall.history_seq') from generate_series(2, pg_trigger_depth()));
    entry.seq := nextval('statewall.history_seq');
  else
    return entry;
  end if;
  if pg_trigger_depth() > 1 and entry.from_state is not null then
    delete from statewall.kept_places k where (k.machine, k.entity_id) = (entry.machine, entry.entity_id);
    insert into statewall.kept_places
    values (entry.machine, entry.entity_id, entry.from_state, kept.seqs[: pg_trigger_depth() - 1], entry.at);
    perform set_config('statewall_call.reordered', 'true', true);
  end if;
  return entry;
end $$;
