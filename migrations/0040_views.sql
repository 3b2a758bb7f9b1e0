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

-- Changes by edge in the last 24 hours. If the latest `reach` entries of all machines cover less, `since` says so.
create function statewall.view_traffic(machine text, request jsonb) returns jsonb
language plpgsql set plan_cache_mode = force_custom_plan set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  reach constant integer := request ->> 'reach';
  earliest constant timestamptz := now() - interval '24 hours';
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  return (
    with grouped as (
      select wanted, from_state, to_state, event, count(*), count(*) filter (where via = 'direct') as bypasses, min(at) as at
      from (
        select h.machine = $1 and h.kind = 'transition' and h.outcome = 'applied' as wanted,
          h.from_state, h.to_state, h.event, h.via, h.at
        from statewall.history h where h.kind <> 'baseline' and h.at > earliest order by h.at desc limit reach) latest
      group by 1, 2, 3, 4)
    select jsonb_build_object(
      'since', case when sum(count) = reach then min(at) end,
      'edges', coalesce(jsonb_agg(jsonb_build_object(
        'from', from_state, 'to', to_state, 'event', event, 'count', count, 'bypasses', bypasses)) filter (where wanted), '[]'))
    from grouped);
end $$;

create function statewall.show_entry(entry statewall.history) returns jsonb
language sql stable as $$
  select to_jsonb(entry) || jsonb_build_object('seq', entry.seq::text)
$$;

-- Newest first, out of the next `reach` entries, so that a filter which little matches does not read all history.
-- `next` is where the search stopped, if that was short of the end.
create function statewall.view_activity(machine text, request jsonb) returns jsonb
language plpgsql set plan_cache_mode = force_custom_plan set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  machines constant text[] := statewall.text_array(request -> 'machines');
  before constant timestamptz := request #>> '{after,at}';
  reach constant integer := request ->> 'reach';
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
        where h.kind <> 'baseline'
          and (before is null or h.at <= before and (h.at < before or h.seq < (request #>> '{after,seq}')::bigint))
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
  return jsonb_build_object('entries', entries, 'next', case when seen.place = reach then next end);
end $$;
