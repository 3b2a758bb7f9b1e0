-- How a function tells the triggers that a write is its own.

-- A function announces the write that it is about to make in a transaction-local setting. The claim
-- covers one table at one trigger depth, so the writes of other triggers are judged on their own.
create function statewall.announce(definition jsonb, claim statewall.claim) returns text
language plpgsql as $$
declare
  earlier constant text := coalesce(current_setting('statewall_call.claim', true), '');
begin
  claim.depth := pg_trigger_depth() + 1;
  claim.machine := definition ->> 'name';
  claim."table" := definition ->> 'table';
  perform set_config('statewall_call.claim', claim::text, true);
  return earlier;
end $$;

-- Ends an announcement.
create function statewall.withdraw(earlier text) returns void
language sql as $$
  select set_config('statewall_call.claim', coalesce(earlier, ''), true)
$$;

-- Recording a transition uses its claim up. That of a batch names no row, and covers its whole statement.
create function statewall.use_up(claim statewall.claim) returns text
language sql as $$
  select case when claim.id is not null then set_config('statewall_call.claim', '', true) end
$$;

-- A claim that is left was not recorded.
create function statewall.require_recorded(updated boolean) returns void
language plpgsql as $$
begin
  if not updated then
    raise integrity_constraint_violation using message = 'another trigger on the table skipped the update.';
  elsif current_setting('statewall_call.claim') <> '' then
    raise object_not_in_prerequisite_state using
      message = 'The transition was not recorded, because Statewall''s triggers did not fire.',
      hint = 'Run "statewall status", and check that session_replication_role is not "replica".';
  end if;
end $$;

-- How many rows of a table this transaction has changed or deleted, as far as Postgres counts.
create function statewall.writes_to(relation oid) returns bigint
language sql as $$
  select pg_stat_get_xact_tuples_updated(relation) + pg_stat_get_xact_tuples_deleted(relation)
$$;

-- Whether a claim overrides the graph.
create function statewall.is_privileged(claim statewall.claim) returns boolean
language sql immutable as $$
  select claim.via <> all ('{call,tool,timer}')
$$;

-- The last announcement, unchecked.
create function statewall.announced() returns statewall.claim
language sql stable as $$
  select nullif(current_setting('statewall_call.claim', true), '')::statewall.claim
$$;

-- The announcement that covers the write at hand, if any. Anyone can set a setting, so a claim that
-- overrides the graph counts only from a role that may call the function privileged_<via>.
create function statewall.current_claim(definition jsonb) returns statewall.claim
language plpgsql as $$
declare
  claim constant statewall.claim := statewall.announced();
begin
  if (claim.depth = pg_trigger_depth() and claim."table" = definition ->> 'table') is not true then
    return null;
  elsif not statewall.is_privileged(claim) then
    return claim;
  end if;
  perform from pg_proc p
  where p.proname = 'privileged_' || claim.via
    and p.pronamespace = (select relnamespace from pg_class where oid = 'statewall.history'::regclass)
    and has_function_privilege(statewall.caller(), p.oid, 'execute');
  return case when found then claim end;
end $$;
