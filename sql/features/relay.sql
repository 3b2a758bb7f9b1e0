-- How messages leave the outbox. These run with the caller's rights, which must be the owner's.

create function statewall.envelope(message statewall.outbox) returns jsonb
language sql stable as $$
  select message.payload || jsonb_build_object(
    'id', message.id, 'topic', message.topic, 'machine', message.machine, 'entityId', message.entity_id,
    'seq', message.seq::text, 'position', message.position,
    'at', to_char((message.payload ->> 'at')::timestamptz at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
$$;

-- The next messages to deliver, in order. Whoever locks an entity's oldest pending message has that entity.
--
-- It goes from entity to entity through the index, so one that is stuck or taken costs one look however
-- many messages wait behind it. `after` is the last message of the sweep so far; without its `seq`, the
-- rest of that entity is passed over too. Each sweep starts from the top, so no late commit is missed.
create function statewall.claim_messages(after jsonb, batch_size integer) returns setof statewall.outbox
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
  last_seq constant bigint := 9223372036854775807;
  at_machine text collate "C" := coalesce(after ->> 'machine', '');
  at_entity text collate "C" := coalesce(after ->> 'entityId', '');
  at_seq bigint := coalesce((after ->> 'seq')::bigint, last_seq);
  at_position integer := coalesce((after ->> 'position')::integer, 0);
  room integer := batch_size;
  taken integer;
  head statewall.outbox;
begin
  while room > 0 loop
    select * into head from statewall.outbox o
    where o.delivered_at is null and (o.machine, o.entity_id, o.seq, o.position) > (at_machine, at_entity, at_seq, at_position)
    order by o.machine, o.entity_id, o.seq, o.position limit 1;
    exit when not found;
    at_machine := head.machine;
    at_entity := head.entity_id;
    at_seq := last_seq;
    continue when head.retry_at > statewall.clock();

    select * into head from statewall.outbox o
    where o.seq = head.seq and o.position = head.position for update skip locked;
    continue when not found or head.delivered_at is not null or head.retry_at > statewall.clock();
    return query
      select * from statewall.outbox o
      where o.delivered_at is null and o.machine = at_machine and o.entity_id = at_entity
        and (o.seq, o.position) >= (head.seq, head.position)
      order by o.machine, o.entity_id, o.seq, o.position limit room;
    get diagnostics taken = row_count;
    room := room - taken;
  end loop;
end $$;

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
end $$;
