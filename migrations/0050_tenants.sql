-- NULL unless the machine has a `tenant`. The first such machine brings the indexes.
alter table statewall.history add column tenant text collate "C";
alter table statewall.receipts add column tenant text collate "C";
alter table statewall.approvals add column tenant text collate "C";

alter table statewall.baselines
  -- While stored records are being given their tenant, the last entity that has it.
  add column tenants_after text collate "C",
  -- The time of the latest write that was pruned.
  add column pruned_until timestamptz;

alter table statewall.client_roles add column is_worker boolean not null default false;

-- What one query of a listing reads. `lives` maps each of `ids` to the start of its present life.
create type statewall.listing as (machines text[], tenant text, ids text[], lives jsonb, scope jsonb);
