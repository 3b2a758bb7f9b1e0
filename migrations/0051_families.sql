-- For a cascade or a roll-up: the machine, id and seq of the entry that caused it.
alter table statewall.history add column caused_by jsonb;

alter table statewall.timers
  -- For one that repeats, the time between two firings, and how many it may have.
  add column period_ms bigint,
  add column times integer,
  -- NULL in a timer of release 0.0.0, which has fired if it is not due.
  add column firings integer,
  -- The time that it was due at when it last fired.
  add column fired_for timestamptz;

-- One row for each parent, and each value of `lockBy`, that was locked lately. `key` is a hash.
create unlogged table statewall.turns (
  key bigint primary key,
  transaction xid8 not null default pg_current_xact_id(),
  taken_at timestamptz not null default now()
);

-- The parents whose children the running statement has changed. Each row points to the one before, and a setting to
-- the last. Reading an index in place of that would make unrelated serializable transactions fail.
create unlogged table statewall.pending_roll_ups (
  previous tid,
  depth integer not null,
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  cause jsonb not null
);
