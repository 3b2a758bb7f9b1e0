-- How messages leave the outbox. These run with the caller's rights, which must be a worker's.

create function statewall.envelope(message statewall.outbox) returns jsonb
language sql stable as $$
  select message.payload || jsonb_build_object(
    'id', message.id, 'topic', message.topic, 'machine', message.machine, 'entityId', message.entity_id,
    'seq', message.seq::text, 'position', message.position,
    'at', to_char((message.payload ->> 'at')::timestamptz at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
$$;

-- The next messages to deliver, in order. Whoever locks an entity's oldest pending message has that entity.
--
-- It goes from entity to entity through the messages that are ready, which have no `retry_at`. So entities in
-- back-off cost 100 looks at most, and one that is taken costs one look. `after` is the last message of the sweep so far;
-- without its `seq`, the rest of that entity is passed over too. Each sweep starts from the top, so no late commit
-- is missed. It changes only so many `retry_at`, and says in a setting if it left some.
create function statewall.claim_messages(after jsonb, batch_size integer) returns setof statewall.outbox
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
  present constant timestamptz := statewall.clock();
  at_machine text collate "C" := coalesce(after ->> 'machine', '');
  at_entity text collate "C" := coalesce(after ->> 'entityId', '');
  stays boolean := after ? 'seq';
  room integer := batch_size;
  changes integer := 1000;
  passed integer := 0;
  counted integer;
  head statewall.outbox;
begin
  -- Each ORDER BY is that of one index alone. The planner would otherwise take another, and expect an early match.
  -- An UPDATE of nothing would still lock the table against a migration, for as long as the handlers run.
  perform from statewall.outbox o where o.delivered_at is null and coalesce(o.retry_at, 'infinity') <= present
  order by coalesce(o.retry_at, 'infinity') limit 1;
  if found then
    update statewall.outbox set retry_at = null where ctid = any (array(
      select ctid from statewall.outbox o
      where o.delivered_at is null and coalesce(o.retry_at, 'infinity') <= present
      order by coalesce(o.retry_at, 'infinity') limit changes / 2 for update skip locked));
    get diagnostics counted = row_count;
    perform set_config('statewall_call.unfinished', 'true', true) where counted = changes / 2;
  end if;
  while room > 0 and changes > 0 loop
    if not stays then
      select o.machine, o.entity_id into at_machine, at_entity from statewall.outbox o
      where o.delivered_at is null and (coalesce(o.retry_at, 'infinity'), o.machine, o.entity_id) > ('infinity', at_machine, at_entity)
      order by coalesce(o.retry_at, 'infinity'), o.machine, o.entity_id limit 1;
      exit when not found;
    end if;
    stays := false;
    select * into head from statewall.outbox o where o.ctid = (
      select ctid from statewall.pending_messages(at_machine, at_entity) limit 1) for update skip locked;
    continue when not found or head.delivered_at is not null;
    if head.failures > 0 and head.retry_at > present then
      passed := passed + 1;
      continue when passed <= 100; -- To pass a few costs less than to set them aside.
      -- The messages behind it are woken when it has gone. The time is for one that is deleted by hand.
      update statewall.outbox set retry_at = present + interval '10 minutes' where ctid = any (array(
        select ctid from statewall.outbox o
        where o.delivered_at is null and coalesce(o.retry_at, 'infinity') = 'infinity' and (o.machine, o.entity_id) = (at_machine, at_entity)
        limit changes for update skip locked));
      get diagnostics counted = row_count;
      changes := changes - counted;
    else
      return query select o.* from statewall.outbox o
      where o.delivered_at is null and (o.machine, o.entity_id) = (at_machine, at_entity) and (o.seq, o.position) >= (head.seq, head.position)
      order by o.seq, o.position limit room;
      get diagnostics counted = row_count;
      room := room - counted;
    end if;
  end loop;
  perform set_config('statewall_call.unfinished', 'true', true) where changes = 0;
end $$;

-- Makes an entity's oldest pending message ready, if it was only waiting behind another.
create function statewall.wake_entity(machine text, entity_id text) returns void
language plpgsql set enable_seqscan = off set enable_sort = off set jit = off as $$
begin
  update statewall.outbox set retry_at = null where ctid = (
    select ctid from statewall.outbox o where o.failures = 0 and o.retry_at is not null and o.ctid = (
      select ctid from statewall.pending_messages($1, $2) limit 1) for update skip locked);
end $$;

create function statewall.pending_messages(machine text, entity_id text) returns table (ctid tid)
language sql stable as $$
  select o.ctid from statewall.outbox o
  where o.delivered_at is null and o.machine = $1 and o.entity_id = $2 order by o.seq, o.position
$$;

-- `outcomes` has the seq and position of each message that was tried, and an error if it failed.
create function statewall.settle_messages(outcomes jsonb) returns void
language plpgsql set enable_seqscan = off set jit = off as $$
declare
  tried record;
begin
  for tried in select * from jsonb_to_recordset(outcomes) as outcome (seq bigint, position integer, error text) loop
    if tried.error is null then
      update statewall.outbox o set delivered_at = statewall.clock(), retry_at = null
      where o.seq = tried.seq and o.position = tried.position;
    else
      update statewall.outbox o
      set failures = o.failures + 1, retry_at = statewall.next_try(o.failures + 1), last_error = tried.error
      where o.seq = tried.seq and o.position = tried.position;
    end if;
  end loop;
  perform from statewall.outbox o where o.delivered_at is null and coalesce(o.retry_at, 'infinity') < 'infinity'
  order by coalesce(o.retry_at, 'infinity') limit 1;
  if found then
    perform statewall.wake_entity(machine, entity_id) from (
      select distinct o.machine, o.entity_id from jsonb_to_recordset(outcomes) as outcome (seq bigint, position integer), lateral (
        select * from statewall.outbox o where o.seq = outcome.seq and o.position = outcome.position offset 0) o) entities;
  end if;
end $$;
