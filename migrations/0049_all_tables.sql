-- All of Statewall's tables and types, for a new install. One that is upgraded has them from the files before.

create table statewall.migrations (
  name text primary key,
  checksum text not null,
  previous text unique references statewall.migrations,
  applied_at timestamptz not null default now()
);

create sequence statewall.history_seq;

create table statewall.machines (
  name text primary key,
  definition jsonb not null,
  -- Drawn before the triggers first ran, so that a baseline sorts before every later entry.
  baseline_seq bigint not null default nextval('statewall.history_seq'),
  removed_at timestamptz
);

-- Every definition that has been in force, from which point of history on.
create table statewall.definitions (
  machine text not null,
  seq bigint not null default nextval('statewall.history_seq'),
  definition jsonb not null,
  applied_at timestamptz not null default now(),
  -- Its entries keep the states' names of their time. This has today's name of each state that has moved since.
  names_now jsonb not null default '{}',
  primary key (machine, seq)
);

-- Code that holds one of these versions of an event is older than the database, not ahead of it.
create table statewall.event_versions (
  machine text,
  event text,
  version text,
  migration text references statewall.migrations on delete cascade,
  primary key (machine, event, version)
);

-- `fingerprint` is what the catalog said of an object when it was created.
create table statewall.objects (
  machine text,
  kind text,
  name text,
  statement text not null,
  fingerprint jsonb,
  position bigint generated always as identity,
  primary key (machine, kind, name)
);

create table statewall.shared_functions (
  signature text primary key,
  statement text not null,
  fingerprint jsonb not null
);

-- The config's grantTo.
create table statewall.client_roles (name text primary key);

-- What becomes of one earlier state. `to_state` is NULL if the definition does not say.
create type statewall.state_move as (from_state text, from_value text, to_state text, to_value text);

-- An applied entry draws its seq while the row is locked, so seq orders one entity's changes.
create table statewall.history (
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  seq bigint not null,
  at timestamptz not null,
  transaction xid8 not null,
  violation boolean not null,
  kind text not null,
  outcome text not null,
  event text,
  from_state text,
  to_state text,
  via text not null,
  code text,
  message text,
  failed text[],
  actor jsonb,
  input jsonb,
  context jsonb,
  role text not null,
  application text not null,
  definition_version text,
  primary key (machine, entity_id, seq)
);

create index history_deletions on statewall.history (machine, entity_id, seq) where kind = 'deletion';

-- What a caller says of itself and of its write. A direct write has none, so `via` is NULL.
create type statewall.intent as (
  depth integer, machine text, "table" text, id text, event text, branch integer,
  via text, actor jsonb, context jsonb, input jsonb, key text, request text
);

alter table statewall.history enable row level security;

-- Signs the copy of a rejection that its caller gets back.
create table statewall.signing_key (key text not null);

create table statewall.idempotency_keys (
  machine text collate "C",
  -- The entity that the key belongs to, or '' for a key of `create`, which belongs to the machine.
  subject text collate "C",
  key text collate "C",
  entity_id text collate "C" not null,
  request text not null,
  result jsonb not null,
  stored_at timestamptz not null default now(),
  -- Places it in one life of the entity: a key of `create` outlasts its row.
  seq bigint not null default nextval('statewall.history_seq'),
  primary key (machine, subject, key)
);

alter table statewall.idempotency_keys enable row level security;

-- It has no row-level policy, so no role in grantTo can read it.
create table statewall.outbox (
  id uuid not null default gen_random_uuid(),
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  seq bigint not null,
  position integer not null,
  topic text not null,
  payload jsonb not null,
  delivered_at timestamptz,
  failures integer not null default 0,
  retry_at timestamptz,
  last_error text,
  -- Not the id: an index on random values would slow every write down as the table grows.
  primary key (seq, position)
);

create index outbox_pending on statewall.outbox (machine, entity_id, seq, position) where delivered_at is null;
create index outbox_ready on statewall.outbox ((coalesce(retry_at, 'infinity')), machine, entity_id) where delivered_at is null;
create index outbox_stuck on statewall.outbox (id) where delivered_at is null and failures > 0;
create index outbox_delivered on statewall.outbox (delivered_at) where delivered_at is not null;

create table statewall.timers (
  machine text collate "C",
  entity_id text collate "C",
  after text,
  state text not null,
  event text not null,
  -- NULL once it has fired. It stays until the state is left, so that no migration starts it again.
  due_at timestamptz,
  failures integer not null default 0,
  retry_at timestamptz,
  last_error text,
  primary key (machine, entity_id, after)
);

create index timers_due on statewall.timers ((coalesce(retry_at, due_at))) where due_at is not null;
create index timers_of_event on statewall.timers (machine, event, (coalesce(retry_at, due_at))) where due_at is not null;

create sequence statewall.lease_tokens;

create table statewall.leases (
  machine text collate "C",
  entity_id text collate "C",
  owner text,
  token bigint,
  expires_at timestamptz not null default '-infinity',
  -- Only a role that sees the entity can read this, so it is the proof that store_lease asks for.
  handle uuid not null default gen_random_uuid(),
  primary key (machine, entity_id)
);

alter table statewall.leases enable row level security;

create table statewall.quarantine (
  machine text collate "C",
  entity_id text collate "C",
  reason text not null,
  quarantined_at timestamptz not null default now(),
  primary key (machine, entity_id)
);

