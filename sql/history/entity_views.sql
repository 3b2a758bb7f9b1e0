-- What the console reads of single entities, with the caller's rights.

-- The write that a finding names, or else the last one before the scan saw it.
create function statewall.write_behind(installed statewall.machines, finding statewall.findings) returns jsonb
language sql stable as $$
  select statewall.show_entry(h) from statewall.state_entries(installed.name, installed.baseline_seq) h
  where h.entity_id = finding.entity_id and h.at <= finding.seen_at
    and (finding.rule = 'illegal_history'
      and h.seq > substring(finding.message from '^its history is no legal path: entry ([0-9]+) ')::bigint) is not true
  order by h.seq desc limit 1
$$;

-- The exposed columns, and the edges of its present life among its latest `reach` writes.
create function statewall.view_entity(machine text, request jsonb) returns jsonb
language plpgsql set jit = off as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  entity constant text := statewall.id_as_stored(machine, request ->> 'id');
  born constant bigint := statewall.last_deletion(machine, entity);
begin
  return jsonb_build_object(
    'id', entity, 'columns', (statewall.find_entity(machine, entity)).shown,
    'lastWrite', statewall.show_entry(statewall.last_entry(machine, entity, installed.baseline_seq)),
    'quarantine', (select q.reason from statewall.quarantine q where q.machine = $1 and q.entity_id = entity),
    'findings', array(
      select jsonb_build_object('rule', f.rule, 'message', f.message) from statewall.findings f
      where f.machine = $1 and f.entity_id = entity order by f.rule),
    'path', array(
      select jsonb_build_object('from', from_state, 'to', to_state, 'event', event, 'count', count(*)) from (
        select * from statewall.state_entries($1, born + 1) h where h.entity_id = entity
        order by h.seq desc limit (request ->> 'reach')::integer) latest
      where kind <> 'edit' group by from_state, to_state, event order by min(seq)));
end $$;

-- Where a waiting request's own input leads, or why it would be rejected. Guards and row rules are not judged.
create function statewall.view_outlook(machine text, request jsonb) returns jsonb
language plpgsql as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  asked statewall.approvals;
  verdict jsonb;
begin
  select * into asked from statewall.approvals a where a.id = ($2 ->> 'id')::uuid and a.machine = $1;
  execute format(
    'select coalesce(statewall.check_quarantine($1, $2), statewall.%I("row", state, $3, $4, $5))
     from statewall.%I($2) where statewall.approval_status($6, version) = ''waiting''',
    installed.definition #>> '{functions,check}', installed.definition #>> '{functions,find}')
  into verdict using machine, asked.entity_id, asked.event, asked.actor,
    statewall.with_fallbacks(installed.definition #> array['events', asked.event, 'input'], asked.sealed) -> 'input', asked;
  return jsonb_build_object('to', verdict -> 'to', 'reason', verdict -> 'reason');
end $$;

-- Entries and receipts, which share one sequence, newest first and from the number `from` down.
create function statewall.view_timeline(machine text, request jsonb) returns jsonb
language plpgsql set enable_seqscan = off set enable_sort = off set jit = off as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  entity constant text := statewall.id_as_stored(machine, request ->> 'id');
  newest constant bigint := coalesce((request ->> 'from')::bigint, 9223372036854775807);
  size constant integer := request ->> 'limit';
begin
  return to_jsonb(array(
    select item from (
      (select h.seq, jsonb_build_object('entry', statewall.show_entry(h), 'writeBefore',
         case when h.outcome = 'applied' and h.kind in ('creation', 'transition', 'deletion', 'edit')
           then statewall.show_entry(statewall.last_entry($1, entity, installed.baseline_seq, h.seq)) end) as item
       from statewall.history h where h.machine = $1 and h.entity_id = entity and h.seq <= newest
       order by h.seq desc limit size)
      union all
      (select r.seq, jsonb_build_object('receipt', to_jsonb(r) || jsonb_build_object('seq', r.seq::text))
       from statewall.receipts r where r.machine = $1 and r.entity_id = entity and r.seq <= newest
       order by r.seq desc limit size)
    ) merged order by seq desc limit size));
end $$;

create function statewall.view_findings(machine text, request jsonb) returns jsonb
language plpgsql set plan_cache_mode = force_custom_plan set jit = off as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  ids constant text[] := statewall.own_ids(machine);
begin
  return to_jsonb(array(
    select jsonb_build_object('id', (page.f).entity_id, 'rule', (page.f).rule, 'message', (page.f).message,
      'at', (page.f).seen_at, 'cause', (page.f).rule, 'write', statewall.write_behind(installed, page.f))
    from (
      select f from statewall.findings f where f.machine = $1 and (ids is null or f.entity_id = any (ids))
        and (f.entity_id, f.rule) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,rule}', ''))
      order by f.entity_id, f.rule limit (request ->> 'limit')::integer) page));
end $$;

-- Each with the write behind its first finding, or else with its last write before the quarantine.
create function statewall.view_quarantine(machine text, request jsonb) returns jsonb
language plpgsql set jit = off as $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
begin
  return to_jsonb(array(
    select jsonb_build_object('id', q.entity_id, 'rule', null, 'message', q.reason, 'at', q.quarantined_at) || coalesce(
      (select jsonb_build_object('cause', f.rule, 'write', statewall.write_behind(installed, f)) from statewall.findings f
       where f.machine = $1 and f.entity_id = q.entity_id
       order by array_position(array['illegal_history', 'history_mismatch', 'missing_row'], f.rule), f.rule limit 1),
      jsonb_build_object('cause', null, 'write', statewall.show_entry(statewall.last_entry($1, q.entity_id, installed.baseline_seq, (
        select max(h.seq) from statewall.history h where h.machine = $1 and h.entity_id = q.entity_id and h.kind = 'quarantine')))))
    from jsonb_populate_recordset(null::statewall.quarantine,
      statewall.list_quarantined(machine, request || jsonb_build_object('after', request #> '{after,id}'))) q));
end $$;
