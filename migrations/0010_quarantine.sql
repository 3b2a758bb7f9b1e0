-- Entities that are closed to every change until someone releases them.

create table statewall.quarantine (
  machine text collate "C",
  entity_id text collate "C",
  reason text not null,
  quarantined_at timestamptz not null default now(),
  primary key (machine, entity_id)
);

alter table statewall.quarantine enable row level security;
create policy visible_rows on statewall.quarantine for select using (statewall.can_read(machine, entity_id));

create function statewall.check_quarantine(machine text, entity_id text) returns jsonb
language plpgsql set enable_seqscan = off set jit = off as $$
begin
  return (
    select statewall.verdict('quarantined', true, 'it is quarantined until someone releases it.')
    from statewall.quarantine q where q.machine = $1 and q.entity_id = $2);
end $$;

-- One page, by id, of the entities that the caller can see.
create function statewall.list_quarantined(machine text, request jsonb) returns jsonb
language plpgsql as $$
declare
  after text;
begin
  execute format('select statewall.%I($1) where $1 is not null',
    (statewall.hold_machine(machine, request)).definition #>> '{functions,id}')
  into after using request ->> 'after';
  return (
    select coalesce(jsonb_agg(page order by page.entity_id), '[]') from (
      select * from statewall.quarantine q
      where q.machine = $1 and (after is null or q.entity_id > after)
      order by q.entity_id limit (request ->> 'limit')::integer) page);
end $$;
