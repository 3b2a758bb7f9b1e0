-- How a function tells the triggers that a write is its own.

-- A function announces the write that it is about to make in a transaction-local setting. The claim
-- covers one table at one trigger depth, so the writes of other triggers are judged on their own.
create function statewall.announce(definition jsonb, claim jsonb) returns text
language plpgsql as $$
declare
  earlier constant text := coalesce(current_setting('statewall_call.claim', true), '');
begin
  perform set_config('statewall_call.claim', (claim || jsonb_build_object(
    'machine', definition -> 'name', 'table', definition -> 'table', 'depth', pg_trigger_depth() + 1))::text, true);
  return earlier;
end $$;

-- Ends an announcement.
create function statewall.withdraw(earlier text) returns void
language sql as $$
  select set_config('statewall_call.claim', coalesce(earlier, ''), true)
$$;

-- Recording a transition uses its claim up, so one that is left was not recorded.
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

-- The announcement that covers the write at hand, if any. Anyone can set a setting, so a claim that
-- overrides the graph counts only from a role that may call the function privileged_<via>.
create function statewall.current_claim(definition jsonb) returns jsonb
language plpgsql as $$
declare
  claim constant pg_catalog.jsonb := nullif(current_setting('statewall_call.claim', true), '');
begin
  if (claim ->> 'depth' = pg_trigger_depth()::text and claim -> 'table' = definition -> 'table') is not true then
    return null;
  elsif claim ->> 'via' in ('call', 'tool', 'timer') and claim -> 'privileged' is null then
    return claim;
  end if;
  return (
    select claim || '{"privileged": true}' from pg_proc p
    where p.proname = 'privileged_' || (claim ->> 'via')
      and p.pronamespace = (select relnamespace from pg_class where oid = 'statewall.history'::regclass)
      and has_function_privilege(statewall.caller(), p.oid, 'execute')
    limit 1);
end $$;