alter table statewall.quarantine enable row level security;

-- One call. `state` and `version` are those of the locked row, and `version` is NULL until it is found.
create type statewall.attempt as (
  machine text, id text, event text, actor jsonb, input jsonb, options jsonb, key text,
  state text, version text, earlier_lock_timeout text
);

create table statewall.approvals (
  id uuid primary key default gen_random_uuid(),
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  event text not null,
  -- Two calls with the same digest propose the same thing. It holds for one version of the row.
  request text not null,
  version text not null,
  state text,
  seen jsonb not null,
  actor jsonb,
  role text not null,
  via text not null,
  context jsonb,
  input jsonb not null,
  redacted text[] not null,
  -- The arguments of the tool call, if it was one.
  arguments jsonb,
  -- The digest of a wrapped tool's call. Only that call can apply such a request, so approving grants it.
  wrapped text,
  -- What applying needs and no reviewer is shown: the whole input, and each idempotency key that asked.
  -- It is erased when the request closes.
  sealed jsonb,
  -- 'waiting' and 'granted' are open. Such a request is dead too once it has expired or its row has changed.
  status text not null default 'waiting'
    check (status in ('waiting', 'granted', 'approved', 'denied', 'stale', 'expired')),
  requested_at timestamptz not null default clock_timestamp(),
  expires_at timestamptz not null default '-infinity',
  decided_at timestamptz,
  decided_by jsonb,
  reason text
);

create index approvals_of_entity on statewall.approvals (machine, entity_id);
create index approvals_in_order on statewall.approvals (requested_at, id);
create index approvals_open on statewall.approvals (expires_at) where status in ('waiting', 'granted');

alter table statewall.approvals enable row level security;

-- One seq for each outer trigger depth, drawn before an entry that came early. No writer can forge one here.
create unlogged table statewall.kept_places (
  machine text collate "C",
  entity_id text collate "C",
  -- Where the entry that comes late must end.
  state text not null,
  seqs bigint[] not null,
  at timestamptz not null,
  transaction xid8 not null default pg_current_xact_id(),
  statement timestamptz not null default statement_timestamp(),
  primary key (machine, entity_id)
);

-- A move fires a DELETE and then an INSERT. The first judges it as one update and leaves a note here,
-- where no writer can forge one, so that the second lets it pass.
create unlogged table statewall.moves (
  machine text collate "C",
  entity_id text collate "C",
  transaction xid8 default pg_current_xact_id()
);

create index moves_entity on statewall.moves (machine, entity_id, transaction);

create table statewall.baselines (
  machine text primary key,
  seq bigint not null,
  started_at timestamptz not null default clock_timestamp(),
  next_page bigint not null default 0,
  entries bigint not null default 0,
  completed_at timestamptz
);

alter table statewall.baselines enable row level security;

create type statewall.row_finding as (rule text, reason text, rows bigint, ids text[]);

create index idempotency_keys_age on statewall.idempotency_keys (stored_at);
create index history_rejections_age on statewall.history (at) where outcome = 'rejected';

create table statewall.receipts (
  seq bigint primary key,
  at timestamptz not null,
  machine text collate "C" not null,
  entity_id text collate "C" not null,
  run_id text,
  role text not null,
  receipt jsonb not null
);

create index receipts_of_entity on statewall.receipts (machine, entity_id, seq);
create index receipts_of_run on statewall.receipts using hash (run_id) where run_id is not null;

alter table statewall.receipts enable row level security;

create type statewall.violation as (id text, rule text, message text);

-- `state` and `version` are NULL if the row is gone. `recorded` is the entry that its history ends with.
create type statewall.entity as (id text, state text, version text, "row" jsonb, recorded statewall.history);

-- The latest whole scan of each machine, and the violations that it saw.
create table statewall.scans (
  machine text primary key,
  started_at timestamptz not null,
  finished_at timestamptz not null,
  rows bigint not null,
  hits bigint not null
);

create table statewall.findings (
  machine text collate "C",
  entity_id text collate "C",
  rule text,
  message text not null,
  seen_at timestamptz not null,
  -- NULL once the alert has been given.
  alert_at timestamptz,
  primary key (machine, entity_id, rule)
);

-- A lease and no lock, since a scan is many transactions and may pass through a pooler. Only the owner can use it.
create table statewall.scan_turns (
  machine text primary key,
  holder uuid,
  held_until timestamptz,
  ended_at timestamptz
);

-- Each counted entry appends a row here, in its own transaction. From time to time the rows are folded into
-- sums: one a minute for the last hour, and one for all before. So neither history's size nor pruning it matters.
create table statewall.tallies (
  machine text collate "C" not null,
  counter text collate "C" not null,
  at timestamptz not null,
  amount bigint not null
);

-- It has no key, and a publication of all tables would otherwise refuse its deletions.
alter table statewall.tallies replica identity full;

-- Every write pays for this one, but only at its right edge, which stays in memory. It leaves out the machine,
-- so that the planner cannot take it for the way to one entity. A baseline is millions of entries at one instant.
create index history_in_time on statewall.history (at) where kind <> 'baseline';

-- Only tool calls pay for this one.
create index history_runs on statewall.history ((context ->> 'runId'), at) where context ->> 'runId' is not null;

alter table statewall.findings enable row level security;

-- A locked row. `place` is that of its id in the batch.
create type statewall.batch_row as (place integer, id text, state text, address tid, branch integer);
