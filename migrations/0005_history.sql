-- The audit trail, and who may read it.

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

-- The role behind the statement, also inside a function that runs with its owner's rights.
create function statewall.caller() returns text
language sql stable as $$
  select case current_setting('role') when 'none' then session_user::text else current_setting('role') end
$$;

-- What a caller says of itself and of its write. A direct write has none, so `via` is NULL.
create type statewall.intent as (
  depth integer, machine text, "table" text, id text, event text, branch integer,
  via text, actor jsonb, context jsonb, input jsonb, key text, request text
);

create function statewall.new_intent(
  via text, actor jsonb default null, context jsonb default null, input jsonb default null, event text default null
) returns statewall.intent language sql immutable as $$
  select row(null, null, null, null, event, null,
    via, nullif(actor, 'null'), nullif(context, 'null'), nullif(input, '{}'), null, null)::statewall.intent
$$;

-- With the columns' own collations, the planner can take this apart in `insert ... values ((new_entry(...)).*)`.
create function statewall.new_entry(
  definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent
) returns statewall.history
language sql as $$
  select row(
    (definition ->> 'name') collate "C", coalesce(entity_id, '') collate "C", nextval('statewall.history_seq'),
    clock_timestamp(), pg_current_xact_id(),
    false, kind, 'applied', intent.event, from_state, to_state, coalesce(intent.via, 'direct'),
    null, null, null, intent.actor, intent.input, intent.context,
    statewall.caller(), current_setting('application_name'), definition ->> 'version'
  )::statewall.history
$$;

create function statewall.last_deletion(machine text, entity_id text) returns bigint
language sql stable security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
  select coalesce(max(h.seq), 0) from statewall.history h
  where h.machine = $1 and h.entity_id = $2 and h.kind = 'deletion'
$$;

-- The query that says whether the current role can see an entity's row. Under row-level security an earlier
-- life of the same id may have been someone else's, so entries from before its deletion stay hidden.
create function statewall.visibility_query(machine text, entity_id text, seq bigint) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
  registered statewall.machines;
  relation regclass;
begin
  select * into registered from statewall.machines m where m.name = machine;
  relation := to_regclass(registered.definition ->> 'table');
  if has_table_privilege(relation, 'select') is not true then
    return 'select false';
  elsif not row_security_active(relation) then
    return 'select true';
  elsif registered.removed_at is not null or seq <= statewall.last_deletion(machine, entity_id) then
    return 'select false';
  end if;
  return (
    select format('select exists (select from %s as entity where %s)', registered.definition ->> 'table',
      string_agg(format('entity.%I operator(%s.=) %L', name, coalesce(equality.home, 'pg_catalog'),
        case when registered.definition -> 'compositeKey' = 'true' then entity_id::jsonb ->> (place::integer - 1)
        else entity_id end), ' and '))
    from jsonb_array_elements_text(registered.definition -> 'key') with ordinality as key (name, place)
    left join lateral (
      select c.opcnamespace::regnamespace as home
      from pg_attribute a join pg_type t on t.oid = a.atttypid
      join pg_opclass c on c.opcintype = coalesce(nullif(t.typbasetype, 0), t.oid) and c.opcdefault
      where a.attrelid = relation and a.attname = name::name order by c.oid limit 1
    ) equality on true);
end $$;

-- The table's policies may rely on the reader's search path, so this keeps it, and takes no name from it.
-- Nor do they get the planner settings of a function that reads through this one.
create function statewall.can_read(machine text, entity_id text, seq bigint default null) returns boolean
language plpgsql stable set enable_seqscan = on as $$
declare
  visible boolean;
begin
  execute statewall.visibility_query(machine, entity_id, seq) into visible;
  return visible;
exception when data_exception or insufficient_privilege then
  return false;
end $$;

alter table statewall.history enable row level security;
create policy visible_rows on statewall.history for select using (statewall.can_read(machine, entity_id, seq));

-- A rejection is logged in the caller's transaction, which may roll back. The caller therefore gets the
-- entry back, signed, and can have it logged again without being able to change it.
create table statewall.signing_key (key text not null);
insert into statewall.signing_key values (gen_random_uuid()::text || gen_random_uuid()::text);

create function statewall.sign(entry text) returns text
language sql stable as $$
  select encode(sha256(convert_to(key, 'utf8') || sha256(convert_to(key || entry, 'utf8'))), 'hex')
  from statewall.signing_key limit 1
$$;

create function statewall.log_rejection(machine text, entity_id text, intent statewall.intent, rejection jsonb)
returns jsonb language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  entry statewall.history := statewall.new_entry(
    definition, case when intent.event is null then 'creation' else 'transition' end,
    left(entity_id, 500), rejection ->> 'state', null, intent);
  copy text;
begin
  entry.outcome := 'rejected';
  entry.via := case when entry.via in ('tool', 'timer') then entry.via else 'call' end;
  entry.code := rejection ->> 'code';
  entry.message := rejection ->> 'message';
  entry.failed := statewall.text_array(rejection -> 'failed');
  insert into statewall.history values (entry.*);
  perform statewall.tally_rejection(entry);
  copy := to_jsonb(entry);
  return jsonb_build_object('entry', copy, 'signature', statewall.sign(copy));
end $$;

-- False while the transaction is still open: waiting for it would hold a connection that it may need.
create function statewall.keep_rejection(copy jsonb) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  entry constant statewall.history := jsonb_populate_record(null::statewall.history, (copy ->> 'entry')::jsonb);
begin
  if statewall.sign(copy ->> 'entry') is distinct from copy ->> 'signature' then
    raise exception 'This is not a rejection that this database logged.' using errcode = 'insufficient_privilege';
  end if;
  if pg_xact_status(entry.transaction) = 'in progress' then
    return false;
  end if;
  insert into statewall.history values (entry.*) on conflict do nothing;
  perform statewall.tally_rejection(entry) where found;
  return true;
end $$;
