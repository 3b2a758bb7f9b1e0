-- One owner at a time for an entity.

create table statewall.leases (
  machine text collate "C",
  entity_id text collate "C",
  owner text not null,
  token bigint not null,
  expires_at timestamptz not null,
  primary key (machine, entity_id)
);

alter table statewall.leases enable row level security;
create policy visible_rows on statewall.leases for select using (statewall.can_read(machine, entity_id));

-- NULL if a caller with this fencing token, or with none, may go on.
create function statewall.check_lease(machine text, entity_id text, token text) returns jsonb
language plpgsql set enable_seqscan = off as $$
declare
  held statewall.leases;
begin
  select * into held from statewall.leases l where l.machine = $1 and l.entity_id = $2;
  if token is not null and token is distinct from held.token::text then
    return statewall.verdict('leased', false, 'this lease was released or taken over.');
  elsif token is null and held.expires_at > clock_timestamp() then
    return statewall.verdict('leased', true, format('%s holds a lease on it.', to_jsonb(held.owner)));
  end if;
  return null;
end $$;
