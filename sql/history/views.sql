-- What the console reads, with the caller's rights. No write pays for it: instead of an index or a counter
-- of its own, each view has a limit on how much it looks at.

-- Rows by state. A table of more than `pages` pages is sampled, and `share` is the part that was read.
create function statewall.view_counts(machine text, request jsonb) returns jsonb
language plpgsql set jit = off as $$
declare
  definition constant jsonb := (statewall.hold_machine(machine, request)).definition;
  share constant float8 := least(1, (request ->> 'pages')::float8
    / (select greatest(sum(pages), 1) from statewall.page_counts((definition ->> 'table')::regclass) pages));
  counts jsonb;
begin
  execute format($query$
    select coalesce(jsonb_agg(counted order by state), '[]') from (
      select %s as state, round(count(*) / $1) as count from %s as entity %s group by 1) counted $query$,
    definition #>> '{sql,state}', definition ->> 'table',
    case when share < 1 then 'tablesample system ($1 * 100) repeatable (0)' end)
  into counts using share;
  return jsonb_build_object('states', counts, 'share', share,
    'partial', not statewall.sees_every_row((definition ->> 'table')::regclass));
end $$;

-- Whoever asks learns only how busy all machines were in which second, as by watching the signals.
create function statewall.second_of_entry(before timestamptz, skipped integer) returns timestamptz
language sql stable security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_sort = off set jit = off as $$
  select date_trunc('second', h.at) from statewall.history h
  where h.kind <> 'baseline' and h.at < $1 order by h.at desc offset $2 limit 1
$$;

-- How far back a role looks from which entries may be hidden, and NULL for any other. Hidden entries count
-- towards no LIMIT, and each entry costs such a role a query, so it gets a hundredth of the reach.
create function statewall.horizon(before timestamptz, reach integer) returns timestamptz
language sql stable as $$
  select statewall.second_of_entry(before, reach / 100) where row_security_active('statewall.history')
    and exists (select from statewall.machines m where m.name not in (select statewall.open_machines()))
$$;

-- Changes by edge in the last 24 hours. If the latest `reach` entries of all machines cover less, `since` says so.
create function statewall.view_traffic(machine text, request jsonb) returns jsonb
language plpgsql set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  reach constant integer := request ->> 'reach';
  yesterday constant timestamptz := now() - interval '24 hours';
  earliest constant timestamptz := greatest(yesterday, statewall.horizon('infinity', reach));
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  return (
    with grouped as (
      select wanted, from_state, to_state, event, count(*), count(*) filter (where via = 'direct') as bypasses, min(at) as at
      from (
        select h.machine = $1 and h.kind = 'transition' and h.outcome = 'applied' as wanted,
          h.from_state, h.to_state, h.event, h.via, h.at
        from statewall.history h where h.kind <> 'baseline' and h.at >= earliest order by h.at desc limit reach) latest
      group by 1, 2, 3, 4)
    select jsonb_build_object(
      'since', case when sum(count) = reach then min(at) else nullif(earliest, yesterday) end,
      'edges', coalesce(jsonb_agg(jsonb_build_object(
        'from', from_state, 'to', to_state, 'event', event, 'count', count, 'bypasses', bypasses)) filter (where wanted), '[]'))
    from grouped);
end $$;

-- Newest first, out of the next `reach` entries, so that a filter which little matches does not read all history.
-- `next` is where the search stopped, if that was short of the end.
create function statewall.view_activity(machine text, request jsonb) returns jsonb
language plpgsql set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  machines constant text[] := statewall.text_array(request -> 'machines');
  before constant timestamptz := coalesce(request #>> '{after,at}', 'infinity');
  reach constant integer := request ->> 'reach';
  earliest constant timestamptz := statewall.horizon(before, reach);
  room integer := request ->> 'limit';
  seen record;
  entries jsonb := '[]';
  next jsonb;
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  for seen in
    select * from (
      select *, row_number() over (rows unbounded preceding) as place from (
        select h.machine, h.entity_id, h.seq, h.at, h.machine = any (machines)
          and case request ->> 'kind'
            when 'rejections' then h.outcome = 'rejected'
            when 'bypasses' then h.outcome = 'applied' and (h.violation or h.kind = 'transition' and h.via = 'direct')
            else true end
          and (request ->> 'code' is null or h.code = request ->> 'code')
          and (request ->> 'via' is null or h.via = request ->> 'via')
          and (request ->> 'actor' is null
            or request ->> 'actor' in (h.actor ->> 'type', h.actor ->> 'id', concat(h.actor ->> 'type', ':', h.actor ->> 'id'))
            or h.actor is null and request ->> 'actor' in (h.role, h.application)) as wanted
        from statewall.history h
        where h.kind <> 'baseline' and h.at between coalesce(earliest, '-infinity') and before
          and (h.at < before or h.seq < (request #>> '{after,seq}')::bigint)
        order by h.at desc, h.seq desc limit reach) latest) numbered
    where wanted or place = reach limit room + 1
  loop
    if seen.wanted and room = 0 then
      return jsonb_build_object('entries', entries, 'next', next);
    elsif seen.wanted then
      room := room - 1;
      entries := entries || array_to_json(array(select statewall.show_entry(h) from statewall.history h
        where (h.machine, h.entity_id, h.seq) = (seen.machine, seen.entity_id, seen.seq)))::jsonb;
    end if;
    next := jsonb_build_object('at', seen.at, 'seq', seen.seq::text);
  end loop;
  return jsonb_build_object('entries', entries, 'next', case
    when seen.place = reach then next when earliest is not null then jsonb_build_object('at', earliest, 'seq', '0') end);
end $$;
