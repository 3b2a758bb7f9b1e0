-- Calls that wait for a person.

create table statewall.approvals (
  id uuid primary key default gen_random_uuid(),
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  request text not null,
  version text not null,
  event text not null,
  actor jsonb,
  input jsonb not null,
  seen jsonb not null,
  requested_at timestamptz not null default now(),
  unique (machine, entity_id, request, version)
);

alter table statewall.approvals enable row level security;
create policy visible_rows on statewall.approvals for select using (statewall.can_read(machine, entity_id));

-- The verdict for a call that needs approval. `seen` is the exposed part of the row.
create function statewall.check_approval(attempt statewall.attempt, seen jsonb) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  verdict constant jsonb := statewall.verdict('approval_required', true, 'it needs approval first.', '{approval}');
  waiting uuid;
begin
  if attempt.options -> 'preview' = 'true' then
    return verdict;
  end if;
  insert into statewall.approvals (machine, entity_id, request, version, event, actor, input, seen)
  values (attempt.machine, attempt.id, statewall.request_digest(attempt), attempt.version, attempt.event,
    attempt.actor, attempt.input, seen)
  on conflict (machine, entity_id, request, version) do update set seen = approvals.seen
  returning id into waiting;
  return verdict || jsonb_build_object('approvalId', waiting);
end $$;
