-- What stands between a machine in `observe` and `enforce`.

-- Direct writes since the install that `enforce` would refuse, in today's names and by today's graph.
-- Conditions and frozen columns need the row as it was, so for those the verdict of the time stands.
create function statewall.observed_writes(machine text, since timestamptz)
returns table (
  kind text, from_state text, to_state text, code text, failed text[],
  writes bigint, last_at timestamptz, example text, applications text[]
) language sql stable as $$
  with written as (
    select h.kind, h.from_state, h.to_state, h.code, h.failed, count(*) as writes, max(h.at) as last_at,
      min(h.entity_id) as example, coalesce(nullif(h.application, ''), h.role) as application, h.definition_version
    from statewall.history h join statewall.machines m on m.name = $1
    where h.machine = $1 and h.outcome = 'applied' and h.via = 'direct' and h.seq > m.baseline_seq
      and h.at >= coalesce($2, '-infinity')
    group by 1, 2, 3, 4, 5, 9, 10
  ), taken as (
    select w.kind, statewall.name_now(d.names_now, w.from_state) as from_state,
      statewall.name_now(d.names_now, w.to_state) as to_state, w.code, w.failed, w.writes, w.last_at, w.example, w.application
    from written w left join statewall.versions_of($1) d on d.definition ->> 'version' = w.definition_version
  ), judged as (
    select t.*, case
      when t.failed = '{key}' or t.kind = 'edit' then t.code
      -- No event could declare these: a correction of a value that is no state, and a write between states since merged.
      when t.kind = 'transition' and definition #> array['states', t.to_state] is not null
        and (definition #> array['states', t.from_state] is null or t.from_state = t.to_state) then null
      else coalesce(statewall.judge_past_write(definition, t.kind, t.from_state, t.to_state, null),
        case when t.kind <> 'deletion' and (t.code not in ('illegal_transition', 'forbidden') or t.failed <> '{}') then t.code end)
    end as verdict
    from taken t, statewall.definition_of($1) definition
  )
  select j.kind, j.from_state, j.to_state, j.verdict,
    case when j.kind = 'deletion' and j.failed is null then '{deletable}'
      when j.verdict = j.code then coalesce(j.failed, '{}') else '{}' end,
    sum(j.writes)::bigint, max(j.last_at), min(j.example), array_agg(distinct j.application)
  from judged j where j.verdict is not null
  group by 1, 2, 3, 4, 5 order by 6 desc, 1, 2, 3, 4, 5
$$;

create function statewall.observed_rows(machine text) returns setof statewall.row_finding
language sql as $$
  select statewall.require_every_row((statewall.definition_of(machine) ->> 'table')::regclass, format('report on the machine %s', to_jsonb(machine)));
  select * from statewall.find_rows(statewall.definition_of(machine), null)
  union all select finding.* from statewall.definition_of(machine) definition, statewall.family_findings(definition) finding;
$$;
