--
-- PostgreSQL database dump
--

\restrict mLSepBo0Eo94729IssCDtxgcBTHk2iBgM2SfcBPluq21BJy7r4PRnqYsvMRDQIW

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: statewall; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA statewall;


--
-- Name: attempt; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.attempt AS (
	machine text,
	id text,
	event text,
	actor jsonb,
	input jsonb,
	options jsonb,
	key text,
	state text,
	version text,
	earlier_lock_timeout text
);


--
-- Name: batch_row; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.batch_row AS (
	place integer,
	id text,
	state text,
	address tid,
	branch integer
);


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: history; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.history (
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    transaction xid8 NOT NULL,
    violation boolean NOT NULL,
    kind text NOT NULL,
    outcome text NOT NULL,
    event text,
    from_state text,
    to_state text,
    via text NOT NULL,
    code text,
    message text,
    failed text[],
    actor jsonb,
    input jsonb,
    context jsonb,
    role text NOT NULL,
    application text NOT NULL,
    definition_version text
);


--
-- Name: entity; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.entity AS (
	id text,
	state text,
	version text,
	"row" jsonb,
	recorded statewall.history
);


--
-- Name: intent; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.intent AS (
	depth integer,
	machine text,
	"table" text,
	id text,
	event text,
	branch integer,
	via text,
	actor jsonb,
	context jsonb,
	input jsonb,
	key text,
	request text
);


--
-- Name: row_finding; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.row_finding AS (
	rule text,
	reason text,
	rows bigint,
	ids text[]
);


--
-- Name: state_move; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.state_move AS (
	from_state text,
	from_value text,
	to_state text,
	to_value text
);


--
-- Name: violation; Type: TYPE; Schema: statewall; Owner: -
--

CREATE TYPE statewall.violation AS (
	id text,
	rule text,
	message text
);


--
-- Name: add_definition(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.add_definition(definition jsonb, moved jsonb) RETURNS void
    LANGUAGE sql
    AS $_$
  insert into statewall.machines as m (name, definition) values ($1 ->> 'name', $1)
  on conflict (name) do update set
    definition = excluded.definition,
    baseline_seq = case when m.removed_at is null then m.baseline_seq else excluded.baseline_seq end,
    removed_at = null;
  select statewall.start_baseline($1 ->> 'name');
  update statewall.definitions d set names_now = moved || coalesce(
    (select jsonb_object_agg(key, coalesce(moved ->> value, value)) from jsonb_each_text(d.names_now)), '{}')
  where d.machine = $1 ->> 'name' and moved <> '{}';
  -- A version can come back, as when a migration is undone. Its names are then today's again.
  update statewall.definitions d set names_now = '{}'
  where d.machine = $1 ->> 'name' and d.definition -> 'version' = $1 -> 'version';
  insert into statewall.definitions (machine, definition) values ($1 ->> 'name', $1);
  insert into statewall.event_versions
  select $1 ->> 'name', key, value ->> 'version', statewall.latest_migration() from jsonb_each($1 -> 'events')
  on conflict do nothing;
$_$;


--
-- Name: alter_table(regclass, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.alter_table(relation regclass, statements text) RETURNS void
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
declare
  machines constant text[] := array(
    select m.name from statewall.machines m where m.removed_at is null and statewall.table_of(m.name) = relation);
  digests jsonb := '{}';
  was_forced boolean;
  machine text;
  definition jsonb;
begin
  perform statewall.require_current_rows(relation);
  perform statewall.lock_tables(relation::text);
  was_forced := statewall.force_row_security(relation, false);
  foreach machine in array machines loop
    definition := statewall.definition_of(machine);
    digests := digests || jsonb_build_object(machine, statewall.states_digest(definition, definition #>> '{sql,state}'));
    perform statewall.detach(machine);
  end loop;

  execute statements;

  set constraints all immediate;
  was_forced := statewall.force_row_security(relation, false) or was_forced;
  foreach machine in array machines loop
    definition := statewall.definition_of(machine);
    perform statewall.verify_machine(definition);
    if (digests ->> machine)::numeric <> statewall.states_digest(definition, definition #>> '{sql,state}') then
      perform statewall.cannot_migrate(
        format('These statements change ids or states of the machine %s, which history would not show.', to_jsonb(machine)),
        'Change only the type here. To store other values, change "value" in the definition and generate a migration.');
    end if;
    -- The functions too, so that open sessions drop the plans that they made for the old types.
    perform statewall.create_object(o) from statewall.objects o where o.machine = machine and o.kind = 'function';
    perform statewall.attach(machine);
  end loop;
  perform statewall.force_row_security(relation, was_forced);
end $$;


--
-- Name: amend_result(text, text, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.amend_result(machine text, subject text, key text, version text, "row" jsonb) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  update statewall.idempotency_keys stored set result = result || jsonb_build_object('version', version, 'row', "row")
  where (stored.machine, stored.subject, stored.key) = ($1, $2, $3) and stored.stored_at = now()
$_$;


--
-- Name: announce(jsonb, statewall.intent); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.announce(definition jsonb, intent statewall.intent) RETURNS text
    LANGUAGE plpgsql
    AS $$
declare
  earlier constant text := coalesce(current_setting('statewall_call.intent', true), '');
begin
  intent.depth := pg_trigger_depth() + 1;
  intent.machine := definition ->> 'name';
  intent."table" := definition ->> 'table';
  perform set_config('statewall_call.intent', intent::text, true);
  return earlier;
end $$;


--
-- Name: announced(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.announced() RETURNS statewall.intent
    LANGUAGE sql STABLE
    AS $$
  select nullif(current_setting('statewall_call.intent', true), '')::statewall.intent
$$;


--
-- Name: any_of(text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.any_of(names text[]) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select string_agg(
    case when place = 1 then '' when place = cardinality(names) then ' or ' else ', ' end || to_jsonb(name),
    '' order by place)
  from unnest(names) with ordinality as listed (name, place)
$$;


--
-- Name: append_entry(statewall.history); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.append_entry(entry statewall.history) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into statewall.history values (entry.*);
  if entry.outcome = 'applied' and entry.kind = 'transition' and entry.via = any ('{direct,call,tool,timer}') then
    insert into statewall.tallies values (entry.machine, case entry.via when 'direct' then 'bypasses' else 'calls' end, entry.at, 1);
  end if;
  if entry.code is null and entry.seq % 4093 <> 0 then
    return;
  elsif entry.violation or entry.code = 'illegal_transition' and entry.via <> 'direct' then
    perform statewall.tally(entry.machine, case when entry.violation then 'observed violations' else 'illegal calls' end, entry.seq);
  elsif entry.seq % 4093 = 0 then -- A prime, since keys and receipts draw from the sequence too.
    perform statewall.fold_tallies();
  end if;
end $$;


--
-- Name: apply_options(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.apply_options(options jsonb) RETURNS text
    LANGUAGE plpgsql
    AS $$
declare
  earlier text;
  done text;
begin
  -- Most calls have only these.
  if options - '{input,actor,scope,idempotencyKey,eventVersion,steps,lockTimeout,keepLockTimeout,logCopy,settings}'::text[] <> '{}' then
    done := statewall.require_known_options(options);
  end if;
  if options -> 'settings' <> 'null' then
    perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  end if;
  if options ->> 'lockTimeout' is null then
    return statewall.limit_lock_waits();
  end if;
  earlier := current_setting('lock_timeout');
  done := set_config('lock_timeout', options ->> 'lockTimeout', true);
  return earlier;
end $$;


--
-- Name: approval_deadline(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.approval_deadline(machine text, event text) RETURNS timestamp with time zone
    LANGUAGE sql
    AS $$
  select statewall.clock() + interval '1 millisecond'
    * (statewall.definition_of(machine) #>> array['events', event, 'approval', 'expiresInMilliseconds'])::float8
$$;


--
-- Name: approvals; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.approvals (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    request text NOT NULL,
    version text NOT NULL,
    state text,
    seen jsonb NOT NULL,
    actor jsonb,
    role text NOT NULL,
    via text NOT NULL,
    context jsonb,
    input jsonb NOT NULL,
    redacted text[] NOT NULL,
    arguments jsonb,
    wrapped text,
    sealed jsonb,
    status text DEFAULT 'waiting'::text NOT NULL,
    requested_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    expires_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    decided_at timestamp with time zone,
    decided_by jsonb,
    reason text,
    CONSTRAINT approvals_status_check CHECK ((status = ANY (ARRAY['waiting'::text, 'granted'::text, 'approved'::text, 'denied'::text, 'stale'::text, 'expired'::text])))
);


--
-- Name: approval_status(statewall.approvals, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.approval_status(request statewall.approvals, version text) RETURNS text
    LANGUAGE sql
    AS $_$
  select case
    when request.status not in ('waiting', 'granted') then request.status
    when request.expires_at <= statewall.clock() then 'expired'
    when request.version is distinct from $2 then 'stale'
    else request.status end
$_$;


--
-- Name: as_type_of(anyelement, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.as_type_of(sample anyelement, value text) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return value;
end $$;


--
-- Name: as_type_of_or_null(anyelement, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.as_type_of_or_null(sample anyelement, value text) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return statewall.as_type_of(sample, value);
exception when data_exception then
  return null;
end $$;


--
-- Name: attach(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.attach(machine text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  object statewall.objects;
begin
  for object in select * from statewall.objects o where o.machine = $1 order by o.kind <> 'function', o.position loop
    if exists (select from statewall.object_drift(object)) then
      perform statewall.create_object(object);
    end if;
  end loop;
end $_$;


--
-- Name: audit_page(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.audit_page(query jsonb) RETURNS SETOF statewall.history
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
declare
  machines constant text[] := statewall.text_array(query -> 'machines');
  before constant timestamptz := query #>> '{after,at}';
  id text := query ->> 'id';
begin
  perform set_config(key, value, true) from jsonb_each_text(query -> 'settings');
  if id is not null and statewall.installed_definition(machines[1]) is not null then
    id := statewall.id_as_stored(machines[1], id);
  end if;
  return query
    select * from statewall.history h
    where h.machine = any (machines)
      and case when id is null then h.kind <> 'baseline' else h.machine = machines[1] and h.entity_id = id end
      and (query ->> 'runId' is null or h.context ->> 'runId' = query ->> 'runId')
      and (query -> 'actor' is null or h.actor @> (query -> 'actor'))
      and (query ->> 'outcome' is null or h.outcome = query ->> 'outcome')
      and (query ->> 'code' is null or h.code = query ->> 'code')
      and (query ->> 'via' is null or h.via = query ->> 'via')
      and (query ->> 'since' is null or h.at >= (query ->> 'since')::timestamptz)
      and (query ->> 'until' is null or h.at < (query ->> 'until')::timestamptz)
      and case when before is null then true when id is not null then h.seq < (query #>> '{after,seq}')::bigint
        else h.at <= before and (h.at < before or h.seq < (query #>> '{after,seq}')::bigint) end
    order by case when id is null then h.at end desc, h.seq desc limit (query ->> 'limit')::integer;
end $$;


--
-- Name: baseline_complete(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.baseline_complete(machine text) RETURNS boolean
    LANGUAGE sql STABLE
    AS $_$
  select exists (select from statewall.baselines b where b.machine = $1 and b.completed_at is not null)
$_$;


--
-- Name: begin_migration(text, text, text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.begin_migration(name text, checksum text, previous text, previous_checksum text, runtime text DEFAULT NULL::text, follows text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
declare
  latest statewall.migrations;
begin
  perform statewall.restore_registry();
  if runtime <> statewall.runtime() and not exists (select from statewall.upgrades u where u.name = 'runtime ' || runtime) then
    perform statewall.cannot_migrate(format('Migration %s needs the runtime migration before it, which is not applied.', name),
      'Apply the migrations in order.');
  end if;
  -- A tool that resets a database drops the user's tables, leaves this schema standing, and starts over.
  if previous is null and not exists (
    select from statewall.machines m where statewall.is_guarded(m.name, statewall.table_of(m.name))
  ) then
    perform statewall.end_lives(m.definition, of_all => true), statewall.remove_machine(m.name)
    from statewall.machines m where m.removed_at is null;
    delete from statewall.migrations where true;
  end if;
  -- A copy of the schema has the definitions, and no record of the migrations that led to them.
  insert into statewall.migrations select $3, $4
  from statewall.machines m where m.removed_at is null and $3 is not null and statewall.latest_migration() is null
  having follows = left(encode(sha256(convert_to(
    string_agg(m.definition ->> 'version', '' order by (m.definition ->> 'version') collate "C"), 'utf8')), 'hex'), 12);

  if exists (select from statewall.migrations m where (m.name, m.checksum) = ($1, $2)) then
    return false;
  end if;
  select * into latest from statewall.migrations m where m.name = statewall.latest_migration();
  if previous is not null and not exists (select from statewall.migrations m where m.name = $3) then
    perform statewall.cannot_migrate(format('Migration %s needs %s, which is not applied.', name, previous),
      'Apply the migrations in order.');
  elsif (latest.name, latest.checksum) is distinct from (previous, previous_checksum) then
    perform statewall.cannot_migrate(
      format('Migration %s was not generated after the %s that this database has.', name, latest.name),
      'Restore the applied migrations and their snapshot from version control, and run "statewall generate" again. '
      'A second config needs a schema of its own.');
  end if;
  insert into statewall.migrations values ($1, $2, $3);
  return true;
end $_$;


--
-- Name: begin_scan(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.begin_scan(machine text, request jsonb) RETURNS jsonb
    LANGUAGE sql
    AS $$
  select jsonb_build_object('startedAt', clock_timestamp(), 'recorded', statewall.has_privilege('record_scan')
    and not current_setting('transaction_read_only')::boolean
    and statewall.sees_every_row(((statewall.hold_machine(machine, request)).definition ->> 'table')::regclass))
$$;


--
-- Name: blockers(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.blockers(machine text, id text, key text) RETURNS TABLE(entity_id text)
    LANGUAGE sql STABLE
    AS $_$
  select k.subject from statewall.idempotency_keys k where k.machine = $1 and k.subject = $2 and k.key = $3
  union all select q.entity_id from statewall.quarantine q where q.machine = $1 and q.entity_id = $2
  union all select l.entity_id from statewall.leases l where l.machine = $1 and l.entity_id = $2
$_$;


--
-- Name: broken_rules_sql(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.broken_rules_sql(definition jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select coalesce(string_agg(format('case when %s then array[%L, %L] end', broken, rule, message), ' || '), 'null::text[]')
  from (
    select format('(%s) is false', value ->> 'sql'), value ->> 'rule', value ->> 'reason'
    from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'constraint'
    union all
    -- A CASE, so that an invariant is never evaluated in a state that it was not written for.
    select format('case when %s = any (%L::text[]) then (%s) is not true end',
      definition #>> '{sql,state}', statewall.text_array(value -> 'in'), value ->> 'sql'), value ->> 'name', value ->> 'message'
    from jsonb_array_elements(definition -> 'invariants')
  ) rules (broken, rule, message)
$$;


--
-- Name: caller(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.caller() RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select case current_setting('role') when 'none' then session_user::text else current_setting('role') end
$$;


--
-- Name: can_read(text, text, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.can_read(machine text, entity_id text, seq bigint DEFAULT NULL::bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'on'
    AS $$
declare
  visible boolean;
begin
  execute statewall.visibility_query(machine, entity_id, seq) into visible;
  return visible;
exception when data_exception or insufficient_privilege then
  return false;
end $$;


--
-- Name: cannot(text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.cannot(event text, machine text, id text, reason text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select concat_ws(' ', 'Cannot', left(event, 200), machine, nullif(left(id, 200), '')) || ': ' || reason
    || case when right(reason, 1) <> all ('{.,!,?,。}') then '.' else '' end
$$;


--
-- Name: cannot_migrate(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.cannot_migrate(problem text, fix text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  raise exception using errcode = 'SW002', message = problem, hint = fix;
end $$;


--
-- Name: carry_over(jsonb, jsonb, statewall.state_move[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.carry_over(definition jsonb, moved jsonb, strays statewall.state_move[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
declare
  machine constant text := definition ->> 'name';
  relation constant regclass := definition ->> 'table';
  earlier constant jsonb := statewall.definition_of(machine);
  was_forced boolean;
begin
  if earlier is null then
    return;
  end if;
  was_forced := statewall.force_row_security(relation, false);
  if statewall.installed_definition(machine) is null then
    perform statewall.end_lives(definition,
      of_all => (earlier -> 'table', earlier -> 'key') <> (definition -> 'table', definition -> 'key'));
  else
    perform statewall.verify_same_entities(earlier, definition);
    perform statewall.follow_new_table(definition);
    if not statewall.is_guarded(machine, relation) then
      perform statewall.end_lives(definition, of_all => false);
    end if;
    -- From here on, the machine's objects are looked for on the table under its new name.
    update statewall.machines m set definition = m.definition || jsonb_build_object('table', definition -> 'table')
    where m.name = machine;
    perform statewall.move_rows(earlier, definition, moved, strays);
  end if;
  perform statewall.force_row_security(relation, was_forced);
end $$;


--
-- Name: catalog_objects(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.catalog_objects(definition jsonb) RETURNS TABLE(kind text, name text, statement text)
    LANGUAGE sql STABLE
    AS $$
  with functions as (
    select p.oid, p.proname from pg_proc p where p.pronamespace = statewall.home() and p.proname in (
      select value from jsonb_each_text(definition -> 'functions')
      -- A definition of 0.0.0 lists only some.
      union select left(definition #>> '{functions,rules}', -5) || unnest('{transition_many,create,inspect,judge,record}'::text[]))
  )
  (select 'function', proname::text, pg_get_functiondef(oid) from functions order by oid)
  union all
  select case when tgtype & 32 <> 0 then 'truncate trigger'
    when tgname ~ '^0_statewall_(judge_move|record_key)_' then 'partitioned trigger' else 'trigger' end, tgname, pg_get_triggerdef(oid)
  from pg_trigger where tgrelid = to_regclass(definition ->> 'table') and (tgfoid in (select oid from functions)
    or tgfoid = 'statewall.record_truncate'::regproc and tgargs = convert_to(definition ->> 'name', 'utf8') || decode('00', 'hex'))
  union all
  select rule ->> 'kind', key, case rule ->> 'kind'
    when 'index' then replace(pg_get_indexdef(c.oid), ' ON ONLY ', ' ON ')
    else format('alter table %s add constraint %I check (%s)', definition ->> 'table', key, rule ->> 'sql') end
  from jsonb_each(definition -> 'constraints') listed (key, rule)
  left join (pg_index i join pg_class c on c.oid = i.indexrelid) on i.indrelid = to_regclass(definition ->> 'table') and c.relname = key
  where definition ->> 'mode' <> 'observe' and (rule ->> 'kind' <> 'index' or c.oid is not null)
$$;


--
-- Name: change_lease(text, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.change_lease(machine text, id text, action text, options jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  definition constant jsonb := statewall.definition_of(machine);
  owner constant text := case when action = 'acquire' then options ->> 'owner' end;
  token constant text := case when action <> 'acquire' then options ->> 'lease' end;
  milliseconds constant bigint := case when action <> 'release' then options ->> 'milliseconds' end;
  attempt record := statewall.open_attempt(machine, id, action || ' a lease on', options);
  entity record;
  result jsonb;
begin
  if definition is null then
    raise undefined_function using message = format('The machine %s is not installed.', to_jsonb(machine));
  end if;
  begin
    execute format('select id, state from statewall.%I($1, $2, locked => true)', definition #>> '{functions,find}')
    into entity using id, options -> 'scope';
    attempt.state := entity.state;
    result := coalesce(
      case when entity.id is null then
        statewall.verdict('not_found', false, coalesce(options ->> 'invalidId', 'it was not found.')) end,
      statewall.check_request(attempt),
      case when (case action
        when 'acquire' then octet_length(owner) between 1 and 512 and milliseconds > 0
        when 'renew' then token is not null and milliseconds > 0
        when 'release' then token is not null end) is not true
      then statewall.verdict('invalid_input', false,
        'a lease needs an owner of 1 to 512 bytes, a duration above zero and, once acquired, its token.') end,
      statewall.check_lease(machine, entity.id, token, locked => true));
    if result is null then
      perform statewall.touch_lease(machine, entity.id, keep => true);
      result := statewall.store_lease(statewall.lease_of(machine, entity.id), owner, milliseconds);
    end if;
  exception when data_exception or lock_not_available then
    result := statewall.explain_error(definition, attempt, sqlstate, sqlerrm, null, null, null);
  end;
  perform statewall.close_attempt(definition, attempt, '{}', id);
  return case when result -> 'code' is null then result else result - 'reason' || jsonb_build_object(
    'ok', false, 'state', attempt.state, 'allowed', '[]'::jsonb,
    'message', statewall.headline(attempt, result ->> 'reason')) end;
end $_$;


--
-- Name: changes(jsonb, text, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.changes(definition jsonb, id text, before anyelement) RETURNS jsonb
    LANGUAGE sql
    AS $_$
  select coalesce(jsonb_agg(jsonb_build_object('column', name) || case when shown_before -> name is null then '{}'
    else jsonb_build_object('from', shown_before -> name, 'to', after.shown -> name) end order by name collate "C"), '[]')
  from statewall.find_entity(definition ->> 'name', $2) after, statewall.exposed(definition, before) shown_before,
    jsonb_each(to_jsonb(before)) was (name, value)
  where was.value <> after."row" -> name
$_$;


--
-- Name: check_actor(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_actor(actors jsonb, actor jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select case when actors is not null and not statewall.has(actors, actor ->> 'type') then
    statewall.verdict('forbidden', false, format('that needs an actor of type %s, and %s.',
      statewall.any_of(statewall.text_array(actors)),
      coalesce('this one is of type ' || (actor -> 'type')::text, 'the call has none')), '{actors}')
  end
$$;


--
-- Name: check_approval(statewall.attempt, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_approval(attempt statewall.attempt, seen jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  required constant jsonb := statewall.verdict('approval_required', true, 'it needs approval first.', '{approval}');
  standing statewall.approvals;
begin
  -- A wrapped tool's grant is for the row as its body met it, before the body's own write.
  attempt.version := coalesce(attempt.options ->> 'bodyMet', attempt.version);
  standing := statewall.standing_request(attempt, drafted => false);
  if standing.status = 'denied' then
    return statewall.denial(standing);
  elsif standing.id::text = attempt.options #>> '{approval,id}' and (standing.status = 'granted'
    or standing.wrapped is null and statewall.check_reviewer(standing, attempt.options #> '{approval,by}') is null)
  then
    return null;
  elsif attempt.options -> 'preview' = 'true' then
    return required;
  elsif standing.id is null then
    perform statewall.draft_request(attempt, seen);
    standing := statewall.standing_request(attempt, drafted => true);
  end if;
  perform statewall.join_request(standing.id, attempt.key);
  return required || jsonb_build_object('approvalId', standing.id);
end $$;


--
-- Name: check_attempt(jsonb, statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_attempt(rules jsonb, attempt statewall.attempt) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  verdict jsonb;
begin
  if attempt.version is null then
    return statewall.verdict('not_found', false, coalesce(attempt.options ->> 'invalidId', 'it was not found.'));
  elsif jsonb_exists_any(rules, '{actors,input}') or attempt.input <> '{}' then
    verdict := statewall.check_call(rules, attempt);
  else
    verdict := statewall.check_request(attempt);
  end if;
  if verdict is not null then
    return verdict;
  end if;

  perform entity_id from statewall.blockers(attempt.machine, attempt.id, attempt.key);
  if found or jsonb_exists_any(attempt.options, '{lease,expectedVersion}')
    or current_setting('transaction_isolation') <> 'read committed'
  then
    verdict := coalesce(
      statewall.recall(attempt.machine, attempt.id, attempt.key, statewall.request_digest(attempt)),
      statewall.check_quarantine(attempt.machine, attempt.id),
      statewall.check_lease(attempt.machine, attempt.id, attempt.options ->> 'lease', locked => true),
      case when attempt.options ->> 'expectedVersion' <> attempt.version then statewall.verdict(
        'version_conflict', false, 'it has changed since that version was read. Read it again, then decide.') end);
  end if;
  if verdict is null and jsonb_exists(rules -> 'ignoreIn', attempt.state) then
    return statewall.success(false, attempt.state, attempt.state, attempt.version);
  end if;
  return verdict;
end $$;


--
-- Name: check_call(jsonb, statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_call(rules jsonb, attempt statewall.attempt) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select coalesce(statewall.check_actor(rules -> 'actors', attempt.actor), statewall.check_request(attempt),
    statewall.check_input(rules -> 'input', attempt.input))
$$;


--
-- Name: check_closed(statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_closed(attempt statewall.attempt) RETURNS jsonb
    LANGUAGE sql
    AS $$
  select coalesce(statewall.check_quarantine(attempt.machine, attempt.id),
    statewall.check_lease(attempt.machine, attempt.id, attempt.options ->> 'lease'))
$$;


--
-- Name: check_definition(jsonb, statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_definition(definition jsonb, attempt statewall.attempt) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  installed constant text := definition #>> array['events', attempt.event, 'version'];
  held constant text := attempt.options ->> 'eventVersion';
  steps constant jsonb := definition #> array['events', attempt.event, 'steps'];
begin
  if installed is null then
    return statewall.verdict('definition_mismatch', true,
      'the database has no such event. If it is new, run "statewall generate" and apply the migration.');
  end if;
  if held <> installed then
    if not exists (
      select from statewall.event_versions v where (v.machine, v.event, v.version) = (attempt.machine, attempt.event, held)
    ) then
      return statewall.verdict('definition_mismatch', true,
        'the database does not have this version of the event. Run "statewall generate" and apply the migration.');
    end if;
  end if;
  if not steps <@ coalesce(attempt.options -> 'steps', '[]') then
    return statewall.verdict('definition_mismatch', false, format(
      'this caller would skip TypeScript that the event needs (%s). Call it from a client with the current definition.',
      array_to_string(statewall.text_array(steps - coalesce(statewall.text_array(attempt.options -> 'steps'), '{}')), ', ')));
  end if;
  return null;
end $$;


--
-- Name: check_existing_rows(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_existing_rows(definition jsonb, moved jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  machine constant text := definition ->> 'name';
  relation constant regclass := to_regclass(definition ->> 'table');
  earlier constant jsonb := statewall.installed_definition(machine);
  was_enforced constant boolean := coalesce(earlier ->> 'mode' <> 'observe', false);
  stored constant text := statewall.moved_value_sql(definition ->> 'column', statewall.state_moves(earlier, definition, moved));
  rules constant text[] := array(
    select key from jsonb_each(definition -> 'constraints')
    where not was_enforced or stored is not null
      or value - 'position' is distinct from (earlier #> array['constraints', key]) - 'position');
  hidden boolean;
  findings statewall.row_finding[];
begin
  -- A table or a column that is missing is for verify_machine to report.
  if definition ->> 'mode' = 'observe' or (was_enforced and rules = '{}') or relation is null
    or exists (select from jsonb_array_elements_text(definition -> 'columns') name where not statewall.has_column(relation, name))
    or statewall.is_unused(relation)
  then
    return false;
  end if;
  hidden := not statewall.sees_every_row(relation);
  if hidden then -- The only way past the policies takes the lock.
    perform statewall.lock_tables(relation::text);
    perform statewall.force_row_security(relation, false);
  end if;

  findings := array(select finding from statewall.find_rows(definition, rules, stored) finding);
  if findings <> '{}' then
    perform statewall.cannot_migrate(
      format('Rows of %s break rules of the machine %s:%s', relation, to_jsonb(machine), statewall.show_findings(findings)),
      'Nothing was changed. Correct these rows, and apply the migration again. '
      'Or delete this migration, restore the snapshot, change the rule, and generate it again.');
  end if;
  findings := array(select finding from statewall.find_rows(definition, '{null_state,unknown_state}', stored) finding where not was_enforced);
  if findings <> '{}' then
    raise warning 'Rows of % are in no state of the machine %, and only a repair can give them one:%',
      relation, to_jsonb(machine), statewall.show_findings(findings);
  end if;

  if hidden then
    perform statewall.force_row_security(relation, true);
  end if;
  return true;
end $$;


--
-- Name: check_frozen(jsonb, text, text, anycompatible, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_frozen(definition jsonb, from_state text, to_state text, before anycompatible, after anyelement) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET extra_float_digits TO '1'
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  old constant jsonb := statewall.row_json(before);
  new constant jsonb := statewall.row_json(after);
  renamed constant text[] := array(
    select name from jsonb_array_elements_text(definition #> array['states', from_state, 'frozen']) name
    where old -> name is null and exists (
      select from pg_trigger where tgrelid = (definition ->> 'table')::regclass
        and (tgname = definition #>> array['frozenTriggers', name]) is not false));
begin
  if renamed <> '{}' then
    raise undefined_column using
      message = format('The machine %s freezes %s, which is no column now.', definition -> 'name', statewall.any_of(renamed)),
      hint = 'Give the definition the new name, and apply the next migration.';
  end if;
  return (
    select statewall.verdict('constraint_violated', false,
      format('%s is frozen.', statewall.any_of(array_agg(name))), array_agg('frozen:' || name))
    from jsonb_array_elements_text(definition #> array['states', from_state, 'frozen']) name
    where statewall.has(definition #> array['states', to_state, 'frozen'], name) and old -> name <> new -> name
    having count(*) > 0);
end $$;


--
-- Name: check_guards(statewall.attempt, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_guards(attempt statewall.attempt, branch jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select case
    when attempt.options -> 'refusal' is not null then statewall.verdict('precondition_failed', true,
      attempt.options #>> '{refusal,reason}', statewall.text_array(attempt.options #> '{refusal,failed}'))
    when attempt.options -> 'pause' = 'true' then
      statewall.success(true, attempt.state, branch ->> 'to', attempt.version) || '{"paused": true}'
  end
$$;


--
-- Name: check_initial(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_initial(definition jsonb, state text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select case when not statewall.has(definition -> 'initial', state) then statewall.verdict(
    'illegal_transition', false,
    format('a new row starts as %s.', statewall.any_of(statewall.text_array(definition -> 'initial')))) end
$$;


--
-- Name: check_input(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_input(fields jsonb, input jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
declare
  field jsonb;
  value jsonb;
begin
  if fields is null then
    return case when input <> '{}' then statewall.verdict('invalid_input', false, 'this event takes no input.') end;
  end if;
  for place in 0 .. jsonb_array_length(fields) - 1 loop
    field := fields -> place;
    value := input -> (field ->> 'name');
    if not (case
      when value is null then field -> 'optional' = 'true'
      when value = 'null' then field -> 'nullable' = 'true'
      else statewall.has_type(value, field ->> 'type') end)
    then
      return statewall.verdict('invalid_input', false, format('the input %s %s.', field -> 'name',
        case when value is null then 'is missing' else 'must be of type ' || (field ->> 'type') end),
        array[field ->> 'name']);
    end if;
  end loop;
  return null;
end $$;


--
-- Name: check_known(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_known(definition jsonb, state text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select case when definition #> array['states', state] is null then
    statewall.verdict('illegal_transition', false, 'that is no state of this machine.') end
$$;


--
-- Name: check_lease(text, text, text, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_lease(machine text, entity_id text, token text, locked boolean DEFAULT false) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  held statewall.leases;
begin
  if locked and current_setting('transaction_isolation') in ('repeatable read', 'serializable') then
    perform statewall.touch_lease(machine, entity_id, keep => false);
  end if;
  select * into held from statewall.leases l
  where l.machine = $1 and l.entity_id = $2 and l.expires_at > statewall.clock();
  if token is not null and token is distinct from held.token::text then
    return statewall.verdict('leased', false, 'this lease has run out, or was released or taken over.');
  elsif token is null and found then
    return statewall.verdict('leased', true, format('%s holds a lease on it.', to_jsonb(held.owner)));
  end if;
  return null;
end $_$;


--
-- Name: check_quarantine(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_quarantine(machine text, entity_id text) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return (
    select statewall.verdict('quarantined', true, 'it is quarantined until someone releases it.')
    from statewall.quarantine q where q.machine = $1 and q.entity_id = $2);
end $_$;


--
-- Name: check_repair(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_repair(definition jsonb, request jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  unknown constant text[] := array(select name from statewall.column_values(definition, request -> 'set') where sql is null);
  problem constant text := case
    when request ->> 'to' is not null and request -> 'restore' = 'true' then 'Give either "to" or "restore".'
    when request ->> 'to' <> all (statewall.in_order(definition -> 'states')) then format('%s is no state. Use %s.',
      request -> 'to', statewall.any_of(statewall.in_order(definition -> 'states')))
    when unknown <> '{}' then format('The table has no column %s.', statewall.any_of(unknown))
    when jsonb_exists_any(request -> 'set', statewall.text_array(definition -> 'key') || (definition ->> 'column'))
      then '"set" cannot write the key or the state column. Name the state with "to".'
  end;
begin
  perform statewall.require_author(request);
  if problem is not null then
    raise invalid_parameter_value using message = problem;
  end if;
end $$;


--
-- Name: check_request(statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_request(attempt statewall.attempt) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
declare
  problem text := coalesce(attempt.options ->> 'invalid', case
    when attempt.actor is not null and (attempt.actor ->> 'type') || (attempt.actor ->> 'id') is null
      then 'the actor needs a type and an id.'
    when attempt.key = '' or octet_length(attempt.key) > 512 then 'the idempotency key must have 1 to 512 bytes.'
  end);
begin
  if problem is null and attempt.input = '{}' then
    return null;
  end if;
  problem := coalesce(problem, case
    when jsonb_typeof(attempt.input) <> 'object' then 'the input must be an object.'
    -- Twice the client's limit, since Postgres prints JSON with spaces.
    when octet_length(attempt.input::text) > 2 * 1024 * 1024 then 'the input is larger than 1 MiB.' end);
  if problem is null then
    return null;
  end if;
  return statewall.verdict(
    'invalid_input', false, problem, coalesce(statewall.text_array(attempt.options -> 'invalidFields'), '{}'));
end $$;


--
-- Name: check_reviewer(statewall.approvals, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.check_reviewer(request statewall.approvals, reviewer jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select coalesce(
    statewall.check_actor(
      coalesce(statewall.definition_of(request.machine) #> array['events', request.event, 'approval', 'by'], '[]'),
      reviewer),
    case when reviewer ->> 'id' is null then
      statewall.verdict('forbidden', false, 'a reviewer needs a type and an id.', '{actors}') end,
    (select statewall.verdict('forbidden', false,
        'whoever asked cannot decide, in person or through another actor.', '{requester}')
      from statewall.principals(request.actor) asking, statewall.principals(reviewer) deciding
      where asking.id = deciding.id and (asking.type = deciding.type) is not false limit 1))
$$;


--
-- Name: claim_alert(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.claim_alert(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  finding statewall.findings;
begin
  perform statewall.require_privilege('record_scan');
  update statewall.findings set alert_at = clock_timestamp() + interval '10 minutes' where ctid = (
    select f.ctid from statewall.findings f
    where f.machine = $1 and f.alert_at <= clock_timestamp()
      and (f.entity_id, f.rule) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,rule}', ''))
    order by f.entity_id, f.rule limit 1 for update skip locked)
  returning * into finding;
  if not found then
    return 'null';
  end if;
  return jsonb_build_object('id', finding.entity_id, 'rule', finding.rule, 'message', finding.message, 'lastWrite',
    statewall.show_entry(statewall.last_entry($1, finding.entity_id))::text);
end $_$;


--
-- Name: outbox; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.outbox (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    "position" integer NOT NULL,
    topic text NOT NULL,
    payload jsonb NOT NULL,
    delivered_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    retry_at timestamp with time zone,
    last_error text
);


--
-- Name: claim_messages(jsonb, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.claim_messages(after jsonb, batch_size integer) RETURNS SETOF statewall.outbox
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
declare
  present constant timestamptz := statewall.clock();
  at_machine text collate "C" := coalesce(after ->> 'machine', '');
  at_entity text collate "C" := coalesce(after ->> 'entityId', '');
  stays boolean := after ? 'seq';
  room integer := batch_size;
  changes integer := 1000;
  passed integer := 0;
  counted integer;
  head statewall.outbox;
begin
  -- An UPDATE of nothing would still lock the table against a migration, for as long as the handlers run.
  perform from statewall.outbox o where o.delivered_at is null and coalesce(o.retry_at, 'infinity') <= present limit 1;
  if found then
    update statewall.outbox set retry_at = null where ctid = any (array(
      select ctid from statewall.outbox o
      where o.delivered_at is null and coalesce(o.retry_at, 'infinity') <= present limit changes / 2 for update skip locked));
    get diagnostics counted = row_count;
    perform set_config('statewall_call.unfinished', 'true', true) where counted = changes / 2;
  end if;
  while room > 0 and changes > 0 loop
    if not stays then
      select o.machine, o.entity_id into at_machine, at_entity from statewall.outbox o
      where o.delivered_at is null and coalesce(o.retry_at, 'infinity') = 'infinity' and (o.machine, o.entity_id) > (at_machine, at_entity)
      order by o.machine, o.entity_id limit 1;
      exit when not found;
    end if;
    stays := false;
    select * into head from statewall.outbox o where o.ctid = (
      select ctid from statewall.pending_messages(at_machine, at_entity) limit 1) for update skip locked;
    continue when not found or head.delivered_at is not null;
    if head.failures > 0 and head.retry_at > present then
      passed := passed + 1;
      continue when passed <= 100; -- To pass a few costs less than to set them aside.
      -- The messages behind it are woken when it has gone. The time is for one that is deleted by hand.
      update statewall.outbox set retry_at = present + interval '10 minutes' where ctid = any (array(
        select ctid from statewall.outbox o
        where o.delivered_at is null and coalesce(o.retry_at, 'infinity') = 'infinity' and (o.machine, o.entity_id) = (at_machine, at_entity)
        limit changes for update skip locked));
      get diagnostics counted = row_count;
      changes := changes - counted;
    else
      return query select o.* from statewall.outbox o
      where o.delivered_at is null and (o.machine, o.entity_id) = (at_machine, at_entity) and (o.seq, o.position) >= (head.seq, head.position)
      order by o.seq, o.position limit room;
      get diagnostics counted = row_count;
      room := room - counted;
    end if;
  end loop;
  perform set_config('statewall_call.unfinished', 'true', true) where changes = 0;
end $$;


--
-- Name: claim_timer(jsonb, timestamp with time zone, timestamp with time zone); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.claim_timer(fireable jsonb, since timestamp with time zone, until timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  -- A cursor is planned for its first rows.
  candidates cursor for
    select t.machine, t.entity_id, coalesce(t.retry_at, t.due_at) as turn from statewall.timers t
    where t.due_at is not null and coalesce(t.retry_at, t.due_at) between since and until
      and statewall.has(fireable -> t.machine, t.event)
    order by coalesce(t.retry_at, t.due_at);
  entity record;
  timer statewall.timers;
begin
  for candidate in candidates loop
    begin
      entity := statewall.try_lock_entity(statewall.definition_of(candidate.machine), candidate.entity_id);
    exception when syntax_error_or_access_rule_violation or data_exception then
      -- One machine's missing grant or broken policy must not stop the others. The call will say what it is.
      select 'hidden' as outcome, null as state into entity;
    end;
    continue when entity.outcome = 'busy';
    timer := statewall.take_timer(candidate.machine, candidate.entity_id, fireable -> candidate.machine, until);
    -- No timer if another worker came first, or if the row left its state while the triggers were off.
    return jsonb_build_object('turn', candidate.turn, 'timer', case
      when timer.event is not null and (entity.outcome = 'hidden' or entity.state = timer.state) then timer end);
  end loop;
  return null;
end $$;


--
-- Name: claim_timers(jsonb, jsonb, timestamp with time zone, timestamp with time zone, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.claim_timers(fireable jsonb, shareable jsonb, since timestamp with time zone, until timestamp with time zone, most integer) RETURNS jsonb
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  candidates constant statewall.timers[] := array(
    select t from statewall.timers t
    where t.due_at is not null and coalesce(t.retry_at, t.due_at) between since and until
      and statewall.has(fireable -> t.machine, t.event)
    order by coalesce(t.retry_at, t.due_at) limit 4 * most);
  first constant statewall.timers := candidates[1];
  definition constant jsonb := statewall.definition_of(first.machine);
  entity record;
  timer statewall.timers;
  taken statewall.timers[] := '{}';
begin
  if not (statewall.has(shareable -> first.machine, first.event) and definition ? 'commonIntent') then
    return jsonb_build_object('timers', taken, 'left', coalesce((
      select min(c.ordinality) - 1 from unnest(candidates) with ordinality c where statewall.has(shareable -> c.machine, c.event)
    ), cardinality(candidates)));
  end if;
  for entity in execute format(
    'select given.id, locked.state from unnest($1) as given (id), lateral ('
    'select %s as state from %s as entity where (%s) = (%s) for no key update skip locked) locked',
    definition #>> '{sql,state}', definition ->> 'table', statewall.columns_of(definition -> 'key'),
    statewall.key_values_sql(definition, 'given.id collate "default"'))
  using array(select c.entity_id from unnest(candidates) c where (c.machine, c.event, c.after) = (first.machine, first.event, first.after) limit most)
  loop
    timer := statewall.take_timer(first.machine, entity.id, fireable -> first.machine, until);
    if (timer.state, timer.event, timer.after) = (entity.state, first.event, first.after) then
      taken := taken || timer;
    else
      update statewall.timers t set due_at = timer.due_at where (t.machine, t.entity_id, t.after) = (timer.machine, timer.entity_id, timer.after);
    end if;
  end loop;
  return jsonb_build_object('timers', taken, 'left', 0, 'turn', coalesce(first.retry_at, first.due_at));
end $_$;


--
-- Name: clock(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.clock() RETURNS timestamp with time zone
    LANGUAGE sql
    AS $$
  select clock_timestamp()
$$;


--
-- Name: close_attempt(jsonb, statewall.attempt, jsonb, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.close_attempt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  preview constant boolean := coalesce(attempt.options -> 'preview' = 'true', false);
  allowed text[] := '{}';
  rejection jsonb;
  copy jsonb;
begin
  perform statewall.restore_lock_timeout(attempt);
  if attempt.options -> 'receipt' is not null and not preview then
    perform statewall.write_receipt(definition, attempt, verdict, "row");
  end if;
  if verdict -> 'code' is null then
    if verdict @> '{"changed": false, "replayed": false}' and attempt.key is not null and not preview then
      perform statewall.remember_unchanged(attempt.machine, attempt.id, attempt.key, statewall.request_digest(attempt),
        verdict || jsonb_build_object('row', to_jsonb("row")));
    end if;
    return verdict - 'row';
  end if;

  if attempt.version is not null then
    allowed := array(
      select event from statewall.exits(definition, attempt, "row", statewall.check_closed(attempt)) leaving
      where leaving.verdict -> 'code' is null and not (event = attempt.event
        and close_attempt.verdict ->> 'code' in ('precondition_failed', 'approval_required', 'approval_denied', 'constraint_violated')));
  end if;
  rejection := verdict - 'reason' || jsonb_build_object(
    'ok', false, 'state', attempt.state, 'allowed', allowed,
    'message', statewall.headline(attempt, verdict ->> 'reason') || case
      when allowed <> '{}' then format(' Allowed now: %s.', array_to_string(allowed, ', '))
      else '' end);
  if preview then
    return rejection;
  end if;
  if verdict ->> 'code' = 'invalid_input' then -- It may be huge, or hold a secret under a misspelt name.
    attempt.input := '{}';
  end if;
  copy := statewall.log_rejection(attempt.machine, attempt.id, statewall.intent_of(definition, attempt), rejection);
  return case when attempt.options -> 'logCopy' = 'true' then rejection || jsonb_build_object('logCopy', copy)
    else rejection end;
end $$;


--
-- Name: close_common_call(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.close_common_call(options jsonb, earlier_lock_timeout text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if options ? 'shared' then
    begin
      set constraints all immediate;
      raise sqlstate 'SW999';
    exception when sqlstate 'SW999' then -- This gives each constraint its own mode again, for the next call.
      null;
    end;
  elsif earlier_lock_timeout is not null and not options ? 'keepLockTimeout' then
    perform set_config('lock_timeout', earlier_lock_timeout, true);
  end if;
end $$;


--
-- Name: close_outdated(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.close_outdated(machine text, entity_id text, version text) RETURNS void
    LANGUAGE sql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  update statewall.approvals a set status = statewall.approval_status(a, $3), sealed = null
  where a.machine = $1 and a.entity_id = $2 and a.status in ('waiting', 'granted')
    and statewall.approval_status(a, $3) <> a.status
$_$;


--
-- Name: column_values(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.column_values(definition jsonb, "values" jsonb) RETURNS TABLE(name text, sql text)
    LANGUAGE sql STABLE
    AS $_$
  select key, case
    -- A JSON column takes JSON text, as it does from a driver.
    when atttypid in ('json'::regtype, 'jsonb'::regtype) then format('($1 ->> %L)::%s', key, atttypid::regtype)
    when attnum > 0 then format('(select %1$I from jsonb_to_record($1) as given (%1$I %2$s))', key, format_type(atttypid, atttypmod)) end
  from jsonb_object_keys($2) key left join pg_attribute on attrelid = (definition ->> 'table')::regclass and attname = key
$_$;


--
-- Name: columns_of(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.columns_of(names jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select string_agg(format('entity.%I', name), ', ') from jsonb_array_elements_text(names) name
$$;


--
-- Name: common_entry(jsonb, text, text, text, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.common_entry(definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb) RETURNS statewall.history
    LANGUAGE sql
    AS $$
  select statewall.entry_of(definition, 'transition', id, from_state, to_state, route ->> 'event',
    case when call is not null then statewall.via_of(call) end, nullif(call -> 'actor', 'null'),
    case when call ? 'input' then statewall.kept_input(definition #> array['events', route ->> 'event', 'redact'], call -> 'input') end,
    nullif(call -> 'context', 'null'))
$$;


--
-- Name: baselines; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.baselines (
    machine text NOT NULL,
    seq bigint NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    next_page bigint DEFAULT 0 NOT NULL,
    entries bigint DEFAULT 0 NOT NULL,
    completed_at timestamp with time zone
);


--
-- Name: continue_baseline(text, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.continue_baseline(machine text, batch_pages integer DEFAULT 8) RETURNS statewall.baselines
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
declare
  definition constant jsonb := statewall.installed_definition(machine);
  present constant text := format('select %s, %s from %s as entity',
    definition #>> '{sql,id}', definition #>> '{sql,state}', definition ->> 'table');
  baseline statewall.baselines := (select b from statewall.baselines b where b.machine = machine);
  relation regclass;
  unread_tables integer;
  end_page bigint;
begin
  if definition is null or baseline.completed_at is not null then
    return baseline;
  end if;
  relation := definition ->> 'table';
  perform statewall.require_every_row(relation, format('write the baseline of the machine %s', to_jsonb(machine)));
  unread_tables := (select count(*) from statewall.page_counts(relation) pages where pages > baseline.next_page);

  if unread_tables > 0 then
    end_page := baseline.next_page + greatest(batch_pages / unread_tables, 1);
    baseline.entries := baseline.entries + statewall.write_baseline(definition, baseline,
      format('%s where entity.ctid >= ''(%s,0)'' and entity.ctid < ''(%s,0)''', present, baseline.next_page, end_page));
    baseline.next_page := end_page;
  else
    baseline.entries := baseline.entries + statewall.write_baseline(definition, baseline, present);
    baseline.entries := baseline.entries + statewall.write_baseline(definition, baseline, format(
      'select h.entity_id, h.from_state from statewall.history h where h.machine = %L and h.kind = ''deletion'' '
      'and h.outcome = ''applied'' and h.seq > %s', machine, baseline.seq));
    -- A writer cannot cancel a timer whose batch is still open.
    delete from statewall.timers where ctid = any (array(
      select t.ctid from statewall.timers t
      where t.machine = machine and t.state is distinct from (statewall.last_entry(machine, t.entity_id)).to_state
      for update of t skip locked));
    baseline.completed_at := clock_timestamp();
  end if;
  update statewall.baselines b
  set next_page = baseline.next_page, entries = baseline.entries, completed_at = baseline.completed_at
  where b.machine = machine;
  return baseline;
end $$;


--
-- Name: create_entity(jsonb, jsonb, jsonb, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.create_entity(definition jsonb, "values" jsonb, options jsonb, OUT result jsonb, INOUT "row" anyelement) RETURNS record
    LANGUAGE plpgsql
    AS $_$
declare
  attempt statewall.attempt := statewall.open_attempt(definition ->> 'name', '', null, options);
  key constant text := attempt.key;
  scope constant jsonb := nullif(options -> 'scope', 'null');
  state constant text := coalesce("values" ->> (definition ->> 'column'), definition #>> '{initial,0}');
  earlier_intent text;
  created record;
  detail text;
  schema text;
  rule text;
begin
  attempt.input := coalesce("values", '{}');
  result := statewall.check_request(attempt);
  begin
    if result is null then
      attempt.input := coalesce((
        select jsonb_object_agg(col.key, col.value) from jsonb_path_query(scope, 'lax $[*]') part, jsonb_each(part) col
      ), '{}') || attempt.input;
    end if;
    if result is null and key is not null then
      perform statewall.lock_key(attempt.machine, key);
      result := statewall.recall(attempt.machine, '', key, statewall.request_digest(attempt));
    end if;
    result := coalesce(result, statewall.check_initial(definition, state));

    if result is null then
      earlier_intent := statewall.announce(definition, statewall.intent_of(definition, attempt));
      "row" := statewall.insert_row(definition, attempt.input, "row", overriding => false);
      perform statewall.withdraw(earlier_intent);
      execute format('select stored.* from (select ($1).*) as entity, statewall.%I(%s) stored',
        definition #>> '{functions,find}', definition #>> '{sql,id}')
      into created using "row";
      if key is not null and not record_image_eq(created."row", "row") then
        perform statewall.amend_result(attempt.machine, '', key, created.version, to_jsonb(created."row"));
      end if;
      "row" := coalesce(created."row", "row");
      result := statewall.success(true, null, state, created.version);
    elsif result -> 'row' is not null then
      "row" := statewall.stored_row("row", result -> 'row');
    end if;
    if result -> 'code' is null and not statewall.in_scope("row", scope) then
      raise sqlstate 'SW999';
    end if;
  exception
    when sqlstate 'SW999' then
      result := statewall.verdict('forbidden', false, 'the new row would be outside the scope.', '{scope}');
    when data_exception or integrity_constraint_violation or lock_not_available or sqlstate 'SW001' then
      get stacked diagnostics detail = pg_exception_detail, schema = schema_name, rule = constraint_name;
      result := statewall.explain_error(definition, attempt, sqlstate, sqlerrm, detail, schema, rule);
  end;
  result := statewall.close_attempt(definition, attempt, result, "row");
  if result -> 'code' is not null then
    "row" := null;
  end if;
end $_$;


--
-- Name: objects; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.objects (
    machine text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    statement text NOT NULL,
    fingerprint jsonb,
    "position" bigint NOT NULL
);


--
-- Name: create_object(statewall.objects); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.create_object(object statewall.objects) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  relation constant regclass := statewall.table_of(object.machine);
  -- Built beforehand, while writes went on.
  staged constant regclass := (
    select c.oid from pg_index i join pg_class c on c.oid = i.indexrelid where i.indrelid = relation and i.indisvalid
      and c.relname = 'statewall_staged_' || left(encode(sha256(convert_to(btrim(replace(object.statement, chr(13), ''), chr(10)), 'utf8')), 'hex'), 12));
  leaf regclass;
begin
  if object.kind = 'function' then
    perform statewall.replace_function(object.machine, object.name, object.statement);
  else
    perform statewall.drop_object(object.machine, object.kind, object.name);
    if staged is not null then
      execute format('alter index %s rename to %I', staged, object.name);
    elsif object.kind <> 'partitioned trigger' or statewall.is_partitioned(relation) then
      -- Rows that were just checked are not read again under the lock. `validate_rule` does that after the commit.
      execute object.statement || case when object.kind = 'constraint'
        and current_setting('statewall_call.checked_machine', true) = object.machine then ' not valid' else '' end;
    end if;
  end if;
  -- Partitions inherit row triggers, but not TRUNCATE triggers.
  if object.kind = 'truncate trigger' then
    for leaf in
      select relid from pg_partition_tree(relation) join pg_class c on c.oid = relid where level > 0 and relkind = 'r'
    loop
      execute format('create trigger %I before truncate on %s execute function statewall.record_truncate(%L)',
        object.name, leaf, object.machine);
    end loop;
  end if;
  update statewall.objects o set fingerprint = statewall.fingerprint(object.kind, object.name, relation)
  where (o.machine, o.kind, o.name) = (object.machine, object.kind, object.name);
end $$;


--
-- Name: current_intent(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.current_intent(definition jsonb) RETURNS statewall.intent
    LANGUAGE plpgsql
    AS $$
declare
  intent constant statewall.intent := statewall.announced();
begin
  if (intent.depth = pg_trigger_depth() and intent."table" = definition ->> 'table') is not true then
    return null;
  elsif not statewall.is_privileged(intent) then
    return intent;
  end if;
  perform from pg_proc p
  where p.proname = 'privileged_' || intent.via
    and p.pronamespace = (select relnamespace from pg_class where oid = 'statewall.history'::regclass)
    and has_function_privilege(statewall.caller(), p.oid, 'execute');
  return case when found then intent end;
end $$;


--
-- Name: decision_of(statewall.approvals); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.decision_of(request statewall.approvals) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select jsonb_strip_nulls(jsonb_build_object('id', request.id, 'by', request.decided_by, 'reason', request.reason))
$$;


--
-- Name: definition_of(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.definition_of(machine text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select m.definition from statewall.machines m where m.name = machine
$$;


--
-- Name: denial(statewall.approvals); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.denial(request statewall.approvals) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select statewall.verdict('approval_denied', false, 'approval was denied' || coalesce(': ' || request.reason, '.'),
    '{approval}') || jsonb_build_object('approvalId', request.id)
$$;


--
-- Name: detach(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.detach(machine text) RETURNS void
    LANGUAGE sql
    AS $_$
  select statewall.drop_object(o.machine, o.kind, o.name) from statewall.objects o
  where o.machine = $1 and o.kind <> 'function'
$_$;


--
-- Name: differences(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.differences(expected jsonb, actual jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select string_agg(key, ', ' order by key) from jsonb_each(actual) where value is distinct from expected -> key
$$;


--
-- Name: digest_of(text, jsonb, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.digest_of(event text, actor jsonb, input jsonb, defaulted jsonb) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select encode(sha256(convert_to(concat(nullif(actor, 'null'), ' ',
    coalesce(nullif(input, 'null'), '{}') - coalesce(statewall.text_array(defaulted), '{}'), ' ', event), 'utf8')), 'base64')
$$;


--
-- Name: draft_request(statewall.attempt, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.draft_request(attempt statewall.attempt, seen jsonb) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  definition constant jsonb := statewall.definition_of(attempt.machine);
  intent constant statewall.intent := statewall.intent_of(definition, attempt);
begin
  if definition #> array['events', attempt.event, 'approval'] is null then
    raise invalid_parameter_value using message = 'This event has no approval rule.';
  end if;
  insert into statewall.approvals (
    machine, entity_id, event, request, version, state, seen, actor, role, via, context,
    input, redacted, arguments, wrapped, sealed)
  values (
    attempt.machine, attempt.id, attempt.event, statewall.request_digest(attempt), attempt.version, attempt.state,
    (select coalesce(jsonb_object_agg(key, value), '{}') from jsonb_each(seen)
      where statewall.has(definition -> 'exposed', key)),
    attempt.actor, statewall.caller(), intent.via, intent.context, coalesce(intent.input, '{}'),
    array(select name from jsonb_object_keys(attempt.input) name where intent.input -> name is null),
    attempt.options #> '{receipt,arguments}', attempt.options ->> 'wrapped',
    jsonb_build_object('input', attempt.input, 'types', attempt.options -> 'inputTypes',
      'defaulted', attempt.options -> 'defaulted', 'keys', '[]'::jsonb));
end $$;


--
-- Name: drift(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.drift() RETURNS TABLE(machine text, kind text, name text, relation text, problem text, detail text)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    AS $_$
  select m.name, 'table', m.definition ->> 'table', null, 'missing', null from statewall.machines m
  where m.removed_at is null and statewall.table_of(m.name) is null
  union all
  select o.machine, substring(o.kind from '[a-z]+$'), o.name, case when o.kind <> 'function' then d.relation::text end,
    d.problem, d.detail
  from statewall.objects o, statewall.object_drift(o) d
  union all
  select null, 'function', signature, null, case when actual.fingerprint is null then 'missing' else 'altered' end,
    statewall.differences(expected.fingerprint, actual.fingerprint)
  from statewall.shared_functions expected left join statewall.shared_catalog() actual using (signature)
  where actual.fingerprint is distinct from expected.fingerprint
  order by 1, 2, 3, 4
$_$;


--
-- Name: drop_object(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.drop_object(machine text, kind text, name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  relation constant regclass := statewall.table_of(machine);
  command text;
begin
  foreach command in array array(
    select format('drop function %s cascade', p.oid::regprocedure) from pg_proc p
    where kind = 'function' and p.pronamespace = statewall.home() and p.proname = name
    union all
    select format('alter table %s drop constraint %I', relation, name) from pg_constraint c
    where kind = 'constraint' and c.conrelid = relation and c.conname = name
    union all
    select format('drop index %s', c.oid::regclass) from pg_index i join pg_class c on c.oid = i.indexrelid
    where kind = 'index' and i.indrelid = relation and c.relname = name
    union all
    -- By its function too, since a detached partition or a renamed table takes its triggers along.
    select format('drop trigger %I on %s', name, t.tgrelid::regclass) from pg_trigger t join pg_proc p on p.oid = t.tgfoid
    where kind like '%trigger' and t.tgname = name and t.tgparentid = 0
      and (p.pronamespace = statewall.home() or t.tgrelid in (select statewall.guarded_tables(relation)))
  ) loop
    execute command;
  end loop;
end $$;


--
-- Name: drop_retired(interval); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.drop_retired(patience interval DEFAULT '00:00:00'::interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  retired constant regprocedure[] := array(
    select oid from pg_proc where pronamespace = statewall.home() and obj_description(oid, 'pg_proc') = 'Retired.');
  deadline constant timestamptz := clock_timestamp() + patience;
  earlier text[];
begin
  while retired <> '{}' loop
    earlier := array(
      select l.virtualtransaction from pg_locks l join pg_database d on d.oid = l.database join pg_class c on c.oid = l.relation
      where d.datname = current_database() and l.pid <> pg_backend_pid() and (l.virtualtransaction = any (earlier)) is not false
        and (l.granted or current_setting('statewall_call.upgrading', true) = 'true')
        and (c.relnamespace = statewall.home() or c.oid in (select statewall.table_of(name) from statewall.machines)));
    if earlier = '{}' then
      delete from statewall.shared_functions where signature = any (retired::text[]);
      execute 'drop function ' || array_to_string(retired, ', ');
    end if;
    exit when earlier = '{}' or clock_timestamp() > deadline;
    perform pg_sleep(0.01);
  end loop;
end $$;


--
-- Name: edit_function(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.edit_function(machine text, name text, diff text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  statement text := (
    select replace(o.statement, chr(13), '') from statewall.objects o where (o.machine, o.kind, o.name) = ($1, 'function', $2));
  hunk text;
  was text;
begin
  foreach hunk in array (string_to_array(left(replace(diff, chr(13), ''), -1), E'\n@@'))[2:] loop
    was := regexp_replace(regexp_replace(hunk, E'\n[+][^\n]*', '', 'g'), E'\n[- ]', E'\n', 'g') || E'\n';
    if cardinality(string_to_array(statement, was)) is distinct from 2 then
      perform statewall.cannot_migrate(format('The function %s is not the one that this migration changes.', name),
        'Restore the applied migrations and their snapshot from version control, and run "statewall generate" again.');
    end if;
    statement := replace(statement, was,
      regexp_replace(regexp_replace(hunk, E'\n-[^\n]*', '', 'g'), E'\n[+ ]', E'\n', 'g') || E'\n');
  end loop;
  perform statewall.install(machine, 'function', name, statement);
end $_$;


--
-- Name: edit_version(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.edit_version(machine text, was text, version text) RETURNS void
    LANGUAGE sql
    AS $_$
  update statewall.objects o set statement = replace(o.statement, quote_literal(was), quote_literal(version)), fingerprint = '{}'
  where (o.machine, o.kind) = ($1, 'function') and strpos(o.statement, quote_literal(was)) > 0
$_$;


--
-- Name: emit(statewall.history, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.emit(entry statewall.history, topics jsonb, data jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into statewall.outbox (machine, entity_id, seq, position, topic, payload)
  select entry.machine, entry.entity_id, entry.seq, place, name, jsonb_build_object(
    'event', entry.event, 'from', entry.from_state, 'to', entry.to_state, 'via', entry.via,
    'actor', entry.actor, 'at', entry.at, 'data', data)
  from jsonb_array_elements_text(topics) with ordinality as listed (name, place);
end $$;


--
-- Name: end_lives(jsonb, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.end_lives(definition jsonb, of_all boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  entry statewall.history;
  ended text[];
begin
  for entry in select * from statewall.lost_entities(definition, (not of_all)::text) loop
    entry := statewall.new_entry(definition, 'deletion', entry.entity_id, entry.to_state, null, statewall.new_intent('migration'));
    perform statewall.append_entry(entry), statewall.reset_timers(definition, entry), statewall.forget(entry.machine, entry.entity_id);
    ended := ended || entry.entity_id;
  end loop;
  -- The key that created a row outlives a deletion, but here it would answer for another row.
  delete from statewall.idempotency_keys k
  where k.machine = definition ->> 'name' and k.subject = '' and (of_all or k.entity_id in (select unnest(ended)));
end $$;


--
-- Name: end_scan_turn(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.end_scan_turn(machine text, request jsonb) RETURNS jsonb
    LANGUAGE sql
    AS $_$
  update statewall.scan_turns turn set holder = null, held_until = null,
    ended_at = case when request -> 'interrupted' = 'true' then turn.ended_at else statewall.clock() end
  where turn.machine = $1 and turn.holder = (request ->> 'holder')::uuid;
  select '{}'::jsonb;
$_$;


--
-- Name: ends_move(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.ends_move(machine text, entity_id text) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  delete from statewall.moves m where m.machine = $1 and m.entity_id = $2 and m.transaction = pg_current_xact_id();
  return found;
end $_$;


--
-- Name: entered_at(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.entered_at(machine text, entity_id text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return (
    select h.at from statewall.history h
    where h.machine = $1 and h.entity_id = $2 and h.outcome = 'applied' and h.from_state is distinct from h.to_state
      and h.seq >= (select m.baseline_seq from statewall.machines m where m.name = $1)
      and (h.via <> 'migration' or (
        select d.definition #> array['states', h.to_state] is not null from statewall.definitions d
        where d.machine = $1 and d.seq < h.seq order by d.seq desc limit 1))
    order by h.seq desc limit 1);
end $_$;


--
-- Name: entity_history(text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.entity_history(machine text, id text, options jsonb DEFAULT '{}'::jsonb) RETURNS SETOF statewall.history
    LANGUAGE plpgsql
    AS $$
declare
  since bigint := 0;
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  if options -> 'scope' <> 'null' then
    id := (statewall.find_entity(machine, id, options -> 'scope')).id;
    since := statewall.last_deletion(machine, id);
  elsif statewall.installed_definition(machine) is not null then
    id := statewall.id_as_stored(machine, id);
  end if;
  if options ? 'latest' then
    return query select * from statewall.latest_entries(machine, id, since, (options -> 'latest')::integer);
  elsif options ? 'before' then
    return query select * from statewall.write_before(machine, id, since, timestamptz 'epoch' + (options ->> 'before')::interval);
  else
    return query select * from statewall.entries_since(machine, id, since);
  end if;
end $$;


--
-- Name: entries_since(text, text, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.entries_since(machine text, entity_id text, seq bigint) RETURNS SETOF statewall.history
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return query select * from statewall.history h where h.machine = $1 and h.entity_id = $2 and h.seq > $3 order by h.seq;
end $_$;


--
-- Name: entries_written(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.entries_written() RETURNS bigint
    LANGUAGE sql
    AS $$
  select pg_stat_get_xact_tuples_inserted('statewall.history'::regclass)
$$;


--
-- Name: entry_of(jsonb, text, text, text, text, text, text, jsonb, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.entry_of(definition jsonb, kind text, entity_id text, from_state text, to_state text, event text, via text, actor jsonb, input jsonb, context jsonb) RETURNS statewall.history
    LANGUAGE sql
    AS $$
  select row(
    (definition ->> 'name') collate "C", coalesce(entity_id, '') collate "C", nextval('statewall.history_seq'),
    clock_timestamp(), pg_current_xact_id(),
    false, kind, 'applied', event, from_state, to_state, coalesce(via, 'direct'),
    null, null, null, actor, input, context,
    statewall.caller(), current_setting('application_name'), definition ->> 'version'
  )::statewall.history
$$;


--
-- Name: envelope(statewall.outbox); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.envelope(message statewall.outbox) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select message.payload || jsonb_build_object(
    'id', message.id, 'topic', message.topic, 'machine', message.machine, 'entityId', message.entity_id,
    'seq', message.seq::text, 'position', message.position,
    'at', to_char((message.payload ->> 'at')::timestamptz at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
$$;


--
-- Name: exits(jsonb, statewall.attempt, anyelement, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.exits(definition jsonb, attempt statewall.attempt, "row" anyelement, closed jsonb) RETURNS TABLE(event text, verdict jsonb)
    LANGUAGE plpgsql
    AS $_$
declare
  rules jsonb;
  branch jsonb;
  place text;
begin
  for event, place in
    select route ->> 'event', min((route -> 'branch')::integer)
    from jsonb_path_query(definition #> array['edges', attempt.state], '$.*[*]') route
    group by 1 order by min((definition #> array['events', route ->> 'event', 'position'])::integer)
  loop
    rules := definition #> array['events', event];
    branch := rules #> array['branches', place];
    verdict := closed;
    if rules ? 'actors' then
      verdict := coalesce(statewall.check_actor(rules -> 'actors', attempt.actor), closed);
    end if;
    if verdict is null and branch -> 'when' = '[]' and not rules ? 'approval' then
      verdict := jsonb_build_object('to', branch -> 'to', 'needsApproval', false);
    elsif verdict is null then
      begin
        execute format('select statewall.%I($1, $2, $3, $4, null)', definition #>> '{functions,check}')
        into verdict using "row", attempt.state, event, attempt.actor;
      exception when data_exception or insufficient_privilege or raise_exception or cardinality_violation then
        -- A fault in one event's condition must not spoil the answer about another event.
        verdict := statewall.verdict('precondition_failed', false, 'its conditions could not be evaluated.');
      end;
    end if;
    return next;
  end loop;
end $_$;


--
-- Name: expire_approvals(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.expire_approvals() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
  update statewall.approvals set status = 'expired', sealed = null
  where id = any (array(
    select id from statewall.approvals where status in ('waiting', 'granted') and expires_at <= (select statewall.clock())
    limit 100 for update skip locked))
$$;


--
-- Name: explain_error(jsonb, statewall.attempt, text, text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.explain_error(definition jsonb, attempt statewall.attempt, code text, message text, detail text, schema text, rule text) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
declare
  broken jsonb;
  fields text[];
begin
  if jsonb_exists_any(jsonb_strip_nulls(attempt.input), statewall.text_array(definition #> array['events', attempt.event, 'redact'])) then
    message := statewall.without_values(code, message, rule);
  end if;
  if code = '55P03' then
    return statewall.verdict('lock_timeout', true, 'another transaction held a lock on it for too long.');
  elsif code like '22%' and attempt.version is null and attempt.event is not null then
    return statewall.verdict('not_found', false, 'it was not found.');
  elsif code like '22%' then
    fields := statewall.suspect_inputs(definition, attempt, code);
    return statewall.verdict('invalid_input', false, format('a value does not fit: %s.', message) || case
      when fields = '{}' then '' else format(' Check the input %s.', statewall.any_of(fields)) end, fields);
  elsif code = 'SW001' then
    broken := detail;
    if broken ->> 'machine' = attempt.machine and (attempt.event is null or broken ->> 'id' = attempt.id) then
      return statewall.verdict(broken ->> 'code', false, broken ->> 'reason', statewall.text_array(broken -> 'failed'));
    end if;
    return statewall.verdict('constraint_violated', false,
      format('the machine %s refused a change that comes with it.', broken -> 'machine'));
  end if;
  if rule = 'idempotency_keys_pkey' and to_regnamespace(quote_ident(schema)) = statewall.home() then
    -- Above READ COMMITTED, the snapshot may have missed the key.
    raise serialization_failure using message = 'Another transaction has used this idempotency key.';
  elsif code = '23505' and rule <> '' then -- A partition reports its own index.
    rule := coalesce((
      select root.relname from pg_class root, pg_class leaf join pg_namespace n on n.oid = leaf.relnamespace
      where leaf.relname = rule and n.nspname = schema and root.oid = pg_partition_root(leaf.oid)), rule);
  end if;
  broken := definition #> array['constraints', rule];
  return statewall.verdict('constraint_violated', code = '23505', coalesce(broken ->> 'reason', message),
    array_remove(array[coalesce(broken ->> 'rule', nullif(rule, ''))], null));
end $$;


--
-- Name: exposed(jsonb, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.exposed(definition jsonb, "row" anyelement) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  columns constant jsonb := statewall.row_json("row");
begin
  return (
    select jsonb_object_agg(a.attname, case
      when coalesce(nullif(t.typbasetype, 0), t.oid) in ('bigint'::regtype, 'numeric'::regtype)
        then to_jsonb(columns ->> a.attname)
      when t.typelem in ('bigint'::regtype, 'numeric'::regtype)
        then regexp_replace(columns ->> a.attname, '[-0-9.]*[0-9]', E'"\\&"', 'g')::jsonb
      else columns -> a.attname end)
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    where a.attrelid = (select typrelid from pg_type where oid = pg_typeof("row"))
      and statewall.has(definition -> 'exposed', a.attname));
end $$;


--
-- Name: find_entity(text, text, jsonb, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.find_entity(machine text, given text, scope jsonb DEFAULT NULL::jsonb, locked boolean DEFAULT false, OUT id text, OUT state text, OUT version text, OUT "row" jsonb, OUT shown jsonb) RETURNS record
    LANGUAGE plpgsql
    AS $_$
declare
  definition constant jsonb := statewall.installed_definition(machine);
begin
  if definition is not null then
    execute format('select id, state, version, to_jsonb("row"), statewall.exposed($4, "row") from statewall.%I($1, $2, $3) '
      'where version is not null', definition #>> '{functions,find}')
    into id, state, version, "row", shown using given, scope, locked, definition;
  end if;
exception when data_exception then
  null; -- An id of the wrong type finds nothing.
end $_$;


--
-- Name: find_rows(jsonb, text[], text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.find_rows(definition jsonb, names text[], stored text DEFAULT NULL::text) RETURNS SETOF statewall.row_finding
    LANGUAGE plpgsql
    AS $_$
declare
  key constant text := statewall.columns_of(definition -> 'key');
  state constant text := format('entity.%I', definition ->> 'column');
  source constant text := format('select %s, %s as %I from %s as entity',
    statewall.columns_of((definition -> 'columns') - (definition ->> 'column')),
    coalesce(stored, state || '::text'), definition ->> 'column', definition ->> 'table');
  rule record;
begin
  for rule in
    select * from (
      select c.key, value ->> 'rule', value ->> 'reason', (value -> 'position')::integer,
        case value ->> 'kind' when 'index' then statewall.twin_rows(source, value -> 'columns', value ->> 'sql') end,
        case value ->> 'kind' when 'constraint' then format('not (%s)', value ->> 'sql') end
      from jsonb_each(definition -> 'constraints') c
      union all values
        ('null_state', null, 'its state is NULL.', 1, null, state || ' is null'),
        ('unknown_state', null, 'its value is no state of the machine.', 2, null, format('%s <> all (%L::text[])',
          state, array(select value ->> 'value' from jsonb_each(definition -> 'states')))),
        ('null_key', null, 'its key is NULL.', 3, null, format('num_nulls(%s) > 0', key)),
        ('duplicate_key', null, 'another row has its key.', 4, statewall.twin_rows(source, definition -> 'key', 'true'), null)
    ) rules (name, label, reason, place, twins, broken) where names is null or name = any (names) order by label is null, place
  loop
    return query execute format('select $1, $2, max(total), array_agg(id) from (select count(*) over () as total, %s as id '
      'from (%s) as entity where %s order by %s limit 5) first having count(*) > 0',
      definition #>> '{sql,id}', coalesce(rule.twins, source), coalesce(rule.broken, 'true'), key)
    using coalesce(rule.label, rule.name), rule.reason;
  end loop;
end $_$;


--
-- Name: fingerprint(text, text, regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.fingerprint(kind text, name text, relation regclass) RETURNS jsonb
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $_$
  select statewall.function_fingerprint(p.oid) from pg_proc p
  where kind = 'function' and p.pronamespace = statewall.home() and p.proname = name
  union all
  select jsonb_build_object('definition', regexp_replace(definition, E'::(character varying|\\w|[.]|"[^"]*"|\\[\\])+|[()]', '', 'g'))
  from (
    select replace(pg_get_triggerdef(t.oid), format(' ON %s ', relation), ' ') from pg_trigger t
    where kind like '%trigger' and t.tgrelid = relation and t.tgname = name
    union all
    select regexp_replace(pg_get_constraintdef(c.oid), ' NOT VALID$', '') from pg_constraint c
    where kind = 'constraint' and c.conrelid = relation and c.conname = name
    union all
    select pg_get_indexdef(c.oid) from pg_index i join pg_class c on c.oid = i.indexrelid
    where kind = 'index' and i.indrelid = relation and c.relname = name
  ) found (definition)
$_$;


--
-- Name: finish_upgrade(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.finish_upgrade(before jsonb) RETURNS void
    LANGUAGE sql
    AS $$
  select set_config('statewall_call.upgrading', 'true', true), statewall.restore_registry();
  select statewall.remember_shared(before) where before is not null;
  select statewall.grant_access(array(select name from statewall.client_roles where to_regrole(quote_ident(name)) is not null));
$$;


--
-- Name: fireable_events(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.fireable_events(code jsonb) RETURNS jsonb
    LANGUAGE sql
    AS $$
  select coalesce(jsonb_object_agg(m.name, array(
    select event.key from jsonb_each(code -> m.name) event
    where statewall.check_definition(m.definition, jsonb_populate_record(null::statewall.attempt,
      jsonb_build_object('machine', m.name, 'event', event.key, 'options', event.value))) is null)), '{}')
  from statewall.machines m where m.removed_at is null and code -> m.name is not null
$$;


--
-- Name: fits_one_update(jsonb, statewall.attempt, regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.fits_one_update(definition jsonb, attempt statewall.attempt, relation regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  rules constant jsonb := definition #> array['events', attempt.event];
  written constant jsonb := jsonb_path_query_array(rules, '$.branches[*].set[*].column')
    || jsonb_build_array(definition -> 'column', definition -> 'touch');
  policies constant oid[] := array(select oid from pg_policy where polrelid = relation and row_security_active(relation));
begin
  return rules ->> 'compiled' = 'statement' and not (select relhassubclass or relhasrules from pg_class where oid = relation)
    and not exists (
      select from pg_trigger t join pg_proc p on p.oid = t.tgfoid
      where t.tgrelid = relation and t.tgtype & 16 <> 0 -- On UPDATE.
        and (not t.tgisinternal and p.pronamespace <> (select statewall.home()) or t.tgdeferrable and not t.tginitdeferred))
    and not exists (
      select from pg_trigger t join pg_constraint c on c.oid = t.tgconstraint
      join pg_attribute a on a.attrelid = c.confrelid and a.attnum = any (c.confkey)
      where t.tgrelid = relation and c.confrelid = relation and statewall.has(written, a.attname))
    and not exists (select from pg_policy where oid = any (policies) and concat(polqual, polwithcheck) like '%{SUBLINK %')
    and not exists (
      select from pg_depend d where d.refclassid in ('pg_proc'::regclass, 'pg_operator'::regclass) and (d.classid, d.objid) in (
        select tableoid, oid from pg_constraint where conrelid in (relation, 0) and contype = 'c' -- The table's, or a domain's.
        union all select 'pg_policy'::regclass, unnest(policies)));
end $_$;


--
-- Name: fold_tallies(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.fold_tallies() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'on'
    SET jit TO 'off'
    AS $$
begin
  if current_setting('transaction_isolation') <> 'serializable' and not current_setting('transaction_read_only')::boolean
    and current_setting('statewall_call.folded', true) is distinct from 'true'
    and pg_try_advisory_xact_lock('statewall.tallies'::regclass::oid::integer, 0)
  then
    perform set_config('statewall_call.folded', 'true', true);
    with folded as (delete from statewall.tallies where true returning *)
    insert into statewall.tallies
    select machine, counter, case when at > now() - interval '1 hour' then date_trunc('minute', at) else 'epoch' end, sum(amount)
    from folded group by 1, 2, 3;
  end if;
exception when serialization_failure then -- Another fold has committed since this snapshot.
  null;
end $$;


--
-- Name: follow_entry(jsonb, statewall.history, jsonb, anyelement, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.follow_entry(definition jsonb, entry statewall.history, topics jsonb, "row" anyelement, drawn bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if topics <> '[]' then
    perform statewall.emit(entry, topics, statewall.exposed(definition, "row"));
  end if;
  if entry.seq > drawn or entry.seq = drawn and entry.from_state is distinct from entry.to_state
    and jsonb_exists_any(definition -> 'timed', array[entry.from_state, entry.to_state])
  then
    perform statewall.reset_timers(definition, entry);
  end if;
end $$;


--
-- Name: follow_new_table(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.follow_new_table(definition jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  earlier constant jsonb := statewall.installed_definition(definition ->> 'name');
  was_forced boolean;
  is_as_left boolean;
begin
  if earlier -> 'table' = definition -> 'table' and statewall.fingerprint('function', earlier #>> '{functions,find}', null) is null
    and not statewall.is_guarded(definition ->> 'name', (definition ->> 'table')::regclass)
  then
    was_forced := statewall.force_row_security((definition ->> 'table')::regclass, false);
    execute format('select bool_or(to_jsonb(entity.*) = to_jsonb(statewall.stored_row(entity.*, k.result -> ''row''))) '
      'from %s as entity join statewall.idempotency_keys k on k.machine = $1 and k.entity_id = (%s) collate "C" '
      'where k.seq > (statewall.last_entry($1, k.entity_id)).seq', definition ->> 'table', definition #>> '{sql,id}')
    into is_as_left using definition ->> 'name';
    if not is_as_left or exists (select from statewall.lost_entities(definition, format('(%s) collate "C" = last.to_state', definition #>> '{sql,state}')))
      or not exists (select from statewall.lost_entities(definition, 'false'))
    then
      perform statewall.end_lives(definition, of_all => true);
      update statewall.machines m set baseline_seq = default where m.name = $1 ->> 'name';
      perform statewall.start_baseline(definition ->> 'name');
    end if;
    perform statewall.force_row_security((definition ->> 'table')::regclass, was_forced);
  end if;
end $_$;


--
-- Name: follow_timers(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.follow_timers(machine text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  definition constant jsonb := statewall.definition_of(machine);
  relation constant regclass := definition ->> 'table';
  earlier constant jsonb := (
    select d.definition from statewall.definitions d where d.machine = $1 order by d.seq desc offset 1 limit 1);
  -- A new state may have rows: those that held its value already, or those of a renamed state, with its timers.
  changed constant text[] := array(
    select state.key from jsonb_each(definition -> 'states') state
    where coalesce(state.value -> 'timers' <> earlier #> array['states', state.key, 'timers'], state.value -> 'timers' <> '[]' or exists (
      select from jsonb_each(earlier -> 'states') gone
      where definition #> array['states', gone.key] is null and gone.value -> 'timers' <> '[]')));
  was_forced boolean;
begin
  if changed <> '{}' then
    perform statewall.require_current_rows(relation);
    was_forced := statewall.force_row_security(relation, false);
    perform statewall.retime_state(definition, state) from unnest(changed) state;
    perform statewall.force_row_security(relation, was_forced);
  end if;
end $_$;


--
-- Name: force_row_security(regclass, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.force_row_security(relation regclass, forced boolean) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  earlier constant boolean := (select relforcerowsecurity from pg_class where oid = relation);
begin
  if earlier <> forced then
    execute format('alter table %s %s force row level security', relation, case when not forced then 'no' end);
  end if;
  return earlier;
end $$;


--
-- Name: forget(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.forget(machine text, entity_id text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  delete from statewall.idempotency_keys k where k.machine = $1 and k.subject = $2 and k.entity_id = $2;
  delete from statewall.approvals a where a.machine = $1 and a.entity_id = $2;
  delete from statewall.leases l where l.machine = $1 and l.entity_id = $2;
  delete from statewall.moves m where m.machine = $1 and m.entity_id = $2;
  delete from statewall.quarantine q where q.machine = $1 and q.entity_id = $2;
end $_$;


--
-- Name: free_rows(text, text, statewall.batch_row[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.free_rows(machine text, key text, locked statewall.batch_row[]) RETURNS statewall.batch_row[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
  return array(
    select distinct on (listed.address) listed from unnest(locked) listed
    where not exists (select from statewall.blockers(machine, listed.id, key) offset 0) order by listed.address, listed.place);
end $$;


--
-- Name: function_fingerprint(oid); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.function_fingerprint(routine oid) RETURNS jsonb
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $$
  select jsonb_build_object(
    'body', encode(sha256(convert_to(replace(p.prosrc, chr(13), ''), 'utf8')), 'hex'),
    'signature', pg_get_function_arguments(p.oid) || ' returns ' || coalesce(pg_get_function_result(p.oid), ''),
    'SECURITY DEFINER', p.prosecdef,
    'settings', p.proconfig,
    'volatility', p.provolatile,
    'strictness', p.proisstrict)
  from pg_proc p where p.oid = routine
$$;


--
-- Name: grant_access(text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.grant_access(roles text[]) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  home constant regnamespace := statewall.home();
  grantee text;
  target text;
begin
  foreach grantee in array roles loop
    if to_regrole(quote_ident(grantee)) is null then
      perform statewall.cannot_migrate(
        format('The role %s in grantTo does not exist.', to_jsonb(grantee)), 'Create the role first.');
    end if;
  end loop;

  -- Default privileges would otherwise hand an application role the right to edit history.
  for grantee in
    select 'public' union
    select quote_ident(r.rolname) from pg_roles r
    where r.oid <> (select nspowner from pg_namespace where oid = home) and r.rolname <> current_user
      and (r.rolname in (select name from statewall.client_roles where name <> all (roles)) or r.oid in (
        select granted.grantee from pg_default_acl d, aclexplode(d.defaclacl) granted
        where d.defaclnamespace in (0, home)))
  loop
    execute format(
      'revoke all on all tables in schema %1$s from %2$s; revoke all on all sequences in schema %1$s from %2$s; '
      'revoke all on all functions in schema %1$s from %2$s; revoke all on schema %1$s from %2$s', home, grantee);
  end loop;
  delete from statewall.client_roles where name <> all (roles);
  insert into statewall.client_roles select unnest(roles) on conflict do nothing;

  foreach grantee in array roles loop
    for target in
      select format('usage on schema %s', home)
      union all
      select format('execute on function %s', oid::regprocedure) from pg_proc
      where pronamespace = home and prorettype <> 'trigger'::regtype and not starts_with(proname, 'privileged_')
      union all
      select format('select on table %s', oid::regclass) from pg_class
      where relnamespace = home and (relrowsecurity
        or relname in ('upgrades', 'migrations', 'machines', 'definitions', 'event_versions', 'objects'))
    loop
      execute format('grant %s to %I', target, grantee);
    end loop;
  end loop;

  -- A new partition gets copies of the triggers, and whoever creates it must be allowed to execute them.
  for target in
    select distinct format('function %s to %s', p.oid::regprocedure, c.relowner::regrole)
    from pg_trigger t join pg_proc p on p.oid = t.tgfoid join pg_class c on c.oid = t.tgrelid
    where p.pronamespace = home and c.relkind = 'p' and not has_function_privilege(c.relowner, p.oid, 'execute')
  loop
    execute 'grant execute on ' || target;
  end loop;
end $_$;


--
-- Name: grant_for(text, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.grant_for(machine text, id text, wrapped text, options jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  entity constant text := statewall.id_as_stored(machine, id);
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  return (
    select statewall.decision_of(a) from statewall.approvals a
    where (a.machine, a.entity_id, a.wrapped, a.status) = ($1, entity, $3, 'granted')
      and statewall.approval_status(a, coalesce(options ->> 'bodyMet', (statewall.find_entity($1, entity, options -> 'scope')).version)) = 'granted'
    limit 1);
end $_$;


--
-- Name: guarded_tables(regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.guarded_tables(relation regclass) RETURNS SETOF regclass
    LANGUAGE sql STABLE STRICT
    AS $$
  select relation union select relid from pg_partition_tree(relation)
$$;


--
-- Name: has(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.has(list jsonb, item text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
  select coalesce(jsonb_exists(list, item), false)
$$;


--
-- Name: has_column(regclass, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.has_column(relation regclass, name text) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  select exists (select from pg_attribute where attrelid = relation and attname = name and attnum > 0)
$$;


--
-- Name: has_privilege(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.has_privilege(task text) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  select has_function_privilege(statewall.caller(), format('statewall.%I(text, jsonb)', 'privileged_' || task), 'execute')
$$;


--
-- Name: has_type(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.has_type(value jsonb, type text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  if type like '%[]' and jsonb_typeof(value) = 'array' then
    return not exists (
      select from jsonb_array_elements(value) item where item <> 'null' and not statewall.has_type(item, left(type, -2)));
  end if;
  return case type
    when 'json' then true
    when 'unknown' then true
    when 'integer' then value #>> '{}' ~ '^-{0,1}[0-9]+$' -- A bigint travels as a string.
    when 'text' then jsonb_typeof(value) = 'string'
    when 'date' then value #>> '{}' ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$'
    when 'timestamp' then value #>> '{}' ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}'
    else jsonb_typeof(value) = type end;
end $_$;


--
-- Name: headline(statewall.attempt, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.headline(attempt statewall.attempt, reason text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select statewall.cannot(coalesce(attempt.event, 'create'), attempt.machine, attempt.id, reason)
$$;


--
-- Name: history_seq; Type: SEQUENCE; Schema: statewall; Owner: -
--

CREATE SEQUENCE statewall.history_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: machines; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.machines (
    name text NOT NULL,
    definition jsonb NOT NULL,
    baseline_seq bigint DEFAULT nextval('statewall.history_seq'::regclass) NOT NULL,
    removed_at timestamp with time zone
);


--
-- Name: hold_machine(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.hold_machine(machine text, request jsonb) RETURNS statewall.machines
    LANGUAGE plpgsql
    AS $$
declare
  installed statewall.machines;
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  select * into installed from statewall.machines m where m.name = machine and m.removed_at is null;
  if not found then
    raise undefined_object using message = format(
      'The machine %s is not in this database. Run "statewall generate", then "statewall migrate".', to_jsonb(machine));
  end if;
  execute format('lock table %s in access share mode', installed.definition ->> 'table');
  select * into installed from statewall.machines m where m.name = machine;
  return installed;
end $$;


--
-- Name: hold_scan_turn(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.hold_scan_turn(machine text, request jsonb) RETURNS jsonb
    LANGUAGE sql
    AS $_$
  with held as (
    insert into statewall.scan_turns as turn values ($1, (request ->> 'holder')::uuid, statewall.clock() + interval '1 minute')
    on conflict on constraint scan_turns_pkey do update set holder = excluded.holder, held_until = excluded.held_until
    where turn.holder = excluded.holder or (turn.held_until > statewall.clock()) is not true
      and (turn.ended_at + (request ->> 'every')::float8 * interval '1 millisecond' > statewall.clock()) is not true
    returning true)
  select to_jsonb(exists (select from held))
$_$;


--
-- Name: home(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.home() RETURNS regnamespace
    LANGUAGE sql STABLE
    AS $$
  select relnamespace::regnamespace from pg_catalog.pg_class where oid = 'statewall.objects'::regclass
$$;


--
-- Name: horizon(timestamp with time zone, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.horizon(before timestamp with time zone, reach integer) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
  select statewall.second_of_entry(before, reach / 100) where row_security_active('statewall.history')
    and exists (select from statewall.machines m where m.name not in (select statewall.open_machines()))
$$;


--
-- Name: id_as_stored(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.id_as_stored(machine text, id text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  execute format('select statewall.%I($1)', statewall.definition_of(machine) #>> '{functions,id}') into id using id;
  return id;
end $_$;


--
-- Name: in_order(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.in_order(named jsonb) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$
  select array(select key from jsonb_each(named) order by (value ->> 'position')::integer)
$$;


--
-- Name: in_scope(anyelement, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.in_scope("row" anyelement, scope jsonb) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  columns constant jsonb := to_jsonb("row");
  part jsonb;
  wanted jsonb;
  name text;
begin
  for part in select jsonb_path_query(scope, 'lax $[*]') loop
    wanted := to_jsonb(jsonb_populate_record("row", part));
    for name in select jsonb_object_keys(part) loop
      if columns -> name is null then
        raise undefined_column using
          message = format('The scope names %s, which is no column of %s.', to_jsonb(name), pg_typeof("row"));
      elsif columns -> name <> wanted -> name then
        return false;
      end if;
    end loop;
  end loop;
  return true;
end $_$;


--
-- Name: in_write_order(statewall.history); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.in_write_order(entry statewall.history) RETURNS statewall.history
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  kept statewall.kept_places;
begin
  delete from statewall.kept_places k
  where (k.machine, k.entity_id, k.state) = (entry.machine, entry.entity_id, entry.to_state)
    and k.transaction = pg_current_xact_id() and k.statement = statement_timestamp()
    and cardinality(k.seqs) >= pg_trigger_depth()
  returning * into kept;
  if found then
    entry.seq := kept.seqs[pg_trigger_depth()];
    entry.at := kept.at;
  elsif pg_trigger_depth() > 1 and entry.from_state is not null
    and entry.from_state is distinct from (statewall.last_entry(entry.machine, entry.entity_id)).to_state
  then
    kept.seqs := array(select nextval('statewall.history_seq') from generate_series(2, pg_trigger_depth()));
    entry.seq := nextval('statewall.history_seq');
  else
    return entry;
  end if;
  if pg_trigger_depth() > 1 and entry.from_state is not null then
    delete from statewall.kept_places k where (k.machine, k.entity_id) = (entry.machine, entry.entity_id);
    insert into statewall.kept_places
    values (entry.machine, entry.entity_id, entry.from_state, kept.seqs[: pg_trigger_depth() - 1], entry.at);
    perform set_config('statewall_call.reordered', 'true', true);
  end if;
  return entry;
end $$;


--
-- Name: insert_row(jsonb, jsonb, anyelement, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.insert_row(definition jsonb, "values" jsonb, INOUT "row" anyelement, overriding boolean) RETURNS anyelement
    LANGUAGE plpgsql
    AS $$
declare
  state constant text := coalesce("values" ->> (definition ->> 'column'), definition #>> '{initial,0}');
  given constant jsonb := "values" || jsonb_build_object(
    definition ->> 'column', coalesce(definition #> array['states', state, 'value'], to_jsonb(state)));
  parts record;
  inserted bigint;
begin
  select string_agg(quote_ident(name), ', ') as names, string_agg(sql, ', ') as reads, array_agg(name) filter (where sql is null) as unknown
  into parts from statewall.column_values(definition, given);
  if parts.unknown is not null then
    raise data_exception using message = format('the table has no column %s', statewall.any_of(parts.unknown));
  end if;
  execute format('insert into %s (%s) %s values (%s) returning *',
    definition ->> 'table', parts.names, case when overriding then 'overriding system value' end, parts.reads)
  into "row" using given;
  get diagnostics inserted = row_count;
  if inserted = 0 then
    raise integrity_constraint_violation using message = 'another trigger on the table skipped the insert.';
  end if;
end $$;


--
-- Name: inspect_entity(jsonb, text, jsonb, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.inspect_entity(definition jsonb, id text, options jsonb, OUT result jsonb, INOUT "row" anyelement) RETURNS record
    LANGUAGE plpgsql
    AS $_$
declare
  attempt statewall.attempt := statewall.open_attempt(definition ->> 'name', id, null, options);
  stored record;
begin
  begin
    execute format('select * from statewall.%I($1, $2)', definition #>> '{functions,find}')
    into stored using id, options -> 'scope';
    attempt.id := stored.id;
    attempt.state := stored.state;
    attempt.version := stored.version;
    "row" := stored."row";
  exception when data_exception then
    null; -- An id of the wrong type finds nothing.
  end;
  if attempt.version is not null then
    result := jsonb_build_object('id', attempt.id, 'state', attempt.state, 'version', attempt.version,
      'events', statewall.statuses(definition, attempt, "row"));
  end if;
  perform statewall.close_attempt(definition, attempt, '{}', "row");
end $_$;


--
-- Name: install(text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.install(machine text, kind text, name text, statement text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  object statewall.objects;
begin
  insert into statewall.objects as o values ($1, $2, $3, $4)
  on conflict on constraint objects_pkey do update set statement = excluded.statement
  returning o.* into object;
  perform statewall.create_object(object);
end $_$;


--
-- Name: installed_definition(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.installed_definition(machine text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select m.definition from statewall.machines m where m.name = machine and m.removed_at is null
$$;


--
-- Name: intent_of(jsonb, statewall.attempt, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.intent_of(definition jsonb, attempt statewall.attempt, branch integer DEFAULT NULL::integer) RETURNS statewall.intent
    LANGUAGE sql STABLE
    AS $$
  select row(
    pg_trigger_depth() + 1, attempt.machine, definition ->> 'table', attempt.id, attempt.event, branch,
    statewall.via_of(attempt.options), attempt.actor, nullif(attempt.options -> 'context', 'null'),
    case when attempt.input <> '{}' then statewall.kept_input(definition #> array['events', attempt.event, 'redact'], attempt.input) end,
    attempt.key, case when attempt.key is not null then statewall.request_digest(attempt) end
  )::statewall.intent
$$;


--
-- Name: is_claimed(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_claimed(machine text, entity_id text, after text) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return exists (select from statewall.timers t where (t.machine, t.entity_id, t.after) = ($1, $2, $3) and t.due_at is null);
end $_$;


--
-- Name: is_common_call(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_common_call(rules jsonb, options jsonb) RETURNS boolean
    LANGUAGE sql
    AS $$
  select rules ? 'compiled' and coalesce(options -> 'eventVersion' = rules -> 'version', true)
    and options - '{actor,context,defaulted,eventVersion,idempotencyKey,input,keepLockTimeout,lockTimeout,logCopy,scope,settings,shared,steps,timer,via}'::text[] = '{}'
    and concat(current_setting('transaction_isolation'), pg_trigger_depth(), current_setting('statewall_call.intent', true)) = 'read committed0'
    and (not (rules ? 'actors' or rules ? 'input' or options ? 'input')
      and (not options ? 'actor' or options -> 'actor' ->> 'type' is not null and options -> 'actor' ->> 'id' is not null)
      and coalesce(octet_length(options ->> 'idempotencyKey') between 1 and 512, true)
      or statewall.passes_checks(rules, options))
$$;


--
-- Name: is_excused(statewall.history); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_excused(entry statewall.history) RETURNS boolean
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'on'
    SET jit TO 'off'
    AS $$
  select entry.kind = 'transition' and own.definition #> array['states', entry.from_state] is null
    and statewall.definition_of(entry.machine) #> array['states', statewall.name_now(own.names_now, entry.from_state)] is null
    or exists (
      select from statewall.definitions later,
        jsonb_object_keys(later.definition -> 'states') source, jsonb_object_keys(later.definition -> 'states') target
      where later.machine = own.machine and later.seq >= own.seq
        and (entry.kind = 'creation' or statewall.name_now(later.names_now, source) = statewall.name_now(own.names_now, entry.from_state))
        and statewall.name_now(later.names_now, target) = statewall.name_now(own.names_now, entry.to_state)
        and statewall.judge_past_write(later.definition, entry.kind, source, target, null) is distinct from 'illegal_transition')
  from statewall.definitions own
  where own.machine = entry.machine and own.definition ->> 'version' = entry.definition_version order by own.seq limit 1
$$;


--
-- Name: is_guarded(text, regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_guarded(machine text, relation regclass) RETURNS boolean
    LANGUAGE sql STABLE
    AS $_$
  select exists (
    select from statewall.objects o join pg_trigger t on t.tgname = o.name and t.tgrelid = relation
    where o.machine = $1 and o.kind like '%trigger')
$_$;


--
-- Name: is_in_order(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_in_order() RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  select pg_trigger_depth() <= 1 and current_setting('statewall_call.reordered', true) is distinct from 'true'
$$;


--
-- Name: is_known(statewall.entity); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_known(entity statewall.entity) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
  select entity.version is not null or coalesce((entity.recorded).kind <> 'deletion', false)
$$;


--
-- Name: is_partitioned(regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_partitioned(relation regclass) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  select exists (select from pg_catalog.pg_partitioned_table where partrelid = relation)
$$;


--
-- Name: is_privileged(statewall.intent); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_privileged(intent statewall.intent) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
  select intent.via <> all ('{call,tool,timer}')
$$;


--
-- Name: is_unused(regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.is_unused(relation regclass) RETURNS boolean
    LANGUAGE sql
    AS $$
  select sum(pages) = 0 from statewall.page_counts(relation) pages
$$;


--
-- Name: join_request(uuid, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.join_request(id uuid, key text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  joined statewall.approvals;
begin
  update statewall.approvals a set
    expires_at = case when isfinite(a.expires_at) then a.expires_at else statewall.approval_deadline(a.machine, a.event) end,
    sealed = case when key is null or statewall.has(a.sealed -> 'keys', key) or jsonb_array_length(a.sealed -> 'keys') >= 100
      then a.sealed else jsonb_set(a.sealed, '{keys}', a.sealed -> 'keys' || to_jsonb(key)) end
  where a.id = $1 returning * into joined;
  perform statewall.close_outdated(joined.machine, joined.entity_id, joined.version);
  perform statewall.expire_approvals();
end $_$;


--
-- Name: judge_direct_write(jsonb, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.judge_direct_write(definition jsonb, from_state text, to_state text) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  routes constant pg_catalog.jsonb := definition #> array['edges', from_state, to_state];
  judged pg_catalog.jsonb;
  route pg_catalog.jsonb;
  taken pg_catalog.jsonb;
begin
  if routes is null then
    return statewall.verdict('illegal_transition', statewall.leads_to(definition, from_state, array[to_state]),
      'no event leads there.' || coalesce(' It can become ' || statewall.any_of(array(
        select name from unnest(statewall.in_order(definition -> 'states')) name
        where name <> from_state and definition #> array['edges', from_state, name] is not null)) || '.', ''));
  end if;
  for place in 0 .. jsonb_array_length(routes) - 1 loop
    route := routes -> place;
    continue when route ->> 'direct' = 'never';
    if route ->> 'direct' = 'judged' then
      judged := current_setting(definition ->> 'judgedSetting');
      if jsonb_typeof(judged -> 'taken') = 'object' then -- From a trigger of 0.0.0.
        judged := (judged -> 'failed') || (judged -> 'taken');
      end if;
      continue when judged -> (route ->> 'event') is distinct from route -> 'branch';
    end if;
    if taken is null then
      taken := route;
    else
      taken := jsonb_build_object('emit',
        (taken -> 'emit') - statewall.text_array((taken -> 'emit') - statewall.text_array(route -> 'emit')));
    end if;
  end loop;
  if taken is not null then
    return taken;
  elsif judged is null then
    return statewall.verdict('forbidden', false, format('that takes a call of %s through Statewall.',
      statewall.any_of(array(select distinct listed ->> 'event' from jsonb_array_elements(routes) listed))));
  else
    return (
      select statewall.verdict('precondition_failed', true,
        coalesce(string_agg(distinct rule.message, ' '), 'an earlier branch of the event applies.'),
        coalesce(array_agg(distinct rule.name), '{}'))
      from jsonb_array_elements(routes) listed,
        jsonb_to_recordset(definition #> array['events', listed ->> 'event', 'branches', listed ->> 'branch', 'when'])
          as rule (name text, message text)
      where statewall.has(judged -> (listed ->> 'event'), rule.name));
  end if;
end $$;


--
-- Name: judge_past_write(jsonb, text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.judge_past_write(definition jsonb, kind text, from_state text, to_state text, event text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
  select case
    when kind = 'creation' then case when not statewall.has(definition -> 'initial', to_state) then 'illegal_transition' end
    when kind = 'deletion' then case when definition -> 'deletable' is not null
      and not statewall.has(definition -> 'deletable', from_state) then 'constraint_violated' end
    when event is null and from_state = to_state then null -- Two states that have since become one.
    when (definition #> array['edges', from_state, to_state]
      @> jsonb_build_array(jsonb_strip_nulls(jsonb_build_object('event', event)))) is not true then 'illegal_transition'
    when event is null and not definition #> array['edges', from_state, to_state] @? '$[*] ? (@.direct != "never")' then 'forbidden'
  end
$_$;


--
-- Name: keep_refusal_sequence(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.keep_refusal_sequence() RETURNS trigger
    LANGUAGE plpgsql
    SET client_min_messages TO 'warning'
    AS $$
begin
  execute format(case when new.removed_at is null then 'create sequence if not exists %s' else 'drop sequence if exists %s' end,
    statewall.refusal_sequence(new.name));
  return null;
end $$;


--
-- Name: keep_rejection(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.keep_rejection(copy jsonb) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  entry statewall.history := jsonb_populate_record(null::statewall.history, (copy ->> 'entry')::jsonb);
begin
  if statewall.sign(concat(copy ->> 'entry', copy ->> 'digest')) is distinct from copy ->> 'signature' then
    raise exception 'This is not a rejection that this database logged.' using errcode = 'insufficient_privilege';
  elsif pg_xact_status(entry.transaction) = 'in progress' then
    return false;
  elsif encode(sha256(convert_to(copy ->> 'details', 'utf8')), 'hex') is distinct from copy ->> 'digest' then
    raise exception 'These are not the details of this rejection.' using errcode = 'insufficient_privilege';
  end if;
  entry := jsonb_populate_record(entry, coalesce(copy ->> 'details', '{}')::jsonb);
  perform statewall.append_entry(entry)
  where not exists (select from statewall.history h where (h.machine, h.entity_id, h.seq) = (entry.machine, entry.entity_id, entry.seq));
  return true;
exception when unique_violation then -- Another caller has just kept it.
  return true;
end $$;


--
-- Name: kept_input(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.kept_input(redact jsonb, input jsonb) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    AS $$
begin
  if redact is null or jsonb_typeof(input) <> 'object' then
    return null;
  end if;
  return nullif(case when redact = '[]' then input else input - statewall.text_array(redact) end, '{}');
end $$;


--
-- Name: key_values_sql(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.key_values_sql(definition jsonb, id text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select string_agg(format('statewall.as_type_of_or_null(null::%s, %s)',
    format_type(coalesce(nullif(t.typbasetype, 0), t.oid), null),
    case when definition -> 'compositeKey' = 'true'
      then format('statewall.as_type_of_or_null(null::jsonb, %s) ->> %s', id, place - 1) else id end),
    ', ' order by place)
  from jsonb_array_elements_text(definition -> 'key') with ordinality as listed (name, place)
  join pg_attribute a on a.attrelid = (definition ->> 'table')::regclass and a.attname = name
  join pg_type t on t.oid = a.atttypid
$$;


--
-- Name: last_deletion(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.last_deletion(machine text, entity_id text) RETURNS bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  select coalesce(max(h.seq), 0) from statewall.history h
  where h.machine = $1 and h.entity_id = $2 and h.kind = 'deletion'
$_$;


--
-- Name: last_entry(text, text, bigint, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.last_entry(machine text, entity_id text, since bigint DEFAULT 0, before bigint DEFAULT NULL::bigint) RETURNS statewall.history
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
  select * from statewall.state_entries($1, $3) h
  where h.entity_id = $2 and h.seq < coalesce($4, 9223372036854775807) order by h.seq desc limit 1
$_$;


--
-- Name: latest_entries(text, text, bigint, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.latest_entries(machine text, entity_id text, seq bigint, most integer) RETURNS SETOF statewall.history
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return query select * from statewall.history h
  where h.machine = $1 and h.entity_id = $2 and h.seq > $3 and h.code is distinct from 'not_found' order by h.seq desc limit most;
end $_$;


--
-- Name: latest_migration(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.latest_migration() RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select m.name from statewall.migrations m
  where not exists (select from statewall.migrations later where later.previous = m.name)
$$;


--
-- Name: leads_to(jsonb, text, text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.leads_to(definition jsonb, state text, targets text[]) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
begin
  return exists (
    with recursive reached (name) as (
      select state union select jsonb_object_keys(definition #> array['edges', name]) from reached
    )
    select from reached where name = any (targets));
end $$;


--
-- Name: leases; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.leases (
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    owner text,
    token bigint,
    expires_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    handle uuid DEFAULT gen_random_uuid() NOT NULL
);


--
-- Name: lease_of(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.lease_of(machine text, entity_id text) RETURNS statewall.leases
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return (select l from statewall.leases l where l.machine = $1 and l.entity_id = $2);
end $_$;


--
-- Name: limit_lock_waits(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.limit_lock_waits() RETURNS text
    LANGUAGE sql
    AS $$
  select case when current_setting('lock_timeout') = '0' and set_config('lock_timeout', '5s', true) is not null then '0' end
$$;


--
-- Name: list_approvals(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.list_approvals(filter jsonb, options jsonb DEFAULT '{}'::jsonb) RETURNS SETOF jsonb
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
declare
  wanted constant text := filter ->> 'status';
  only_id constant uuid := filter ->> 'id';
  entity constant text := filter ->> 'entityId';
  room integer := filter ->> 'limit';
  previous statewall.approvals;
  request statewall.approvals;
  stored record;
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  select * into previous from statewall.approvals a where a.id = (filter ->> 'after')::uuid;
  if filter ->> 'after' is not null and previous.id is null then
    raise no_data_found using message = 'The request that "after" names is gone. List from the start again.';
  end if;
  for request in
    select * from statewall.approvals a
    where a.machine = any (statewall.text_array(filter -> 'machines')) and isfinite(a.expires_at)
      and (only_id is null or a.id = only_id) and (entity is null or a.entity_id = entity)
      and (previous.id is null or (a.requested_at, a.id) > (previous.requested_at, previous.id))
      and (wanted is null or a.status = wanted or wanted in ('stale', 'expired') and a.status in ('waiting', 'granted'))
    order by a.requested_at, a.id
  loop
    exit when room = 0;
    stored := statewall.find_entity(request.machine, request.entity_id, options -> 'scope');
    continue when stored.version is null or statewall.approval_status(request, stored.version) <> wanted;
    return next statewall.show_approval(request, stored.version, stored.shown);
    room := room - 1;
  end loop;
end $$;


--
-- Name: list_quarantined(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.list_quarantined(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  after constant text := case when request ->> 'after' is not null then statewall.id_as_stored(installed.name, request ->> 'after') end;
begin
  return (
    select coalesce(jsonb_agg(page order by page.entity_id), '[]') from (
      select * from statewall.quarantine q
      where q.machine = $1 and (after is null or q.entity_id > after)
      order by q.entity_id limit (request ->> 'limit')::integer) page);
end $_$;


--
-- Name: receipts; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.receipts (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    run_id text,
    role text NOT NULL,
    receipt jsonb NOT NULL
);


--
-- Name: list_receipts(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.list_receipts(filter jsonb, options jsonb DEFAULT '{}'::jsonb) RETURNS SETOF statewall.receipts
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
declare
  scope constant jsonb := nullif(options -> 'scope', 'null');
  entity constant text := filter ->> 'entityId';
  run constant text := filter ->> 'runId';
  previous constant bigint := coalesce(filter ->> 'after', '0');
  room integer := filter ->> 'limit';
  listed statewall.receipts;
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  for listed in
    select * from statewall.receipts r
    where r.machine = any (statewall.text_array(filter -> 'machines')) and r.seq > previous
      and (entity is null or r.entity_id = entity) and (run is null or r.run_id = run)
    order by r.seq
  loop
    exit when room = 0;
    continue when scope is not null and (listed.receipt ->> 'version' is null
      or listed.seq < statewall.last_deletion(listed.machine, listed.entity_id)
      or (statewall.find_entity(listed.machine, listed.entity_id, scope)).id is null);
    return next listed;
    room := room - 1;
  end loop;
end $$;


--
-- Name: lock_entities(statewall.machines, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.lock_entities(installed statewall.machines, ids jsonb) RETURNS SETOF statewall.entity
    LANGUAGE plpgsql
    AS $$
declare
  entity statewall.entity;
begin
  for entity.id in select distinct statewall.id_as_stored(installed.name, id) collate "C" from jsonb_array_elements_text(ids) id order by 1 loop
    select state, version, "row" into entity.state, entity.version, entity."row"
    from statewall.find_entity(installed.name, entity.id, locked => true);
    entity.recorded := statewall.last_entry(installed.name, entity.id, installed.baseline_seq);
    return next entity;
  end loop;
end $$;


--
-- Name: lock_key(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.lock_key(machine text, key text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  insert into statewall.idempotency_keys values (machine, '', key, '', '', '{}')
  on conflict on constraint idempotency_keys_pkey do update set request = '' where false;
  if found then
    delete from statewall.idempotency_keys k where (k.machine, k.subject, k.key) = ($1, '', $2);
  end if;
end $_$;


--
-- Name: lock_tables(text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.lock_tables(VARIADIC names text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  earlier constant text := current_setting('lock_timeout');
  patience constant text := coalesce(nullif(earlier, '0'), '5s');
  deadline constant timestamptz := clock_timestamp() + patience::interval;
  tables constant regclass[] := array(
    select oid from pg_class where oid in (select to_regclass(unnest(names))) and relkind in ('r', 'p'));
  busy regclass := tables[1];
  wait interval;
begin
  while busy is not null loop
    wait := least(deadline - clock_timestamp(), statewall.safe_wait());
    begin
      perform set_config('lock_timeout', greatest(extract(epoch from wait) * 1000, 1)::integer::text, true);
      execute format('lock table %s in access exclusive mode %s', busy, case when wait <= '0' then 'nowait' end);
      foreach busy in array tables loop
        execute format('lock table %s in access exclusive mode nowait', busy);
      end loop;
      perform set_config('lock_timeout', earlier, true);
      return;
    exception when lock_not_available then
      exit when clock_timestamp() >= deadline;
      perform pg_sleep(0.01) where wait <= '0';
    end;
  end loop;
  if busy is not null then
    raise lock_not_available using
      message = format('Table %s is busy: its lock was not free within the lock timeout of %s. Nothing was changed.', busy, patience),
      detail = coalesce((
        select 'It is in use by the backends with these process ids: ' || string_agg(distinct l.pid::text, ', ') || '.'
        from pg_locks l join pg_database d on d.oid = l.database and d.datname = current_database()
        where l.granted and l.pid <> pg_backend_pid() and l.relation in (select statewall.guarded_tables(busy))
      ), 'The transaction that held it has ended since.'),
      hint = 'Try again when the long transaction has ended, or set a higher lock_timeout for this session.';
  end if;
end $$;


--
-- Name: log_receipt(text, text, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.log_receipt(machine text, entity_id text, options jsonb, met jsonb) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  insert into statewall.receipts values (
    nextval('statewall.history_seq'), clock_timestamp(), machine, left(coalesce(entity_id, ''), 500),
    options #>> '{context,runId}', statewall.caller(),
    jsonb_strip_nulls(jsonb_build_object(
      'tool', options #> '{context,tool}', 'callId', options #> '{context,callId}', 'actor', options -> 'actor',
      'approval', options #> '{context,approval}', 'bodyRan', options #> '{context,bodyRan}',
      'bodySucceeded', options #> '{context,bodySucceeded}', 'providerKey', options #> '{context,providerKey}'))
      || jsonb_build_object('arguments', options #> '{receipt,arguments}') || met)
$$;


--
-- Name: log_rejection(text, text, statewall.intent, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.log_rejection(machine text, entity_id text, intent statewall.intent, rejection jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  entry statewall.history := statewall.new_entry(
    definition, case when intent.event is null then 'creation' else 'transition' end,
    left(entity_id, 500), rejection ->> 'state', null, intent);
  copy text;
  details text;
  digest text;
begin
  if definition is null then
    raise object_not_in_prerequisite_state using
      message = format('Statewall''s tables do not know the machine %s, as in a copy of the schema without data.', to_jsonb(machine)),
      hint = 'Run "statewall migrate".';
  end if;
  entry := statewall.with_verdict(entry, rejection);
  entry.outcome := 'rejected';
  entry.via := case when entry.via in ('tool', 'timer') then entry.via else 'call' end;
  perform statewall.append_entry(entry);
  copy := to_jsonb(entry) - '{actor,input,context}'::text[];
  details := jsonb_build_object('actor', entry.actor, 'input', entry.input, 'context', entry.context);
  digest := encode(sha256(convert_to(details, 'utf8')), 'hex');
  return jsonb_build_object('entry', copy, 'details', details, 'digest', digest, 'signature', statewall.sign(copy || digest));
end $$;


--
-- Name: lost_entities(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.lost_entities(definition jsonb, same text) RETURNS SETOF statewall.history
    LANGUAGE plpgsql
    AS $_$
begin
  return query execute format(
    $sql$select * from (
      select distinct on (entity_id) * from statewall.state_entries($1, 0) order by entity_id, seq desc
    ) last where kind <> 'deletion' %s$sql$, case when same <> 'false' then format(
      'and not exists (select from %s as entity where (%s) collate "C" = last.entity_id and %s)',
      definition ->> 'table', definition #>> '{sql,id}', same) end)
  using definition ->> 'name';
end $_$;


--
-- Name: misfit(regclass, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.misfit(relation regclass, "column" text, value jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  execute (
    select format('select from jsonb_to_record($1) as tried (value %s)', format_type(a.atttypid, a.atttypmod))
    from pg_attribute a where a.attrelid = relation and a.attname = "column"::name)
  using jsonb_build_object('value', value);
  return null;
exception when data_exception or integrity_constraint_violation or insufficient_privilege then
  return sqlstate;
end $_$;


--
-- Name: missing_rows(statewall.machines, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.missing_rows(installed statewall.machines, selection text) RETURNS SETOF statewall.violation
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $_$
begin
  if not statewall.sees_every_row((installed.definition ->> 'table')::regclass) then
    return; -- A row that is hidden is not gone.
  end if;
  return query execute format($query$
    select entity_id collate "default", 'missing_row',
      format('its row is gone, but its history ends at %%s, with no deletion.', statewall.show_state(to_state))
    from (
      select distinct on (entity_id) entity_id, kind, to_state from statewall.state_entries($1, $2)
      where entity_id <> '' and %s order by entity_id desc, seq desc
    ) last
    where kind <> 'deletion' and (select true from %s as entity where (%s) = (%s) limit 1) is null $query$,
    selection, installed.definition ->> 'table', statewall.columns_of(installed.definition -> 'key'),
    statewall.key_values_sql(installed.definition, 'last.entity_id collate "default"'))
  using installed.name, installed.baseline_seq;
end $_$;


--
-- Name: move_rows(jsonb, jsonb, jsonb, statewall.state_move[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.move_rows(earlier jsonb, definition jsonb, moved jsonb, strays statewall.state_move[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  relation constant regclass := definition ->> 'table';
  target constant text := definition ->> 'column';
  -- An earlier column that is gone was renamed.
  source constant text := case when statewall.has_column(relation, earlier ->> 'column') then earlier ->> 'column' else target end;
  moves constant statewall.state_move[] := statewall.state_moves(earlier, definition, moved);
  new_value constant text := coalesce(statewall.moved_value_sql(source, moves), format('entity.%I::text', source));
  differing bigint;
begin
  if moves || strays <> '{}' or source <> target then
    perform statewall.require_current_rows(relation);
  end if;
  perform statewall.record_state_move(earlier, definition, source, move) from unnest(strays) move;
  if moves = '{}' and source = target then
    return;
  end if;
  perform statewall.refuse_stranded_rows(definition, source, moves);
  perform statewall.record_state_move(earlier, definition, source, move) from unnest(moves) move where from_state <> to_state;
  if source = target then
    perform statewall.rewrite_values(definition, new_value);
    perform statewall.move_stored_results(definition ->> 'name', target, moves);
    return;
  end if;
  execute format('select count(*) from %s as entity where %s is distinct from entity.%I::text', relation, new_value, target)
  into differing;
  if differing > 0 then
    perform statewall.cannot_migrate(
      format('The machine %s moves from the column %s to %s, but they disagree in %s of the rows.',
        definition -> 'name', to_jsonb(source), to_jsonb(target), differing),
      'Copy each row''s state to the new column first.');
  end if;
end $$;


--
-- Name: move_stored_results(text, text, statewall.state_move[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.move_stored_results(machine text, state_column text, moves statewall.state_move[]) RETURNS void
    LANGUAGE sql
    AS $_$
  update statewall.idempotency_keys k set result = case
    when move.to_value is null then k.result #- array['row', state_column]
    else jsonb_set(k.result, array['row', state_column], to_jsonb(move.to_value)) end
  from unnest(moves) move
  where k.machine = $1 and k.result #>> array['row', state_column] = move.from_value
$_$;


--
-- Name: moved_value_sql(text, statewall.state_move[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.moved_value_sql(state_column text, moves statewall.state_move[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
  select format('case entity.%1$I::text %2$s else entity.%1$I::text end',
    state_column, string_agg(format('when %L then %L', from_value, to_value), ' '))
  from unnest(moves) where from_value <> to_value having count(*) > 0
$_$;


--
-- Name: moves_in_use(jsonb, statewall.state_move[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.moves_in_use(definition jsonb, moves statewall.state_move[]) RETURNS statewall.state_move[]
    LANGUAGE plpgsql
    AS $_$
declare
  relation constant regclass := to_regclass(definition ->> 'table');
begin
  if moves <> '{}' and statewall.has_column(relation, definition ->> 'column') and statewall.sees_every_row(relation) then
    execute format('select array(select move from unnest($1) move where from_value in (select distinct entity.%I::text from %s as entity))',
      definition ->> 'column', relation)
    into moves using moves;
  end if;
  return moves;
end $_$;


--
-- Name: name_now(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.name_now(names_now jsonb, state text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select coalesce(names_now ->> state, state)
$$;


--
-- Name: new_attempt(text, text, text, jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.new_attempt(machine text, id text, event text, options jsonb, earlier_lock_timeout text) RETURNS statewall.attempt
    LANGUAGE sql IMMUTABLE
    AS $$
  select row(
    machine, coalesce(id, ''), event, nullif(options -> 'actor', 'null'),
    coalesce(nullif(options -> 'input', 'null'), '{}'), coalesce(options, '{}'), options ->> 'idempotencyKey',
    null, null, earlier_lock_timeout
  )::statewall.attempt
$$;


--
-- Name: new_entry(jsonb, text, text, text, text, statewall.intent); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.new_entry(definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent) RETURNS statewall.history
    LANGUAGE sql
    AS $$
  select statewall.entry_of(definition, kind, entity_id, from_state, to_state,
    intent.event, intent.via, intent.actor, intent.input, intent.context)
$$;


--
-- Name: new_intent(text, jsonb, jsonb, jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.new_intent(via text, actor jsonb DEFAULT NULL::jsonb, context jsonb DEFAULT NULL::jsonb, input jsonb DEFAULT NULL::jsonb, event text DEFAULT NULL::text) RETURNS statewall.intent
    LANGUAGE sql IMMUTABLE
    AS $$
  select row(null, null, null, null, event, null,
    via, nullif(actor, 'null'), nullif(context, 'null'), nullif(input, '{}'), null, null)::statewall.intent
$$;


--
-- Name: next_try(integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.next_try(failures integer) RETURNS timestamp with time zone
    LANGUAGE sql
    AS $$
  select statewall.clock() + least(2 ^ least(failures - 1, 10), 600) * interval '1 second'
$$;


--
-- Name: no_branch(jsonb, text, text, text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.no_branch(definition jsonb, event text, state text, failed text[]) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
declare
  branches constant jsonb := definition #> array['events', event, 'branches'];
  sources text[];
begin
  if failed <> '{}' then
    return (
      select statewall.verdict('precondition_failed', true,
        string_agg(message, ' ' order by array_position(failed, name)),
        array_agg(name order by array_position(failed, name)))
      from (
        select distinct on (rule.name) rule.name, rule.message
        from jsonb_array_elements(branches) with ordinality as listed (branch, place),
          jsonb_to_recordset(branch -> 'when') as rule (name text, message text)
        where statewall.has(branch -> 'from', state) and rule.name = any (failed)
        order by rule.name, place) rules);
  end if;
  sources := statewall.sources(definition, branches);
  return statewall.verdict('illegal_transition', statewall.leads_to(definition, state, sources),
    statewall.wrong_state(event, state, sources));
end $$;


--
-- Name: object_drift(statewall.objects); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.object_drift(object statewall.objects) RETURNS TABLE(relation regclass, problem text, detail text)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    AS $$
  with places as (
    select place, place = root as is_root, statewall.fingerprint(object.kind, object.name, place) as actual
    from statewall.table_of(object.machine) root, statewall.guarded_tables(root) place join pg_class c on c.oid = place
    where case object.kind
      when 'trigger' then true
      when 'partitioned trigger' then statewall.is_partitioned(root)
      when 'truncate trigger' then place = root or c.relkind = 'r'
      else place = root end
  ), problems as (
    select place, is_root,
      case when actual is null then 'missing' when state is not null then 'disabled'
        when actual is distinct from object.fingerprint then 'altered' end as problem,
      coalesce(state, statewall.differences(object.fingerprint, actual)) as detail
    from places left join lateral (
      select case t.tgenabled when 'D' then 'DISABLE TRIGGER' else 'ENABLE REPLICA TRIGGER' end from pg_trigger t
      where object.kind like '%trigger' and t.tgrelid = place and t.tgname = object.name and t.tgenabled in ('D', 'R')
      union all
      select 'INVALID' from pg_index i join pg_class c on c.oid = i.indexrelid
      where object.kind = 'index' and i.indrelid = place and c.relname = object.name and not i.indisvalid
    ) switched (state) on true
  )
  -- What is wrong with the table is not said again for each partition.
  select p.place, p.problem, p.detail from problems p
  where p.problem is not null and (p.is_root or p.problem not in (select r.problem from problems r where r.is_root and r.problem is not null))
$$;


--
-- Name: observed_rows(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.observed_rows(machine text) RETURNS SETOF statewall.row_finding
    LANGUAGE sql
    AS $$
  select statewall.require_every_row((statewall.definition_of(machine) ->> 'table')::regclass, format('report on the machine %s', to_jsonb(machine)));
  select * from statewall.find_rows(statewall.definition_of(machine), null);
$$;


--
-- Name: observed_writes(text, timestamp with time zone); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.observed_writes(machine text, since timestamp with time zone) RETURNS TABLE(kind text, from_state text, to_state text, code text, failed text[], writes bigint, last_at timestamp with time zone, example text, applications text[])
    LANGUAGE sql STABLE
    AS $_$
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
        case when t.kind = 'transition' and t.code not in ('illegal_transition', 'forbidden') then t.code end)
    end as verdict
    from taken t, statewall.definition_of($1) definition
  )
  select j.kind, j.from_state, j.to_state, j.verdict,
    case when j.kind = 'deletion' and j.failed is null then '{deletable}'
      when j.verdict = j.code then coalesce(j.failed, '{}') else '{}' end,
    sum(j.writes)::bigint, max(j.last_at), min(j.example), array_agg(distinct j.application)
  from judged j where j.verdict is not null
  group by 1, 2, 3, 4, 5 order by 6 desc, 1, 2, 3, 4, 5
$_$;


--
-- Name: open_attempt(text, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.open_attempt(machine text, id text, event text, options jsonb) RETURNS statewall.attempt
    LANGUAGE sql
    AS $$
  select statewall.new_attempt(machine, id, event, options, statewall.apply_options(nullif(options, 'null')))
$$;


--
-- Name: open_common_call(jsonb, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.open_common_call(definition jsonb, id text, event text, options jsonb) RETURNS text
    LANGUAGE sql
    AS $$
  select case when set_config('statewall_call.intent', definition ->> 'commonIntent', true) is not null
    and set_config('statewall_call.common', (options || jsonb_object('{id,event}', array[id, event]))::text, true) is not null
  then case
    when options ? 'shared' then statewall.apply_options(options - 'shared' || '{"lockTimeout": "1ms"}')
    when options ? 'settings' or options ? 'lockTimeout' then statewall.apply_options(options)
    else statewall.limit_lock_waits() end
  end
$$;


--
-- Name: open_decision(uuid, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.open_decision(id uuid, machines jsonb, options jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  attempt statewall.attempt := statewall.open_attempt(null, null, null, options);
  request statewall.approvals;
  stored record;
  status text;
  verdict jsonb;
begin
  select * into request from statewall.approvals a where a.id = $1 and statewall.has(machines, a.machine);
  begin
    stored := statewall.find_entity(request.machine, request.entity_id, options -> 'scope', locked => true);
    select * into request from statewall.approvals a where a.id = $1 and stored.version is not null;
    status := statewall.approval_status(request, stored.version);
    verdict := case when request.id is null then statewall.verdict('not_found', false, 'it was not found.') else coalesce(
      statewall.check_request(attempt),
      statewall.check_reviewer(request, attempt.actor),
      case when status <> 'waiting' then statewall.verdict('approval_closed', false, case status
        when 'stale' then 'it is stale, since the row has changed. The requester must ask again.'
        when 'expired' then 'it has expired. The requester must ask again.'
        else format('it was already %s by %s.', status, request.decided_by -> 'id') end, array[status]) end) end;
  exception when lock_not_available then
    request := null;
    verdict := statewall.verdict('lock_timeout', true, 'another transaction held a lock on its row for too long.');
  end;
  perform statewall.restore_lock_timeout(attempt);

  if verdict is null then
    return jsonb_build_object(
      'machine', request.machine, 'entityId', request.entity_id, 'event', request.event, 'version', request.version,
      'actor', request.actor, 'via', request.via, 'context', request.context, 'arguments', request.arguments,
      'wrapped', request.wrapped is not null) || request.sealed;
  end if;
  verdict := verdict - 'reason' || jsonb_build_object('ok', false, 'state', null, 'allowed', '[]'::jsonb,
    'message', format('Cannot decide the request %s: %s', $1, verdict ->> 'reason'));
  if request.id is not null then
    verdict := verdict || jsonb_build_object('state', stored.state, 'approvalId', request.id);
    perform statewall.log_rejection(request.machine, request.entity_id,
      statewall.new_intent('call', attempt.actor, jsonb_build_object('deciding', request.id), event => request.event), verdict);
  end if;
  return jsonb_build_object('rejection', verdict);
end $_$;


--
-- Name: open_machines(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.open_machines() RETURNS SETOF text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  select m.name from statewall.machines m
  join pg_namespace n on n.nspname = (parse_ident(m.definition ->> 'table'))[1]
  join pg_class c on c.relnamespace = n.oid and c.relname = (parse_ident(m.definition ->> 'table'))[2]
  where has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')
    and statewall.sees_every_row(c.oid)
$$;


--
-- Name: page_counts(regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.page_counts(relation regclass) RETURNS SETOF bigint
    LANGUAGE sql
    AS $$
  select pg_relation_size(relid) / current_setting('block_size')::bigint
  from statewall.guarded_tables(relation) relid
$$;


--
-- Name: passes_checks(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.passes_checks(rules jsonb, options jsonb) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
declare
  attempt constant statewall.attempt := statewall.new_attempt(null, null, null, options, null);
begin
  return statewall.check_call(rules, attempt) is null;
end $$;


--
-- Name: past_definitions(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.past_definitions(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
begin
  return jsonb_build_object('states', statewall.in_order(installed.definition -> 'states'), 'versions', (
    select jsonb_object_agg(d.definition ->> 'version',
      jsonb_build_object('events', d.definition -> 'events', 'namesNow', d.names_now))
    from statewall.versions_of($1) d));
end $_$;


--
-- Name: pending_messages(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.pending_messages(machine text, entity_id text) RETURNS TABLE(ctid tid)
    LANGUAGE sql STABLE
    AS $_$
  select o.ctid from statewall.outbox o
  where o.delivered_at is null and o.machine = $1 and o.entity_id = $2 order by o.seq, o.position
$_$;


--
-- Name: postpone_timer(jsonb, text, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.postpone_timer(claimed jsonb, error text, rolled_back boolean) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  timer constant statewall.timers := jsonb_populate_record(null::statewall.timers, claimed);
begin
  update statewall.timers t
  set due_at = timer.due_at, failures = timer.failures + 1, retry_at = statewall.next_try(timer.failures + 1), last_error = error
  where (t.machine, t.entity_id, t.after) = (timer.machine, timer.entity_id, timer.after)
    and (not rolled_back or t.due_at is not distinct from timer.due_at);
end $$;


--
-- Name: prepare_machine(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.prepare_machine(definition jsonb, moved jsonb DEFAULT '{}'::jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  setting constant text := 'statewall_call.prepared_' || (definition ->> 'version');
begin
  return coalesce(nullif(current_setting(setting, true), ''), set_config(setting, jsonb_build_object(
    'checked', statewall.check_existing_rows(definition, moved),
    'strays', statewall.moves_in_use(definition, statewall.stray_moves(definition)))::text, true));
end $$;


--
-- Name: principals(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.principals(actor jsonb) RETURNS TABLE(type text, id text)
    LANGUAGE sql IMMUTABLE
    AS $$
  with recursive chain (link) as (
    select actor
    union all
    select link -> 'onBehalfOf' from chain where link -> 'onBehalfOf' <> 'null'
  )
  select link ->> 'type', coalesce(link ->> 'id', link #>> '{}') from chain
$$;


--
-- Name: privileged_import(anyelement, text, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.privileged_import(shape anyelement, machine text, rows jsonb, options jsonb DEFAULT '{}'::jsonb) RETURNS SETOF anyelement
    LANGUAGE plpgsql
    AS $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  earlier_intent text;
  given jsonb;
begin
  if definition is null then
    raise undefined_object using message = format('The machine %s is not installed.', to_jsonb(machine)),
      hint = 'Run "statewall generate" and apply the migration.';
  end if;
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  earlier_intent := statewall.announce(definition, statewall.new_intent('import', options -> 'actor', options -> 'context'));
  for given in select jsonb_array_elements(rows) loop
    return next statewall.insert_row(definition, given, shape, overriding => true);
  end loop;
  perform statewall.withdraw(earlier_intent);
end $$;


--
-- Name: privileged_quarantine(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.privileged_quarantine(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    AS $$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  entities constant statewall.entity[] := array(select e from statewall.lock_entities(installed, request -> 'ids') e);
  unknown constant text[] := array(select e.id from unnest(entities) e where not statewall.is_known(e) limit 10);
begin
  if request -> 'ifViolating' = 'true' then
    return (
      select coalesce(jsonb_agg(e.id) filter (
        where statewall.record_quarantine(machine, 'quarantine', e, request || jsonb_build_object('reason', found.reason))), '[]')
      from unnest(entities) e join (
        select id, 'The scan found: ' || string_agg(rule, ', ' order by rule) || '.' as reason
        from statewall.violations_of(installed, array(select id from unnest(entities))) group by id
      ) found using (id));
  elsif unknown <> '{}' then
    raise no_data_found using message = format('There is no %s %s. Nothing was changed.', machine, statewall.any_of(unknown));
  end if;
  return (
    select coalesce(jsonb_agg(e.id) filter (where statewall.record_quarantine(machine, request ->> 'kind', e, request)), '[]')
    from unnest(entities) e);
end $$;


--
-- Name: privileged_record_scan(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.privileged_record_scan(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  started constant timestamptz := request #>> '{finish,startedAt}';
begin
  insert into statewall.findings
  select distinct on (v.id, v.rule) $1, v.id, v.rule, v.message, clock_timestamp(), clock_timestamp()
  from jsonb_populate_recordset(null::statewall.violation, request -> 'violations') v order by v.id, v.rule
  on conflict on constraint findings_pkey do update set message = excluded.message, seen_at = excluded.seen_at;
  if started is not null then
    delete from statewall.findings f where f.machine = $1 and f.seen_at < started;
    insert into statewall.scans
    values ($1, started, clock_timestamp(), (request #>> '{finish,rows}')::bigint, (request #>> '{finish,total}')::bigint)
    on conflict on constraint scans_pkey do update
    set (started_at, finished_at, rows, hits) = (excluded.started_at, excluded.finished_at, excluded.rows, excluded.hits)
    where scans.started_at <= excluded.started_at;
  end if;
  return '{}';
end $_$;


--
-- Name: privileged_repair(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.privileged_repair(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    AS $_$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  entities statewall.entity[];
  ids text[];
  confirmation text;
  changes jsonb;
  status text;
begin
  perform statewall.check_repair(installed.definition, request);
  begin
    entities := array(select e from statewall.lock_entities(installed, request -> 'ids') e);
    ids := array(select id from unnest(entities));
    confirmation := left(encode(sha256(convert_to(jsonb_build_array(machine, request - 'confirm' - 'ids' - 'settings',
      array(select jsonb_build_array(id, version, (recorded).seq) from unnest(entities)))::text, 'utf8')), 'hex'), 12);
    changes := (
      select jsonb_agg(statewall.repair_entity(installed.definition, e, coalesce(found.rules, '{}'), request) order by e.id collate "C")
      from unnest(entities) e left join (
        select id, array_agg(rule order by rule) as rules from statewall.violations_of(installed, ids) group by id
      ) found using (id));
    changes := (
      select coalesce(jsonb_agg(case when change -> 'problems' = '[]' and remaining.messages is not null
        then change || jsonb_build_object('problems', remaining.messages) else change end order by place), '[]')
      from jsonb_array_elements(changes) with ordinality as listed (change, place) left join (
        select id, array_agg(format('afterwards it would break %s: %s', rule, message)) as messages
        from statewall.violations_of(installed, ids) group by id
      ) remaining on remaining.id = change ->> 'id');
    status := case
      when jsonb_path_exists(changes, '$[*].problems[0]') then 'refused'
      when request ->> 'confirm' is null then 'planned'
      when request ->> 'confirm' <> confirmation then 'stale'
      else 'applied' end;
    if request -> 'release' = 'true' then
      perform statewall.record_quarantine(machine, 'release', e, request)
      from statewall.lock_entities(installed, request -> 'ids') e;
    end if;
    if status <> 'applied' then
      raise sqlstate 'SW000';
    end if;
  exception when sqlstate 'SW000' then
    null;
  end;
  return jsonb_build_object('status', status, 'changes', changes,
    'confirmation', case when status in ('planned', 'stale') then confirmation end);
end $_$;


--
-- Name: prune(text, interval, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.prune(kind text, age interval, batch_size integer) RETURNS integer
    LANGUAGE plpgsql
    AS $_$
declare
  target record;
  deleted integer;
begin
  select * into strict target from (values
    ('messages', 'outbox', 'delivered_at', 'true'),
    ('idempotencyKeys', 'idempotency_keys', 'stored_at', 'true'),
    ('rejections', 'history', 'at', 'outcome = ''rejected'''),
    ('leases', 'leases', 'expires_at', 'true')
  ) as known (name, relation, moment, condition) where name = kind;
  execute format(
    'delete from statewall.%1$I where ctid = any (array('
    'select ctid from statewall.%1$I where %2$I < $1 and %3$s order by %2$I limit $2 for update skip locked))',
    target.relation, target.moment, target.condition)
  using statewall.clock() - age, batch_size;
  get diagnostics deleted = row_count;
  return deleted;
end $_$;


--
-- Name: read_as(anyelement, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.read_as(sample anyelement, value jsonb) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    AS $$
begin
  if pg_typeof(sample) in ('json'::regtype, 'jsonb'::regtype) then
    return nullif(value, 'null')::text;
  elsif jsonb_typeof(value) = 'array' and pg_typeof(sample)::text like '%[]' then
    return statewall.text_array(value)::text;
  elsif pg_typeof(sample) in ('timestamp'::regtype, 'date'::regtype) and value #>> '{}' ~ 'T.*[Z+-]' then
    return (value #>> '{}')::timestamptz; -- In the session's zone, like now(). Read directly, its own is dropped.
  end if;
  return value #>> '{}';
end $$;


--
-- Name: read_as_or_null(anyelement, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.read_as_or_null(sample anyelement, value jsonb) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return statewall.read_as(sample, value);
exception when data_exception then
  return null;
end $$;


--
-- Name: read_value(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.read_value(definition jsonb, stored text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  state text;
begin
  execute format('select %s from (select $1 as %I) entity', definition #>> '{sql,state}', definition ->> 'column')
  into state using stored;
  return state;
end $_$;


--
-- Name: recall(text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.recall(machine text, subject text, key text, request text) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  return (
    select case when stored.request = $4 then '{"ok": true, "changed": true}' || stored.result || '{"replayed": true}'
      else statewall.verdict('idempotency_conflict', false, 'this idempotency key was used with another event, actor or input.') end
    from statewall.idempotency_keys stored where (stored.machine, stored.subject, stored.key) = ($1, $2, $3));
end $_$;


--
-- Name: record(jsonb, statewall.history, jsonb, jsonb, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record(definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, "row" anyelement) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  drawn constant bigint := entry.seq;
  done pg_catalog.text;
begin
  if verdict is not null then
    if definition ->> 'mode' <> 'observe' or verdict ->> 'code' = 'quarantined' then
      perform statewall.refuse(definition, entry, verdict);
    end if;
    entry := statewall.with_verdict(entry, verdict);
    entry.violation := true;
  end if;
  if not statewall.is_in_order() then
    entry := statewall.in_write_order(entry);
  end if;
  done := statewall.append_entry(entry);
  done := statewall.follow_entry(definition, entry, topics, "row", drawn);
  if entry.kind = 'deletion' then
    perform statewall.forget(entry.machine, entry.entity_id);
  end if;
end $$;


--
-- Name: record_decision(uuid, text, jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_decision(id uuid, decision text, reviewer jsonb, reason text) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  request statewall.approvals;
  applied boolean;
begin
  select * into request from statewall.approvals a where a.id = $1 for update;
  if not found then -- Applying it deleted the row.
    return null;
  end if;
  applied := exists (
    select from statewall.history h
    where (h.machine, h.entity_id, h.event) = (request.machine, request.entity_id, request.event)
      and h.transaction = pg_current_xact_id() and h.outcome = 'applied' and h.context #>> '{approval,id}' = $1::text);
  if (statewall.check_reviewer(request, reviewer) is null and case decision
    when 'approved' then applied and request.status not in ('approved', 'denied')
    when 'granted' then request.status = 'waiting' and request.wrapped is not null
    when 'denied' then request.status = 'waiting' end) is not true
  then
    raise insufficient_privilege using message = 'This decision does not fit the request.';
  end if;

  -- The call was applied under one of the keys that asked for it. Each of the others replays it too.
  perform statewall.remember(request.machine, request.entity_id, request.entity_id, asked, stored.request, stored.result)
  from unnest(statewall.text_array(request.sealed -> 'keys')) asked, statewall.idempotency_keys stored
  where decision = 'approved' and stored.key = any (statewall.text_array(request.sealed -> 'keys'))
    and (stored.machine, stored.subject, stored.request) = (request.machine, request.entity_id, request.request);
  update statewall.approvals a
  set status = decision, decided_at = coalesce(a.decided_at, clock_timestamp()), decided_by = reviewer, reason = $4,
    sealed = case when decision = 'granted' then a.sealed end,
    expires_at = case when decision = 'granted' then statewall.approval_deadline(a.machine, a.event) else a.expires_at end
  where a.id = $1 returning * into request;
  if decision = 'approved' then
    perform statewall.close_outdated(request.machine, request.entity_id, null);
  elsif decision = 'denied' then
    perform statewall.log_rejection(request.machine, request.entity_id,
      statewall.new_intent(request.via, request.actor, input => request.input, event => request.event,
        context => coalesce(request.context, '{}') || jsonb_build_object('approval', statewall.decision_of(request))),
      statewall.denial(request) || jsonb_build_object('state', request.state, 'message', statewall.headline(
        jsonb_populate_record(null::statewall.attempt, jsonb_build_object(
          'machine', request.machine, 'id', request.entity_id, 'event', request.event)),
        statewall.denial(request) ->> 'reason')));
  end if;
  return statewall.show_approval(request, request.version, null);
end $_$;


--
-- Name: record_delete(jsonb, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_delete(definition jsonb, id text, state text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  deletable constant jsonb := definition -> 'deletable';
begin
  perform statewall.record(
    definition, statewall.new_entry(definition, 'deletion', id, state, null, null),
    coalesce(
      statewall.check_quarantine(definition ->> 'name', id),
      case when deletable is not null and not statewall.has(deletable, state) then statewall.verdict(
        'constraint_violated', false,
        coalesce('it can be deleted only as ' || statewall.any_of(statewall.text_array(deletable)), 'it can never be deleted')
          || '.', '{deletable}') end),
    null, id);
end $$;


--
-- Name: record_insert(jsonb, text, text, anyelement, text, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_insert(definition jsonb, id text, state text, "row" anyelement, version text, twin boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  intent constant statewall.intent := statewall.current_intent(definition);
  entry constant statewall.history := statewall.new_entry(
    definition, 'creation', id, null, state, statewall.new_intent(intent.via, intent.actor, intent.context));
  imported constant boolean := statewall.is_privileged(intent) is true;
  verdict constant jsonb := case
    when id is null then statewall.verdict('constraint_violated', false, 'its key is NULL.', '{key}')
    when twin then statewall.verdict('constraint_violated', false, 'another row has this key.', '{key}')
    when imported then statewall.check_known(definition, state)
    else statewall.check_initial(definition, state) end;
begin
  perform statewall.record(definition, entry, verdict,
    case when verdict is null and not imported then definition -> 'emitOnCreate' end, "row");
  if intent.key is not null and intent.machine = entry.machine then
    if not statewall.remember(entry.machine, '', id, intent.key, intent.request,
      statewall.stored_result(null, state, version, "row"))
    then
      perform statewall.refuse(definition, entry,
        statewall.verdict('idempotency_conflict', false, 'this idempotency key was used for another row.'));
    end if;
  end if;
end $$;


--
-- Name: record_key_change(jsonb, text, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_key_change(definition jsonb, id text, state text, new_id text, new_state text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  verdict constant jsonb := statewall.verdict('constraint_violated', false, 'its key cannot change.', '{key}');
begin
  if definition ->> 'mode' <> 'observe' then
    perform statewall.refuse(definition, statewall.new_entry(definition, 'edit', id, state, new_state, null), verdict);
  end if;
  perform statewall.record(
    definition, statewall.new_entry(definition, 'deletion', id, state, null, null), verdict, null, id);
  perform statewall.record(
    definition, statewall.new_entry(definition, 'creation', new_id, null, new_state, null), verdict, null, id);
end $$;


--
-- Name: record_move(jsonb, text, text, text, anycompatible, anyelement, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_move(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform statewall.record_update(definition, id, from_state, to_state, before, after, version,
    has_column_privilege(statewall.caller(), definition ->> 'table', definition ->> 'column', 'update'));
  insert into statewall.moves values (definition ->> 'name', id);
end $$;


--
-- Name: record_quarantine(text, text, statewall.entity, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_quarantine(machine text, kind text, entity statewall.entity, request jsonb) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  -- Not the row's state, which may be the very thing that is wrong.
  state constant text := case when (entity.recorded).kind is null then entity.state else (entity.recorded).to_state end;
  entry statewall.history;
begin
  perform statewall.require_privilege('quarantine');
  perform statewall.require_author(request);
  if kind = 'quarantine' then
    insert into statewall.quarantine values (machine, entity.id, request ->> 'reason') on conflict do nothing;
  elsif kind = 'release' then
    delete from statewall.quarantine q where q.machine = $1 and q.entity_id = entity.id;
  else
    raise invalid_parameter_value using message = 'The kind must be "quarantine" or "release".';
  end if;
  if not found then
    return false;
  end if;
  entry := statewall.new_entry(statewall.definition_of(machine), kind, entity.id, state, state,
    statewall.new_intent('call', request -> 'actor'));
  entry.message := request ->> 'reason';
  perform statewall.append_entry(entry);
  return true;
end $_$;


--
-- Name: record_repair(text, statewall.entity, text, statewall.intent); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_repair(machine text, entity statewall.entity, target text, intent statewall.intent) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  definition constant jsonb := statewall.definition_of(machine);
  entry statewall.history;
begin
  perform statewall.require_privilege('repair');
  intent.via := 'repair';
  delete from statewall.findings f where f.machine = $1 and f.entity_id = entity.id;
  if entity.version is null then
    entry := statewall.new_entry(definition, 'deletion', entity.id, (entity.recorded).to_state, null, intent);
    perform statewall.forget(machine, entity.id);
  else
    entry := statewall.new_entry(definition, 'transition', entity.id, entity.state, target, intent);
  end if;
  if entity.version is null or entity.state = target then
    perform statewall.append_entry(entry);
  end if;
  -- The timers that run are those of the state that history knew.
  if (entity.recorded).to_state is distinct from entry.to_state then
    perform statewall.reset_timers(definition, entry);
  end if;
end $_$;


--
-- Name: record_state_move(jsonb, jsonb, text, statewall.state_move); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_state_move(earlier jsonb, definition jsonb, source text, move statewall.state_move) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  is_rename constant boolean := earlier #> array['states', move.to_state] is null;
  unused_value constant text := (
    select move.to_value except select state.value ->> 'value' from jsonb_each(earlier -> 'states') state);
begin
  execute format(
    $sql$with moved as materialized (
      select statewall.new_entry($1, 'transition', %2$s, ($2).from_state, ($2).to_state, statewall.new_intent('migration')) as entry
      from %1$s as entity where %2$s is not null and case entity.%3$I::text
        when $3 then (statewall.last_entry($1 ->> 'name', %2$s)).to_state = ($2).from_state
        when ($2).from_value then true end)
    select count(statewall.append_entry(entry)), count(case when not $4 then statewall.reset_timers($1, entry) end) from moved$sql$,
    definition ->> 'table', definition #>> '{sql,id}', source)
  using definition, move, unused_value, is_rename;
  if is_rename then
    update statewall.timers t set state = move.to_state
    where t.machine = definition ->> 'name' and t.state = move.from_state;
  end if;
end $_$;


--
-- Name: record_truncate(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_truncate() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
declare
  definition constant jsonb := statewall.definition_of(tg_argv[0]);
  root constant regclass := to_regclass(definition ->> 'table');
  leaf regclass;
begin
  if tg_relid <> root and not exists (select from pg_partition_ancestors(tg_relid) where relid = root) then
    return null; -- A partition that has since been detached.
  end if;
  if definition -> 'deletable' is not null and definition ->> 'mode' <> 'observe'
    and current_setting('transaction_isolation') in ('repeatable read', 'serializable')
  then
    raise feature_not_supported using
      message = format('Cannot truncate %s: it would remove rows that this transaction cannot see.', tg_relid::regclass),
      hint = 'Use READ COMMITTED, or DELETE.';
  end if;
  -- A partition with this trigger speaks for itself. The root speaks for those added since.
  for leaf in
    select tg_relid where not statewall.is_partitioned(tg_relid)
    union
    select relid from pg_partition_tree(tg_relid)
    where isleaf and not exists (select from pg_trigger where tgrelid = relid and tgname = tg_name)
  loop
    execute format('select count(statewall.record_delete($1, %s, %s)) from only %s as entity',
      definition #>> '{sql,id}', definition #>> '{sql,state}', leaf) using definition;
  end loop;
  return null;
end $_$;


--
-- Name: record_update(jsonb, text, text, text, anycompatible, anyelement, text, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.record_update(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text, state_written boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  intent statewall.intent;
  entry statewall.history;
  route pg_catalog.jsonb;
  verdict pg_catalog.jsonb;
  done pg_catalog.text;
begin
  if current_setting('statewall_call.intent', true) <> '' then
    intent := statewall.current_intent(definition);
    if (intent.machine = definition ->> 'name' and coalesce(intent.id, id) = id
      and (state_written or from_state is distinct from to_state)) is not true
    then
      intent := null;
    end if;
  end if;
  if definition #> array['states', from_state, 'frozen'] <> '[]' then
    verdict := statewall.check_frozen(definition, from_state, to_state, before, after);
  end if;
  if from_state is not distinct from to_state then
    -- A self-transition that changes frozen columns fires a trigger for each of them too, and is one violation.
    if verdict is not null and definition ->> 'mode' = 'observe' then
      if intent.via is null and current_setting('statewall_call.frozen_changed', true) = (definition ->> 'name') || version then
        return;
      end if;
      perform set_config('statewall_call.frozen_changed', (definition ->> 'name') || version, true);
    end if;
    if intent.via is null then
      if verdict is not null then
        perform statewall.record(
          definition, statewall.new_entry(definition, 'edit', id, from_state, to_state, null), verdict, null, after);
      end if;
      return;
    end if;
  end if;

  entry := statewall.new_entry(definition, 'transition', id, from_state, to_state, intent);
  if intent.via is null then
    route := statewall.judge_direct_write(definition, from_state, to_state);
    entry.event := route ->> 'event';
    perform from statewall.quarantine q where q.machine = entry.machine and q.entity_id = id;
    if found or route -> 'code' is not null then
      verdict := coalesce(statewall.check_quarantine(entry.machine, id), route);
    end if;
  elsif not statewall.is_privileged(intent) then
    done := statewall.use_up(intent);
    route := definition #> array['events', intent.event, 'branches', intent.branch::text];
    if (jsonb_exists(route -> 'from', from_state) and route ->> 'to' = to_state) is not true then
      route := null;
      verdict := statewall.verdict('illegal_transition', false,
        format('the write left it %s, where the event does not lead.', statewall.show_state(to_state)));
    end if;
  else
    perform statewall.record(definition, entry, coalesce(statewall.check_known(definition, to_state), verdict), null, after);
    return;
  end if;
  done := statewall.record(definition, entry, verdict, route -> 'emit', after);
  if intent.key is not null then
    insert into statewall.idempotency_keys
    values (entry.machine, id, intent.key, id, intent.request, statewall.stored_result(from_state, to_state, version, after));
  end if;
end $$;


--
-- Name: refunds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.refunds (
    id integer NOT NULL,
    status text DEFAULT 'requested'::text NOT NULL,
    amount integer NOT NULL,
    note text
);


--
-- Name: refund_check(public.refunds, text, text, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_check(sw_row public.refunds, sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_column
declare
  sw_failed text[] := '{}';
  sw_unmet text[];
begin
  if sw_event = 'approve' then
    if sw_state in ('requested') then
      return '{"branch":0,"to":"approved"}'::jsonb || jsonb_build_object('needsApproval',
        (sw_actor ->> 'type' in ('agent')) is true);
    end if;
  elsif sw_event = 'send' then
    if sw_state in ('approved') then
      return '{"branch":0,"to":"sent","needsApproval":false}';
    end if;
  elsif sw_event = 'settle' then
    if sw_state in ('sent') then
      return '{"branch":0,"to":"settled","needsApproval":false}';
    end if;
  end if;
  return statewall.no_branch(statewall."refund_rules"(), sw_event, sw_state, sw_failed);
end
$$;


--
-- Name: refund_create(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_create("values" jsonb, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT "row" public.refunds) RETURNS record
    LANGUAGE sql
    AS $_$
select * from statewall.create_entity(statewall."refund_rules"(), $1, $2, null::"public"."refunds")
$_$;


--
-- Name: refund_find(text, jsonb, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_find(given text, scope jsonb DEFAULT NULL::jsonb, locked boolean DEFAULT false, OUT id text, OUT state text, OUT version text, OUT "row" public.refunds) RETURNS record
    LANGUAGE plpgsql
    AS $_$
#variable_conflict use_column
declare
  sw_scope constant jsonb := nullif(scope, 'null');
  sw_found record;
begin
  if locked then
    select entity."id"::text as id, entity."status"::text as state,
      statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,
      (entity.*)::"public"."refunds" as entity
    into sw_found from "public"."refunds" as entity
    where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update;
  else
    select entity."id"::text as id, entity."status"::text as state,
      statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,
      (entity.*)::"public"."refunds" as entity
    into sw_found from "public"."refunds" as entity
    where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope));
  end if;
  id := sw_found.id;
  state := sw_found.state;
  version := sw_found.version;
  "row" := sw_found.entity;
end
$_$;


--
-- Name: refund_general(text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_general(id text, event text, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT "row" public.refunds) RETURNS record
    LANGUAGE plpgsql
    AS $_$
#variable_conflict use_column
<<sw_call>>
declare
  sw_attempt statewall.attempt := statewall.open_attempt('refund', id, event, options);
  sw_event constant jsonb := statewall."refund_rules"() #> array['events', event];
  sw_scope constant jsonb := nullif(options -> 'scope', 'null');
  sw_actor jsonb; sw_input jsonb; sw_old "public"."refunds"; sw_found record; sw_branch jsonb; sw_to text;
  sw_earlier_intent text; sw_writes bigint; sw_done text; sw_detail text; sw_schema text; sw_rule text;
begin
  begin
    <<attempt>>
    begin
      if (options -> 'eventVersion' = sw_event -> 'version' and sw_event -> 'steps' = '[]') is not true then
        result := statewall.check_definition(statewall."refund_rules"(), sw_attempt);
        exit attempt when result is not null;
      end if;

      select entity."id"::text as id, entity."status"::text as state,
        statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,
        (entity.*)::"public"."refunds" as entity
      into sw_found from "public"."refunds" as entity
      where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update;
      if statewall."refund_rules"() ->> 'version' <> '6908ae6c234c' then -- A migration came first.
        perform statewall.close_attempt(statewall."refund_rules"(), sw_attempt, '{}', sw_old);
        sw_found := statewall."refund_general"(id, event, options);
        result := sw_found.result;
        "row" := sw_found."row";
        return;
      end if;
      sw_attempt.id := coalesce(sw_found.id, sw_attempt.id);
      sw_attempt.state := sw_found.state;
      sw_attempt.version := sw_found.version;
      sw_old := sw_found.entity;
      result := statewall.check_attempt(sw_event, sw_attempt);
      if result is not null then
        "row" := case when result -> 'row' is null then sw_old else statewall.stored_row(sw_old, result -> 'row') end;
        exit attempt;
      end if;

      sw_branch := statewall."refund_check"(sw_old, sw_attempt.state, event, sw_attempt.actor, sw_attempt.input);
      "row" := sw_old;
      result := coalesce(case when sw_branch -> 'code' is not null then sw_branch end,
        statewall.check_guards(sw_attempt, sw_branch),
        case when sw_branch -> 'needsApproval' = 'true' then statewall.check_approval(sw_attempt, statewall.exposed(statewall."refund_rules"(), sw_old)) end);
      exit attempt when result is not null;

      sw_to := sw_branch ->> 'to';
      sw_earlier_intent := current_setting('statewall_call.intent', true);
      sw_done := set_config('statewall_call.intent', statewall.intent_of(statewall."refund_rules"(), sw_attempt, (sw_branch -> 'branch')::integer)::text, true);
      sw_writes := statewall.writes_to('"public"."refunds"'::regclass);
      sw_actor := sw_attempt.actor;
      sw_input := sw_attempt.input;
      if sw_event #> array['branches', sw_branch ->> 'branch', 'set'] = '[]' then
        update "public"."refunds" as "refunds" set "status" = statewall.as_type_of("refunds"."status", statewall."refund_rules"() #>> array['states', sw_call.sw_to, 'value'])
        where "refunds"."id" = sw_old."id"
        returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;
      else
        if event = 'approve' then
          update "public"."refunds" as "refunds" set "status" = 'approved',
            "note" = statewall.read_as(case when false then "note" end, sw_input -> 'note')
          where "refunds"."id" = sw_old."id"
          returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;
        end if;
      end if;
      if not found or current_setting('statewall_call.intent') <> '' or sw_earlier_intent <> '' then
        perform statewall.require_recorded(found);
        perform statewall.withdraw(sw_earlier_intent);
      end if;
      result := statewall.success(true, sw_attempt.state, sw_to, sw_found.version);
      "row" := sw_found.entity;
      if statewall.writes_to('"public"."refunds"'::regclass) <> sw_writes + 1 then -- Another trigger may have written the row too.
        select stored.version, stored."row" as entity into sw_found from statewall."refund_find"($1) stored;
        perform statewall.amend_result('refund', sw_attempt.id, $3 ->> 'idempotencyKey', sw_found.version, to_jsonb(sw_found.entity))
        where not record_image_eq(sw_found.entity, "row");
        "row" := sw_found.entity;
        result := jsonb_set(result, '{version}', to_jsonb(coalesce(sw_found.version, 'deleted')));
      end if;
    end;
    if options -> 'preview' = 'true' then
      raise sqlstate 'SW999';
    end if;
  exception
    when sqlstate 'SW999' then -- A preview is rolled back.
      result := jsonb_set(result, '{version}', coalesce(to_jsonb(sw_attempt.version), 'null'), false);
    when data_exception or integrity_constraint_violation or lock_not_available or sqlstate 'SW001' then
      get stacked diagnostics sw_detail = pg_exception_detail, sw_schema = schema_name, sw_rule = constraint_name;
      result := statewall.explain_error(statewall."refund_rules"(), sw_attempt, sqlstate, sqlerrm, sw_detail, sw_schema, sw_rule);
  end;
  result := statewall.close_attempt(statewall."refund_rules"(), sw_attempt, result, sw_old);
  if result -> 'ok' = 'false' then
    "row" := null;
  end if;
end
$_$;


--
-- Name: refund_id(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_id(given text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
#variable_conflict use_column
begin
  return (select entity."id"::text from (select
    statewall.as_type_of(case when false then (null::"public"."refunds")."id" end, $1) as "id"
  ) as entity);
exception when data_exception then
  return given;
end
$_$;


--
-- Name: refund_inspect(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_inspect(id text, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT "row" public.refunds) RETURNS record
    LANGUAGE sql
    AS $_$
select * from statewall.inspect_entity(statewall."refund_rules"(), $1, $2, null::"public"."refunds")
$_$;


--
-- Name: refund_record(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_record() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
declare
  sw_old_id constant text := old."id"::text;
  sw_new_id constant text := new."id"::text;
  sw_from constant text := old."status"::text;
  sw_to constant text := new."status"::text;
  sw_call jsonb; sw_routes jsonb; sw_route jsonb; sw_entry statewall.history;
  sw_twin boolean; sw_moved record; sw_done text;
begin
  if tg_op = 'UPDATE' then
    if tg_argv[0] = 'frozen' and sw_from is distinct from sw_to then -- The state's trigger has judged it.
      return null;
    end if;
    if sw_old_id is not distinct from sw_new_id then
      sw_routes := statewall."refund_rules"() #> array['edges', sw_from, sw_to];
      if current_setting('statewall_call.intent', true) = statewall."refund_rules"() ->> 'commonIntent' and tg_argv[0] is distinct from 'frozen' then
        sw_call := current_setting('statewall_call.common');
        sw_route := statewall.route_of_call(sw_routes, sw_call, sw_new_id);
        if sw_call ->> 'id' is not null then -- A batch has looked already.
          perform from statewall.quarantine where (machine, entity_id) = ('refund', sw_new_id) union all select from statewall.leases where (machine, entity_id) = ('refund', sw_new_id);
        end if;
      elsif coalesce(current_setting('statewall_call.intent', true), '') = '' and sw_from <> sw_to then
        sw_route := statewall.route_of_write(statewall."refund_rules"(), sw_routes, sw_from, sw_to);
        perform from statewall.quarantine where (machine, entity_id) = ('refund', sw_new_id);
      end if;
      if sw_route ? 'emit' and not found and statewall.is_in_order() and (statewall."refund_rules"() #> array['states', sw_from, 'frozen'] = '[]' or statewall.check_frozen(statewall."refund_rules"(), sw_from, sw_to, old, new) is null) then
        sw_entry := statewall.common_entry(statewall."refund_rules"(), sw_new_id, sw_from, sw_to, sw_route, sw_call);
        sw_done := statewall.append_entry(sw_entry);
        sw_done := statewall.follow_entry(statewall."refund_rules"(), sw_entry, sw_route -> 'emit', new, sw_entry.seq);
        if sw_call ->> 'idempotencyKey' is not null then
          insert into statewall.idempotency_keys values ('refund', sw_new_id, sw_call ->> 'idempotencyKey', sw_new_id,
            statewall.digest_of(sw_call ->> 'event', sw_call -> 'actor', sw_call -> 'input', sw_call -> 'defaulted'),
            statewall.stored_result(sw_from, sw_to, statewall.row_version(new.xmin, new.ctid, tg_relid), new));
        end if;
        if sw_call ->> 'id' is not null then -- The call is used up, and learns which state it left.
          sw_done := set_config('statewall_call.intent', '', true) || set_config('statewall_call.common', sw_from, true);
        end if;
        return null;
      elsif sw_call is not null and pg_trigger_depth() = 1 then
        raise sqlstate 'SW999';
      end if;
      sw_done := statewall.record_update(statewall."refund_rules"(), sw_new_id, sw_from, sw_to, old, new,
        statewall.row_version(new.xmin, new.ctid, tg_relid), state_written => tg_argv[0] is not distinct from 'self-transition');
    elsif tg_nargs = 0 then -- Several triggers may fire for a new key.
      perform statewall.record_key_change(statewall."refund_rules"(), sw_old_id, sw_from, sw_new_id, sw_to);
    end if;
  elsif tg_op = 'INSERT' then
    if pg_partition_root(tg_relid) is not null then
      select count(*) > 1 into sw_twin from "public"."refunds" as entity where entity."id" = new."id";
      if not sw_twin and statewall.ends_move('refund', sw_new_id) then
        return null;
      end if;
    end if;
    perform statewall.record_insert(statewall."refund_rules"(), sw_new_id, sw_to, new,
      statewall.row_version(new.xmin, new.ctid, tg_relid), sw_twin);
  else
    if pg_partition_root(tg_relid) is not null then
      select entity."status"::text as state, (entity.*)::"public"."refunds" as entity,
        statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version
      into sw_moved from "public"."refunds" as entity where entity."id" = old."id" and age(entity.xmin) <= 0;
      if found then -- The row is in another partition now.
        perform statewall.record_move(statewall."refund_rules"(), sw_old_id, sw_from, sw_moved.state,
          old, sw_moved.entity, sw_moved.version);
        return null;
      end if;
    end if;
    perform statewall.record_delete(statewall."refund_rules"(), sw_old_id, sw_from);
  end if;
  return null;
end
$$;


--
-- Name: refund_rules(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_rules() RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    AS $_$
select $json$
{
  "name": "refund",
  "version": "6908ae6c234c",
  "table": "\"public\".\"refunds\"",
  "alias": "\"refunds\"",
  "key": ["id"],
  "compositeKey": false,
  "column": "status",
  "mode": "enforce",
  "initial": ["requested"],
  "emitOnCreate": [],
  "exposed": ["id","status","amount"],
  "states": {
    "requested": {
      "position": 0,
      "value": "requested",
      "final": false,
      "requires": [],
      "forbids": [],
      "frozen": [],
      "timers": []
    },
    "approved": {
      "position": 1,
      "value": "approved",
      "final": false,
      "requires": [],
      "forbids": [],
      "frozen": ["amount"],
      "timers": []
    },
    "sent": {
      "position": 2,
      "value": "sent",
      "final": false,
      "requires": [],
      "forbids": [],
      "frozen": [],
      "timers": [{"after":"1ms","milliseconds":1,"event":"settle"}]
    },
    "settled": {"position":3,"value":"settled","final":true,"requires":[],"forbids":[],"frozen":[],"timers":[]}
  },
  "events": {
    "approve": {
      "position": 0,
      "version": "cc7d9e13fd50",
      "branches": [{
        "from": ["requested"],
        "to": "approved",
        "when": [],
        "set": [{
          "column": "note",
          "sql": "statewall.read_as(case when false then \"note\" end, sw_input -> 'note')"
        }],
        "emit": ["refund.approved"]
      }],
      "input": [{"name":"note","type":"text","optional":false,"nullable":false}],
      "ignoreIn": [],
      "approval": {"for":["agent"],"by":["user"],"expiresInMilliseconds":3153600000000},
      "redact": [],
      "steps": [],
      "tool": "approve_refund"
    },
    "send": {
      "position": 1,
      "version": "3c7b11aa07cd",
      "branches": [{"from":["approved"],"to":"sent","when":[],"set":[],"emit":["refund.sent"]}],
      "ignoreIn": [],
      "redact": [],
      "steps": [],
      "compiled": "statement"
    },
    "settle": {
      "position": 2,
      "version": "57c78bdbc996",
      "branches": [{"from":["sent"],"to":"settled","when":[],"set":[],"emit":[]}],
      "ignoreIn": [],
      "redact": [],
      "steps": [],
      "compiled": "statement"
    }
  },
  "edges": {
    "requested": {"approved":[{"event":"approve","branch":0,"emit":["refund.approved"],"direct":"never"}]},
    "approved": {"sent":[{"event":"send","branch":0,"emit":["refund.sent"],"direct":"always"}]},
    "sent": {"settled":[{"event":"settle","branch":0,"emit":[],"direct":"always"}]}
  },
  "frozenTriggers": {"amount":"0_statewall_record_value_refund_amount_aebe4b"},
  "timed": ["sent"],
  "constraints": {},
  "invariants": [{
    "name": "positive",
    "message": "The amount is not positive.",
    "sql": "\"amount\" > 0",
    "reads": [],
    "in": ["requested","approved","sent","settled"]
  }],
  "columns": ["id","status","amount","note"],
  "sql": {"id":"entity.\"id\"::text","state":"entity.\"status\"::text"},
  "functions": {
    "rules": "refund_rules",
    "id": "refund_id",
    "find": "refund_find",
    "check": "refund_check",
    "general": "refund_general",
    "transition": "refund_transition",
    "transition_many": "refund_transition_many",
    "create": "refund_create",
    "inspect": "refund_inspect",
    "judge": "refund_judge",
    "record": "refund_record"
  },
  "judgedSetting": "statewall_call.judged_b3ebb455",
  "commonIntent": "(1,\"refund\",\"\"\"public\"\".\"\"refunds\"\"\",,,,call,,,,,)"
}
$json$::jsonb
$_$;


--
-- Name: refund_transition(text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_transition(id text, event text, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT "row" public.refunds) RETURNS record
    LANGUAGE plpgsql
    AS $_$
#variable_conflict use_column
declare
  sw_options alias for options;
  sw_event constant jsonb := statewall."refund_rules"() #> array['events', event];
  sw_scope constant jsonb := nullif(options -> 'scope', 'null');
  sw_input constant jsonb := coalesce(nullif(sw_options -> 'input', 'null'), '{}');
  sw_timeout text;
  sw_writes bigint;
  sw_found record;
begin
  begin
    if statewall.is_common_call(sw_event, sw_options) then
      sw_timeout := statewall.open_common_call(statewall."refund_rules"(), $1, event, sw_options);
      sw_writes := statewall.writes_to('"public"."refunds"'::regclass);
      if options ? 'shared' then
        perform from "public"."refunds" as entity where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update nowait;
      end if;
      if event = 'send' then
        update "public"."refunds" as "refunds" set "status" = 'sent'
        where "refunds"."id" = statewall.as_type_of(case when false then "refunds"."id" end, $1) and (sw_scope is null or statewall.in_scope("refunds".*, sw_scope))
          and "refunds"."id"::text = $1 collate "C" and "refunds"."status"::text in ('approved')
        returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;
      elsif event = 'settle' then
        update "public"."refunds" as "refunds" set "status" = 'settled'
        where "refunds"."id" = statewall.as_type_of(case when false then "refunds"."id" end, $1) and (sw_scope is null or statewall.in_scope("refunds".*, sw_scope))
          and "refunds"."id"::text = $1 collate "C" and "refunds"."status"::text in ('sent')
        returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;
      end if;
      if not found or current_setting('statewall_call.intent') <> '' or statewall."refund_rules"() ->> 'version' <> '6908ae6c234c' then
        raise sqlstate 'SW999';
      end if;
      result := statewall.success(true, current_setting('statewall_call.common'), sw_found.state, sw_found.version);
      "row" := sw_found.entity;
      if statewall.writes_to('"public"."refunds"'::regclass) <> sw_writes + 1 then -- Another trigger may have written the row too.
        select stored.version, stored."row" as entity into sw_found from statewall."refund_find"($1) stored;
        perform statewall.amend_result('refund', $1, $3 ->> 'idempotencyKey', sw_found.version, to_jsonb(sw_found.entity))
        where not record_image_eq(sw_found.entity, "row");
        "row" := sw_found.entity;
        result := jsonb_set(result, '{version}', to_jsonb(coalesce(sw_found.version, 'deleted')));
      end if;
      if options ? 'shared' or not options ? 'keepLockTimeout' then
        perform statewall.close_common_call(options, sw_timeout);
      end if;
      return;
    end if;
  exception when transaction_rollback then
    raise;
  when others then -- After a wait, the general path must not wait as long again.
    options := case when sqlstate = '55P03' then options || '{"lockTimeout": "1ms"}' else options end;
  end;
  if options ? 'shared' then
    result := null;
  else
    sw_found := statewall."refund_general"(id, event, options);
    result := sw_found.result;
    "row" := sw_found."row";
  end if;
end
$_$;


--
-- Name: refund_transition_many(jsonb, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refund_transition_many(ids jsonb, event text, options jsonb DEFAULT '{}'::jsonb) RETURNS TABLE(place integer, result jsonb, "row" public.refunds)
    LANGUAGE plpgsql
    AS $_$
#variable_conflict use_column
declare
  sw_options alias for options;
  sw_event constant jsonb := statewall."refund_rules"() #> array['events', event];
  sw_scope constant jsonb := nullif(options -> 'scope', 'null');
  sw_input constant jsonb := coalesce(nullif(sw_options -> 'input', 'null'), '{}');
  sw_timeout text;
  sw_writes bigint;
  sw_rows statewall.batch_row[]; sw_addresses tid[]; sw_entries bigint;
  sw_places integer[] := '{}'; sw_results jsonb[]; sw_changed "public"."refunds"[];
begin
  if event is null then
    return query select given.place::integer, called.* from jsonb_array_elements($1) with ordinality as given (call, place),
      lateral statewall."refund_transition"(call ->> 0, call ->> 1, call -> 2) called;
    return;
  end if;
  begin
    sw_timeout := case when statewall.is_common_call(sw_event, sw_options) then coalesce(statewall.open_common_call(statewall."refund_rules"(), null, event, sw_options), '') end;
    if sw_timeout is not null and statewall.fits_one_update(statewall."refund_rules"(), statewall.new_attempt(null, null, event, null, null), '"public"."refunds"') then
      sw_rows := array(select row(given.place, locked.id, locked.state, locked.address, null)::statewall.batch_row
        from jsonb_array_elements_text($1) with ordinality as given (id, place), lateral (
        select entity."id"::text as id, entity."status"::text as state, entity.ctid as address from "public"."refunds" as entity
        where entity."id" = statewall.as_type_of(case when false then entity."id" end, given.id) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update nowait) locked);
      sw_rows := statewall.free_rows('refund', options ->> 'idempotencyKey', sw_rows);
      sw_addresses := array(select address from unnest(sw_rows));
      sw_writes := statewall.writes_to('"public"."refunds"'::regclass);
      sw_entries := statewall.entries_written();
      if event = 'send' then
        update "public"."refunds" as "refunds" set "status" = 'sent'
        where "refunds".ctid = any (sw_addresses) and "refunds"."status"::text in ('approved');
      elsif event = 'settle' then
        update "public"."refunds" as "refunds" set "status" = 'settled'
        where "refunds".ctid = any (sw_addresses) and "refunds"."status"::text in ('sent');
      end if;
      select coalesce(array_agg(given.place), '{}'), array_agg(changed.result), array_agg(changed.entity)
      into sw_places, sw_results, sw_changed from unnest(sw_rows) given, lateral (
        select statewall.success(true, given.state, entity."status"::text, statewall.row_version(entity.xmin, entity.ctid, entity.tableoid)) as result,
          (entity.*)::"public"."refunds" as entity
        from "public"."refunds" as entity where entity."id" = statewall.as_type_of(case when false then entity."id" end, given.id) and entity.ctid <> given.address offset 0) changed;
    end if;
    -- Each row was written once and recorded once, and no migration came first.
    if (cardinality(sw_places) = all (array[statewall.writes_to('"public"."refunds"'::regclass) - sw_writes, statewall.entries_written() - sw_entries])
      and statewall."refund_rules"() ->> 'version' = '6908ae6c234c') is not true
    then
      raise sqlstate 'SW999';
    end if;
    perform statewall.withdraw(''), statewall.close_common_call(options, nullif(sw_timeout, ''));
  exception when others then -- All is undone, and each call will give its own reason.
    sw_places := '{}';
  end;
  for sw_index in 1 .. cardinality(sw_places) loop
    place := sw_places[sw_index];
    result := sw_results[sw_index];
    "row" := sw_changed[sw_index];
    return next;
  end loop;
  return query select given.place, called.* from (select * from (
    select id, place::integer from jsonb_array_elements_text($1) with ordinality as given (id, place)
    where place not in (select unnest(sw_places)) order by case when $3 ? 'timer' then null else statewall."refund_id"(id) end collate "C", place offset 0
  ) given where ($3 ? 'timer') is not true or statewall.is_claimed('refund', given.id, $3 ->> 'timer') offset 0
  ) given, lateral statewall."refund_transition"(given.id, $2, $3) called;
end
$_$;


--
-- Name: refusal_sequence(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refusal_sequence(machine text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select 'statewall.refusals_' || left(encode(sha256(convert_to(machine, 'utf8')), 'hex'), 16)
$$;


--
-- Name: refuse(jsonb, statewall.history, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refuse(definition jsonb, entry statewall.history, verdict jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  exits constant jsonb := definition #> array['edges', entry.from_state];
  copy text;
begin
  entry := statewall.with_verdict(entry, verdict);
  entry.outcome := 'rejected';
  -- A function makes a rejection of its own refused write. So does a repair that only edits columns.
  if entry.via = 'direct' and (statewall.current_intent(definition)).via is distinct from 'repair' then
    perform nextval(to_regclass(statewall.refusal_sequence(entry.machine)));
    copy := jsonb_strip_nulls(to_jsonb(entry));
    raise log 'Statewall refused a write: %', copy;
    verdict := verdict || jsonb_build_object('logCopy', jsonb_build_object('entry', copy, 'signature', statewall.sign(copy)));
  end if;
  raise sqlstate 'SW001' using message = entry.message, detail = verdict || jsonb_build_object(
    'machine', entry.machine, 'id', entry.entity_id, 'from', entry.from_state, 'to', entry.to_state,
    'allowed', case when entry.kind = 'creation' then statewall.text_array(definition -> 'initial') else array(
      select name from unnest(statewall.in_order(definition -> 'states')) name where exits -> name is not null) end,
    'events', array(
      select name from unnest(statewall.in_order(definition -> 'events')) name
      where name in (select jsonb_path_query(exits, '$.*[*].event') #>> '{}')));
end $_$;


--
-- Name: refuse_stranded_rows(jsonb, text, statewall.state_move[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.refuse_stranded_rows(definition jsonb, source text, moves statewall.state_move[]) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  counts text;
  example text;
begin
  execute format(
    $sql$select string_agg(format('%%s in %%s', case total when 1 then '1 row' else total || ' rows' end, to_jsonb(state)),
      ', ' order by state), min(state)
    from (
      select move.from_state as state, count(*) as total from %s as entity
      join unnest($1) move on move.from_value = entity.%I::text and move.to_state is null group by 1
    ) stranded$sql$, definition ->> 'table', source)
  into counts, example using moves;
  if counts is not null then
    perform statewall.cannot_migrate(
      format('This migration removes states of the machine %s that are still in use: %s.', definition -> 'name', counts),
      format('Move the rows on first. Or delete this migration, restore the snapshot, add moved: { %s: "<state>" } '
        'to the definition, and generate it again.', to_jsonb(example)));
  end if;
end $_$;


--
-- Name: register_machine(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.register_machine(definition jsonb, moved jsonb DEFAULT '{}'::jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_variable
declare
  machine constant text := definition ->> 'name';
  strays constant statewall.state_move[] := statewall.stray_moves(definition);
  prepared constant jsonb := statewall.prepare_machine(definition, moved);
begin
  perform set_config('statewall_call.prepared_' || (definition ->> 'version'), '', true);
  perform set_config('statewall_call.checked_machine', case when prepared -> 'checked' = 'true' then machine else '' end, true);
  -- No transaction may run half under the old rules and half under the new.
  perform statewall.lock_tables(definition ->> 'table');
  perform statewall.verify_machine(definition);
  perform statewall.carry_over(definition, moved,
    array(select move from jsonb_populate_recordset(null::statewall.state_move, prepared -> 'strays') move));

  perform statewall.add_definition(definition,
    moved || coalesce((select jsonb_object_agg(from_state, to_state) from unnest(strays)), '{}'));
end $$;


--
-- Name: reinstall(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.reinstall() RETURNS void
    LANGUAGE plpgsql
    SET check_function_bodies TO 'off'
    AS $$
declare
  shared text;
  drifted statewall.machines[];
  machine statewall.machines;
begin
  -- All of them, and unasked, since those that would find the drift may be among the damaged.
  for shared in select statement from statewall.shared_functions loop
    execute shared;
  end loop;
  perform statewall.restore_registry();
  drifted := array(select m from statewall.machines m where m.name in (select d.machine from statewall.drift() d) order by m.name);
  perform statewall.lock_tables(variadic array(select definition ->> 'table' from unnest(drifted)));
  foreach machine in array drifted loop
    perform statewall.verify_machine(machine.definition);
    perform statewall.follow_new_table(machine.definition);
    perform statewall.attach(machine.name);
  end loop;
  perform statewall.grant_access(array(select name from statewall.client_roles));
end $$;


--
-- Name: remember(text, text, text, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.remember(machine text, subject text, entity_id text, key text, request text, result jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  insert into statewall.idempotency_keys
  values (machine, subject, key, entity_id, request, result)
  on conflict do nothing;
  return found;
end $$;


--
-- Name: remember_shared(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.remember_shared(before jsonb) RETURNS void
    LANGUAGE sql
    AS $$
  delete from statewall.shared_functions
  where before -> signature is not null and signature not in (select signature from statewall.shared_catalog());
  insert into statewall.shared_functions
  select * from statewall.shared_catalog() where fingerprint is distinct from before -> signature
  on conflict (signature) do update set statement = excluded.statement, fingerprint = excluded.fingerprint;
$$;


--
-- Name: remember_unchanged(text, text, text, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.remember_unchanged(machine text, entity_id text, key text, request text, result jsonb) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  select statewall.remember(machine, entity_id, entity_id, key, request, result || '{"changed": false}')
$$;


--
-- Name: remove_machine(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.remove_machine(machine text) RETURNS void
    LANGUAGE sql
    AS $_$
  select statewall.lock_tables(statewall.definition_of($1) ->> 'table');
  select statewall.uninstall($1, o.kind, o.name) from statewall.objects o where o.machine = $1;
  delete from statewall.timers t where t.machine = $1;
  update statewall.machines m set removed_at = now() where m.name = $1;
$_$;


--
-- Name: repair_entity(jsonb, statewall.entity, text[], jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.repair_entity(definition jsonb, entity statewall.entity, fixes text[], request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  target constant text := case when entity.version is not null then coalesce(request ->> 'to',
    case when request -> 'restore' = 'true' then (entity.recorded).to_state else entity.state end) end;
  columns jsonb := coalesce(request -> 'set', '{}');
  action constant text := case
    when entity.version is null then 'record_deletion'
    when target is distinct from entity.state or columns <> '{}' then 'update'
    when fixes <> '{}' then 'settle'
    else 'none' end;
  problem text := case
    when not statewall.is_known(entity)
      or entity.version is null and not statewall.sees_every_row((definition ->> 'table')::regclass) then 'it was not found.'
    when entity.version is null then case when request ->> 'to' is not null or request -> 'restore' = 'true' or columns <> '{}'
      then 'its row is gone. Repair it with no change, which records its deletion. Then you can import it again.' end
    when 'duplicate_key' = any (fixes) then 'several rows have this key. Remove all but one first.'
    when definition #> array['states', target] is null
      then format('%s is no state. Name one with "to".', statewall.show_state(target)) end;
  intent constant statewall.intent := statewall.new_intent('repair', request -> 'actor', input => columns,
    context => jsonb_build_object('reason', request -> 'reason', 'fixes', fixes, 'previous',
      (select jsonb_object_agg(name, entity."row" ->> name) from jsonb_object_keys(columns) name)));
  written jsonb := entity."row";
  earlier_intent text;
  detail text;
  schema text;
  rule text;
begin
  if problem is null and action <> 'none' then
    begin
      perform statewall.record_repair(definition ->> 'name', entity, target, intent);
      if action = 'update' then
        if definition ->> 'touch' is not null then
          columns := jsonb_build_object(definition ->> 'touch', now()) || columns;
        end if;
        if target is distinct from entity.state then
          columns := columns || jsonb_build_object(definition ->> 'column', definition #> array['states', target, 'value']);
        end if;
        earlier_intent := statewall.announce(definition, intent);
        execute format('update %s as entity set %s where (%s) = (%s) returning to_jsonb(entity.*)', definition ->> 'table',
          (select string_agg(format('%I = %s', name, sql), ', ') from statewall.column_values(definition, columns)),
          statewall.columns_of(definition -> 'key'), statewall.key_values_sql(definition, '$2'))
        into strict written using columns, entity.id;
        perform statewall.withdraw(earlier_intent);
      end if;
    exception
      when no_data_found then
        problem := 'another trigger or a policy on the table skipped the update.';
      when data_exception or integrity_constraint_violation or sqlstate 'SW001' then
        get stacked diagnostics detail = pg_exception_detail, schema = schema_name, rule = constraint_name;
        problem := statewall.explain_error(definition,
          jsonb_populate_record(null::statewall.attempt, jsonb_build_object('machine', definition -> 'name')),
          sqlstate, sqlerrm, detail, schema, rule) ->> 'reason';
    end;
  end if;
  return jsonb_build_object(
    'id', entity.id, 'action', action, 'from', entity.state, 'to', target, 'recorded', (entity.recorded).to_state,
    'fixes', fixes, 'problems', array_remove(array[problem], null), 'columns', (
      select coalesce(jsonb_object_agg(name, jsonb_build_object('from', entity."row" ->> name, 'to', written ->> name)), '{}')
      from jsonb_object_keys(request -> 'set') name));
end $_$;


--
-- Name: replace_function(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.replace_function(machine text, name text, statement text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  begin
    execute statement;
    if (select count(*) from pg_proc where pronamespace = statewall.home() and proname = name) = 1 then
      return;
    end if;
  exception when invalid_function_definition then
    null; -- Its result has another type now.
  end;
  perform statewall.drop_object(machine, 'function', name);
  execute statement;
end $$;


--
-- Name: replay_page(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.replay_page(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  return (
    select coalesce(jsonb_agg(statewall.show_entry(entry) order by (entry).entity_id, (entry).seq), '[]') from (
      select h as entry from statewall.history h
      where h.machine = $1 and h.outcome = 'applied' and h.kind in ('creation', 'transition', 'deletion')
        and h.via not in ('repair', 'import', 'migration') and (h.at < (request ->> 'since')::timestamptz) is not true
        and (h.entity_id, h.seq) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,seq}', '0')::bigint)
      order by h.entity_id, h.seq limit (request ->> 'size')::integer) page);
end $_$;


--
-- Name: request_digest(statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.request_digest(attempt statewall.attempt) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select statewall.digest_of(attempt.event, attempt.actor, attempt.input, attempt.options -> 'defaulted')
$$;


--
-- Name: require_author(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.require_author(request jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if (request #>> '{actor,type}' <> '' and request #>> '{actor,id}' <> '' and request ->> 'reason' ~ '[^[:space:]]') is not true then
    raise invalid_parameter_value using message = 'This needs an actor, with a type and an id, and a reason.';
  end if;
end $$;


--
-- Name: require_current_rows(regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.require_current_rows(relation regclass) RETURNS void
    LANGUAGE sql
    AS $$
  select statewall.cannot_migrate(
    format('This change must see every row of %s, and a %s transaction may not.',
      relation, upper(current_setting('transaction_isolation'))),
    'Run it at READ COMMITTED.')
  where current_setting('transaction_isolation') in ('repeatable read', 'serializable')
$$;


--
-- Name: require_every_row(regclass, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.require_every_row(relation regclass, task text) RETURNS void
    LANGUAGE sql
    AS $$
  select statewall.cannot_migrate(
    format('Cannot %s: row-level security hides rows of %s from the role %I.', task, relation, current_user),
    format('Use a role with BYPASSRLS, or for the time being: create policy statewall_reads on %s for select to %I using (true)',
      relation, current_user))
  where not statewall.sees_every_row(relation)
$$;


--
-- Name: require_known_options(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.require_known_options(options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  documented constant text[] := '{input,actor,scope,idempotencyKey,expectedVersion,settings,context,lease,lockTimeout,preview}';
  internal constant text[] := '{approval,bodyMet,defaulted,eventVersion,inputTypes,invalid,invalidFields,invalidId,keepLockTimeout,logCopy,milliseconds,owner,pause,receipt,refusal,steps,timer,via,wrapped}';
  unknown constant jsonb := options - documented - internal;
begin
  if unknown <> '{}' then
    raise invalid_parameter_value using
      message = format('%s is not an option.', statewall.any_of(array(select jsonb_object_keys(unknown)))),
      hint = format('Use one of %s.', statewall.any_of(documented));
  end if;
end $$;


--
-- Name: require_privilege(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.require_privilege(task text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if not statewall.has_privilege(task) then
    raise insufficient_privilege using message = format('permission denied for function privileged_%s', task);
  end if;
end $$;


--
-- Name: require_recorded(boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.require_recorded(updated boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if not updated then
    raise integrity_constraint_violation using message = 'another trigger on the table skipped the update.';
  elsif current_setting('statewall_call.intent') <> '' then
    raise object_not_in_prerequisite_state using
      message = 'The transition was not recorded, because Statewall''s triggers did not fire.',
      hint = 'Run "statewall status", and check that session_replication_role is not "replica".';
  end if;
end $$;


--
-- Name: reset_timers(jsonb, statewall.history); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.reset_timers(definition jsonb, entry statewall.history) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
begin
  delete from statewall.timers t where t.machine = entry.machine and t.entity_id = entry.entity_id;
  insert into statewall.timers (machine, entity_id, after, state, event, due_at)
  select entry.machine, entry.entity_id, timer.after, entry.to_state, timer.event,
    statewall.clock() + timer.milliseconds * interval '1 millisecond'
  from jsonb_to_recordset(definition #> array['states', entry.to_state, 'timers'])
    as timer (after text, event text, milliseconds bigint)
  -- An open batch of the baseline may hold a timer that the delete could not see.
  on conflict on constraint timers_pkey do update
  set state = excluded.state, event = excluded.event, due_at = excluded.due_at;
end $$;


--
-- Name: restore_lock_timeout(statewall.attempt); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.restore_lock_timeout(attempt statewall.attempt) RETURNS text
    LANGUAGE sql
    AS $$
  select case when attempt.earlier_lock_timeout is not null and attempt.options -> 'keepLockTimeout' is null
    then set_config('lock_timeout', attempt.earlier_lock_timeout, true) end
$$;


--
-- Name: restore_registry(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.restore_registry() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  home constant regnamespace := statewall.home();
  rules regproc;
  definition jsonb;
begin
  insert into statewall.signing_key select gen_random_uuid()::text || gen_random_uuid()::text
  where not exists (select from statewall.signing_key);
  if not found then
    return;
  end if;
  for rules in select oid from pg_proc where pronamespace = home and proname ~ '_rules$' and pronargs = 0 loop
    execute format('select %s()', rules) into definition;
    perform statewall.add_definition(definition, '{}');
    insert into statewall.objects (machine, kind, name, statement, fingerprint)
    select definition ->> 'name', kind, name, statement, statewall.fingerprint(kind, name, to_regclass(definition ->> 'table'))
    from statewall.catalog_objects(definition);
  end loop;
  insert into statewall.client_roles
  select distinct pg_get_userbyid(granted.grantee) from pg_proc p, aclexplode(p.proacl) granted
  where p.oid = 'statewall.open_attempt'::regproc and granted.grantee not in (0, p.proowner)
    and exists (select from statewall.machines);
  perform statewall.remember_shared(null);
end $_$;


--
-- Name: retime_state(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.retime_state(definition jsonb, state text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
begin
  execute format($sql$
    with wanted as (
      select * from jsonb_to_recordset($3) as timer (after text, event text, milliseconds bigint)
    ), removed as (
      delete from statewall.timers t
      where t.machine = $1 and t.state = $2 and (t.after, t.event) not in (select after, event from wanted)
      returning t.entity_id, t.event, t.due_at
    ), fired as (
      select entity_id, event from removed group by 1, 2 having bool_or(due_at is null)
    )
    insert into statewall.timers (machine, entity_id, after, state, event, due_at)
    select $1, present.id, wanted.after, $2, wanted.event, case when fired.event is null then
      coalesce(statewall.entered_at($1, present.id), statewall.clock()) + wanted.milliseconds * interval '1 millisecond' end
    from (select %s, %s from %s as entity) as present (id, state) cross join wanted
    left join fired on fired.entity_id = present.id collate "C" and fired.event = wanted.event
    where present.state = $2 and present.id is not null
    on conflict do nothing$sql$, definition #>> '{sql,id}', definition #>> '{sql,state}', definition ->> 'table')
  using definition ->> 'name', state, definition #> array['states', state, 'timers'];
end $_$;


--
-- Name: rewrite_values(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.rewrite_values(definition jsonb, new_value text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  relation constant regclass := definition ->> 'table';
  stored constant text := format('entity.%I::text', definition ->> 'column');
  expected constant numeric := statewall.states_digest(definition, new_value);
begin
  if expected = statewall.states_digest(definition, stored) then
    return;
  end if;
  perform statewall.detach(definition ->> 'name');
  execute format('update %s as entity set %I = (%s)::%s where %3$s <> %5$s', relation, definition ->> 'column', new_value,
    (select format_type(atttypid, atttypmod) from pg_attribute
     where attrelid = relation and attname = definition ->> 'column'), stored);
  set constraints all immediate; -- A table with deferred triggers pending cannot be altered.
  if expected <> statewall.states_digest(definition, stored) then
    perform statewall.cannot_migrate(
      format('Another trigger on %s changed states while the machine %s moved its rows.', relation, definition -> 'name'),
      'Disable that trigger for this migration.');
  end if;
end $_$;


--
-- Name: route_of_call(jsonb, jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.route_of_call(routes jsonb, call jsonb, id text) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    AS $_$
  select case when call ->> 'id' <> id then null when routes -> 0 -> 'event' = call -> 'event' then routes -> 0
    else jsonb_path_query_first(routes, '$[*] ? (@.event == $event)', call) end
$_$;


--
-- Name: route_of_write(jsonb, jsonb, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.route_of_write(definition jsonb, routes jsonb, from_state text, to_state text) RETURNS jsonb
    LANGUAGE sql
    AS $$
  select case when routes -> 1 is null and case routes -> 0 ->> 'direct' when 'always' then true
    when 'judged' then current_setting(definition ->> 'judgedSetting')::jsonb -> (routes -> 0 ->> 'event') = routes -> 0 -> 'branch' end
  then routes -> 0 else statewall.judge_direct_write(definition, from_state, to_state) end
$$;


--
-- Name: row_apart_from(text, text, jsonb, boolean, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.row_apart_from(machine text, id text, written jsonb, locked boolean, options jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
declare
  definition constant jsonb := statewall.definition_of(machine);
  seen jsonb;
begin
  perform statewall.apply_options(options);
  execute format(
    'select jsonb_build_object(''version'', version, ''digest'', statewall.row_digest("row", $4)) '
    'from statewall.%I($1, $2, $3) where version is not null', definition #>> '{functions,find}')
  into seen using id, options -> 'scope', locked, array_remove(statewall.text_array(written) || (definition ->> 'touch'), null);
  return seen;
exception when lock_not_available then
  return null;
end $_$;


--
-- Name: row_digest(anyelement, text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.row_digest("row" anyelement, ignored text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    SET "TimeZone" TO 'UTC'
    SET extra_float_digits TO '1'
    SET "IntervalStyle" TO 'postgres'
    SET bytea_output TO 'hex'
    AS $$
declare
  columns constant jsonb := to_jsonb("row");
  unknown constant text := (select min(name) from unnest(ignored) name where columns -> name is null);
begin
  if unknown is not null then
    raise undefined_column using
      message = format('writes names %s, which is no column of %s.', to_jsonb(unknown), pg_typeof("row"));
  end if;
  return encode(sha256(convert_to((columns - ignored)::text, 'utf8')), 'base64');
end $$;


--
-- Name: row_json(anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.row_json("row" anyelement) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
  computed text;
  virtual jsonb := '{}';
begin
  if current_setting('server_version_num')::integer >= 180000 then
    select string_agg(format('(%s)::%s as %I', pg_get_expr(adbin, adrelid), format_type(atttypid, atttypmod), attname), ', ')
    into computed from pg_attribute join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    where attrelid = (select typrelid from pg_type where oid = pg_typeof("row")) and attgenerated = 'v';
  end if;
  if computed is not null then
    execute format('select to_jsonb(sw_row) from (select %s from (select ($1).*) entity) sw_row', computed) into virtual using "row";
  end if;
  return to_jsonb("row") || virtual;
end $_$;


--
-- Name: row_version(xid, tid, oid); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.row_version(writer xid, place tid, relation oid) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select 'v' || to_hex(hashtidextended(place, writer::text::bigint + (relation::bigint << 32)))
$$;


--
-- Name: row_violations(statewall.machines, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.row_violations(installed statewall.machines, selection text) RETURNS SETOF statewall.violation
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $_$
declare
  definition constant jsonb := installed.definition;
  graphs constant jsonb := (
    select jsonb_object_agg(d.definition ->> 'version',
      jsonb_build_object('initial', d.definition -> 'initial', 'edges', d.definition -> 'edges'))
    from statewall.versions_of(installed.name) d);
begin
  return query execute format($query$
    with checked as materialized (
      select %1$s as id, %2$s as state, (%3$s) is not null as has_key, count(*) over (partition by %3$s) as twins,
        (select %4$s from (select entity.*) as %5$s) as broken
      from %6$s as entity where %7$s
    ), judged as materialized (
      select checked.*, trace.flaw, trace.state as recorded, case
        when not has_key then 'null_key'
        when twins > 1 then 'duplicate_key'
        when checked.state is null then 'null_state'
        when checked.state <> all ($5) then 'unknown_state'
        when trace.kind = 'deletion' or trace.kind is null and $4 then 'no_history'
        when trace.kind is not null and trace.state is distinct from checked.state collate "default" then 'history_mismatch'
      end as rule
      from checked, statewall.trace($1, checked.id collate "C", $2, $3, $4) trace
    )
    select distinct coalesce(id, '') collate "default", found.rule, found.message collate "default"
    from judged, lateral (
      select rule, case rule
        when 'null_key' then 'its key is NULL.'
        when 'duplicate_key' then format('%%s rows have this key.', twins)
        when 'null_state' then 'its state is NULL.'
        when 'unknown_state' then format('it is %%s, which is no state.', statewall.show_state(state))
        when 'no_history' then format('it is %%s, but history does not say that it exists.', statewall.show_state(state))
        else format('it is %%s, but its history ends at %%s.', statewall.show_state(state), statewall.show_state(recorded))
      end where rule is not null
      union all
      select 'illegal_history', format('its history is no legal path: %%s.', flaw) where flaw is not null
      union all
      select broken[place], broken[place + 1] from generate_series(1, cardinality(broken), 2) place
    ) found (rule, message)
    where judged.rule is not null or flaw is not null or broken is not null $query$,
    definition #>> '{sql,id}', definition #>> '{sql,state}', statewall.columns_of(definition -> 'key'),
    statewall.broken_rules_sql(definition), definition ->> 'alias', definition ->> 'table', selection)
  using installed.name, installed.baseline_seq, graphs, statewall.baseline_complete(installed.name),
    statewall.in_order(definition -> 'states');
end $_$;


--
-- Name: rules_passed(jsonb, statewall.attempt, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.rules_passed(definition jsonb, attempt statewall.attempt, verdict jsonb) RETURNS text[]
    LANGUAGE plpgsql STABLE
    AS $$
declare
  event constant jsonb := definition #> array['events', attempt.event];
  code constant text := verdict ->> 'code';
  failed constant text[] := coalesce(statewall.text_array(verdict -> 'failed'), '{}');
  guards text[] := array(
    select substr(step, 7) from unnest(statewall.text_array(event -> 'steps')) step where starts_with(step, 'guard '));
  conditions text[];
begin
  if code not in ('precondition_failed', 'approval_required', 'approval_denied', 'constraint_violated')
    or verdict -> 'replayed' = 'true' or verdict -> 'changed' = 'false'
  then
    return '{}';
  end if;
  if code = 'precondition_failed' then
    guards := case when attempt.options -> 'refusal' is null then '{}'
      else guards[: coalesce(array_position(guards, failed[1]) - 1, cardinality(guards))] end;
  end if;
  with possible as (
    select branch from jsonb_array_elements(event -> 'branches') branch
    where statewall.has(branch -> 'from', attempt.state) and (branch -> 'to' = verdict -> 'to') is not false
  )
  select array_agg(name order by place) into conditions from (
    select rule ->> 'name' as name, min(place) as place
    from possible, jsonb_array_elements(branch -> 'when') with ordinality as listed (rule, place)
    group by 1 having count(*) >= (select count(*) from possible)) shared
  where name <> all (failed);
  return coalesce(conditions, '{}') || guards;
end $$;


--
-- Name: rules_to_validate(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.rules_to_validate() RETURNS TABLE(machine text, name text)
    LANGUAGE sql STABLE
    AS $$
  select o.machine, o.name from statewall.objects o
  join pg_constraint c on c.conrelid = statewall.table_of(o.machine) and c.conname = o.name
  where o.kind = 'constraint' and not c.convalidated order by o.machine, o.name
$$;


--
-- Name: runtime(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.runtime() RETURNS text
    LANGUAGE sql STABLE
    AS $$ select '03c187dc1ae4' $$;


--
-- Name: safe_wait(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.safe_wait() RETURNS interval
    LANGUAGE sql
    AS $$
  select least(timeout, (
    select min(waitstart + timeout - clock_timestamp()) from pg_locks where waitstart + timeout * 1.1 > clock_timestamp()
  )) - timeout / 10
  from cast(current_setting('deadlock_timeout') as interval) timeout
  where exists (
    select from pg_locks where pid = pg_backend_pid() and locktype = 'relation'
      and mode in ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'))
$$;


--
-- Name: scan_batch(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.scan_batch(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  size constant integer := coalesce(request ->> 'size', '5000');
  passes constant text[] := '{rows,null keys,history,unique}';
  pass constant text := coalesce(request #>> '{place,pass}', passes[1]);
  after constant text := request #>> '{place,after}';
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  keyless text;
  last text;
  rows bigint := 0;
  violations jsonb;
begin
  case pass
    when 'rows' then
      select * into last, rows, violations from statewall.scan_rows(installed, after, size);
    when 'null keys' then
      select string_agg(format('entity.%I is null', attname), ' or ') into keyless from pg_attribute
      where attrelid = (installed.definition ->> 'table')::regclass
        and statewall.has(installed.definition -> 'key', attname) and not attnotnull;
      violations := (select jsonb_agg(v) from statewall.row_violations(installed, coalesce(keyless, 'false')) v);
    when 'history' then
      select * into last, violations from statewall.scan_history(installed, after, size);
    when 'unique' then
      select jsonb_agg(page), case when count(*) >= size then max(page.id collate "C") end into violations, last from (
        select * from statewall.unique_violations(installed.definition) v where after is null or v.id collate "C" > after
        order by v.id collate "C" fetch first (size) rows with ties) page;
  end case;
  return jsonb_build_object(
    'violations', coalesce(violations, '[]'), 'rows', rows,
    'partial', not statewall.sees_every_row((installed.definition ->> 'table')::regclass),
    'next', case
      when last is not null then jsonb_build_object('pass', pass, 'after', last)
      when pass <> passes[cardinality(passes)] then jsonb_build_object('pass', passes[array_position(passes, pass) + 1])
    end);
end $$;


--
-- Name: scan_history(statewall.machines, text, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.scan_history(installed statewall.machines, after text, size integer, OUT last text, OUT violations jsonb) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
begin
  if not statewall.sees_every_row((installed.definition ->> 'table')::regclass) then
    return; -- It could find nothing, and would try the policy on every entry.
  end if;
  select h.entity_id into last from statewall.history h
  where h.machine = installed.name and h.entity_id > coalesce(after, '') order by h.entity_id offset size - 1 limit 1;
  violations := (
    select jsonb_agg(v) from statewall.missing_rows(installed, format('entity_id > %L', coalesce(after, ''))
      || coalesce(' and entity_id <= ' || quote_literal(last), '')) v);
end $$;


--
-- Name: scan_rows(statewall.machines, text, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.scan_rows(installed statewall.machines, after text, size integer, OUT last text, OUT rows bigint, OUT violations jsonb) RETURNS record
    LANGUAGE plpgsql
    AS $_$
declare
  definition constant jsonb := installed.definition;
  key constant text := statewall.columns_of(definition -> 'key');
  selection text := format('(%s) is not null', key);
begin
  if after is not null then
    selection := format('%s and (%s) > (%s)', selection, key, statewall.key_values_sql(definition, quote_literal(after)));
  end if;
  execute format('select %s from %s as entity where %s order by %s offset $1 - 1 limit 1',
    definition #>> '{sql,id}', definition ->> 'table', selection, key)
  into last using size;
  if last is not null then
    selection := format('%s and (%s) <= (%s)', selection, key, statewall.key_values_sql(definition, quote_literal(last)));
  end if;
  execute format('select count(*) from %s as entity where %s', definition ->> 'table', selection) into rows;
  violations := (select jsonb_agg(v) from statewall.row_violations(installed, selection) v);
end $_$;


--
-- Name: second_of_entry(timestamp with time zone, integer); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.second_of_entry(before timestamp with time zone, skipped integer) RETURNS timestamp with time zone
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $_$
  select date_trunc('second', h.at) from statewall.history h
  where h.kind <> 'baseline' and h.at < $1 order by h.at desc offset $2 limit 1
$_$;


--
-- Name: sees_every_row(regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.sees_every_row(relation regclass) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  select not row_security_active(relation) or coalesce(
    bool_or(polpermissive and shows_all) and bool_and(polpermissive or shows_all), false)
  from pg_policy, lateral (select pg_get_expr(polqual, polrelid) = 'true') policy (shows_all)
  where polrelid = relation and polcmd in ('r', '*')
    and exists (select from unnest(polroles) role where case role when 0 then true else pg_has_role(role, 'usage') end)
$$;


--
-- Name: settle_alert(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.settle_alert(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
begin
  perform statewall.require_privilege('record_scan');
  update statewall.findings f set alert_at = case when request -> 'given' = 'false' then clock_timestamp() end
  where (f.machine, f.entity_id, f.rule) = ($1, request ->> 'id', request ->> 'rule');
  return '{}';
end $_$;


--
-- Name: settle_messages(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.settle_messages(outcomes jsonb) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  tried record;
begin
  for tried in select * from jsonb_to_recordset(outcomes) as outcome (seq bigint, position integer, error text) loop
    if tried.error is null then
      update statewall.outbox o set delivered_at = statewall.clock(), retry_at = null
      where o.seq = tried.seq and o.position = tried.position;
    else
      update statewall.outbox o
      set failures = o.failures + 1, retry_at = statewall.next_try(o.failures + 1), last_error = tried.error
      where o.seq = tried.seq and o.position = tried.position;
    end if;
  end loop;
  if exists (select from statewall.outbox o where o.delivered_at is null and coalesce(o.retry_at, 'infinity') < 'infinity') then
    perform statewall.wake_entity(machine, entity_id) from (
      select distinct o.machine, o.entity_id from jsonb_to_recordset(outcomes) as outcome (seq bigint, position integer), lateral (
        select * from statewall.outbox o where o.seq = outcome.seq and o.position = outcome.position offset 0) o) entities;
  end if;
end $$;


--
-- Name: shared_functions; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.shared_functions (
    signature text NOT NULL,
    statement text NOT NULL,
    fingerprint jsonb NOT NULL
);


--
-- Name: shared_catalog(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.shared_catalog() RETURNS SETOF statewall.shared_functions
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $$
  select p.oid::regprocedure::text, pg_get_functiondef(p.oid), statewall.function_fingerprint(p.oid) from pg_proc p
  where p.pronamespace = statewall.home() and p.prokind in ('f', 'p')
    and p.proname not in (select o.name from statewall.objects o where o.kind = 'function')
$$;


--
-- Name: show_approval(statewall.approvals, text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.show_approval(request statewall.approvals, version text, current jsonb) RETURNS jsonb
    LANGUAGE sql
    AS $_$
  select jsonb_build_object(
    'id', request.id, 'status', statewall.approval_status(request, $2),
    'machine', request.machine, 'entityId', request.entity_id, 'event', request.event, 'state', request.state,
    'requestedBy', request.actor, 'role', request.role, 'input', request.input, 'redacted', request.redacted,
    'arguments', request.arguments, 'context', request.context, 'seen', request.seen, 'current', $3,
    'requestedAt', request.requested_at, 'expiresAt', request.expires_at,
    'decidedAt', request.decided_at, 'decidedBy', request.decided_by, 'reason', request.reason)
$_$;


--
-- Name: show_entry(statewall.history); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.show_entry(entry statewall.history) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select to_jsonb(entry) || jsonb_build_object('seq', entry.seq::text) where entry.seq is not null
$$;


--
-- Name: show_findings(statewall.row_finding[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.show_findings(findings statewall.row_finding[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select string_agg(format(E'\n  %s, %s (%s%s): %s', rule, case rows when 1 then '1 row' else rows || ' rows' end,
    array_to_string(ids, ', ', 'NULL'), case when rows > cardinality(ids) then ', ...' end, reason), '')
  from unnest(findings)
$$;


--
-- Name: show_state(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.show_state(state text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select coalesce(to_jsonb(state)::text, 'NULL')
$$;


--
-- Name: sign(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.sign(entry text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select encode(sha256(convert_to(key, 'utf8') || sha256(convert_to(key || entry, 'utf8'))), 'hex')
  from statewall.signing_key limit 1
$$;


--
-- Name: signals(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.signals() RETURNS TABLE(machine text, signals jsonb)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  present constant timestamptz := statewall.clock();
  latest_retry constant timestamptz := statewall.next_try(1000);
begin
  return query
  select m.name, jsonb_build_object(
    'illegal_transition_attempt_count', counted.illegal_calls + counted.observed + refused.writes,
    'invariant_violation_scan_hits', scan.hits,
    'write_path_bypass_rate', coalesce(counted.recent_bypasses::float8 / nullif(counted.recent, 0), 0),
    'refused_write_count', refused.writes,
    'transition_count', counted.transitions,
    'bypass_count', counted.bypasses,
    'scan_age_seconds', extract(epoch from clock_timestamp() - scan.finished_at),
    'quarantined_entities', (select count(*) from statewall.quarantine q where q.machine = m.name),
    'outbox_lag_seconds', coalesce((
      select extract(epoch from present - (oldest.payload ->> 'at')::timestamptz) from statewall.outbox oldest
      where oldest.seq = ( -- With a bare seq, the planner would walk the primary key past every delivered message.
        select min(o.seq + 0) from statewall.outbox o where o.machine = m.name and o.delivered_at is null)
      limit 1), 0),
    'overdue_timers', (
      select count(*) from statewall.timers t where t.machine = m.name and t.due_at < present - interval '1 minute'
        and coalesce(t.retry_at, t.due_at) <= latest_retry), -- It is implied, and lets an index skip the timers to come.
    'waiting_approvals', (
      select count(*) from statewall.approvals a where a.machine = m.name and a.status = 'waiting' and a.expires_at > present))
  from statewall.machines m
  left join statewall.scans scan on scan.machine = m.name
  cross join lateral (
    select coalesce(pg_sequence_last_value(statewall.refusal_sequence(m.name)::regclass), 0) where m.removed_at is null
  ) refused (writes)
  cross join lateral (
    select coalesce(sum(amount) filter (where counter = 'illegal calls'), 0) as illegal_calls,
      coalesce(sum(amount) filter (where counter = 'observed violations'), 0) as observed,
      coalesce(sum(amount) filter (where counter in ('calls', 'bypasses')), 0) as transitions,
      coalesce(sum(amount) filter (where counter = 'bypasses'), 0) as bypasses,
      sum(amount) filter (where counter in ('calls', 'bypasses') and at > now() - interval '1 hour') as recent,
      sum(amount) filter (where counter = 'bypasses' and at > now() - interval '1 hour') as recent_bypasses
    from statewall.tallies t where t.machine = m.name
  ) counted
  order by m.name;
  if (select count(*) from statewall.tallies) > 4096 then
    perform statewall.fold_tallies();
  end if;
end $$;


--
-- Name: sources(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.sources(definition jsonb, branches jsonb) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
begin
  if branches -> 1 is null and branches #> '{0,from,1}' is null then
    return array[branches #>> '{0,from,0}'];
  end if;
  return array(
    select name from jsonb_array_elements_text(jsonb_path_query_array(branches, '$[*].from[*]')) name
    group by name order by definition #> array['states', name, 'position']);
end $_$;


--
-- Name: standing_request(statewall.attempt, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.standing_request(attempt statewall.attempt, drafted boolean) RETURNS statewall.approvals
    LANGUAGE sql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
  select a.* from statewall.approvals a
  where (a.machine, a.entity_id, a.version) = (attempt.machine, attempt.id, attempt.version)
    and a.request = statewall.request_digest(attempt) and a.wrapped is not distinct from attempt.options ->> 'wrapped'
    and case when drafted then a.status = 'waiting' and not isfinite(a.expires_at)
      else statewall.approval_status(a, attempt.version) in ('waiting', 'granted', 'denied') end
  order by a.requested_at desc limit 1
$$;


--
-- Name: start_baseline(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.start_baseline(machine text) RETURNS void
    LANGUAGE sql
    AS $_$
  with outdated as (
    delete from statewall.baselines b using statewall.machines m
    where b.machine = $1 and m.name = $1 and b.seq <> m.baseline_seq
    returning b.machine
  )
  delete from statewall.timers t where t.machine = $1 and exists (select from outdated);

  insert into statewall.baselines (machine, seq, completed_at)
  select m.name, m.baseline_seq, case when statewall.is_unused((m.definition ->> 'table')::regclass) then clock_timestamp() end
  from statewall.machines m where m.name = $1
  on conflict do nothing;
$_$;


--
-- Name: state_entries(text, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.state_entries(machine text, since bigint) RETURNS SETOF statewall.history
    LANGUAGE sql STABLE
    AS $_$
  select * from statewall.history h
  where h.machine = $1 and h.seq >= $2 and h.outcome = 'applied' and h.kind not in ('quarantine', 'release')
$_$;


--
-- Name: state_moves(jsonb, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.state_moves(earlier jsonb, definition jsonb, moved jsonb) RETURNS statewall.state_move[]
    LANGUAGE sql IMMUTABLE
    AS $$
  select array(
    select row(state.key, state.value ->> 'value', goal, definition #>> array['states', goal, 'value'])::statewall.state_move
    from jsonb_each(earlier -> 'states') state,
      coalesce(case when definition #> array['states', state.key] is not null then state.key end, moved ->> state.key) goal
    where (goal, definition #>> array['states', goal, 'value']) is distinct from (state.key, state.value ->> 'value'))
$$;


--
-- Name: states_digest(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.states_digest(definition jsonb, state_sql text) RETURNS numeric
    LANGUAGE plpgsql
    AS $$
declare
  digest numeric;
begin
  execute format('select coalesce(sum(hashtextextended(jsonb_build_array(%s, %s)::text, 0)), 0) from %s as entity',
    definition #>> '{sql,id}', state_sql, definition ->> 'table')
  into digest;
  return digest;
end $$;


--
-- Name: statuses(jsonb, statewall.attempt, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.statuses(definition jsonb, attempt statewall.attempt, "row" anyelement) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  closed constant jsonb := statewall.check_closed(attempt);
  exits constant jsonb := (select jsonb_object_agg(event, verdict) from statewall.exits(definition, attempt, "row", closed));
begin
  return (
    select coalesce(jsonb_object_agg(event, case when verdict is null or verdict ? 'code'
      then jsonb_build_object('open', false, 'code', coalesce(verdict -> 'code', '"illegal_transition"'),
        'failed', coalesce(verdict -> 'failed', '[]'), 'message', statewall.cannot(event, attempt.machine, attempt.id, reason))
      else jsonb_build_object('open', true, 'to', verdict -> 'to', 'needsApproval', verdict -> 'needsApproval') end), '{}')
    from (
      select event, verdict, coalesce(verdict ->> 'reason',
        statewall.wrong_state(event, attempt.state, sources)) as reason
      from (
        select event, statewall.sources(definition, rules -> 'branches') as sources,
          coalesce(exits -> event, case when rules ? 'actors' then statewall.check_actor(rules -> 'actors', attempt.actor) end, closed) as verdict
        from jsonb_each(definition -> 'events') as declared (event, rules) offset 0) judged offset 0) worded);
end $$;


--
-- Name: store_lease(statewall.leases, text, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.store_lease(seen statewall.leases, new_owner text, milliseconds bigint) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  stored statewall.leases := statewall.lease_of(seen.machine, seen.entity_id);
begin
  if (stored.handle = seen.handle) is not true then
    raise insufficient_privilege using message = 'A lease takes the right to read its row.';
  elsif milliseconds is null then
    delete from statewall.leases l where l.machine = seen.machine and l.entity_id = seen.entity_id;
    return '{"ok": true}';
  end if;
  update statewall.leases l set
    owner = coalesce(new_owner, l.owner),
    token = case when new_owner is null then l.token else nextval('statewall.lease_tokens') end,
    expires_at = statewall.clock() + milliseconds * interval '1 millisecond',
    handle = default
  where l.machine = seen.machine and l.entity_id = seen.entity_id returning * into stored;
  return jsonb_build_object(
    'ok', true, 'owner', stored.owner, 'token', stored.token::text, 'expiresAt', stored.expires_at);
end $$;


--
-- Name: stored_result(text, text, text, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.stored_result(from_state text, to_state text, version text, "row" anyelement) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select jsonb_set(jsonb_object('{from,to,version}', array[from_state, to_state, version]), '{row}', to_jsonb("row"))
$$;


--
-- Name: stored_row(anyelement, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.stored_row(INOUT present anyelement, stored jsonb) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  part pg_catalog.record;
begin
  if present is null then -- With no row to start from, a domain would refuse the NULL of a new column.
    execute 'select ($1).*' into present using present;
  end if;
  begin
    present := jsonb_populate_record(present, stored);
  exception when data_exception or integrity_constraint_violation then
    for part in select * from jsonb_each(stored) loop
      begin
        present := jsonb_populate_record(present, jsonb_build_object(part.key, part.value));
      exception when data_exception or integrity_constraint_violation then
        null;
      end;
    end loop;
  end;
  present := jsonb_populate_record(present,
    (select jsonb_object_agg(key, value) from jsonb_each(statewall.row_json(present)) where to_jsonb(present) -> key <> value));
end $_$;


--
-- Name: stray_moves(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.stray_moves(definition jsonb) RETURNS statewall.state_move[]
    LANGUAGE sql STABLE
    AS $$
  select array(
    select row(was, stored, becomes, stored)::statewall.state_move
    from (select statewall.installed_definition(definition ->> 'name')) installed (earlier), lateral (
      select unnest(array[key, value ->> 'value']) from jsonb_each(definition -> 'states') where earlier is not null
      union select jsonb_object_keys(earlier -> 'states')
      except select value ->> 'value' from jsonb_each(earlier -> 'states')
    ) strays (stored), statewall.read_value(earlier, stored) was, statewall.read_value(definition, stored) becomes
    where was <> becomes)
$$;


--
-- Name: success(boolean, text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.success(changed boolean, from_state text, to_state text, version text) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select jsonb_object('{from,to,version}', array[from_state, to_state, version]) || case when changed
    then jsonb '{"ok": true, "changed": true, "replayed": false}' else '{"ok": true, "changed": false, "replayed": false}' end
$$;


--
-- Name: suspect_inputs(jsonb, statewall.attempt, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.suspect_inputs(definition jsonb, attempt statewall.attempt, code text) RETURNS text[]
    LANGUAGE sql STABLE
    AS $$
  with event as (
    select definition #> array['events', attempt.event] as rules
  ), uses as (
    select field ->> 'name' as name, part ->> 'column' as "column",
      strpos(part ->> 'sql', format('sw_input ->> %L', field ->> 'name')) > 0 as computed,
      strpos(part ->> 'sql', format('sw_input -> %L', field ->> 'name')) > 0 as whole
    from event, jsonb_array_elements(rules -> 'input') field, jsonb_array_elements(rules -> 'branches') branch,
      jsonb_array_elements((branch -> 'set') || (branch -> 'when') || coalesce(rules #> '{approval,when}', '[]')) part
    where statewall.has(branch -> 'from', attempt.state) and attempt.input -> (field ->> 'name') <> 'null'
  )
  select coalesce(
    (select array_agg(distinct name) from uses where case when whole and not computed and "column" is not null
      then statewall.misfit(to_regclass(definition ->> 'table'), "column", attempt.input -> name) = code end),
    (select array_agg(distinct name) from uses where computed),
    '{}')
$$;


--
-- Name: table_of(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.table_of(machine text) RETURNS regclass
    LANGUAGE sql STABLE
    AS $$
  select to_regclass(statewall.definition_of(machine) ->> 'table')
$$;


--
-- Name: timers; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.timers (
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    after text NOT NULL,
    state text NOT NULL,
    event text NOT NULL,
    due_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    retry_at timestamp with time zone,
    last_error text
);


--
-- Name: take_timer(text, text, jsonb, timestamp with time zone); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.take_timer(machine text, entity_id text, events jsonb, until timestamp with time zone) RETURNS statewall.timers
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  timer statewall.timers;
begin
  select * into timer
  from (select * from statewall.timers t where t.machine = $1 and t.entity_id = $2 offset 0 for update) own
  where own.due_at is not null and coalesce(own.retry_at, own.due_at) <= until and statewall.has(events, own.event)
  order by own.due_at limit 1;
  update statewall.timers t set due_at = null where t.machine = $1 and t.entity_id = $2 and t.after = timer.after;
  return timer;
end $_$;


--
-- Name: tally(text, text, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.tally(machine text, counter text, seq bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into statewall.tallies values (machine, counter, clock_timestamp(), 1);
  if seq % 4093 = 0 then -- A prime, since keys and receipts draw from the sequence too.
    perform statewall.fold_tallies();
  end if;
end $$;


--
-- Name: text_array(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.text_array(list jsonb) RETURNS text[]
    LANGUAGE sql IMMUTABLE STRICT
    AS $$
  select case when jsonb_typeof(list) = 'array' then array(select jsonb_array_elements_text(list)) end
$$;


--
-- Name: tool_standing(text, text, jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.tool_standing(machine text, id text, events jsonb, options jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  definition constant jsonb := statewall.definition_of(machine);
  stored record;
begin
  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
  stored := statewall.find_entity(machine, id, options -> 'scope');
  return (
    select jsonb_object_agg(name, statewall.transition_pending(definition, stored.id, name) || jsonb_build_object(
      'denials', array(
        select jsonb_build_object('approvalId', a.id, 'arguments', coalesce(a.arguments, a.input), 'reason', a.reason)
        from statewall.approvals a
        where (a.machine, a.entity_id, a.event, a.version, a.status) = ($1, stored.id, name, stored.version, 'denied')
          and a.actor = options -> 'actor'
        order by a.requested_at)))
    from jsonb_array_elements_text(events) name where stored.version is not null);
end $_$;


--
-- Name: touch_lease(text, text, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.touch_lease(machine text, entity_id text, keep boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  insert into statewall.leases values ($1, $2) on conflict do nothing;
  if found and not keep then
    delete from statewall.leases l where l.machine = $1 and l.entity_id = $2;
  end if;
end $_$;


--
-- Name: trace(text, text, bigint, jsonb, boolean); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.trace(machine text, entity_id text, since bigint, graphs jsonb, baselined boolean) RETURNS TABLE(kind text, state text, flaw text)
    LANGUAGE sql STABLE
    AS $_$
  select min(kind) filter (where is_last), min(to_state) filter (where is_last),
    case when max(seq) filter (where flaw is not null) >= coalesce(max(seq) filter (where settles), 0)
      then (array_agg(format('entry %s %s', seq, flaw) order by seq desc) filter (where flaw is not null))[1] end
  from (
    select h.seq, h.kind, h.to_state, lead(h.seq) over path is null as is_last,
      h.kind = 'deletion' or h.via = 'repair' as settles,
      case
        when h.kind in ('deletion', 'baseline') then null
        when h.violation and (h.code = 'illegal_transition' and statewall.is_excused(h)) is not true
          then format('is an illegal write that was let through (%s)', rtrim(h.message, '.'))
        when h.via = 'repair' then null
        when h.kind = 'creation' then case
          when lag(h.kind) over path <> 'deletion' then 'creates it again, with no deletion before'
          when is_illegal then format('creates it as %s, which was no initial state', statewall.show_state(h.to_state)) end
        when lag(h.kind) over path is null and not baselined then null
        when coalesce(lag(h.kind) over path, 'deletion') = 'deletion' then 'changes a row whose creation is not recorded'
        when lag(h.to_state) over path is distinct from h.from_state then format(
          'starts from %s, but the entry before it ends at %s',
          statewall.show_state(h.from_state), statewall.show_state(lag(h.to_state) over path))
        when is_illegal then format('goes from %s to %s, where no event led',
          statewall.show_state(h.from_state), statewall.show_state(h.to_state))
      end as flaw
    from statewall.state_entries($1, $3) h, lateral (
      select not h.violation and h.via not in ('import', 'migration')
        and statewall.judge_past_write(graphs -> h.definition_version, h.kind, h.from_state, h.to_state, h.event) = 'illegal_transition'
    ) judged (is_illegal)
    where h.entity_id = $2
    window path as (order by h.seq)
  ) judged
$_$;


--
-- Name: transition_pending(jsonb, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.transition_pending(definition jsonb, entity text, event text) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  branches constant jsonb := definition #> array['events', event, 'branches'];
  -- The entry after which the event became due: its last success, the entity's creation, or an arrival by
  -- other means where the event leads, as when a person marked an invoice paid.
  since constant statewall.history := (
    select h from statewall.history h
    where h.machine = definition ->> 'name' and h.entity_id = entity and h.outcome = 'applied'
      and (h.event = $3 or h.kind = 'creation' or branches @> jsonb_build_array(jsonb_build_object('to', h.to_state))
        and not branches @> jsonb_build_array(jsonb_build_object('from', array[h.to_state])))
    order by h.seq desc limit 1);
  key constant text := encode(sha256(convert_to(jsonb_build_array(
    definition -> 'name', entity, event, since.seq, (extract(epoch from since.at) * 1000)::bigint)::text, 'utf8')), 'hex');
begin
  -- 160 bits, since some providers take no more than 45 characters.
  return jsonb_build_object('providerKey', left(key, 40), 'unrecorded', exists (
    select from statewall.receipts r
    where r.machine = definition ->> 'name' and r.entity_id = entity and r.seq > coalesce(since.seq, 0)
      and r.receipt @> jsonb_build_object('providerKey', left(key, 40), 'bodySucceeded', true)));
end $_$;


--
-- Name: try_lock_entity(jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.try_lock_entity(definition jsonb, id text, OUT outcome text, OUT state text) RETURNS record
    LANGUAGE plpgsql
    AS $_$
declare
  same_key constant text := (
    select string_agg(format('entity.%1$I = (seen."row").%1$I', name), ' and ')
    from jsonb_array_elements_text(definition -> 'key') name);
  locked record;
begin
  execute format(
    'select seen.id, taken.* from statewall.%I($1) seen left join lateral ('
    'select true as is_taken, %s as state from %s as entity where %s for no key update skip locked) taken on true',
    definition #>> '{functions,find}', definition #>> '{sql,state}', definition ->> 'table', same_key)
  into locked using id;
  state := locked.state;
  outcome := case
    when locked.is_taken then 'locked'
    when locked.id is not null then 'busy'
    when row_security_active(definition ->> 'table') then 'hidden'
    else 'gone' end;
end $_$;


--
-- Name: twin_rows(text, jsonb, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.twin_rows(source text, columns jsonb, condition text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
  select format(
    'select * from (select *, count(*) over (partition by %1$s) as sw_twins from (%2$s) as entity '
    'where num_nulls(%1$s) = 0 and (%3$s)) counted where sw_twins > 1', statewall.columns_of(columns), source, condition)
$_$;


--
-- Name: undo_migration(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.undo_migration(name text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
begin
  if name is distinct from statewall.latest_migration() then
    perform statewall.cannot_migrate(format('Migration %s is not the latest that is applied.', name),
      'Undo the migrations in reverse order.');
  end if;
  delete from statewall.migrations m where m.name = $1;
end $_$;


--
-- Name: unfit_tables(); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.unfit_tables() RETURNS TABLE(machine text, relation text, problem text, fix text)
    LANGUAGE plpgsql
    SET client_min_messages TO 'error'
    AS $$
declare
  installed statewall.machines;
begin
  for installed in
    select m.* from statewall.machines m join pg_class c on c.oid = statewall.table_of(m.name)
    where m.removed_at is null and pg_has_role(c.relowner, 'usage') order by m.name
  loop
    begin
      perform statewall.verify_machine(installed.definition);
    exception when sqlstate 'SW002' then
      get stacked diagnostics problem = message_text, fix = pg_exception_hint;
      machine := installed.name;
      relation := installed.definition ->> 'table';
      return next;
    end;
  end loop;
end $$;


--
-- Name: uninstall(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.uninstall(machine text, kind text, name text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
begin
  perform statewall.drop_object(machine, kind, name);
  delete from statewall.objects o where (o.machine, o.kind, o.name) = ($1, $2, $3);
end $_$;


--
-- Name: unique_violations(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.unique_violations(definition jsonb) RETURNS SETOF statewall.violation
    LANGUAGE plpgsql
    AS $_$
declare
  rule jsonb;
begin
  for rule in
    select value from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'index' and not exists (
      select from pg_index i join pg_class c on c.oid = i.indexrelid
      where i.indrelid = (definition ->> 'table')::regclass and c.relname = key and i.indisvalid and i.indisunique)
  loop
    return query execute format('select distinct coalesce(%s, '''') collate "default", $1, $2 from (%s) as entity',
      definition #>> '{sql,id}', statewall.twin_rows(format('select %s from %s as entity',
        statewall.columns_of(definition -> 'columns'), definition ->> 'table'), rule -> 'columns', rule ->> 'sql'))
    using rule ->> 'rule', rule ->> 'reason';
  end loop;
end $_$;


--
-- Name: use_up(statewall.intent); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.use_up(intent statewall.intent) RETURNS text
    LANGUAGE sql
    AS $$
  select case when intent.id is not null then set_config('statewall_call.intent', '', true) end
$$;


--
-- Name: validate_rule(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.validate_rule(machine text, name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  definition constant jsonb := statewall.definition_of(machine);
begin
  execute format('alter table %s validate constraint %I', definition ->> 'table', name);
exception when check_violation then
  perform statewall.cannot_migrate(
    format('Rows of %s were written just before a rule of the machine %s took hold, and break it:%s',
      statewall.table_of(machine), to_jsonb(machine),
      statewall.show_findings(array(select finding from statewall.find_rows(definition, array[name]) finding))),
    'The migration is applied, and the rule holds for new writes. Correct these rows, and run "statewall baseline".');
end $$;


--
-- Name: verdict(text, boolean, text, text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verdict(code text, retryable boolean, reason text, failed text[] DEFAULT '{}'::text[]) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select jsonb_build_object('code', code, 'retryable', retryable, 'reason', reason, 'failed', failed)
$$;


--
-- Name: verify_columns(jsonb, regclass); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verify_columns(definition jsonb, relation regclass) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  machine constant text := to_jsonb(definition ->> 'name');
  missing constant text[] := array(
    select name from jsonb_array_elements_text(definition -> 'columns') name where not statewall.has_column(relation, name));
  col record;
begin
  if missing <> '{}' then
    perform statewall.cannot_migrate(
      format('Table %s has no column %s, which the machine %s uses.', relation, statewall.any_of(missing), machine),
      'Add the column first, or correct the definition and generate the migration again.');
  end if;

  for col in
    select a.attname, format_type(a.atttypid, a.atttypmod) as type, base.oid as base, base.typcategory, a.attgenerated
    from pg_attribute a
    join pg_type t on t.oid = a.atttypid
    join pg_type base on base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    where a.attrelid = relation and a.attnum > 0
  loop
    -- History is keyed by the key's text, which for these types depends on session settings.
    if statewall.has(definition -> 'key', col.attname)
      and (col.typcategory in ('D', 'T') or col.base = any ('{float4,float8,money,bytea}'::regtype[]))
    then
      perform statewall.cannot_migrate(
        format('The key column %s of the machine %s has the type %s.', to_jsonb(col.attname), machine, col.type),
        'Use integer, uuid or text columns as the key. It need not be the primary key.');
    end if;
    if col.attgenerated = 'v' and statewall.has((definition -> 'key') || (definition -> 'column'), col.attname) then
      perform statewall.cannot_migrate(
        format('The column %s of the machine %s is virtual, so triggers cannot see it.', to_jsonb(col.attname), machine),
        'Use plain or STORED columns as the key, and a plain one for the state.');
    end if;
    if col.attname = definition ->> 'column' then
      perform statewall.verify_values(definition, col.type, col.base);
    end if;
  end loop;
end $$;


--
-- Name: verify_expressions(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verify_expressions(definition jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  machine constant text := definition -> 'name';
  inputs constant text := '(select null::jsonb as sw_input, null::jsonb as sw_actor) as sw_call';
  part jsonb;
begin
  for part in
    select jsonb_path_query(definition, path) from unnest(array[
      '$.events.*.branches[*].when[*]', '$.events.*.approval.when', '$.invariants[*]']::jsonpath[]) path
  loop
    perform statewall.verify_statement(format('The condition %s of the machine %s', part -> 'name', machine),
      format('select (%s) is true from (select * from %s) as %s, %s',
        part ->> 'sql', definition ->> 'table', definition ->> 'alias', inputs));
  end loop;
  for part in select jsonb_path_query(definition, '$.events.*.branches[*].set[*]') loop
    perform statewall.verify_statement(format('The value that the machine %s sets in %s', machine, part -> 'column'),
      format('update %s as %s set %I = %s from %s',
        definition ->> 'table', definition ->> 'alias', part ->> 'column', part ->> 'sql', inputs));
  end loop;
end $_$;


--
-- Name: verify_machine(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verify_machine(definition jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  machine constant text := to_jsonb(definition ->> 'name');
  relation constant regclass := to_regclass(definition ->> 'table');
  rule jsonb;
begin
  if relation is null then
    perform statewall.cannot_migrate(
      format('Table %s of the machine %s does not exist.', definition ->> 'table', machine),
      'Create the table first, or correct "table" in the definition and generate the migration again.');
  end if;
  if not statewall.is_partitioned(relation) and exists (
    select from pg_class c
    where c.oid = relation and (c.relkind <> 'r' or exists (select from pg_inherits where inhparent = relation))
  ) then
    perform statewall.cannot_migrate(
      format('%s is a view, a foreign table or a parent of inheriting tables, so triggers cannot guard it.', relation),
      'Name the plain or partitioned table that holds the rows.');
  end if;
  perform statewall.verify_columns(definition, relation);
  perform statewall.verify_expressions(definition);

  for rule in select value from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'index' loop
    if exists (
      select from pg_partition_tree(relation) tree
      join pg_partitioned_table p on p.partrelid = tree.relid
      cross join unnest(p.partattrs) attribute
      left join pg_attribute a on a.attrelid = tree.relid and a.attnum = attribute
      where not statewall.has(rule -> 'columns', a.attname)
    ) then
      perform statewall.cannot_migrate(
        format('The unique rule %s is an index, so on the partitioned table %s it needs the partition key.',
          rule -> 'rule', relation),
        'Add the partition key to its columns, or make it an invariant.');
    end if;
  end loop;

  if not exists (
    select from pg_index i
    where i.indrelid = relation and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null
      and definition -> 'key' @> (
        select jsonb_agg(attname) from pg_attribute
        where attrelid = relation and attnum = any (i.indkey[0:i.indnkeyatts - 1]))
  ) then
    raise warning 'The key of the machine % has no unique index of its own. Keep it unique, and indexed.', machine;
  end if;
end $$;


--
-- Name: verify_same_entities(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verify_same_entities(earlier jsonb, definition jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  machine constant text := definition ->> 'name';
  relation constant regclass := definition ->> 'table';
  earlier_relation constant regclass := statewall.table_of(machine);
  fix constant text := 'Give the machine a new name. The history under the old name stays.';
begin
  if earlier_relation <> relation and statewall.is_guarded(machine, earlier_relation) then
    perform statewall.cannot_migrate(format('The machine %s cannot move to %s: its history is about the rows of %s.',
      to_jsonb(machine), relation, earlier_relation), fix);
  end if;
  if exists (
    select from unnest(statewall.text_array(earlier -> 'key'), statewall.text_array(definition -> 'key')) key (was, becomes)
    where was <> becomes and statewall.has_column(relation, was)
  ) then
    perform statewall.cannot_migrate(format('The machine %s cannot take the key %s: its history knows rows by %s.',
      to_jsonb(machine), definition -> 'key', earlier -> 'key'), fix);
  end if;
end $$;


--
-- Name: verify_statement(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verify_statement(rule text, statement text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  execute 'explain ' || statement;
exception when syntax_error_or_access_rule_violation or data_exception or feature_not_supported then
  perform statewall.cannot_migrate(
    format('%s does not fit the database: %s.', rule, sqlerrm),
    'Change the tables first, or correct the definition and generate the migration again.');
end $$;


--
-- Name: verify_values(jsonb, text, regtype); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.verify_values(definition jsonb, type text, base regtype) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  stored text;
  fits boolean;
begin
  for stored in select state.value ->> 'value' from jsonb_each(definition -> 'states') state loop
    begin
      -- A label added in this transaction cannot be cast yet.
      fits := exists (select from pg_enum where enumtypid = base and enumlabel = stored);
      if not fits then
        execute format('select $1::%s::text = $1', type) into fits using stored;
      end if;
    exception when data_exception or check_violation then
      fits := false;
    end;
    if not fits then
      perform statewall.cannot_migrate(
        format('Column %s of %s has the type %s, which cannot store %s.',
          to_jsonb(definition ->> 'column'), definition ->> 'table', type, to_jsonb(stored)),
        'Change the column''s type first, or give the state a value that it can store.');
    end if;
  end loop;
end $_$;


--
-- Name: definitions; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.definitions (
    machine text NOT NULL,
    seq bigint DEFAULT nextval('statewall.history_seq'::regclass) NOT NULL,
    definition jsonb NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    names_now jsonb DEFAULT '{}'::jsonb NOT NULL
);


--
-- Name: versions_of(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.versions_of(machine text) RETURNS SETOF statewall.definitions
    LANGUAGE sql STABLE
    AS $_$
  select distinct on (d.definition ->> 'version') * from statewall.definitions d
  where d.machine = $1 order by d.definition ->> 'version', d.seq
$_$;


--
-- Name: via_of(jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.via_of(options jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  select case options ->> 'via' when 'tool' then 'tool' when 'timer' then 'timer' else 'call' end
$$;


--
-- Name: view_activity(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_activity(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
declare
  machines constant text[] := statewall.text_array(request -> 'machines');
  before constant timestamptz := coalesce(request #>> '{after,at}', 'infinity');
  reach constant integer := request ->> 'reach';
  earliest constant timestamptz := statewall.horizon(before, reach);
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
        where h.kind <> 'baseline' and h.at between coalesce(earliest, '-infinity') and before
          and (h.at < before or h.seq < (request #>> '{after,seq}')::bigint)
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
  return jsonb_build_object('entries', entries, 'next', case
    when seen.place = reach then next when earliest is not null then jsonb_build_object('at', earliest, 'seq', '0') end);
end $$;


--
-- Name: view_counts(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_counts(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $_$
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
end $_$;


--
-- Name: view_entity(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_entity(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $_$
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
end $_$;


--
-- Name: view_findings(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_findings(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $_$
declare
  installed constant statewall.machines := statewall.hold_machine(machine, request);
begin
  return to_jsonb(array(
    select jsonb_build_object('id', (page.f).entity_id, 'rule', (page.f).rule, 'message', (page.f).message,
      'at', (page.f).seen_at, 'cause', (page.f).rule, 'write', statewall.write_behind(installed, page.f))
    from (
      select f from statewall.findings f where f.machine = $1
        and (f.entity_id, f.rule) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,rule}', ''))
      order by f.entity_id, f.rule limit (request ->> 'limit')::integer) page));
end $_$;


--
-- Name: view_outlook(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_outlook(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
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
end $_$;


--
-- Name: view_quarantine(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_quarantine(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $_$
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
end $_$;


--
-- Name: view_timeline(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_timeline(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $_$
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
end $_$;


--
-- Name: view_traffic(text, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.view_traffic(machine text, request jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  reach constant integer := request ->> 'reach';
  yesterday constant timestamptz := now() - interval '24 hours';
  earliest constant timestamptz := greatest(yesterday, statewall.horizon('infinity', reach));
begin
  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');
  return (
    with grouped as (
      select wanted, from_state, to_state, event, count(*), count(*) filter (where via = 'direct') as bypasses, min(at) as at
      from (
        select h.machine = $1 and h.kind = 'transition' and h.outcome = 'applied' as wanted,
          h.from_state, h.to_state, h.event, h.via, h.at
        from statewall.history h where h.kind <> 'baseline' and h.at >= earliest order by h.at desc limit reach) latest
      group by 1, 2, 3, 4)
    select jsonb_build_object(
      'since', case when sum(count) = reach then min(at) else nullif(earliest, yesterday) end,
      'edges', coalesce(jsonb_agg(jsonb_build_object(
        'from', from_state, 'to', to_state, 'event', event, 'count', count, 'bypasses', bypasses)) filter (where wanted), '[]'))
    from grouped);
end $_$;


--
-- Name: violations_of(statewall.machines, text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.violations_of(installed statewall.machines, ids text[]) RETURNS SETOF statewall.violation
    LANGUAGE sql
    AS $$
  select * from statewall.row_violations(installed, format('(%s) in (select %s from unnest(%L::text[]) as given (id))',
    statewall.columns_of(installed.definition -> 'key'), statewall.key_values_sql(installed.definition, 'given.id'), ids))
  union all
  select * from statewall.missing_rows(installed, format('entity_id = any (%L::text[])', ids))
  union all
  select * from statewall.unique_violations(installed.definition) v where v.id = any (ids)
$$;


--
-- Name: visibility_query(text, text, bigint); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.visibility_query(machine text, entity_id text, seq bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: wake_entity(text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.wake_entity(machine text, entity_id text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $_$
begin
  update statewall.outbox set retry_at = null where ctid = (
    select ctid from statewall.outbox o where o.failures = 0 and o.retry_at is not null and o.ctid = (
      select ctid from statewall.pending_messages($1, $2) limit 1) for update skip locked);
end $_$;


--
-- Name: with_fallbacks(jsonb, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.with_fallbacks(fields jsonb, options jsonb) RETURNS jsonb
    LANGUAGE sql
    AS $$
  select case when count(*) = 0 then options else coalesce(nullif(options, 'null'), '{}') || jsonb_build_object(
    'input', coalesce(nullif(options -> 'input', 'null'), '{}') || jsonb_object_agg(name, case fallback ->> 'kind'
      when 'now' then to_jsonb(to_char(now() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
      when 'uuid' then to_jsonb(gen_random_uuid()) else fallback -> 'value' end),
    'defaulted', coalesce(nullif(options -> 'defaulted', 'null'), '[]') || jsonb_agg(name)) end
  from jsonb_to_recordset(fields) as field (name text, fallback jsonb)
  where fallback is not null and options #> array['input', name] is null
$$;


--
-- Name: with_verdict(statewall.history, jsonb); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.with_verdict(entry statewall.history, verdict jsonb) RETURNS statewall.history
    LANGUAGE plpgsql STABLE
    AS $$
begin
  entry.code := verdict ->> 'code';
  entry.failed := statewall.text_array(verdict -> 'failed');
  entry.message := coalesce(verdict ->> 'message', format('Cannot %s: %s', case entry.kind
    when 'creation' then format('insert %s %s as %s', entry.machine, entry.entity_id, statewall.show_state(entry.to_state))
    when 'transition' then format('change %s %s from %s to %s', entry.machine, entry.entity_id,
      statewall.show_state(entry.from_state), statewall.show_state(entry.to_state))
    else format('%s %s %s while it is %s', case entry.kind when 'deletion' then 'delete' else 'edit' end,
      entry.machine, entry.entity_id, statewall.show_state(entry.from_state))
  end, verdict ->> 'reason'));
  return entry;
end $$;


--
-- Name: withdraw(text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.withdraw(earlier text) RETURNS void
    LANGUAGE sql
    AS $$
  select set_config('statewall_call.intent', coalesce(earlier, ''), true)
$$;


--
-- Name: without_values(text, text, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.without_values(code text, message text, rule text) RETURNS text
    LANGUAGE sql STABLE
    AS $_$
  select coalesce(
    substring(message from '^(?:value too long for type [a-z ]+[(][0-9]+[)]|[a-z]+ out of range|numeric field overflow|division by zero)$'),
    substring(message from '^invalid input (?:syntax for type|value for enum) [a-z0-9_. ]+(?=: ")'),
    format('Postgres raised %s%s (its text is not kept, since it may quote a redacted input)',
      code, ' for ' || to_jsonb(nullif(rule, ''))::text))
$_$;


--
-- Name: write_baseline(jsonb, statewall.baselines, text); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.write_baseline(definition jsonb, baseline statewall.baselines, entities text) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  template statewall.history := statewall.new_entry(definition, 'baseline', null, null, null, statewall.new_intent('baseline'));
  written bigint;
begin
  template.seq := baseline.seq;
  template.at := baseline.started_at;
  execute format($sql$
    with written as materialized (
      select entity_id, to_state, statewall.append_entry(jsonb_populate_record($1, to_jsonb(lacking))) from (
        select distinct on (1) entity.id collate "C" as entity_id,
          case when earliest.kind is null then entity.state else earliest.from_state end as to_state
        from (%s) as entity (id, state) left join lateral (
          select h.kind, h.from_state from statewall.history h
          where h.machine = ($1).machine and h.entity_id = entity.id collate "C" and h.seq >= ($1).seq and h.outcome = 'applied'
          order by h.seq limit 1
        ) earliest on true
        where entity.id is not null and (earliest.kind is null or earliest.kind not in ('baseline', 'creation'))
      ) lacking
    ), timed as (
      insert into statewall.timers (machine, entity_id, after, state, event, due_at)
      select ($1).machine, written.entity_id, timer.after, written.to_state, timer.event,
        ($1).at + timer.milliseconds * interval '1 millisecond'
      from written, jsonb_to_recordset($2 #> array[written.to_state, 'timers'])
        as timer (after text, event text, milliseconds bigint)
      where (
        select h.seq from statewall.history h
        where h.machine = ($1).machine and h.entity_id = written.entity_id and h.seq > ($1).seq and h.outcome = 'applied'
          and h.from_state is distinct from h.to_state
        limit 1) is null
      on conflict do nothing
    )
    select count(*) from written$sql$, entities)
  into written using template, definition -> 'states';
  return written;
end $_$;


--
-- Name: write_before(text, text, bigint, timestamp with time zone); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.write_before(machine text, entity_id text, seq bigint, before timestamp with time zone) RETURNS SETOF statewall.history
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  low bigint := seq + 1;
  high bigint := 9223372036854775807;
  middle bigint := high;
  entry statewall.history;
  answer statewall.history;
begin
  while low <= high loop
    select * into entry from statewall.state_entries($1, low) h where h.entity_id = $2 and h.seq <= middle order by h.seq desc limit 1;
    if entry.at >= before then
      high := entry.seq - 1;
    else
      answer := case when found then entry else answer end;
      exit when middle = high;
      low := middle + 1;
    end if;
    middle := low + (high - low) / 2;
  end loop;
  return query select (answer).* where answer.seq is not null;
end $_$;


--
-- Name: findings; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.findings (
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL,
    message text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    alert_at timestamp with time zone
);


--
-- Name: write_behind(statewall.machines, statewall.findings); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.write_behind(installed statewall.machines, finding statewall.findings) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
  select statewall.show_entry(h) from statewall.state_entries(installed.name, installed.baseline_seq) h
  where h.entity_id = finding.entity_id and h.at <= finding.seen_at
    and (finding.rule = 'illegal_history'
      and h.seq > substring(finding.message from '^its history is no legal path: entry ([0-9]+) ')::bigint) is not true
  order by h.seq desc limit 1
$$;


--
-- Name: write_receipt(jsonb, statewall.attempt, jsonb, anyelement); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.write_receipt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  outcome constant text := case
    when verdict -> 'code' is not null then 'rejected'
    when verdict -> 'replayed' = 'true' then 'replayed'
    when verdict -> 'changed' = 'false' then 'ignored'
    when verdict -> 'changed' = 'true' and verdict -> 'paused' is null then 'applied' end;
begin
  if outcome is not null then
    perform statewall.log_receipt(attempt.machine, attempt.id, attempt.options, jsonb_build_object(
      'event', attempt.event, 'outcome', outcome, 'code', verdict -> 'code', 'approvalId', verdict -> 'approvalId',
      'state', attempt.state, 'version', attempt.version, 'to', verdict -> 'to',
      'passed', statewall.rules_passed(definition, attempt, verdict), 'failed', coalesce(verdict -> 'failed', '[]'),
      'changes', case when outcome = 'applied' then statewall.changes(definition, attempt.id, "row") else '[]' end));
  end if;
end $$;


--
-- Name: writes_to(oid); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.writes_to(relation oid) RETURNS bigint
    LANGUAGE sql
    AS $$
  select pg_stat_get_xact_tuples_updated(relation) + pg_stat_get_xact_tuples_deleted(relation)
$$;


--
-- Name: wrong_state(text, text, text[]); Type: FUNCTION; Schema: statewall; Owner: -
--

CREATE FUNCTION statewall.wrong_state(event text, state text, sources text[]) RETURNS text
    LANGUAGE sql STABLE
    AS $$
  select format('it is %s, and %s needs %s.', statewall.show_state(state), event,
    case when cardinality(sources) = 1 then to_jsonb(sources[1])::text else statewall.any_of(sources) end)
$$;


--
-- Name: client_roles; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.client_roles (
    name text NOT NULL
);


--
-- Name: event_versions; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.event_versions (
    machine text NOT NULL,
    event text NOT NULL,
    version text NOT NULL,
    migration text
);


--
-- Name: idempotency_keys; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.idempotency_keys (
    machine text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    request text NOT NULL,
    result jsonb NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    seq bigint DEFAULT nextval('statewall.history_seq'::regclass) NOT NULL
);


--
-- Name: kept_places; Type: TABLE; Schema: statewall; Owner: -
--

CREATE UNLOGGED TABLE statewall.kept_places (
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    seqs bigint[] NOT NULL,
    at timestamp with time zone NOT NULL,
    transaction xid8 DEFAULT pg_current_xact_id() NOT NULL,
    statement timestamp with time zone DEFAULT statement_timestamp() NOT NULL
);


--
-- Name: lease_tokens; Type: SEQUENCE; Schema: statewall; Owner: -
--

CREATE SEQUENCE statewall.lease_tokens
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: migrations; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.migrations (
    name text NOT NULL,
    checksum text NOT NULL,
    previous text,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: moves; Type: TABLE; Schema: statewall; Owner: -
--

CREATE UNLOGGED TABLE statewall.moves (
    machine text COLLATE pg_catalog."C",
    entity_id text COLLATE pg_catalog."C",
    transaction xid8 DEFAULT pg_current_xact_id()
);


--
-- Name: objects_position_seq; Type: SEQUENCE; Schema: statewall; Owner: -
--

ALTER TABLE statewall.objects ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME statewall.objects_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: quarantine; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.quarantine (
    machine text NOT NULL COLLATE pg_catalog."C",
    entity_id text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    quarantined_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: refusals_1d630127108f1fea; Type: SEQUENCE; Schema: statewall; Owner: -
--

CREATE SEQUENCE statewall.refusals_1d630127108f1fea
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: scan_turns; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.scan_turns (
    machine text NOT NULL,
    holder uuid,
    held_until timestamp with time zone,
    ended_at timestamp with time zone
);


--
-- Name: scans; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.scans (
    machine text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    rows bigint NOT NULL,
    hits bigint NOT NULL
);


--
-- Name: signing_key; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.signing_key (
    key text NOT NULL
);


--
-- Name: tallies; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.tallies (
    machine text NOT NULL COLLATE pg_catalog."C",
    counter text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    amount bigint NOT NULL
);

ALTER TABLE ONLY statewall.tallies REPLICA IDENTITY FULL;


--
-- Name: upgrades; Type: TABLE; Schema: statewall; Owner: -
--

CREATE TABLE statewall.upgrades (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Data for Name: refunds; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.refunds (id, status, amount, note) FROM stdin;
2	requested	200	\N
3	requested	300	\N
4	requested	400	\N
5	requested	-1	\N
1	sent	100	Zoë's "lamp"\n\\ 灯
\.


--
-- Data for Name: approvals; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.approvals (id, machine, entity_id, event, request, version, state, seen, actor, role, via, context, input, redacted, arguments, wrapped, sealed, status, requested_at, expires_at, decided_at, decided_by, reason) FROM stdin;
c705c010-aa1d-48a6-a5c8-492767faa01b	refund	4	approve	+7dKYrplNsCydynQu2zVXXPJDRbR9dp9vNpe/BiyORs=	v48287c475828e4aa	requested	{"id": 4, "amount": 400, "status": "requested"}	{"id": "bot", "type": "agent"}	postgres	tool	{"tool": "approve_refund", "runId": "run-1"}	{"note": "Late."}	{}	{"note": "Late.", "refund_id": "4"}	\N	\N	denied	2026-12-29 17:51:46.543963+00	2126-12-05 17:51:46.545192+00	2026-12-29 17:51:46.563723+00	{"id": "u_17", "type": "user"}	It came.
74d7f962-74bf-4fa4-a8db-d55591635e7f	refund	2	approve	IEhcvv96ilf3J6jZRpZz7XcAHdjrs/3826PTL5GZ3uw=	va390f8a1e13e77d4	requested	{"id": 2, "amount": 200, "status": "requested"}	{"id": "bot", "type": "agent"}	postgres	tool	{"tool": "approve_refund", "runId": "run-1"}	{"note": "Broken."}	{}	{"note": "Broken.", "refund_id": "2"}	\N	{"keys": [], "input": {"note": "Broken."}, "types": [], "defaulted": null}	waiting	2026-12-29 17:51:46.571462+00	2126-12-05 17:51:46.572122+00	\N	\N	\N
\.


--
-- Data for Name: baselines; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.baselines (machine, seq, started_at, next_page, entries, completed_at) FROM stdin;
refund	1	2026-12-29 17:51:46.396366+00	8	1	2026-12-29 17:51:46.460845+00
\.


--
-- Data for Name: client_roles; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.client_roles (name) FROM stdin;
statewall_dump_reader
\.


--
-- Data for Name: definitions; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.definitions (machine, seq, definition, applied_at, names_now) FROM stdin;
refund	2	{"key": ["id"], "sql": {"id": "entity.\\"id\\"::text", "state": "entity.\\"status\\"::text"}, "mode": "enforce", "name": "refund", "alias": "\\"refunds\\"", "edges": {"sent": {"settled": [{"emit": [], "event": "settle", "branch": 0, "direct": "always"}]}, "approved": {"sent": [{"emit": ["refund.sent"], "event": "send", "branch": 0, "direct": "always"}]}, "requested": {"approved": [{"emit": ["refund.approved"], "event": "approve", "branch": 0, "direct": "never"}]}}, "table": "\\"public\\".\\"refunds\\"", "timed": ["sent"], "column": "status", "events": {"send": {"steps": [], "redact": [], "version": "3c7b11aa07cd", "branches": [{"to": "sent", "set": [], "emit": ["refund.sent"], "from": ["approved"], "when": []}], "compiled": "statement", "ignoreIn": [], "position": 1}, "settle": {"steps": [], "redact": [], "version": "57c78bdbc996", "branches": [{"to": "settled", "set": [], "emit": [], "from": ["sent"], "when": []}], "compiled": "statement", "ignoreIn": [], "position": 2}, "approve": {"tool": "approve_refund", "input": [{"name": "note", "type": "text", "nullable": false, "optional": false}], "steps": [], "redact": [], "version": "cc7d9e13fd50", "approval": {"by": ["user"], "for": ["agent"], "expiresInMilliseconds": 3153600000000}, "branches": [{"to": "approved", "set": [{"sql": "statewall.read_as(case when false then \\"note\\" end, sw_input -> 'note')", "column": "note"}], "emit": ["refund.approved"], "from": ["requested"], "when": []}], "ignoreIn": [], "position": 0}}, "states": {"sent": {"final": false, "value": "sent", "frozen": [], "timers": [{"after": "1ms", "event": "settle", "milliseconds": 1}], "forbids": [], "position": 2, "requires": []}, "settled": {"final": true, "value": "settled", "frozen": [], "timers": [], "forbids": [], "position": 3, "requires": []}, "approved": {"final": false, "value": "approved", "frozen": ["amount"], "timers": [], "forbids": [], "position": 1, "requires": []}, "requested": {"final": false, "value": "requested", "frozen": [], "timers": [], "forbids": [], "position": 0, "requires": []}}, "columns": ["id", "status", "amount", "note"], "exposed": ["id", "status", "amount"], "initial": ["requested"], "version": "6908ae6c234c", "functions": {"id": "refund_id", "find": "refund_find", "check": "refund_check", "judge": "refund_judge", "rules": "refund_rules", "create": "refund_create", "record": "refund_record", "general": "refund_general", "inspect": "refund_inspect", "transition": "refund_transition", "transition_many": "refund_transition_many"}, "invariants": [{"in": ["requested", "approved", "sent", "settled"], "sql": "\\"amount\\" > 0", "name": "positive", "reads": [], "message": "The amount is not positive."}], "constraints": {}, "commonIntent": "(1,\\"refund\\",\\"\\"\\"public\\"\\".\\"\\"refunds\\"\\"\\",,,,call,,,,,)", "compositeKey": false, "emitOnCreate": [], "judgedSetting": "statewall_call.judged_b3ebb455", "frozenTriggers": {"amount": "0_statewall_record_value_refund_amount_aebe4b"}}	2026-12-29 17:51:46.360942+00	{}
\.


--
-- Data for Name: event_versions; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.event_versions (machine, event, version, migration) FROM stdin;
refund	send	3c7b11aa07cd	0002_statewall
refund	settle	57c78bdbc996	0002_statewall
refund	approve	cc7d9e13fd50	0002_statewall
\.


--
-- Data for Name: findings; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.findings (machine, entity_id, rule, message, seen_at, alert_at) FROM stdin;
refund	5	positive	The amount is not positive.	2026-12-29 17:51:46.660114+00	\N
\.


--
-- Data for Name: history; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.history (machine, entity_id, seq, at, transaction, violation, kind, outcome, event, from_state, to_state, via, code, message, failed, actor, input, context, role, application, definition_version) FROM stdin;
refund	1	1	2026-12-29 17:51:46.396366+00	741	f	baseline	applied	\N	\N	requested	baseline	\N	\N	\N	\N	\N	\N	postgres		6908ae6c234c
refund	2	6	2026-12-29 17:51:46.482804+00	743	f	creation	applied	\N	\N	requested	call	\N	\N	\N	{"id": "u_17", "type": "user"}	\N	\N	postgres		6908ae6c234c
refund	3	7	2026-12-29 17:51:46.488951+00	745	f	creation	applied	\N	\N	requested	call	\N	\N	\N	{"id": "u_17", "type": "user"}	\N	\N	postgres		6908ae6c234c
refund	4	8	2026-12-29 17:51:46.492671+00	747	f	creation	applied	\N	\N	requested	call	\N	\N	\N	{"id": "u_17", "type": "user"}	\N	\N	postgres		6908ae6c234c
refund	5	9	2026-12-29 17:51:46.494539+00	749	f	creation	applied	\N	\N	requested	direct	\N	\N	\N	\N	\N	\N	postgres		6908ae6c234c
refund	1	10	2026-12-29 17:51:46.505368+00	750	f	transition	rejected	send	requested	\N	call	illegal_transition	Cannot send refund 1: it is "requested", and send needs "approved". Allowed now: approve.	{}	\N	\N	\N	postgres		6908ae6c234c
refund	1	11	2026-12-29 17:51:46.516182+00	752	f	transition	applied	approve	requested	approved	call	\N	\N	\N	{"id": "u_17", "type": "user"}	{"note": "Zoë's \\"lamp\\"\\n\\\\ 灯"}	\N	postgres		6908ae6c234c
refund	4	14	2026-12-29 17:51:46.548989+00	755	f	transition	rejected	approve	requested	\N	tool	approval_required	Cannot approve refund 4: it needs approval first.	{approval}	{"id": "bot", "type": "agent"}	{"note": "Late."}	{"tool": "approve_refund", "runId": "run-1"}	postgres		6908ae6c234c
refund	4	15	2026-12-29 17:51:46.564786+00	757	f	transition	rejected	approve	requested	\N	tool	approval_denied	Cannot approve refund 4: approval was denied: It came.	{approval}	{"id": "bot", "type": "agent"}	{"note": "Late."}	{"tool": "approve_refund", "runId": "run-1", "approval": {"by": {"id": "u_17", "type": "user"}, "id": "c705c010-aa1d-48a6-a5c8-492767faa01b", "reason": "It came."}}	postgres		6908ae6c234c
refund	2	17	2026-12-29 17:51:46.574354+00	760	f	transition	rejected	approve	requested	\N	tool	approval_required	Cannot approve refund 2: it needs approval first.	{approval}	{"id": "bot", "type": "agent"}	{"note": "Broken."}	{"tool": "approve_refund", "runId": "run-1"}	postgres		6908ae6c234c
refund	5	18	2026-12-29 17:51:46.637959+00	768	f	quarantine	applied	\N	requested	requested	call	\N	The scan found: positive.	\N	{"id": "scan", "type": "system"}	\N	\N	postgres		6908ae6c234c
refund	1	19	2026-12-29 17:51:46.677009+00	776	f	transition	applied	send	approved	sent	call	\N	\N	\N	\N	\N	\N	postgres		6908ae6c234c
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.idempotency_keys (machine, subject, key, entity_id, request, result, stored_at, seq) FROM stdin;
refund	1	request-1	1	j4FRgWiMaR8sqjV7pdq07R0MFuwWyz+cMm36Zw5jeY4=	{"to": "approved", "row": {"id": 1, "note": "Zoë's \\"lamp\\"\\n\\\\ 灯", "amount": 100, "status": "approved"}, "from": "requested", "version": "v49f88c336ce18141"}	2026-12-29 17:51:46.511175+00	12
\.


--
-- Data for Name: kept_places; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.kept_places (machine, entity_id, state, seqs, at, transaction, statement) FROM stdin;
refund	4	open	{1}	2026-12-29 17:51:46.68193+00	778	2026-12-29 17:51:46.68193+00
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.leases (machine, entity_id, owner, token, expires_at, handle) FROM stdin;
refund	3	payout	1	2126-12-05 17:51:46.580125+00	e6fba21d-0945-4c0e-bc9f-f88b47281c19
\.


--
-- Data for Name: machines; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.machines (name, definition, baseline_seq, removed_at) FROM stdin;
refund	{"key": ["id"], "sql": {"id": "entity.\\"id\\"::text", "state": "entity.\\"status\\"::text"}, "mode": "enforce", "name": "refund", "alias": "\\"refunds\\"", "edges": {"sent": {"settled": [{"emit": [], "event": "settle", "branch": 0, "direct": "always"}]}, "approved": {"sent": [{"emit": ["refund.sent"], "event": "send", "branch": 0, "direct": "always"}]}, "requested": {"approved": [{"emit": ["refund.approved"], "event": "approve", "branch": 0, "direct": "never"}]}}, "table": "\\"public\\".\\"refunds\\"", "timed": ["sent"], "column": "status", "events": {"send": {"steps": [], "redact": [], "version": "3c7b11aa07cd", "branches": [{"to": "sent", "set": [], "emit": ["refund.sent"], "from": ["approved"], "when": []}], "compiled": "statement", "ignoreIn": [], "position": 1}, "settle": {"steps": [], "redact": [], "version": "57c78bdbc996", "branches": [{"to": "settled", "set": [], "emit": [], "from": ["sent"], "when": []}], "compiled": "statement", "ignoreIn": [], "position": 2}, "approve": {"tool": "approve_refund", "input": [{"name": "note", "type": "text", "nullable": false, "optional": false}], "steps": [], "redact": [], "version": "cc7d9e13fd50", "approval": {"by": ["user"], "for": ["agent"], "expiresInMilliseconds": 3153600000000}, "branches": [{"to": "approved", "set": [{"sql": "statewall.read_as(case when false then \\"note\\" end, sw_input -> 'note')", "column": "note"}], "emit": ["refund.approved"], "from": ["requested"], "when": []}], "ignoreIn": [], "position": 0}}, "states": {"sent": {"final": false, "value": "sent", "frozen": [], "timers": [{"after": "1ms", "event": "settle", "milliseconds": 1}], "forbids": [], "position": 2, "requires": []}, "settled": {"final": true, "value": "settled", "frozen": [], "timers": [], "forbids": [], "position": 3, "requires": []}, "approved": {"final": false, "value": "approved", "frozen": ["amount"], "timers": [], "forbids": [], "position": 1, "requires": []}, "requested": {"final": false, "value": "requested", "frozen": [], "timers": [], "forbids": [], "position": 0, "requires": []}}, "columns": ["id", "status", "amount", "note"], "exposed": ["id", "status", "amount"], "initial": ["requested"], "version": "6908ae6c234c", "functions": {"id": "refund_id", "find": "refund_find", "check": "refund_check", "judge": "refund_judge", "rules": "refund_rules", "create": "refund_create", "record": "refund_record", "general": "refund_general", "inspect": "refund_inspect", "transition": "refund_transition", "transition_many": "refund_transition_many"}, "invariants": [{"in": ["requested", "approved", "sent", "settled"], "sql": "\\"amount\\" > 0", "name": "positive", "reads": [], "message": "The amount is not positive."}], "constraints": {}, "commonIntent": "(1,\\"refund\\",\\"\\"\\"public\\"\\".\\"\\"refunds\\"\\"\\",,,,call,,,,,)", "compositeKey": false, "emitOnCreate": [], "judgedSetting": "statewall_call.judged_b3ebb455", "frozenTriggers": {"amount": "0_statewall_record_value_refund_amount_aebe4b"}}	1	\N
\.


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.migrations (name, checksum, previous, applied_at) FROM stdin;
0002_statewall	9c4ab22c73aa24d9570570e1b93302cbc5f8f5e79fc1368ce993c1af6926c230	\N	2026-12-29 17:51:46.360942+00
\.


--
-- Data for Name: moves; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.moves (machine, entity_id, transaction) FROM stdin;
refund	4	779
\.


--
-- Data for Name: objects; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.objects (machine, kind, name, statement, fingerprint, "position") FROM stdin;
refund	function	refund_rules	\n-- The definition of refund, as Statewall's shared functions read it.\ncreate or replace function statewall."refund_rules"() returns jsonb language sql immutable as $body$\nselect $json$\n{\n  "name": "refund",\n  "version": "6908ae6c234c",\n  "table": "\\"public\\".\\"refunds\\"",\n  "alias": "\\"refunds\\"",\n  "key": ["id"],\n  "compositeKey": false,\n  "column": "status",\n  "mode": "enforce",\n  "initial": ["requested"],\n  "emitOnCreate": [],\n  "exposed": ["id","status","amount"],\n  "states": {\n    "requested": {\n      "position": 0,\n      "value": "requested",\n      "final": false,\n      "requires": [],\n      "forbids": [],\n      "frozen": [],\n      "timers": []\n    },\n    "approved": {\n      "position": 1,\n      "value": "approved",\n      "final": false,\n      "requires": [],\n      "forbids": [],\n      "frozen": ["amount"],\n      "timers": []\n    },\n    "sent": {\n      "position": 2,\n      "value": "sent",\n      "final": false,\n      "requires": [],\n      "forbids": [],\n      "frozen": [],\n      "timers": [{"after":"1ms","milliseconds":1,"event":"settle"}]\n    },\n    "settled": {"position":3,"value":"settled","final":true,"requires":[],"forbids":[],"frozen":[],"timers":[]}\n  },\n  "events": {\n    "approve": {\n      "position": 0,\n      "version": "cc7d9e13fd50",\n      "branches": [{\n        "from": ["requested"],\n        "to": "approved",\n        "when": [],\n        "set": [{\n          "column": "note",\n          "sql": "statewall.read_as(case when false then \\"note\\" end, sw_input -> 'note')"\n        }],\n        "emit": ["refund.approved"]\n      }],\n      "input": [{"name":"note","type":"text","optional":false,"nullable":false}],\n      "ignoreIn": [],\n      "approval": {"for":["agent"],"by":["user"],"expiresInMilliseconds":3153600000000},\n      "redact": [],\n      "steps": [],\n      "tool": "approve_refund"\n    },\n    "send": {\n      "position": 1,\n      "version": "3c7b11aa07cd",\n      "branches": [{"from":["approved"],"to":"sent","when":[],"set":[],"emit":["refund.sent"]}],\n      "ignoreIn": [],\n      "redact": [],\n      "steps": [],\n      "compiled": "statement"\n    },\n    "settle": {\n      "position": 2,\n      "version": "57c78bdbc996",\n      "branches": [{"from":["sent"],"to":"settled","when":[],"set":[],"emit":[]}],\n      "ignoreIn": [],\n      "redact": [],\n      "steps": [],\n      "compiled": "statement"\n    }\n  },\n  "edges": {\n    "requested": {"approved":[{"event":"approve","branch":0,"emit":["refund.approved"],"direct":"never"}]},\n    "approved": {"sent":[{"event":"send","branch":0,"emit":["refund.sent"],"direct":"always"}]},\n    "sent": {"settled":[{"event":"settle","branch":0,"emit":[],"direct":"always"}]}\n  },\n  "frozenTriggers": {"amount":"0_statewall_record_value_refund_amount_aebe4b"},\n  "timed": ["sent"],\n  "constraints": {},\n  "invariants": [{\n    "name": "positive",\n    "message": "The amount is not positive.",\n    "sql": "\\"amount\\" > 0",\n    "reads": [],\n    "in": ["requested","approved","sent","settled"]\n  }],\n  "columns": ["id","status","amount","note"],\n  "sql": {"id":"entity.\\"id\\"::text","state":"entity.\\"status\\"::text"},\n  "functions": {\n    "rules": "refund_rules",\n    "id": "refund_id",\n    "find": "refund_find",\n    "check": "refund_check",\n    "general": "refund_general",\n    "transition": "refund_transition",\n    "transition_many": "refund_transition_many",\n    "create": "refund_create",\n    "inspect": "refund_inspect",\n    "judge": "refund_judge",\n    "record": "refund_record"\n  },\n  "judgedSetting": "statewall_call.judged_b3ebb455",\n  "commonIntent": "(1,\\"refund\\",\\"\\"\\"public\\"\\".\\"\\"refunds\\"\\"\\",,,,call,,,,,)"\n}\n$json$::jsonb\n$body$\n	{"body": "622a74478b6c95f03b79ae08d1dfac9bcfda90b72731b6f71396c21499bfaf99", "settings": null, "signature": " returns jsonb", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}	1
refund	function	refund_id	\n-- An id as history spells it.\ncreate or replace function statewall."refund_id"(given text) returns text language plpgsql stable as $body$\n#variable_conflict use_column\nbegin\n  return (select entity."id"::text from (select\n    statewall.as_type_of(case when false then (null::"public"."refunds")."id" end, $1) as "id"\n  ) as entity);\nexception when data_exception then\n  return given;\nend\n$body$\n	{"body": "c104704098fcf6a13ed6ecda9f49c35cd7b7146c4209408bf5f1ff5ec777903b", "settings": null, "signature": "given text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}	2
refund	function	refund_find	\n-- One row, or NULLs. A row outside the scope is not locked, so waiting gives nothing away.\ncreate or replace function statewall."refund_find"(\n  given text, scope jsonb default null, locked boolean default false,\n  out id text, out state text, out version text, out "row" "public"."refunds"\n) language plpgsql as $body$\n#variable_conflict use_column\ndeclare\n  sw_scope constant jsonb := nullif(scope, 'null');\n  sw_found record;\nbegin\n  if locked then\n    select entity."id"::text as id, entity."status"::text as state,\n      statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,\n      (entity.*)::"public"."refunds" as entity\n    into sw_found from "public"."refunds" as entity\n    where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update;\n  else\n    select entity."id"::text as id, entity."status"::text as state,\n      statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,\n      (entity.*)::"public"."refunds" as entity\n    into sw_found from "public"."refunds" as entity\n    where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope));\n  end if;\n  id := sw_found.id;\n  state := sw_found.state;\n  version := sw_found.version;\n  "row" := sw_found.entity;\nend\n$body$\n	{"body": "e38a556c7edb61081ebabf376853e9b97c497735f3024b08ee4ce3d2767478e2", "settings": null, "signature": "given text, scope jsonb DEFAULT NULL::jsonb, locked boolean DEFAULT false, OUT id text, OUT state text, OUT version text, OUT \\"row\\" public.refunds returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	3
refund	function	refund_check	\n-- The first branch of an event whose state and conditions hold, or why there is none.\ncreate or replace function statewall."refund_check"(\n  sw_row "public"."refunds", sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb\n) returns jsonb language plpgsql as $body$\n#variable_conflict use_column\ndeclare\n  sw_failed text[] := '{}';\n  sw_unmet text[];\nbegin\n  if sw_event = 'approve' then\n    if sw_state in ('requested') then\n      return '{"branch":0,"to":"approved"}'::jsonb || jsonb_build_object('needsApproval',\n        (sw_actor ->> 'type' in ('agent')) is true);\n    end if;\n  elsif sw_event = 'send' then\n    if sw_state in ('approved') then\n      return '{"branch":0,"to":"sent","needsApproval":false}';\n    end if;\n  elsif sw_event = 'settle' then\n    if sw_state in ('sent') then\n      return '{"branch":0,"to":"settled","needsApproval":false}';\n    end if;\n  end if;\n  return statewall.no_branch(statewall."refund_rules"(), sw_event, sw_state, sw_failed);\nend\n$body$\n	{"body": "593ad97a9a5638b0d10e2c3ade2d6b838a5f29f5b2f421fe8741087a0b5f72b9", "settings": null, "signature": "sw_row public.refunds, sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	4
refund	function	refund_general	\n-- The path of any call that is not the common case, and the only source of rejections.\ncreate or replace function statewall."refund_general"(\n  id text, event text, options jsonb default '{}', out result jsonb, out "row" "public"."refunds"\n) language plpgsql as $body$\n#variable_conflict use_column\n<<sw_call>>\ndeclare\n  sw_attempt statewall.attempt := statewall.open_attempt('refund', id, event, options);\n  sw_event constant jsonb := statewall."refund_rules"() #> array['events', event];\n  sw_scope constant jsonb := nullif(options -> 'scope', 'null');\n  sw_actor jsonb; sw_input jsonb; sw_old "public"."refunds"; sw_found record; sw_branch jsonb; sw_to text;\n  sw_earlier_intent text; sw_writes bigint; sw_done text; sw_detail text; sw_schema text; sw_rule text;\nbegin\n  begin\n    <<attempt>>\n    begin\n      if (options -> 'eventVersion' = sw_event -> 'version' and sw_event -> 'steps' = '[]') is not true then\n        result := statewall.check_definition(statewall."refund_rules"(), sw_attempt);\n        exit attempt when result is not null;\n      end if;\n\n      select entity."id"::text as id, entity."status"::text as state,\n        statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version,\n        (entity.*)::"public"."refunds" as entity\n      into sw_found from "public"."refunds" as entity\n      where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update;\n      if statewall."refund_rules"() ->> 'version' <> '6908ae6c234c' then -- A migration came first.\n        perform statewall.close_attempt(statewall."refund_rules"(), sw_attempt, '{}', sw_old);\n        sw_found := statewall."refund_general"(id, event, options);\n        result := sw_found.result;\n        "row" := sw_found."row";\n        return;\n      end if;\n      sw_attempt.id := coalesce(sw_found.id, sw_attempt.id);\n      sw_attempt.state := sw_found.state;\n      sw_attempt.version := sw_found.version;\n      sw_old := sw_found.entity;\n      result := statewall.check_attempt(sw_event, sw_attempt);\n      if result is not null then\n        "row" := case when result -> 'row' is null then sw_old else statewall.stored_row(sw_old, result -> 'row') end;\n        exit attempt;\n      end if;\n\n      sw_branch := statewall."refund_check"(sw_old, sw_attempt.state, event, sw_attempt.actor, sw_attempt.input);\n      "row" := sw_old;\n      result := coalesce(case when sw_branch -> 'code' is not null then sw_branch end,\n        statewall.check_guards(sw_attempt, sw_branch),\n        case when sw_branch -> 'needsApproval' = 'true' then statewall.check_approval(sw_attempt, statewall.exposed(statewall."refund_rules"(), sw_old)) end);\n      exit attempt when result is not null;\n\n      sw_to := sw_branch ->> 'to';\n      sw_earlier_intent := current_setting('statewall_call.intent', true);\n      sw_done := set_config('statewall_call.intent', statewall.intent_of(statewall."refund_rules"(), sw_attempt, (sw_branch -> 'branch')::integer)::text, true);\n      sw_writes := statewall.writes_to('"public"."refunds"'::regclass);\n      sw_actor := sw_attempt.actor;\n      sw_input := sw_attempt.input;\n      if sw_event #> array['branches', sw_branch ->> 'branch', 'set'] = '[]' then\n        update "public"."refunds" as "refunds" set "status" = statewall.as_type_of("refunds"."status", statewall."refund_rules"() #>> array['states', sw_call.sw_to, 'value'])\n        where "refunds"."id" = sw_old."id"\n        returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;\n      else\n        if event = 'approve' then\n          update "public"."refunds" as "refunds" set "status" = 'approved',\n            "note" = statewall.read_as(case when false then "note" end, sw_input -> 'note')\n          where "refunds"."id" = sw_old."id"\n          returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;\n        end if;\n      end if;\n      if not found or current_setting('statewall_call.intent') <> '' or sw_earlier_intent <> '' then\n        perform statewall.require_recorded(found);\n        perform statewall.withdraw(sw_earlier_intent);\n      end if;\n      result := statewall.success(true, sw_attempt.state, sw_to, sw_found.version);\n      "row" := sw_found.entity;\n      if statewall.writes_to('"public"."refunds"'::regclass) <> sw_writes + 1 then -- Another trigger may have written the row too.\n        select stored.version, stored."row" as entity into sw_found from statewall."refund_find"($1) stored;\n        perform statewall.amend_result('refund', sw_attempt.id, $3 ->> 'idempotencyKey', sw_found.version, to_jsonb(sw_found.entity))\n        where not record_image_eq(sw_found.entity, "row");\n        "row" := sw_found.entity;\n        result := jsonb_set(result, '{version}', to_jsonb(coalesce(sw_found.version, 'deleted')));\n      end if;\n    end;\n    if options -> 'preview' = 'true' then\n      raise sqlstate 'SW999';\n    end if;\n  exception\n    when sqlstate 'SW999' then -- A preview is rolled back.\n      result := jsonb_set(result, '{version}', coalesce(to_jsonb(sw_attempt.version), 'null'), false);\n    when data_exception or integrity_constraint_violation or lock_not_available or sqlstate 'SW001' then\n      get stacked diagnostics sw_detail = pg_exception_detail, sw_schema = schema_name, sw_rule = constraint_name;\n      result := statewall.explain_error(statewall."refund_rules"(), sw_attempt, sqlstate, sqlerrm, sw_detail, sw_schema, sw_rule);\n  end;\n  result := statewall.close_attempt(statewall."refund_rules"(), sw_attempt, result, sw_old);\n  if result -> 'ok' = 'false' then\n    "row" := null;\n  end if;\nend\n$body$\n	{"body": "20e659d2dd5d3921a7a498ba00f9eb756312f4babc2f4c9c63168ba08bc56c8e", "settings": null, "signature": "id text, event text, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT \\"row\\" public.refunds returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	5
refund	function	refund_transition	\n-- Every state change of refund goes through here, with the caller's rights.\ncreate or replace function statewall."refund_transition"(\n  id text, event text, options jsonb default '{}', out result jsonb, out "row" "public"."refunds"\n) language plpgsql as $body$\n#variable_conflict use_column\ndeclare\n  sw_options alias for options;\n  sw_event constant jsonb := statewall."refund_rules"() #> array['events', event];\n  sw_scope constant jsonb := nullif(options -> 'scope', 'null');\n  sw_input constant jsonb := coalesce(nullif(sw_options -> 'input', 'null'), '{}');\n  sw_timeout text;\n  sw_writes bigint;\n  sw_found record;\nbegin\n  begin\n    if statewall.is_common_call(sw_event, sw_options) then\n      sw_timeout := statewall.open_common_call(statewall."refund_rules"(), $1, event, sw_options);\n      sw_writes := statewall.writes_to('"public"."refunds"'::regclass);\n      if options ? 'shared' then\n        perform from "public"."refunds" as entity where entity."id" = statewall.as_type_of(case when false then entity."id" end, $1) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update nowait;\n      end if;\n      if event = 'send' then\n        update "public"."refunds" as "refunds" set "status" = 'sent'\n        where "refunds"."id" = statewall.as_type_of(case when false then "refunds"."id" end, $1) and (sw_scope is null or statewall.in_scope("refunds".*, sw_scope))\n          and "refunds"."id"::text = $1 collate "C" and "refunds"."status"::text in ('approved')\n        returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;\n      elsif event = 'settle' then\n        update "public"."refunds" as "refunds" set "status" = 'settled'\n        where "refunds"."id" = statewall.as_type_of(case when false then "refunds"."id" end, $1) and (sw_scope is null or statewall.in_scope("refunds".*, sw_scope))\n          and "refunds"."id"::text = $1 collate "C" and "refunds"."status"::text in ('sent')\n        returning statewall.row_version(xmin, ctid, tableoid) as version, "refunds"."status"::text as state, ("refunds".*)::"public"."refunds" as entity into sw_found;\n      end if;\n      if not found or current_setting('statewall_call.intent') <> '' or statewall."refund_rules"() ->> 'version' <> '6908ae6c234c' then\n        raise sqlstate 'SW999';\n      end if;\n      result := statewall.success(true, current_setting('statewall_call.common'), sw_found.state, sw_found.version);\n      "row" := sw_found.entity;\n      if statewall.writes_to('"public"."refunds"'::regclass) <> sw_writes + 1 then -- Another trigger may have written the row too.\n        select stored.version, stored."row" as entity into sw_found from statewall."refund_find"($1) stored;\n        perform statewall.amend_result('refund', $1, $3 ->> 'idempotencyKey', sw_found.version, to_jsonb(sw_found.entity))\n        where not record_image_eq(sw_found.entity, "row");\n        "row" := sw_found.entity;\n        result := jsonb_set(result, '{version}', to_jsonb(coalesce(sw_found.version, 'deleted')));\n      end if;\n      if options ? 'shared' or not options ? 'keepLockTimeout' then\n        perform statewall.close_common_call(options, sw_timeout);\n      end if;\n      return;\n    end if;\n  exception when transaction_rollback then\n    raise;\n  when others then -- After a wait, the general path must not wait as long again.\n    options := case when sqlstate = '55P03' then options || '{"lockTimeout": "1ms"}' else options end;\n  end;\n  if options ? 'shared' then\n    result := null;\n  else\n    sw_found := statewall."refund_general"(id, event, options);\n    result := sw_found.result;\n    "row" := sw_found."row";\n  end if;\nend\n$body$\n	{"body": "ea6e86ee1dac9dc085877841dbe0894f9f1279436517f89ef4ac895955fa3820", "settings": null, "signature": "id text, event text, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT \\"row\\" public.refunds returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	6
refund	function	refund_transition_many	\n-- Many calls. Rows that surely take the event share an UPDATE, and each other is a call.\ncreate or replace function statewall."refund_transition_many"(\n  ids jsonb, event text, options jsonb default '{}'\n) returns table (place integer, result jsonb, "row" "public"."refunds") language plpgsql as $body$\n#variable_conflict use_column\ndeclare\n  sw_options alias for options;\n  sw_event constant jsonb := statewall."refund_rules"() #> array['events', event];\n  sw_scope constant jsonb := nullif(options -> 'scope', 'null');\n  sw_input constant jsonb := coalesce(nullif(sw_options -> 'input', 'null'), '{}');\n  sw_timeout text;\n  sw_writes bigint;\n  sw_rows statewall.batch_row[]; sw_addresses tid[]; sw_entries bigint;\n  sw_places integer[] := '{}'; sw_results jsonb[]; sw_changed "public"."refunds"[];\nbegin\n  if event is null then\n    return query select given.place::integer, called.* from jsonb_array_elements($1) with ordinality as given (call, place),\n      lateral statewall."refund_transition"(call ->> 0, call ->> 1, call -> 2) called;\n    return;\n  end if;\n  begin\n    sw_timeout := case when statewall.is_common_call(sw_event, sw_options) then coalesce(statewall.open_common_call(statewall."refund_rules"(), null, event, sw_options), '') end;\n    if sw_timeout is not null and statewall.fits_one_update(statewall."refund_rules"(), statewall.new_attempt(null, null, event, null, null), '"public"."refunds"') then\n      sw_rows := array(select row(given.place, locked.id, locked.state, locked.address, null)::statewall.batch_row\n        from jsonb_array_elements_text($1) with ordinality as given (id, place), lateral (\n        select entity."id"::text as id, entity."status"::text as state, entity.ctid as address from "public"."refunds" as entity\n        where entity."id" = statewall.as_type_of(case when false then entity."id" end, given.id) and (sw_scope is null or statewall.in_scope(entity.*, sw_scope)) for no key update nowait) locked);\n      sw_rows := statewall.free_rows('refund', options ->> 'idempotencyKey', sw_rows);\n      sw_addresses := array(select address from unnest(sw_rows));\n      sw_writes := statewall.writes_to('"public"."refunds"'::regclass);\n      sw_entries := statewall.entries_written();\n      if event = 'send' then\n        update "public"."refunds" as "refunds" set "status" = 'sent'\n        where "refunds".ctid = any (sw_addresses) and "refunds"."status"::text in ('approved');\n      elsif event = 'settle' then\n        update "public"."refunds" as "refunds" set "status" = 'settled'\n        where "refunds".ctid = any (sw_addresses) and "refunds"."status"::text in ('sent');\n      end if;\n      select coalesce(array_agg(given.place), '{}'), array_agg(changed.result), array_agg(changed.entity)\n      into sw_places, sw_results, sw_changed from unnest(sw_rows) given, lateral (\n        select statewall.success(true, given.state, entity."status"::text, statewall.row_version(entity.xmin, entity.ctid, entity.tableoid)) as result,\n          (entity.*)::"public"."refunds" as entity\n        from "public"."refunds" as entity where entity."id" = statewall.as_type_of(case when false then entity."id" end, given.id) and entity.ctid <> given.address offset 0) changed;\n    end if;\n    -- Each row was written once and recorded once, and no migration came first.\n    if (cardinality(sw_places) = all (array[statewall.writes_to('"public"."refunds"'::regclass) - sw_writes, statewall.entries_written() - sw_entries])\n      and statewall."refund_rules"() ->> 'version' = '6908ae6c234c') is not true\n    then\n      raise sqlstate 'SW999';\n    end if;\n    perform statewall.withdraw(''), statewall.close_common_call(options, nullif(sw_timeout, ''));\n  exception when others then -- All is undone, and each call will give its own reason.\n    sw_places := '{}';\n  end;\n  for sw_index in 1 .. cardinality(sw_places) loop\n    place := sw_places[sw_index];\n    result := sw_results[sw_index];\n    "row" := sw_changed[sw_index];\n    return next;\n  end loop;\n  return query select given.place, called.* from (select * from (\n    select id, place::integer from jsonb_array_elements_text($1) with ordinality as given (id, place)\n    where place not in (select unnest(sw_places)) order by case when $3 ? 'timer' then null else statewall."refund_id"(id) end collate "C", place offset 0\n  ) given where ($3 ? 'timer') is not true or statewall.is_claimed('refund', given.id, $3 ->> 'timer') offset 0\n  ) given, lateral statewall."refund_transition"(given.id, $2, $3) called;\nend\n$body$\n	{"body": "ddc3dfa29d085947500f2e45c519a42605da4e3c15d6ceaf201e39b4e2f3e12d", "settings": null, "signature": "ids jsonb, event text, options jsonb DEFAULT '{}'::jsonb returns TABLE(place integer, result jsonb, \\"row\\" public.refunds)", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	7
refund	function	refund_create	\n-- Inserts a row in an initial state.\ncreate or replace function statewall."refund_create"(\n  "values" jsonb, options jsonb default '{}', out result jsonb, out "row" "public"."refunds"\n) language sql as $body$\nselect * from statewall.create_entity(statewall."refund_rules"(), $1, $2, null::"public"."refunds")\n$body$\n	{"body": "61515854f5b3d9331855255b96898bee1d8aa875990ee5f23a6020d8fb33fc4b", "settings": null, "signature": "\\"values\\" jsonb, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT \\"row\\" public.refunds returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	8
refund	function	refund_inspect	\n-- A row with its state, its version, and each event open or closed.\ncreate or replace function statewall."refund_inspect"(\n  id text, options jsonb default '{}', out result jsonb, out "row" "public"."refunds"\n) language sql as $body$\nselect * from statewall.inspect_entity(statewall."refund_rules"(), $1, $2, null::"public"."refunds")\n$body$\n	{"body": "4be54ef1109762d75aaf3da745a1cbc75cc8f31340b036df06e98755abc4d2f8", "settings": null, "signature": "id text, options jsonb DEFAULT '{}'::jsonb, OUT result jsonb, OUT \\"row\\" public.refunds returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}	9
refund	function	refund_record	\n-- Refuses an illegal write, and records a legal one. Only this bookkeeping has the owner's rights.\ncreate or replace function statewall."refund_record"() returns trigger language plpgsql\nsecurity definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $body$\n#variable_conflict use_column\ndeclare\n  sw_old_id constant text := old."id"::text;\n  sw_new_id constant text := new."id"::text;\n  sw_from constant text := old."status"::text;\n  sw_to constant text := new."status"::text;\n  sw_call jsonb; sw_routes jsonb; sw_route jsonb; sw_entry statewall.history;\n  sw_twin boolean; sw_moved record; sw_done text;\nbegin\n  if tg_op = 'UPDATE' then\n    if tg_argv[0] = 'frozen' and sw_from is distinct from sw_to then -- The state's trigger has judged it.\n      return null;\n    end if;\n    if sw_old_id is not distinct from sw_new_id then\n      sw_routes := statewall."refund_rules"() #> array['edges', sw_from, sw_to];\n      if current_setting('statewall_call.intent', true) = statewall."refund_rules"() ->> 'commonIntent' and tg_argv[0] is distinct from 'frozen' then\n        sw_call := current_setting('statewall_call.common');\n        sw_route := statewall.route_of_call(sw_routes, sw_call, sw_new_id);\n        if sw_call ->> 'id' is not null then -- A batch has looked already.\n          perform from statewall.quarantine where (machine, entity_id) = ('refund', sw_new_id) union all select from statewall.leases where (machine, entity_id) = ('refund', sw_new_id);\n        end if;\n      elsif coalesce(current_setting('statewall_call.intent', true), '') = '' and sw_from <> sw_to then\n        sw_route := statewall.route_of_write(statewall."refund_rules"(), sw_routes, sw_from, sw_to);\n        perform from statewall.quarantine where (machine, entity_id) = ('refund', sw_new_id);\n      end if;\n      if sw_route ? 'emit' and not found and statewall.is_in_order() and (statewall."refund_rules"() #> array['states', sw_from, 'frozen'] = '[]' or statewall.check_frozen(statewall."refund_rules"(), sw_from, sw_to, old, new) is null) then\n        sw_entry := statewall.common_entry(statewall."refund_rules"(), sw_new_id, sw_from, sw_to, sw_route, sw_call);\n        sw_done := statewall.append_entry(sw_entry);\n        sw_done := statewall.follow_entry(statewall."refund_rules"(), sw_entry, sw_route -> 'emit', new, sw_entry.seq);\n        if sw_call ->> 'idempotencyKey' is not null then\n          insert into statewall.idempotency_keys values ('refund', sw_new_id, sw_call ->> 'idempotencyKey', sw_new_id,\n            statewall.digest_of(sw_call ->> 'event', sw_call -> 'actor', sw_call -> 'input', sw_call -> 'defaulted'),\n            statewall.stored_result(sw_from, sw_to, statewall.row_version(new.xmin, new.ctid, tg_relid), new));\n        end if;\n        if sw_call ->> 'id' is not null then -- The call is used up, and learns which state it left.\n          sw_done := set_config('statewall_call.intent', '', true) || set_config('statewall_call.common', sw_from, true);\n        end if;\n        return null;\n      elsif sw_call is not null and pg_trigger_depth() = 1 then\n        raise sqlstate 'SW999';\n      end if;\n      sw_done := statewall.record_update(statewall."refund_rules"(), sw_new_id, sw_from, sw_to, old, new,\n        statewall.row_version(new.xmin, new.ctid, tg_relid), state_written => tg_argv[0] is not distinct from 'self-transition');\n    elsif tg_nargs = 0 then -- Several triggers may fire for a new key.\n      perform statewall.record_key_change(statewall."refund_rules"(), sw_old_id, sw_from, sw_new_id, sw_to);\n    end if;\n  elsif tg_op = 'INSERT' then\n    if pg_partition_root(tg_relid) is not null then\n      select count(*) > 1 into sw_twin from "public"."refunds" as entity where entity."id" = new."id";\n      if not sw_twin and statewall.ends_move('refund', sw_new_id) then\n        return null;\n      end if;\n    end if;\n    perform statewall.record_insert(statewall."refund_rules"(), sw_new_id, sw_to, new,\n      statewall.row_version(new.xmin, new.ctid, tg_relid), sw_twin);\n  else\n    if pg_partition_root(tg_relid) is not null then\n      select entity."status"::text as state, (entity.*)::"public"."refunds" as entity,\n        statewall.row_version(entity.xmin, entity.ctid, entity.tableoid) as version\n      into sw_moved from "public"."refunds" as entity where entity."id" = old."id" and age(entity.xmin) <= 0;\n      if found then -- The row is in another partition now.\n        perform statewall.record_move(statewall."refund_rules"(), sw_old_id, sw_from, sw_moved.state,\n          old, sw_moved.entity, sw_moved.version);\n        return null;\n      end if;\n    end if;\n    perform statewall.record_delete(statewall."refund_rules"(), sw_old_id, sw_from);\n  end if;\n  return null;\nend\n$body$\n	{"body": "7f448167e862ba41f961954123274c0bcb5ee8d092a82f11ddbe95af36b3cb90", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": " returns trigger", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}	10
refund	trigger	0_statewall_record_insert_refund	\ncreate trigger "0_statewall_record_insert_refund" after insert on "public"."refunds" for each row\nexecute function statewall."refund_record"()\n	{"definition": "CREATE TRIGGER \\"0_statewall_record_insert_refund\\" AFTER INSERT FOR EACH ROW EXECUTE FUNCTION statewall.refund_record"}	11
refund	trigger	0_statewall_record_update_refund	\ncreate trigger "0_statewall_record_update_refund" after update on "public"."refunds" for each row\nwhen (old."id"::text is distinct from new."id"::text collate "C" or old."status"::text is distinct from new."status"::text collate "C")\nexecute function statewall."refund_record"()\n	{"definition": "CREATE TRIGGER \\"0_statewall_record_update_refund\\" AFTER UPDATE FOR EACH ROW WHEN old.id IS DISTINCT FROM new.id COLLATE \\"C\\" OR old.status IS DISTINCT FROM new.status COLLATE \\"C\\" EXECUTE FUNCTION statewall.refund_record"}	12
refund	trigger	0_statewall_record_repeat_refund	\ncreate trigger "0_statewall_record_repeat_refund" after update of "status" on "public"."refunds" for each row\nwhen (current_setting('statewall_call.intent', true) <> '' and not (old."status"::text is distinct from new."status"::text collate "C"))\nexecute function statewall."refund_record"('self-transition')\n	{"definition": "CREATE TRIGGER \\"0_statewall_record_repeat_refund\\" AFTER UPDATE OF status FOR EACH ROW WHEN current_setting'statewall_call.intent', true <> '' AND NOT old.status IS DISTINCT FROM new.status COLLATE \\"C\\" EXECUTE FUNCTION statewall.refund_record'self-transition'"}	13
refund	trigger	0_statewall_record_delete_refund	\ncreate trigger "0_statewall_record_delete_refund" after delete on "public"."refunds" for each row\nexecute function statewall."refund_record"()\n	{"definition": "CREATE TRIGGER \\"0_statewall_record_delete_refund\\" AFTER DELETE FOR EACH ROW EXECUTE FUNCTION statewall.refund_record"}	14
refund	partitioned trigger	0_statewall_record_key_refund	\ncreate trigger "0_statewall_record_key_refund" before update on "public"."refunds" for each row\nwhen (old."id"::text is distinct from new."id"::text collate "C")\nexecute function statewall."refund_record"()\n	\N	15
refund	truncate trigger	0_statewall_record_truncate_refund	\ncreate trigger "0_statewall_record_truncate_refund" before truncate on "public"."refunds" for each statement\nexecute function statewall.record_truncate('refund')\n	{"definition": "CREATE TRIGGER \\"0_statewall_record_truncate_refund\\" BEFORE TRUNCATE FOR EACH STATEMENT EXECUTE FUNCTION statewall.record_truncate'refund'"}	16
refund	trigger	0_statewall_record_value_refund_amount_aebe4b	\ncreate trigger "0_statewall_record_value_refund_amount_aebe4b" after update on "public"."refunds" for each row\nwhen (not record_image_eq(row(old."amount"), row(new."amount")))\nexecute function statewall."refund_record"('frozen')\n	{"definition": "CREATE TRIGGER \\"0_statewall_record_value_refund_amount_aebe4b\\" AFTER UPDATE FOR EACH ROW WHEN NOT record_image_eqROWold.amount, ROWnew.amount EXECUTE FUNCTION statewall.refund_record'frozen'"}	17
\.


--
-- Data for Name: outbox; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.outbox (id, machine, entity_id, seq, "position", topic, payload, delivered_at, failures, retry_at, last_error) FROM stdin;
c8829896-70fd-4ea5-a2d0-73c96d1149b8	refund	1	11	1	refund.approved	{"at": "2026-12-29T17:51:46.516182+00:00", "to": "approved", "via": "call", "data": {"id": 1, "amount": 100, "status": "approved"}, "from": "requested", "actor": {"id": "u_17", "type": "user"}, "event": "approve"}	2026-12-29 17:51:46.528618+00	0	\N	\N
14f63efe-6706-4e91-b925-f4d9e9885c67	refund	1	19	1	refund.sent	{"at": "2026-12-29T17:51:46.677009+00:00", "to": "sent", "via": "call", "data": {"id": 1, "amount": 100, "status": "sent"}, "from": "approved", "actor": null, "event": "send"}	\N	0	\N	\N
\.


--
-- Data for Name: quarantine; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.quarantine (machine, entity_id, reason, quarantined_at) FROM stdin;
refund	5	The scan found: positive.	2026-12-29 17:51:46.626496+00
\.


--
-- Data for Name: receipts; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.receipts (seq, at, machine, entity_id, run_id, role, receipt) FROM stdin;
13	2026-12-29 17:51:46.547657+00	refund	4	run-1	postgres	{"to": null, "code": "approval_required", "tool": "approve_refund", "actor": {"id": "bot", "type": "agent"}, "event": "approve", "state": "requested", "failed": ["approval"], "passed": [], "changes": [], "outcome": "rejected", "version": "v48287c475828e4aa", "arguments": {"note": "Late.", "refund_id": "4"}, "approvalId": "c705c010-aa1d-48a6-a5c8-492767faa01b"}
16	2026-12-29 17:51:46.573369+00	refund	2	run-1	postgres	{"to": null, "code": "approval_required", "tool": "approve_refund", "actor": {"id": "bot", "type": "agent"}, "event": "approve", "state": "requested", "failed": ["approval"], "passed": [], "changes": [], "outcome": "rejected", "version": "va390f8a1e13e77d4", "arguments": {"note": "Broken.", "refund_id": "2"}, "approvalId": "74d7f962-74bf-4fa4-a8db-d55591635e7f"}
\.


--
-- Data for Name: scan_turns; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.scan_turns (machine, holder, held_until, ended_at) FROM stdin;
refund	\N	\N	\N
\.


--
-- Data for Name: scans; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.scans (machine, started_at, finished_at, rows, hits) FROM stdin;
refund	2026-12-29 17:51:46.654879+00	2026-12-29 17:51:46.670199+00	5	1
\.


--
-- Data for Name: shared_functions; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.shared_functions (signature, statement, fingerprint) FROM stdin;
statewall.add_definition(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.add_definition(definition jsonb, moved jsonb)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  insert into statewall.machines as m (name, definition) values ($1 ->> 'name', $1)\n  on conflict (name) do update set\n    definition = excluded.definition,\n    baseline_seq = case when m.removed_at is null then m.baseline_seq else excluded.baseline_seq end,\n    removed_at = null;\n  select statewall.start_baseline($1 ->> 'name');\n  update statewall.definitions d set names_now = moved || coalesce(\n    (select jsonb_object_agg(key, coalesce(moved ->> value, value)) from jsonb_each_text(d.names_now)), '{}')\n  where d.machine = $1 ->> 'name' and moved <> '{}';\n  -- A version can come back, as when a migration is undone. Its names are then today's again.\n  update statewall.definitions d set names_now = '{}'\n  where d.machine = $1 ->> 'name' and d.definition -> 'version' = $1 -> 'version';\n  insert into statewall.definitions (machine, definition) values ($1 ->> 'name', $1);\n  insert into statewall.event_versions\n  select $1 ->> 'name', key, value ->> 'version', statewall.latest_migration() from jsonb_each($1 -> 'events')\n  on conflict do nothing;\n$function$\n	{"body": "6eb9d7ee8c3df3d6f5a921a36404a4586642f6c7e661a17d21eb1d1c375cae4a", "settings": null, "signature": "definition jsonb, moved jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.alter_table(regclass,text)	CREATE OR REPLACE FUNCTION statewall.alter_table(relation regclass, statements text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\n#variable_conflict use_variable\ndeclare\n  machines constant text[] := array(\n    select m.name from statewall.machines m where m.removed_at is null and statewall.table_of(m.name) = relation);\n  digests jsonb := '{}';\n  was_forced boolean;\n  machine text;\n  definition jsonb;\nbegin\n  perform statewall.require_current_rows(relation);\n  perform statewall.lock_tables(relation::text);\n  was_forced := statewall.force_row_security(relation, false);\n  foreach machine in array machines loop\n    definition := statewall.definition_of(machine);\n    digests := digests || jsonb_build_object(machine, statewall.states_digest(definition, definition #>> '{sql,state}'));\n    perform statewall.detach(machine);\n  end loop;\n\n  execute statements;\n\n  set constraints all immediate;\n  was_forced := statewall.force_row_security(relation, false) or was_forced;\n  foreach machine in array machines loop\n    definition := statewall.definition_of(machine);\n    perform statewall.verify_machine(definition);\n    if (digests ->> machine)::numeric <> statewall.states_digest(definition, definition #>> '{sql,state}') then\n      perform statewall.cannot_migrate(\n        format('These statements change ids or states of the machine %s, which history would not show.', to_jsonb(machine)),\n        'Change only the type here. To store other values, change "value" in the definition and generate a migration.');\n    end if;\n    -- The functions too, so that open sessions drop the plans that they made for the old types.\n    perform statewall.create_object(o) from statewall.objects o where o.machine = machine and o.kind = 'function';\n    perform statewall.attach(machine);\n  end loop;\n  perform statewall.force_row_security(relation, was_forced);\nend $function$\n	{"body": "40616bb815317dc66f0aaf4c671ebf56fd58e3345857b6f2d4472d592db9c929", "settings": null, "signature": "relation regclass, statements text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.amend_result(text,text,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.amend_result(machine text, subject text, key text, version text, "row" jsonb)\n RETURNS void\n LANGUAGE sql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\n  update statewall.idempotency_keys stored set result = result || jsonb_build_object('version', version, 'row', "row")\n  where (stored.machine, stored.subject, stored.key) = ($1, $2, $3) and stored.stored_at = now()\n$function$\n	{"body": "e09bca11e50a6495957941826cda6e9aebac5dd0efef3cc659ccd7bc7a3d2058", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "machine text, subject text, key text, version text, \\"row\\" jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.announce(jsonb,statewall.intent)	CREATE OR REPLACE FUNCTION statewall.announce(definition jsonb, intent statewall.intent)\n RETURNS text\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  earlier constant text := coalesce(current_setting('statewall_call.intent', true), '');\nbegin\n  intent.depth := pg_trigger_depth() + 1;\n  intent.machine := definition ->> 'name';\n  intent."table" := definition ->> 'table';\n  perform set_config('statewall_call.intent', intent::text, true);\n  return earlier;\nend $function$\n	{"body": "e39d4bd7d33c527755c3b6a6d49f7f5865a8dbbe592e646eb13c0505af87c226", "settings": null, "signature": "definition jsonb, intent statewall.intent returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.announced()	CREATE OR REPLACE FUNCTION statewall.announced()\n RETURNS statewall.intent\n LANGUAGE sql\n STABLE\nAS $function$\n  select nullif(current_setting('statewall_call.intent', true), '')::statewall.intent\n$function$\n	{"body": "b8e0ee825354fc5324a226903782ef124da65586f3caf7a646457a2500542911", "settings": null, "signature": " returns statewall.intent", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.any_of(text[])	CREATE OR REPLACE FUNCTION statewall.any_of(names text[])\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select string_agg(\n    case when place = 1 then '' when place = cardinality(names) then ' or ' else ', ' end || to_jsonb(name),\n    '' order by place)\n  from unnest(names) with ordinality as listed (name, place)\n$function$\n	{"body": "13db8a41a8d3292c46cb824260973304c1636de7a9f50f6fc9d78fb23c1526e9", "settings": null, "signature": "names text[] returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.append_entry(statewall.history)	CREATE OR REPLACE FUNCTION statewall.append_entry(entry statewall.history)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  insert into statewall.history values (entry.*);\n  if entry.outcome = 'applied' and entry.kind = 'transition' and entry.via = any ('{direct,call,tool,timer}') then\n    insert into statewall.tallies values (entry.machine, case entry.via when 'direct' then 'bypasses' else 'calls' end, entry.at, 1);\n  end if;\n  if entry.code is null and entry.seq % 4093 <> 0 then\n    return;\n  elsif entry.violation or entry.code = 'illegal_transition' and entry.via <> 'direct' then\n    perform statewall.tally(entry.machine, case when entry.violation then 'observed violations' else 'illegal calls' end, entry.seq);\n  elsif entry.seq % 4093 = 0 then -- A prime, since keys and receipts draw from the sequence too.\n    perform statewall.fold_tallies();\n  end if;\nend $function$\n	{"body": "b868183a19525b4e513fccbe70e99390ef4cef89371ee932e6570b472f20137d", "settings": null, "signature": "entry statewall.history returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.apply_options(jsonb)	CREATE OR REPLACE FUNCTION statewall.apply_options(options jsonb)\n RETURNS text\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  earlier text;\n  done text;\nbegin\n  -- Most calls have only these.\n  if options - '{input,actor,scope,idempotencyKey,eventVersion,steps,lockTimeout,keepLockTimeout,logCopy,settings}'::text[] <> '{}' then\n    done := statewall.require_known_options(options);\n  end if;\n  if options -> 'settings' <> 'null' then\n    perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  end if;\n  if options ->> 'lockTimeout' is null then\n    return statewall.limit_lock_waits();\n  end if;\n  earlier := current_setting('lock_timeout');\n  done := set_config('lock_timeout', options ->> 'lockTimeout', true);\n  return earlier;\nend $function$\n	{"body": "79b6057f137b1ac59bca612efd4c0ed9039750d14f884e1a5d380ee1c7fe2a0f", "settings": null, "signature": "options jsonb returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.approval_deadline(text,text)	CREATE OR REPLACE FUNCTION statewall.approval_deadline(machine text, event text)\n RETURNS timestamp with time zone\n LANGUAGE sql\nAS $function$\n  select statewall.clock() + interval '1 millisecond'\n    * (statewall.definition_of(machine) #>> array['events', event, 'approval', 'expiresInMilliseconds'])::float8\n$function$\n	{"body": "e982679292ddbae55ade39facece03880ff514ebcdcd0d95934b19f785f03210", "settings": null, "signature": "machine text, event text returns timestamp with time zone", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.approval_status(statewall.approvals,text)	CREATE OR REPLACE FUNCTION statewall.approval_status(request statewall.approvals, version text)\n RETURNS text\n LANGUAGE sql\nAS $function$\n  select case\n    when request.status not in ('waiting', 'granted') then request.status\n    when request.expires_at <= statewall.clock() then 'expired'\n    when request.version is distinct from $2 then 'stale'\n    else request.status end\n$function$\n	{"body": "51c85dd98f6094c93354442f107aa3987c9c06d867446d7f40e0e410577bcf4c", "settings": null, "signature": "request statewall.approvals, version text returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.as_type_of(anyelement,text)	CREATE OR REPLACE FUNCTION statewall.as_type_of(sample anyelement, value text)\n RETURNS anyelement\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  return value;\nend $function$\n	{"body": "81f8042e1d6c3c553fc3fe2dd56d604de6c5a91aa8f892640f88ffe01b975acc", "settings": null, "signature": "sample anyelement, value text returns anyelement", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.as_type_of_or_null(anyelement,text)	CREATE OR REPLACE FUNCTION statewall.as_type_of_or_null(sample anyelement, value text)\n RETURNS anyelement\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  return statewall.as_type_of(sample, value);\nexception when data_exception then\n  return null;\nend $function$\n	{"body": "978ae77da1d994c7971d221d9603afd852da9b4cadf9be0a62637677f8142370", "settings": null, "signature": "sample anyelement, value text returns anyelement", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.attach(text)	CREATE OR REPLACE FUNCTION statewall.attach(machine text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  object statewall.objects;\nbegin\n  for object in select * from statewall.objects o where o.machine = $1 order by o.kind <> 'function', o.position loop\n    if exists (select from statewall.object_drift(object)) then\n      perform statewall.create_object(object);\n    end if;\n  end loop;\nend $function$\n	{"body": "6743c7af343a3a50a51d9a76586e4c0d5935cca764cf8cb62aedba3395a2a904", "settings": null, "signature": "machine text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.audit_page(jsonb)	CREATE OR REPLACE FUNCTION statewall.audit_page(query jsonb)\n RETURNS SETOF statewall.history\n LANGUAGE plpgsql\n SET plan_cache_mode TO 'force_custom_plan'\nAS $function$\ndeclare\n  machines constant text[] := statewall.text_array(query -> 'machines');\n  before constant timestamptz := query #>> '{after,at}';\n  id text := query ->> 'id';\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(query -> 'settings');\n  if id is not null and statewall.installed_definition(machines[1]) is not null then\n    id := statewall.id_as_stored(machines[1], id);\n  end if;\n  return query\n    select * from statewall.history h\n    where h.machine = any (machines)\n      and case when id is null then h.kind <> 'baseline' else h.machine = machines[1] and h.entity_id = id end\n      and (query ->> 'runId' is null or h.context ->> 'runId' = query ->> 'runId')\n      and (query -> 'actor' is null or h.actor @> (query -> 'actor'))\n      and (query ->> 'outcome' is null or h.outcome = query ->> 'outcome')\n      and (query ->> 'code' is null or h.code = query ->> 'code')\n      and (query ->> 'via' is null or h.via = query ->> 'via')\n      and (query ->> 'since' is null or h.at >= (query ->> 'since')::timestamptz)\n      and (query ->> 'until' is null or h.at < (query ->> 'until')::timestamptz)\n      and case when before is null then true when id is not null then h.seq < (query #>> '{after,seq}')::bigint\n        else h.at <= before and (h.at < before or h.seq < (query #>> '{after,seq}')::bigint) end\n    order by case when id is null then h.at end desc, h.seq desc limit (query ->> 'limit')::integer;\nend $function$\n	{"body": "89b0cd23c58a9176be402569802be336075660afbfa75bdf6db139f817e6f31f", "settings": ["plan_cache_mode=force_custom_plan"], "signature": "query jsonb returns SETOF statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.baseline_complete(text)	CREATE OR REPLACE FUNCTION statewall.baseline_complete(machine text)\n RETURNS boolean\n LANGUAGE sql\n STABLE\nAS $function$\n  select exists (select from statewall.baselines b where b.machine = $1 and b.completed_at is not null)\n$function$\n	{"body": "ddbf1d2f2f96857de56bf17111761acee2cd9a62c871d8e6fc0e2d097adad7b6", "settings": null, "signature": "machine text returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.begin_migration(text,text,text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.begin_migration(name text, checksum text, previous text, previous_checksum text, runtime text DEFAULT NULL::text, follows text DEFAULT NULL::text)\n RETURNS boolean\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  latest statewall.migrations;\nbegin\n  perform statewall.restore_registry();\n  if runtime <> statewall.runtime() and not exists (select from statewall.upgrades u where u.name = 'runtime ' || runtime) then\n    perform statewall.cannot_migrate(format('Migration %s needs the runtime migration before it, which is not applied.', name),\n      'Apply the migrations in order.');\n  end if;\n  -- A tool that resets a database drops the user's tables, leaves this schema standing, and starts over.\n  if previous is null and not exists (\n    select from statewall.machines m where statewall.is_guarded(m.name, statewall.table_of(m.name))\n  ) then\n    perform statewall.end_lives(m.definition, of_all => true), statewall.remove_machine(m.name)\n    from statewall.machines m where m.removed_at is null;\n    delete from statewall.migrations where true;\n  end if;\n  -- A copy of the schema has the definitions, and no record of the migrations that led to them.\n  insert into statewall.migrations select $3, $4\n  from statewall.machines m where m.removed_at is null and $3 is not null and statewall.latest_migration() is null\n  having follows = left(encode(sha256(convert_to(\n    string_agg(m.definition ->> 'version', '' order by (m.definition ->> 'version') collate "C"), 'utf8')), 'hex'), 12);\n\n  if exists (select from statewall.migrations m where (m.name, m.checksum) = ($1, $2)) then\n    return false;\n  end if;\n  select * into latest from statewall.migrations m where m.name = statewall.latest_migration();\n  if previous is not null and not exists (select from statewall.migrations m where m.name = $3) then\n    perform statewall.cannot_migrate(format('Migration %s needs %s, which is not applied.', name, previous),\n      'Apply the migrations in order.');\n  elsif (latest.name, latest.checksum) is distinct from (previous, previous_checksum) then\n    perform statewall.cannot_migrate(\n      format('Migration %s was not generated after the %s that this database has.', name, latest.name),\n      'Restore the applied migrations and their snapshot from version control, and run "statewall generate" again. '\n      'A second config needs a schema of its own.');\n  end if;\n  insert into statewall.migrations values ($1, $2, $3);\n  return true;\nend $function$\n	{"body": "8900e367df35243b345365e658005441ba3d7bf292acb4a2a5c6ad5cda658aa4", "settings": null, "signature": "name text, checksum text, previous text, previous_checksum text, runtime text DEFAULT NULL::text, follows text DEFAULT NULL::text returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.begin_scan(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.begin_scan(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select jsonb_build_object('startedAt', clock_timestamp(), 'recorded', statewall.has_privilege('record_scan')\n    and not current_setting('transaction_read_only')::boolean\n    and statewall.sees_every_row(((statewall.hold_machine(machine, request)).definition ->> 'table')::regclass))\n$function$\n	{"body": "40a397fbc44096dbd2a2f97a961401a798eeb4b8e60db9c0c2981f969cd800ca", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.blockers(text,text,text)	CREATE OR REPLACE FUNCTION statewall.blockers(machine text, id text, key text)\n RETURNS TABLE(entity_id text)\n LANGUAGE sql\n STABLE\nAS $function$\n  select k.subject from statewall.idempotency_keys k where k.machine = $1 and k.subject = $2 and k.key = $3\n  union all select q.entity_id from statewall.quarantine q where q.machine = $1 and q.entity_id = $2\n  union all select l.entity_id from statewall.leases l where l.machine = $1 and l.entity_id = $2\n$function$\n	{"body": "40bb230c1f11f21e0be7f35cdacaa3a7467282d6122bdd4780358ffead0567bd", "settings": null, "signature": "machine text, id text, key text returns TABLE(entity_id text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.broken_rules_sql(jsonb)	CREATE OR REPLACE FUNCTION statewall.broken_rules_sql(definition jsonb)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select coalesce(string_agg(format('case when %s then array[%L, %L] end', broken, rule, message), ' || '), 'null::text[]')\n  from (\n    select format('(%s) is false', value ->> 'sql'), value ->> 'rule', value ->> 'reason'\n    from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'constraint'\n    union all\n    -- A CASE, so that an invariant is never evaluated in a state that it was not written for.\n    select format('case when %s = any (%L::text[]) then (%s) is not true end',\n      definition #>> '{sql,state}', statewall.text_array(value -> 'in'), value ->> 'sql'), value ->> 'name', value ->> 'message'\n    from jsonb_array_elements(definition -> 'invariants')\n  ) rules (broken, rule, message)\n$function$\n	{"body": "d2c87c7b5b8c2c2bbc9c4f4f269ba06f28642b407cbc49ac8de7edc342abbe5d", "settings": null, "signature": "definition jsonb returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.caller()	CREATE OR REPLACE FUNCTION statewall.caller()\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select case current_setting('role') when 'none' then session_user::text else current_setting('role') end\n$function$\n	{"body": "915112ef6d17c38a6f808006f21aee6c427e2016977a36ba18b17c76037a8686", "settings": null, "signature": " returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.can_read(text,text,bigint)	CREATE OR REPLACE FUNCTION statewall.can_read(machine text, entity_id text, seq bigint DEFAULT NULL::bigint)\n RETURNS boolean\n LANGUAGE plpgsql\n STABLE\n SET enable_seqscan TO 'on'\nAS $function$\ndeclare\n  visible boolean;\nbegin\n  execute statewall.visibility_query(machine, entity_id, seq) into visible;\n  return visible;\nexception when data_exception or insufficient_privilege then\n  return false;\nend $function$\n	{"body": "370b7ea764edaa4dfe7b011a3af0f4ac91d415f24dc251b11fd283544f0baf39", "settings": ["enable_seqscan=on"], "signature": "machine text, entity_id text, seq bigint DEFAULT NULL::bigint returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.cannot(text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.cannot(event text, machine text, id text, reason text)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select concat_ws(' ', 'Cannot', left(event, 200), machine, nullif(left(id, 200), '')) || ': ' || reason\n    || case when right(reason, 1) <> all ('{.,!,?,。}') then '.' else '' end\n$function$\n	{"body": "8374b73d00a18fc153906b0caf30a5694d6748eb37f2960ead69428c923b0f0d", "settings": null, "signature": "event text, machine text, id text, reason text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.cannot_migrate(text,text)	CREATE OR REPLACE FUNCTION statewall.cannot_migrate(problem text, fix text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  raise exception using errcode = 'SW002', message = problem, hint = fix;\nend $function$\n	{"body": "d1867320028ac52a778af18c3034f4ceb04abf9c94bae40e92b5b72de6fcc89d", "settings": null, "signature": "problem text, fix text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.carry_over(jsonb,jsonb,statewall.state_move[])	CREATE OR REPLACE FUNCTION statewall.carry_over(definition jsonb, moved jsonb, strays statewall.state_move[])\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\n#variable_conflict use_variable\ndeclare\n  machine constant text := definition ->> 'name';\n  relation constant regclass := definition ->> 'table';\n  earlier constant jsonb := statewall.definition_of(machine);\n  was_forced boolean;\nbegin\n  if earlier is null then\n    return;\n  end if;\n  was_forced := statewall.force_row_security(relation, false);\n  if statewall.installed_definition(machine) is null then\n    perform statewall.end_lives(definition,\n      of_all => (earlier -> 'table', earlier -> 'key') <> (definition -> 'table', definition -> 'key'));\n  else\n    perform statewall.verify_same_entities(earlier, definition);\n    perform statewall.follow_new_table(definition);\n    if not statewall.is_guarded(machine, relation) then\n      perform statewall.end_lives(definition, of_all => false);\n    end if;\n    -- From here on, the machine's objects are looked for on the table under its new name.\n    update statewall.machines m set definition = m.definition || jsonb_build_object('table', definition -> 'table')\n    where m.name = machine;\n    perform statewall.move_rows(earlier, definition, moved, strays);\n  end if;\n  perform statewall.force_row_security(relation, was_forced);\nend $function$\n	{"body": "f43abf101dbdc9f8806ec858096341c50e747840bb7530261052fc0e6a21ba01", "settings": null, "signature": "definition jsonb, moved jsonb, strays statewall.state_move[] returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.catalog_objects(jsonb)	CREATE OR REPLACE FUNCTION statewall.catalog_objects(definition jsonb)\n RETURNS TABLE(kind text, name text, statement text)\n LANGUAGE sql\n STABLE\nAS $function$\n  with functions as (\n    select p.oid, p.proname from pg_proc p where p.pronamespace = statewall.home() and p.proname in (\n      select value from jsonb_each_text(definition -> 'functions')\n      -- A definition of 0.0.0 lists only some.\n      union select left(definition #>> '{functions,rules}', -5) || unnest('{transition_many,create,inspect,judge,record}'::text[]))\n  )\n  (select 'function', proname::text, pg_get_functiondef(oid) from functions order by oid)\n  union all\n  select case when tgtype & 32 <> 0 then 'truncate trigger'\n    when tgname ~ '^0_statewall_(judge_move|record_key)_' then 'partitioned trigger' else 'trigger' end, tgname, pg_get_triggerdef(oid)\n  from pg_trigger where tgrelid = to_regclass(definition ->> 'table') and (tgfoid in (select oid from functions)\n    or tgfoid = 'statewall.record_truncate'::regproc and tgargs = convert_to(definition ->> 'name', 'utf8') || decode('00', 'hex'))\n  union all\n  select rule ->> 'kind', key, case rule ->> 'kind'\n    when 'index' then replace(pg_get_indexdef(c.oid), ' ON ONLY ', ' ON ')\n    else format('alter table %s add constraint %I check (%s)', definition ->> 'table', key, rule ->> 'sql') end\n  from jsonb_each(definition -> 'constraints') listed (key, rule)\n  left join (pg_index i join pg_class c on c.oid = i.indexrelid) on i.indrelid = to_regclass(definition ->> 'table') and c.relname = key\n  where definition ->> 'mode' <> 'observe' and (rule ->> 'kind' <> 'index' or c.oid is not null)\n$function$\n	{"body": "701dde257bbe6ee5b3dfe26e75ef51456d0c77e1cd19777314798e6a1e99d204", "settings": null, "signature": "definition jsonb returns TABLE(kind text, name text, statement text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.change_lease(text,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.change_lease(machine text, id text, action text, options jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  owner constant text := case when action = 'acquire' then options ->> 'owner' end;\n  token constant text := case when action <> 'acquire' then options ->> 'lease' end;\n  milliseconds constant bigint := case when action <> 'release' then options ->> 'milliseconds' end;\n  attempt record := statewall.open_attempt(machine, id, action || ' a lease on', options);\n  entity record;\n  result jsonb;\nbegin\n  if definition is null then\n    raise undefined_function using message = format('The machine %s is not installed.', to_jsonb(machine));\n  end if;\n  begin\n    execute format('select id, state from statewall.%I($1, $2, locked => true)', definition #>> '{functions,find}')\n    into entity using id, options -> 'scope';\n    attempt.state := entity.state;\n    result := coalesce(\n      case when entity.id is null then\n        statewall.verdict('not_found', false, coalesce(options ->> 'invalidId', 'it was not found.')) end,\n      statewall.check_request(attempt),\n      case when (case action\n        when 'acquire' then octet_length(owner) between 1 and 512 and milliseconds > 0\n        when 'renew' then token is not null and milliseconds > 0\n        when 'release' then token is not null end) is not true\n      then statewall.verdict('invalid_input', false,\n        'a lease needs an owner of 1 to 512 bytes, a duration above zero and, once acquired, its token.') end,\n      statewall.check_lease(machine, entity.id, token, locked => true));\n    if result is null then\n      perform statewall.touch_lease(machine, entity.id, keep => true);\n      result := statewall.store_lease(statewall.lease_of(machine, entity.id), owner, milliseconds);\n    end if;\n  exception when data_exception or lock_not_available then\n    result := statewall.explain_error(definition, attempt, sqlstate, sqlerrm, null, null, null);\n  end;\n  perform statewall.close_attempt(definition, attempt, '{}', id);\n  return case when result -> 'code' is null then result else result - 'reason' || jsonb_build_object(\n    'ok', false, 'state', attempt.state, 'allowed', '[]'::jsonb,\n    'message', statewall.headline(attempt, result ->> 'reason')) end;\nend $function$\n	{"body": "467f1046007b5f024a87b00e16fffa4c0716dd2b1e51be7b73274c5d1f1b48c1", "settings": null, "signature": "machine text, id text, action text, options jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.changes(jsonb,text,anyelement)	CREATE OR REPLACE FUNCTION statewall.changes(definition jsonb, id text, before anyelement)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select coalesce(jsonb_agg(jsonb_build_object('column', name) || case when shown_before -> name is null then '{}'\n    else jsonb_build_object('from', shown_before -> name, 'to', after.shown -> name) end order by name collate "C"), '[]')\n  from statewall.find_entity(definition ->> 'name', $2) after, statewall.exposed(definition, before) shown_before,\n    jsonb_each(to_jsonb(before)) was (name, value)\n  where was.value <> after."row" -> name\n$function$\n	{"body": "4c3f9056e46ad7e2cb6fdd5a37cf3e66d30d95600b779b871e101f4a4d873f45", "settings": null, "signature": "definition jsonb, id text, before anyelement returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_actor(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_actor(actors jsonb, actor jsonb)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select case when actors is not null and not statewall.has(actors, actor ->> 'type') then\n    statewall.verdict('forbidden', false, format('that needs an actor of type %s, and %s.',\n      statewall.any_of(statewall.text_array(actors)),\n      coalesce('this one is of type ' || (actor -> 'type')::text, 'the call has none')), '{actors}')\n  end\n$function$\n	{"body": "4ca570ff8fcd86094bd899df18b19c324b61f3569ef4c97c4831b2755ac47f5b", "settings": null, "signature": "actors jsonb, actor jsonb returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_approval(statewall.attempt,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_approval(attempt statewall.attempt, seen jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  required constant jsonb := statewall.verdict('approval_required', true, 'it needs approval first.', '{approval}');\n  standing statewall.approvals;\nbegin\n  -- A wrapped tool's grant is for the row as its body met it, before the body's own write.\n  attempt.version := coalesce(attempt.options ->> 'bodyMet', attempt.version);\n  standing := statewall.standing_request(attempt, drafted => false);\n  if standing.status = 'denied' then\n    return statewall.denial(standing);\n  elsif standing.id::text = attempt.options #>> '{approval,id}' and (standing.status = 'granted'\n    or standing.wrapped is null and statewall.check_reviewer(standing, attempt.options #> '{approval,by}') is null)\n  then\n    return null;\n  elsif attempt.options -> 'preview' = 'true' then\n    return required;\n  elsif standing.id is null then\n    perform statewall.draft_request(attempt, seen);\n    standing := statewall.standing_request(attempt, drafted => true);\n  end if;\n  perform statewall.join_request(standing.id, attempt.key);\n  return required || jsonb_build_object('approvalId', standing.id);\nend $function$\n	{"body": "081b96434eb7590023da406ed8606ecb76595d5c401903a3b901b61489a696dd", "settings": null, "signature": "attempt statewall.attempt, seen jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_attempt(jsonb,statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.check_attempt(rules jsonb, attempt statewall.attempt)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  verdict jsonb;\nbegin\n  if attempt.version is null then\n    return statewall.verdict('not_found', false, coalesce(attempt.options ->> 'invalidId', 'it was not found.'));\n  elsif jsonb_exists_any(rules, '{actors,input}') or attempt.input <> '{}' then\n    verdict := statewall.check_call(rules, attempt);\n  else\n    verdict := statewall.check_request(attempt);\n  end if;\n  if verdict is not null then\n    return verdict;\n  end if;\n\n  perform entity_id from statewall.blockers(attempt.machine, attempt.id, attempt.key);\n  if found or jsonb_exists_any(attempt.options, '{lease,expectedVersion}')\n    or current_setting('transaction_isolation') <> 'read committed'\n  then\n    verdict := coalesce(\n      statewall.recall(attempt.machine, attempt.id, attempt.key, statewall.request_digest(attempt)),\n      statewall.check_quarantine(attempt.machine, attempt.id),\n      statewall.check_lease(attempt.machine, attempt.id, attempt.options ->> 'lease', locked => true),\n      case when attempt.options ->> 'expectedVersion' <> attempt.version then statewall.verdict(\n        'version_conflict', false, 'it has changed since that version was read. Read it again, then decide.') end);\n  end if;\n  if verdict is null and jsonb_exists(rules -> 'ignoreIn', attempt.state) then\n    return statewall.success(false, attempt.state, attempt.state, attempt.version);\n  end if;\n  return verdict;\nend $function$\n	{"body": "799d1cdba475df522e477765d6062e93bd87bf38100f4f0b49aa8ed8797bdc71", "settings": ["enable_seqscan=off", "jit=off"], "signature": "rules jsonb, attempt statewall.attempt returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_call(jsonb,statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.check_call(rules jsonb, attempt statewall.attempt)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select coalesce(statewall.check_actor(rules -> 'actors', attempt.actor), statewall.check_request(attempt),\n    statewall.check_input(rules -> 'input', attempt.input))\n$function$\n	{"body": "183b1bb5d684998765434cc75e3ea4091b026143667014c50b6467b390423742", "settings": null, "signature": "rules jsonb, attempt statewall.attempt returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_closed(statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.check_closed(attempt statewall.attempt)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select coalesce(statewall.check_quarantine(attempt.machine, attempt.id),\n    statewall.check_lease(attempt.machine, attempt.id, attempt.options ->> 'lease'))\n$function$\n	{"body": "a866ad0f011239b579f6e81e70db869efde85a9220be96c99e37bfb492138250", "settings": null, "signature": "attempt statewall.attempt returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_definition(jsonb,statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.check_definition(definition jsonb, attempt statewall.attempt)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  installed constant text := definition #>> array['events', attempt.event, 'version'];\n  held constant text := attempt.options ->> 'eventVersion';\n  steps constant jsonb := definition #> array['events', attempt.event, 'steps'];\nbegin\n  if installed is null then\n    return statewall.verdict('definition_mismatch', true,\n      'the database has no such event. If it is new, run "statewall generate" and apply the migration.');\n  end if;\n  if held <> installed then\n    if not exists (\n      select from statewall.event_versions v where (v.machine, v.event, v.version) = (attempt.machine, attempt.event, held)\n    ) then\n      return statewall.verdict('definition_mismatch', true,\n        'the database does not have this version of the event. Run "statewall generate" and apply the migration.');\n    end if;\n  end if;\n  if not steps <@ coalesce(attempt.options -> 'steps', '[]') then\n    return statewall.verdict('definition_mismatch', false, format(\n      'this caller would skip TypeScript that the event needs (%s). Call it from a client with the current definition.',\n      array_to_string(statewall.text_array(steps - coalesce(statewall.text_array(attempt.options -> 'steps'), '{}')), ', ')));\n  end if;\n  return null;\nend $function$\n	{"body": "15aeafc730442a0d3e1260da4040d100fa99ec7abd1dbf39b0594af47b3c0414", "settings": null, "signature": "definition jsonb, attempt statewall.attempt returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_existing_rows(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_existing_rows(definition jsonb, moved jsonb)\n RETURNS boolean\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  machine constant text := definition ->> 'name';\n  relation constant regclass := to_regclass(definition ->> 'table');\n  earlier constant jsonb := statewall.installed_definition(machine);\n  was_enforced constant boolean := coalesce(earlier ->> 'mode' <> 'observe', false);\n  stored constant text := statewall.moved_value_sql(definition ->> 'column', statewall.state_moves(earlier, definition, moved));\n  rules constant text[] := array(\n    select key from jsonb_each(definition -> 'constraints')\n    where not was_enforced or stored is not null\n      or value - 'position' is distinct from (earlier #> array['constraints', key]) - 'position');\n  hidden boolean;\n  findings statewall.row_finding[];\nbegin\n  -- A table or a column that is missing is for verify_machine to report.\n  if definition ->> 'mode' = 'observe' or (was_enforced and rules = '{}') or relation is null\n    or exists (select from jsonb_array_elements_text(definition -> 'columns') name where not statewall.has_column(relation, name))\n    or statewall.is_unused(relation)\n  then\n    return false;\n  end if;\n  hidden := not statewall.sees_every_row(relation);\n  if hidden then -- The only way past the policies takes the lock.\n    perform statewall.lock_tables(relation::text);\n    perform statewall.force_row_security(relation, false);\n  end if;\n\n  findings := array(select finding from statewall.find_rows(definition, rules, stored) finding);\n  if findings <> '{}' then\n    perform statewall.cannot_migrate(\n      format('Rows of %s break rules of the machine %s:%s', relation, to_jsonb(machine), statewall.show_findings(findings)),\n      'Nothing was changed. Correct these rows, and apply the migration again. '\n      'Or delete this migration, restore the snapshot, change the rule, and generate it again.');\n  end if;\n  findings := array(select finding from statewall.find_rows(definition, '{null_state,unknown_state}', stored) finding where not was_enforced);\n  if findings <> '{}' then\n    raise warning 'Rows of % are in no state of the machine %, and only a repair can give them one:%',\n      relation, to_jsonb(machine), statewall.show_findings(findings);\n  end if;\n\n  if hidden then\n    perform statewall.force_row_security(relation, true);\n  end if;\n  return true;\nend $function$\n	{"body": "4d6b30e202c773c8017caa595dc3de5fdee924feee870a5a6f10b269f4ed868d", "settings": null, "signature": "definition jsonb, moved jsonb returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_frozen(jsonb,text,text,anycompatible,anyelement)	CREATE OR REPLACE FUNCTION statewall.check_frozen(definition jsonb, from_state text, to_state text, before anycompatible, after anyelement)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\n SET extra_float_digits TO '1'\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  old constant jsonb := statewall.row_json(before);\n  new constant jsonb := statewall.row_json(after);\n  renamed constant text[] := array(\n    select name from jsonb_array_elements_text(definition #> array['states', from_state, 'frozen']) name\n    where old -> name is null and exists (\n      select from pg_trigger where tgrelid = (definition ->> 'table')::regclass\n        and (tgname = definition #>> array['frozenTriggers', name]) is not false));\nbegin\n  if renamed <> '{}' then\n    raise undefined_column using\n      message = format('The machine %s freezes %s, which is no column now.', definition -> 'name', statewall.any_of(renamed)),\n      hint = 'Give the definition the new name, and apply the next migration.';\n  end if;\n  return (\n    select statewall.verdict('constraint_violated', false,\n      format('%s is frozen.', statewall.any_of(array_agg(name))), array_agg('frozen:' || name))\n    from jsonb_array_elements_text(definition #> array['states', from_state, 'frozen']) name\n    where statewall.has(definition #> array['states', to_state, 'frozen'], name) and old -> name <> new -> name\n    having count(*) > 0);\nend $function$\n	{"body": "4c58d8c79e46e3a2db009ba13ccfb97101facba77a646ff1343294fa3806f8db", "settings": ["extra_float_digits=1", "search_path=pg_catalog, pg_temp"], "signature": "definition jsonb, from_state text, to_state text, before anycompatible, after anyelement returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_guards(statewall.attempt,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_guards(attempt statewall.attempt, branch jsonb)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select case\n    when attempt.options -> 'refusal' is not null then statewall.verdict('precondition_failed', true,\n      attempt.options #>> '{refusal,reason}', statewall.text_array(attempt.options #> '{refusal,failed}'))\n    when attempt.options -> 'pause' = 'true' then\n      statewall.success(true, attempt.state, branch ->> 'to', attempt.version) || '{"paused": true}'\n  end\n$function$\n	{"body": "ba8c386a08b25bed2de73bd79f8e47ba36904383f33821824d517ccdb012cf6f", "settings": null, "signature": "attempt statewall.attempt, branch jsonb returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_initial(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.check_initial(definition jsonb, state text)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select case when not statewall.has(definition -> 'initial', state) then statewall.verdict(\n    'illegal_transition', false,\n    format('a new row starts as %s.', statewall.any_of(statewall.text_array(definition -> 'initial')))) end\n$function$\n	{"body": "89886b30e0df1f9436b22349c43bfabd64866f686cb440579dbd25b6ad2d906a", "settings": null, "signature": "definition jsonb, state text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_input(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_input(fields jsonb, input jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  field jsonb;\n  value jsonb;\nbegin\n  if fields is null then\n    return case when input <> '{}' then statewall.verdict('invalid_input', false, 'this event takes no input.') end;\n  end if;\n  for place in 0 .. jsonb_array_length(fields) - 1 loop\n    field := fields -> place;\n    value := input -> (field ->> 'name');\n    if not (case\n      when value is null then field -> 'optional' = 'true'\n      when value = 'null' then field -> 'nullable' = 'true'\n      else statewall.has_type(value, field ->> 'type') end)\n    then\n      return statewall.verdict('invalid_input', false, format('the input %s %s.', field -> 'name',\n        case when value is null then 'is missing' else 'must be of type ' || (field ->> 'type') end),\n        array[field ->> 'name']);\n    end if;\n  end loop;\n  return null;\nend $function$\n	{"body": "425d2451d2bca861314389dabb06bd27b14655ac492dcb68b15109ba5f0f3e70", "settings": null, "signature": "fields jsonb, input jsonb returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_known(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.check_known(definition jsonb, state text)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select case when definition #> array['states', state] is null then\n    statewall.verdict('illegal_transition', false, 'that is no state of this machine.') end\n$function$\n	{"body": "7e566a1387433aafff4ba2367a3a352fc6125310816272c92ce7c95a6767b846", "settings": null, "signature": "definition jsonb, state text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_lease(text,text,text,boolean)	CREATE OR REPLACE FUNCTION statewall.check_lease(machine text, entity_id text, token text, locked boolean DEFAULT false)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  held statewall.leases;\nbegin\n  if locked and current_setting('transaction_isolation') in ('repeatable read', 'serializable') then\n    perform statewall.touch_lease(machine, entity_id, keep => false);\n  end if;\n  select * into held from statewall.leases l\n  where l.machine = $1 and l.entity_id = $2 and l.expires_at > statewall.clock();\n  if token is not null and token is distinct from held.token::text then\n    return statewall.verdict('leased', false, 'this lease has run out, or was released or taken over.');\n  elsif token is null and found then\n    return statewall.verdict('leased', true, format('%s holds a lease on it.', to_jsonb(held.owner)));\n  end if;\n  return null;\nend $function$\n	{"body": "ef293907c3705b6cf716030a472f157e0cd0a8958c180458c1b05534dcff1b6f", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, token text, locked boolean DEFAULT false returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_quarantine(text,text)	CREATE OR REPLACE FUNCTION statewall.check_quarantine(machine text, entity_id text)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return (\n    select statewall.verdict('quarantined', true, 'it is quarantined until someone releases it.')\n    from statewall.quarantine q where q.machine = $1 and q.entity_id = $2);\nend $function$\n	{"body": "1f931b50b953c929cc54ebff69853fbbc1d6b9c63bef5bfe4c614a147ba71d2f", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_repair(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_repair(definition jsonb, request jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  unknown constant text[] := array(select name from statewall.column_values(definition, request -> 'set') where sql is null);\n  problem constant text := case\n    when request ->> 'to' is not null and request -> 'restore' = 'true' then 'Give either "to" or "restore".'\n    when request ->> 'to' <> all (statewall.in_order(definition -> 'states')) then format('%s is no state. Use %s.',\n      request -> 'to', statewall.any_of(statewall.in_order(definition -> 'states')))\n    when unknown <> '{}' then format('The table has no column %s.', statewall.any_of(unknown))\n    when jsonb_exists_any(request -> 'set', statewall.text_array(definition -> 'key') || (definition ->> 'column'))\n      then '"set" cannot write the key or the state column. Name the state with "to".'\n  end;\nbegin\n  perform statewall.require_author(request);\n  if problem is not null then\n    raise invalid_parameter_value using message = problem;\n  end if;\nend $function$\n	{"body": "ed417ca55c1e2bea1ee5bbfc9bdbe3bc46e0e15d0e1a76f822a601c7165b505f", "settings": null, "signature": "definition jsonb, request jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.check_request(statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.check_request(attempt statewall.attempt)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  problem text := coalesce(attempt.options ->> 'invalid', case\n    when attempt.actor is not null and (attempt.actor ->> 'type') || (attempt.actor ->> 'id') is null\n      then 'the actor needs a type and an id.'\n    when attempt.key = '' or octet_length(attempt.key) > 512 then 'the idempotency key must have 1 to 512 bytes.'\n  end);\nbegin\n  if problem is null and attempt.input = '{}' then\n    return null;\n  end if;\n  problem := coalesce(problem, case\n    when jsonb_typeof(attempt.input) <> 'object' then 'the input must be an object.'\n    -- Twice the client's limit, since Postgres prints JSON with spaces.\n    when octet_length(attempt.input::text) > 2 * 1024 * 1024 then 'the input is larger than 1 MiB.' end);\n  if problem is null then\n    return null;\n  end if;\n  return statewall.verdict(\n    'invalid_input', false, problem, coalesce(statewall.text_array(attempt.options -> 'invalidFields'), '{}'));\nend $function$\n	{"body": "d217e684431918b54cf06ec9e9859e96db19fa0bc90e9f77cf193da96321edeb", "settings": null, "signature": "attempt statewall.attempt returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.check_reviewer(statewall.approvals,jsonb)	CREATE OR REPLACE FUNCTION statewall.check_reviewer(request statewall.approvals, reviewer jsonb)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select coalesce(\n    statewall.check_actor(\n      coalesce(statewall.definition_of(request.machine) #> array['events', request.event, 'approval', 'by'], '[]'),\n      reviewer),\n    case when reviewer ->> 'id' is null then\n      statewall.verdict('forbidden', false, 'a reviewer needs a type and an id.', '{actors}') end,\n    (select statewall.verdict('forbidden', false,\n        'whoever asked cannot decide, in person or through another actor.', '{requester}')\n      from statewall.principals(request.actor) asking, statewall.principals(reviewer) deciding\n      where asking.id = deciding.id and (asking.type = deciding.type) is not false limit 1))\n$function$\n	{"body": "577da7d9ef3ebd2ee19ffabd72bbb855e14d8b9487591638ff1326949e7bd778", "settings": null, "signature": "request statewall.approvals, reviewer jsonb returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.claim_alert(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.claim_alert(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  finding statewall.findings;\nbegin\n  perform statewall.require_privilege('record_scan');\n  update statewall.findings set alert_at = clock_timestamp() + interval '10 minutes' where ctid = (\n    select f.ctid from statewall.findings f\n    where f.machine = $1 and f.alert_at <= clock_timestamp()\n      and (f.entity_id, f.rule) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,rule}', ''))\n    order by f.entity_id, f.rule limit 1 for update skip locked)\n  returning * into finding;\n  if not found then\n    return 'null';\n  end if;\n  return jsonb_build_object('id', finding.entity_id, 'rule', finding.rule, 'message', finding.message, 'lastWrite',\n    statewall.show_entry(statewall.last_entry($1, finding.entity_id))::text);\nend $function$\n	{"body": "baa3d61e972d9f6b032146ebcd31578790dab4ead0deb76fdcb85ad8769a9256", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.claim_messages(jsonb,integer)	CREATE OR REPLACE FUNCTION statewall.claim_messages(after jsonb, batch_size integer)\n RETURNS SETOF statewall.outbox\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET enable_bitmapscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  present constant timestamptz := statewall.clock();\n  at_machine text collate "C" := coalesce(after ->> 'machine', '');\n  at_entity text collate "C" := coalesce(after ->> 'entityId', '');\n  stays boolean := after ? 'seq';\n  room integer := batch_size;\n  changes integer := 1000;\n  passed integer := 0;\n  counted integer;\n  head statewall.outbox;\nbegin\n  -- An UPDATE of nothing would still lock the table against a migration, for as long as the handlers run.\n  perform from statewall.outbox o where o.delivered_at is null and coalesce(o.retry_at, 'infinity') <= present limit 1;\n  if found then\n    update statewall.outbox set retry_at = null where ctid = any (array(\n      select ctid from statewall.outbox o\n      where o.delivered_at is null and coalesce(o.retry_at, 'infinity') <= present limit changes / 2 for update skip locked));\n    get diagnostics counted = row_count;\n    perform set_config('statewall_call.unfinished', 'true', true) where counted = changes / 2;\n  end if;\n  while room > 0 and changes > 0 loop\n    if not stays then\n      select o.machine, o.entity_id into at_machine, at_entity from statewall.outbox o\n      where o.delivered_at is null and coalesce(o.retry_at, 'infinity') = 'infinity' and (o.machine, o.entity_id) > (at_machine, at_entity)\n      order by o.machine, o.entity_id limit 1;\n      exit when not found;\n    end if;\n    stays := false;\n    select * into head from statewall.outbox o where o.ctid = (\n      select ctid from statewall.pending_messages(at_machine, at_entity) limit 1) for update skip locked;\n    continue when not found or head.delivered_at is not null;\n    if head.failures > 0 and head.retry_at > present then\n      passed := passed + 1;\n      continue when passed <= 100; -- To pass a few costs less than to set them aside.\n      -- The messages behind it are woken when it has gone. The time is for one that is deleted by hand.\n      update statewall.outbox set retry_at = present + interval '10 minutes' where ctid = any (array(\n        select ctid from statewall.outbox o\n        where o.delivered_at is null and coalesce(o.retry_at, 'infinity') = 'infinity' and (o.machine, o.entity_id) = (at_machine, at_entity)\n        limit changes for update skip locked));\n      get diagnostics counted = row_count;\n      changes := changes - counted;\n    else\n      return query select o.* from statewall.outbox o\n      where o.delivered_at is null and (o.machine, o.entity_id) = (at_machine, at_entity) and (o.seq, o.position) >= (head.seq, head.position)\n      order by o.seq, o.position limit room;\n      get diagnostics counted = row_count;\n      room := room - counted;\n    end if;\n  end loop;\n  perform set_config('statewall_call.unfinished', 'true', true) where changes = 0;\nend $function$\n	{"body": "5c45159edcd9c04cf98c94178dddf6266d8c4c7985f0aaa9b5ad7c14122e4d26", "settings": ["enable_seqscan=off", "enable_bitmapscan=off", "enable_sort=off", "jit=off"], "signature": "after jsonb, batch_size integer returns SETOF statewall.outbox", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.claim_timer(jsonb,timestamp with time zone,timestamp with time zone)	CREATE OR REPLACE FUNCTION statewall.claim_timer(fireable jsonb, since timestamp with time zone, until timestamp with time zone)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET lock_timeout TO '5s'\n SET enable_seqscan TO 'off'\n SET enable_bitmapscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  -- A cursor is planned for its first rows.\n  candidates cursor for\n    select t.machine, t.entity_id, coalesce(t.retry_at, t.due_at) as turn from statewall.timers t\n    where t.due_at is not null and coalesce(t.retry_at, t.due_at) between since and until\n      and statewall.has(fireable -> t.machine, t.event)\n    order by coalesce(t.retry_at, t.due_at);\n  entity record;\n  timer statewall.timers;\nbegin\n  for candidate in candidates loop\n    begin\n      entity := statewall.try_lock_entity(statewall.definition_of(candidate.machine), candidate.entity_id);\n    exception when syntax_error_or_access_rule_violation or data_exception then\n      -- One machine's missing grant or broken policy must not stop the others. The call will say what it is.\n      select 'hidden' as outcome, null as state into entity;\n    end;\n    continue when entity.outcome = 'busy';\n    timer := statewall.take_timer(candidate.machine, candidate.entity_id, fireable -> candidate.machine, until);\n    -- No timer if another worker came first, or if the row left its state while the triggers were off.\n    return jsonb_build_object('turn', candidate.turn, 'timer', case\n      when timer.event is not null and (entity.outcome = 'hidden' or entity.state = timer.state) then timer end);\n  end loop;\n  return null;\nend $function$\n	{"body": "8cc9549fdf29f20446afcaab22f4790d84c30002c760f27b71f3effa06dc66fd", "settings": ["lock_timeout=5s", "enable_seqscan=off", "enable_bitmapscan=off", "jit=off"], "signature": "fireable jsonb, since timestamp with time zone, until timestamp with time zone returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.claim_timers(jsonb,jsonb,timestamp with time zone,timestamp with time zone,integer)	CREATE OR REPLACE FUNCTION statewall.claim_timers(fireable jsonb, shareable jsonb, since timestamp with time zone, until timestamp with time zone, most integer)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET lock_timeout TO '5s'\n SET enable_seqscan TO 'off'\n SET enable_bitmapscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  candidates constant statewall.timers[] := array(\n    select t from statewall.timers t\n    where t.due_at is not null and coalesce(t.retry_at, t.due_at) between since and until\n      and statewall.has(fireable -> t.machine, t.event)\n    order by coalesce(t.retry_at, t.due_at) limit 4 * most);\n  first constant statewall.timers := candidates[1];\n  definition constant jsonb := statewall.definition_of(first.machine);\n  entity record;\n  timer statewall.timers;\n  taken statewall.timers[] := '{}';\nbegin\n  if not (statewall.has(shareable -> first.machine, first.event) and definition ? 'commonIntent') then\n    return jsonb_build_object('timers', taken, 'left', coalesce((\n      select min(c.ordinality) - 1 from unnest(candidates) with ordinality c where statewall.has(shareable -> c.machine, c.event)\n    ), cardinality(candidates)));\n  end if;\n  for entity in execute format(\n    'select given.id, locked.state from unnest($1) as given (id), lateral ('\n    'select %s as state from %s as entity where (%s) = (%s) for no key update skip locked) locked',\n    definition #>> '{sql,state}', definition ->> 'table', statewall.columns_of(definition -> 'key'),\n    statewall.key_values_sql(definition, 'given.id collate "default"'))\n  using array(select c.entity_id from unnest(candidates) c where (c.machine, c.event, c.after) = (first.machine, first.event, first.after) limit most)\n  loop\n    timer := statewall.take_timer(first.machine, entity.id, fireable -> first.machine, until);\n    if (timer.state, timer.event, timer.after) = (entity.state, first.event, first.after) then\n      taken := taken || timer;\n    else\n      update statewall.timers t set due_at = timer.due_at where (t.machine, t.entity_id, t.after) = (timer.machine, timer.entity_id, timer.after);\n    end if;\n  end loop;\n  return jsonb_build_object('timers', taken, 'left', 0, 'turn', coalesce(first.retry_at, first.due_at));\nend $function$\n	{"body": "e49a2462ca09cc7c313681209a44510e5b9ff5fa72720d77a27c3c189b5d2d54", "settings": ["lock_timeout=5s", "enable_seqscan=off", "enable_bitmapscan=off", "jit=off"], "signature": "fireable jsonb, shareable jsonb, since timestamp with time zone, until timestamp with time zone, most integer returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.clock()	CREATE OR REPLACE FUNCTION statewall.clock()\n RETURNS timestamp with time zone\n LANGUAGE sql\nAS $function$\n  select clock_timestamp()\n$function$\n	{"body": "f7e3b4b8bbbb776a5c2b08d25c78207a67a223379eda3ab989e4fc2cf0aad903", "settings": null, "signature": " returns timestamp with time zone", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.close_attempt(jsonb,statewall.attempt,jsonb,anyelement)	CREATE OR REPLACE FUNCTION statewall.close_attempt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  preview constant boolean := coalesce(attempt.options -> 'preview' = 'true', false);\n  allowed text[] := '{}';\n  rejection jsonb;\n  copy jsonb;\nbegin\n  perform statewall.restore_lock_timeout(attempt);\n  if attempt.options -> 'receipt' is not null and not preview then\n    perform statewall.write_receipt(definition, attempt, verdict, "row");\n  end if;\n  if verdict -> 'code' is null then\n    if verdict @> '{"changed": false, "replayed": false}' and attempt.key is not null and not preview then\n      perform statewall.remember_unchanged(attempt.machine, attempt.id, attempt.key, statewall.request_digest(attempt),\n        verdict || jsonb_build_object('row', to_jsonb("row")));\n    end if;\n    return verdict - 'row';\n  end if;\n\n  if attempt.version is not null then\n    allowed := array(\n      select event from statewall.exits(definition, attempt, "row", statewall.check_closed(attempt)) leaving\n      where leaving.verdict -> 'code' is null and not (event = attempt.event\n        and close_attempt.verdict ->> 'code' in ('precondition_failed', 'approval_required', 'approval_denied', 'constraint_violated')));\n  end if;\n  rejection := verdict - 'reason' || jsonb_build_object(\n    'ok', false, 'state', attempt.state, 'allowed', allowed,\n    'message', statewall.headline(attempt, verdict ->> 'reason') || case\n      when allowed <> '{}' then format(' Allowed now: %s.', array_to_string(allowed, ', '))\n      else '' end);\n  if preview then\n    return rejection;\n  end if;\n  if verdict ->> 'code' = 'invalid_input' then -- It may be huge, or hold a secret under a misspelt name.\n    attempt.input := '{}';\n  end if;\n  copy := statewall.log_rejection(attempt.machine, attempt.id, statewall.intent_of(definition, attempt), rejection);\n  return case when attempt.options -> 'logCopy' = 'true' then rejection || jsonb_build_object('logCopy', copy)\n    else rejection end;\nend $function$\n	{"body": "153745241cd9ff5c0de8ae384935b4e4028b13664651b53abca7d92f58953d59", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, verdict jsonb, \\"row\\" anyelement returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.close_common_call(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.close_common_call(options jsonb, earlier_lock_timeout text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  if options ? 'shared' then\n    begin\n      set constraints all immediate;\n      raise sqlstate 'SW999';\n    exception when sqlstate 'SW999' then -- This gives each constraint its own mode again, for the next call.\n      null;\n    end;\n  elsif earlier_lock_timeout is not null and not options ? 'keepLockTimeout' then\n    perform set_config('lock_timeout', earlier_lock_timeout, true);\n  end if;\nend $function$\n	{"body": "f35e4131ebc4d4aa1be3b6719f923acb333293b77eb18e4dfca95649c08de815", "settings": null, "signature": "options jsonb, earlier_lock_timeout text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.close_outdated(text,text,text)	CREATE OR REPLACE FUNCTION statewall.close_outdated(machine text, entity_id text, version text)\n RETURNS void\n LANGUAGE sql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\n  update statewall.approvals a set status = statewall.approval_status(a, $3), sealed = null\n  where a.machine = $1 and a.entity_id = $2 and a.status in ('waiting', 'granted')\n    and statewall.approval_status(a, $3) <> a.status\n$function$\n	{"body": "bb688d9149ebe8452f4dfcd641be138dd98dcdd956ba264e6d24cd9d8fe25357", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, version text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.column_values(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.column_values(definition jsonb, "values" jsonb)\n RETURNS TABLE(name text, sql text)\n LANGUAGE sql\n STABLE\nAS $function$\n  select key, case\n    -- A JSON column takes JSON text, as it does from a driver.\n    when atttypid in ('json'::regtype, 'jsonb'::regtype) then format('($1 ->> %L)::%s', key, atttypid::regtype)\n    when attnum > 0 then format('(select %1$I from jsonb_to_record($1) as given (%1$I %2$s))', key, format_type(atttypid, atttypmod)) end\n  from jsonb_object_keys($2) key left join pg_attribute on attrelid = (definition ->> 'table')::regclass and attname = key\n$function$\n	{"body": "ee38ee80bf22951682b3773b43cfcf7260d6b52bb7ef19bb059b8af4ac606bca", "settings": null, "signature": "definition jsonb, \\"values\\" jsonb returns TABLE(name text, sql text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.columns_of(jsonb)	CREATE OR REPLACE FUNCTION statewall.columns_of(names jsonb)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select string_agg(format('entity.%I', name), ', ') from jsonb_array_elements_text(names) name\n$function$\n	{"body": "ed70075f7f8e31e609453bebc70099697116267994177d2b4920fd7e56710990", "settings": null, "signature": "names jsonb returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.common_entry(jsonb,text,text,text,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.common_entry(definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb)\n RETURNS statewall.history\n LANGUAGE sql\nAS $function$\n  select statewall.entry_of(definition, 'transition', id, from_state, to_state, route ->> 'event',\n    case when call is not null then statewall.via_of(call) end, nullif(call -> 'actor', 'null'),\n    case when call ? 'input' then statewall.kept_input(definition #> array['events', route ->> 'event', 'redact'], call -> 'input') end,\n    nullif(call -> 'context', 'null'))\n$function$\n	{"body": "33bbcb44ce28452736fc669dfdc4a5518cf4047fb9f5d22903312819a21dcec3", "settings": null, "signature": "definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb returns statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.continue_baseline(text,integer)	CREATE OR REPLACE FUNCTION statewall.continue_baseline(machine text, batch_pages integer DEFAULT 8)\n RETURNS statewall.baselines\n LANGUAGE plpgsql\nAS $function$\n#variable_conflict use_variable\ndeclare\n  definition constant jsonb := statewall.installed_definition(machine);\n  present constant text := format('select %s, %s from %s as entity',\n    definition #>> '{sql,id}', definition #>> '{sql,state}', definition ->> 'table');\n  baseline statewall.baselines := (select b from statewall.baselines b where b.machine = machine);\n  relation regclass;\n  unread_tables integer;\n  end_page bigint;\nbegin\n  if definition is null or baseline.completed_at is not null then\n    return baseline;\n  end if;\n  relation := definition ->> 'table';\n  perform statewall.require_every_row(relation, format('write the baseline of the machine %s', to_jsonb(machine)));\n  unread_tables := (select count(*) from statewall.page_counts(relation) pages where pages > baseline.next_page);\n\n  if unread_tables > 0 then\n    end_page := baseline.next_page + greatest(batch_pages / unread_tables, 1);\n    baseline.entries := baseline.entries + statewall.write_baseline(definition, baseline,\n      format('%s where entity.ctid >= ''(%s,0)'' and entity.ctid < ''(%s,0)''', present, baseline.next_page, end_page));\n    baseline.next_page := end_page;\n  else\n    baseline.entries := baseline.entries + statewall.write_baseline(definition, baseline, present);\n    baseline.entries := baseline.entries + statewall.write_baseline(definition, baseline, format(\n      'select h.entity_id, h.from_state from statewall.history h where h.machine = %L and h.kind = ''deletion'' '\n      'and h.outcome = ''applied'' and h.seq > %s', machine, baseline.seq));\n    -- A writer cannot cancel a timer whose batch is still open.\n    delete from statewall.timers where ctid = any (array(\n      select t.ctid from statewall.timers t\n      where t.machine = machine and t.state is distinct from (statewall.last_entry(machine, t.entity_id)).to_state\n      for update of t skip locked));\n    baseline.completed_at := clock_timestamp();\n  end if;\n  update statewall.baselines b\n  set next_page = baseline.next_page, entries = baseline.entries, completed_at = baseline.completed_at\n  where b.machine = machine;\n  return baseline;\nend $function$\n	{"body": "f649ee8015fc2e7636f97f9f22ba4b46d6a78105f1d57b32efddcc1211345cf8", "settings": null, "signature": "machine text, batch_pages integer DEFAULT 8 returns statewall.baselines", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.create_entity(jsonb,jsonb,jsonb,anyelement)	CREATE OR REPLACE FUNCTION statewall.create_entity(definition jsonb, "values" jsonb, options jsonb, OUT result jsonb, INOUT "row" anyelement)\n RETURNS record\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  attempt statewall.attempt := statewall.open_attempt(definition ->> 'name', '', null, options);\n  key constant text := attempt.key;\n  scope constant jsonb := nullif(options -> 'scope', 'null');\n  state constant text := coalesce("values" ->> (definition ->> 'column'), definition #>> '{initial,0}');\n  earlier_intent text;\n  created record;\n  detail text;\n  schema text;\n  rule text;\nbegin\n  attempt.input := coalesce("values", '{}');\n  result := statewall.check_request(attempt);\n  begin\n    if result is null then\n      attempt.input := coalesce((\n        select jsonb_object_agg(col.key, col.value) from jsonb_path_query(scope, 'lax $[*]') part, jsonb_each(part) col\n      ), '{}') || attempt.input;\n    end if;\n    if result is null and key is not null then\n      perform statewall.lock_key(attempt.machine, key);\n      result := statewall.recall(attempt.machine, '', key, statewall.request_digest(attempt));\n    end if;\n    result := coalesce(result, statewall.check_initial(definition, state));\n\n    if result is null then\n      earlier_intent := statewall.announce(definition, statewall.intent_of(definition, attempt));\n      "row" := statewall.insert_row(definition, attempt.input, "row", overriding => false);\n      perform statewall.withdraw(earlier_intent);\n      execute format('select stored.* from (select ($1).*) as entity, statewall.%I(%s) stored',\n        definition #>> '{functions,find}', definition #>> '{sql,id}')\n      into created using "row";\n      if key is not null and not record_image_eq(created."row", "row") then\n        perform statewall.amend_result(attempt.machine, '', key, created.version, to_jsonb(created."row"));\n      end if;\n      "row" := coalesce(created."row", "row");\n      result := statewall.success(true, null, state, created.version);\n    elsif result -> 'row' is not null then\n      "row" := statewall.stored_row("row", result -> 'row');\n    end if;\n    if result -> 'code' is null and not statewall.in_scope("row", scope) then\n      raise sqlstate 'SW999';\n    end if;\n  exception\n    when sqlstate 'SW999' then\n      result := statewall.verdict('forbidden', false, 'the new row would be outside the scope.', '{scope}');\n    when data_exception or integrity_constraint_violation or lock_not_available or sqlstate 'SW001' then\n      get stacked diagnostics detail = pg_exception_detail, schema = schema_name, rule = constraint_name;\n      result := statewall.explain_error(definition, attempt, sqlstate, sqlerrm, detail, schema, rule);\n  end;\n  result := statewall.close_attempt(definition, attempt, result, "row");\n  if result -> 'code' is not null then\n    "row" := null;\n  end if;\nend $function$\n	{"body": "fe3dd95a94aed4e647b0a242b6b8a1d555d41b9cfeef3eef9be109dfce5b6a3c", "settings": null, "signature": "definition jsonb, \\"values\\" jsonb, options jsonb, OUT result jsonb, INOUT \\"row\\" anyelement returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.create_object(statewall.objects)	CREATE OR REPLACE FUNCTION statewall.create_object(object statewall.objects)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  relation constant regclass := statewall.table_of(object.machine);\n  -- Built beforehand, while writes went on.\n  staged constant regclass := (\n    select c.oid from pg_index i join pg_class c on c.oid = i.indexrelid where i.indrelid = relation and i.indisvalid\n      and c.relname = 'statewall_staged_' || left(encode(sha256(convert_to(btrim(replace(object.statement, chr(13), ''), chr(10)), 'utf8')), 'hex'), 12));\n  leaf regclass;\nbegin\n  if object.kind = 'function' then\n    perform statewall.replace_function(object.machine, object.name, object.statement);\n  else\n    perform statewall.drop_object(object.machine, object.kind, object.name);\n    if staged is not null then\n      execute format('alter index %s rename to %I', staged, object.name);\n    elsif object.kind <> 'partitioned trigger' or statewall.is_partitioned(relation) then\n      -- Rows that were just checked are not read again under the lock. `validate_rule` does that after the commit.\n      execute object.statement || case when object.kind = 'constraint'\n        and current_setting('statewall_call.checked_machine', true) = object.machine then ' not valid' else '' end;\n    end if;\n  end if;\n  -- Partitions inherit row triggers, but not TRUNCATE triggers.\n  if object.kind = 'truncate trigger' then\n    for leaf in\n      select relid from pg_partition_tree(relation) join pg_class c on c.oid = relid where level > 0 and relkind = 'r'\n    loop\n      execute format('create trigger %I before truncate on %s execute function statewall.record_truncate(%L)',\n        object.name, leaf, object.machine);\n    end loop;\n  end if;\n  update statewall.objects o set fingerprint = statewall.fingerprint(object.kind, object.name, relation)\n  where (o.machine, o.kind, o.name) = (object.machine, object.kind, object.name);\nend $function$\n	{"body": "f4faed89a56fba1c62059635ced2b89412251cc8ee0b7aced9c39f0ba0c24a5d", "settings": null, "signature": "object statewall.objects returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.current_intent(jsonb)	CREATE OR REPLACE FUNCTION statewall.current_intent(definition jsonb)\n RETURNS statewall.intent\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  intent constant statewall.intent := statewall.announced();\nbegin\n  if (intent.depth = pg_trigger_depth() and intent."table" = definition ->> 'table') is not true then\n    return null;\n  elsif not statewall.is_privileged(intent) then\n    return intent;\n  end if;\n  perform from pg_proc p\n  where p.proname = 'privileged_' || intent.via\n    and p.pronamespace = (select relnamespace from pg_class where oid = 'statewall.history'::regclass)\n    and has_function_privilege(statewall.caller(), p.oid, 'execute');\n  return case when found then intent end;\nend $function$\n	{"body": "ab985ab53113e8d670c0762acc0d90e32c0fdfec76fbcca9cdb31e3ff47c0544", "settings": null, "signature": "definition jsonb returns statewall.intent", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.decision_of(statewall.approvals)	CREATE OR REPLACE FUNCTION statewall.decision_of(request statewall.approvals)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select jsonb_strip_nulls(jsonb_build_object('id', request.id, 'by', request.decided_by, 'reason', request.reason))\n$function$\n	{"body": "399bcc32cca1d15769add4089267467fc26eed3564d086ad5f8ffda7b9a2f5e5", "settings": null, "signature": "request statewall.approvals returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.definition_of(text)	CREATE OR REPLACE FUNCTION statewall.definition_of(machine text)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select m.definition from statewall.machines m where m.name = machine\n$function$\n	{"body": "ca621d9a542300776c5ff1d12334f93f73316d5a403e76c214098b85341fe830", "settings": null, "signature": "machine text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.denial(statewall.approvals)	CREATE OR REPLACE FUNCTION statewall.denial(request statewall.approvals)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select statewall.verdict('approval_denied', false, 'approval was denied' || coalesce(': ' || request.reason, '.'),\n    '{approval}') || jsonb_build_object('approvalId', request.id)\n$function$\n	{"body": "53eb0c14754a8da5051f3fc44cc8eb1efcbe596992d08f3556c55f3e04ab4587", "settings": null, "signature": "request statewall.approvals returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.detach(text)	CREATE OR REPLACE FUNCTION statewall.detach(machine text)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  select statewall.drop_object(o.machine, o.kind, o.name) from statewall.objects o\n  where o.machine = $1 and o.kind <> 'function'\n$function$\n	{"body": "feff128c319c01953332ab1dbdb1528ef3f7005e8119aecbea5b0e202671216e", "settings": null, "signature": "machine text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.differences(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.differences(expected jsonb, actual jsonb)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select string_agg(key, ', ' order by key) from jsonb_each(actual) where value is distinct from expected -> key\n$function$\n	{"body": "59e9f5e66fb34b97f65f76451d36209b6146720a5c729ca293b6f673c90b2f32", "settings": null, "signature": "expected jsonb, actual jsonb returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.digest_of(text,jsonb,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.digest_of(event text, actor jsonb, input jsonb, defaulted jsonb)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select encode(sha256(convert_to(concat(nullif(actor, 'null'), ' ',\n    coalesce(nullif(input, 'null'), '{}') - coalesce(statewall.text_array(defaulted), '{}'), ' ', event), 'utf8')), 'base64')\n$function$\n	{"body": "b16d53a08a739df1b8a7b5e61922b3db07dca4c3fc982e4be140118f20ca0293", "settings": null, "signature": "event text, actor jsonb, input jsonb, defaulted jsonb returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.draft_request(statewall.attempt,jsonb)	CREATE OR REPLACE FUNCTION statewall.draft_request(attempt statewall.attempt, seen jsonb)\n RETURNS void\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(attempt.machine);\n  intent constant statewall.intent := statewall.intent_of(definition, attempt);\nbegin\n  if definition #> array['events', attempt.event, 'approval'] is null then\n    raise invalid_parameter_value using message = 'This event has no approval rule.';\n  end if;\n  insert into statewall.approvals (\n    machine, entity_id, event, request, version, state, seen, actor, role, via, context,\n    input, redacted, arguments, wrapped, sealed)\n  values (\n    attempt.machine, attempt.id, attempt.event, statewall.request_digest(attempt), attempt.version, attempt.state,\n    (select coalesce(jsonb_object_agg(key, value), '{}') from jsonb_each(seen)\n      where statewall.has(definition -> 'exposed', key)),\n    attempt.actor, statewall.caller(), intent.via, intent.context, coalesce(intent.input, '{}'),\n    array(select name from jsonb_object_keys(attempt.input) name where intent.input -> name is null),\n    attempt.options #> '{receipt,arguments}', attempt.options ->> 'wrapped',\n    jsonb_build_object('input', attempt.input, 'types', attempt.options -> 'inputTypes',\n      'defaulted', attempt.options -> 'defaulted', 'keys', '[]'::jsonb));\nend $function$\n	{"body": "eabca5f3c8abe0d77a04d3fa35bce73a7ddfcd1c411d012561ef83f32ecb4828", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "attempt statewall.attempt, seen jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.drift()	CREATE OR REPLACE FUNCTION statewall.drift()\n RETURNS TABLE(machine text, kind text, name text, relation text, problem text, detail text)\n LANGUAGE sql\n STABLE SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET jit TO 'off'\nAS $function$\n  select m.name, 'table', m.definition ->> 'table', null, 'missing', null from statewall.machines m\n  where m.removed_at is null and statewall.table_of(m.name) is null\n  union all\n  select o.machine, substring(o.kind from '[a-z]+$'), o.name, case when o.kind <> 'function' then d.relation::text end,\n    d.problem, d.detail\n  from statewall.objects o, statewall.object_drift(o) d\n  union all\n  select null, 'function', signature, null, case when actual.fingerprint is null then 'missing' else 'altered' end,\n    statewall.differences(expected.fingerprint, actual.fingerprint)\n  from statewall.shared_functions expected left join statewall.shared_catalog() actual using (signature)\n  where actual.fingerprint is distinct from expected.fingerprint\n  order by 1, 2, 3, 4\n$function$\n	{"body": "7da88c163bd96f0e67f7fbef60c700047feb4e8da7123df5519816ad130e77af", "settings": ["search_path=pg_catalog, pg_temp", "jit=off"], "signature": " returns TABLE(machine text, kind text, name text, relation text, problem text, detail text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": true}
statewall.has(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.has(list jsonb, item text)\n RETURNS boolean\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select coalesce(jsonb_exists(list, item), false)\n$function$\n	{"body": "fd9a22a50ff4c5ea11ff3fe14f9869214c93e1a88a0e82977315e736e18d3a51", "settings": null, "signature": "list jsonb, item text returns boolean", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.drop_object(text,text,text)	CREATE OR REPLACE FUNCTION statewall.drop_object(machine text, kind text, name text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  relation constant regclass := statewall.table_of(machine);\n  command text;\nbegin\n  foreach command in array array(\n    select format('drop function %s cascade', p.oid::regprocedure) from pg_proc p\n    where kind = 'function' and p.pronamespace = statewall.home() and p.proname = name\n    union all\n    select format('alter table %s drop constraint %I', relation, name) from pg_constraint c\n    where kind = 'constraint' and c.conrelid = relation and c.conname = name\n    union all\n    select format('drop index %s', c.oid::regclass) from pg_index i join pg_class c on c.oid = i.indexrelid\n    where kind = 'index' and i.indrelid = relation and c.relname = name\n    union all\n    -- By its function too, since a detached partition or a renamed table takes its triggers along.\n    select format('drop trigger %I on %s', name, t.tgrelid::regclass) from pg_trigger t join pg_proc p on p.oid = t.tgfoid\n    where kind like '%trigger' and t.tgname = name and t.tgparentid = 0\n      and (p.pronamespace = statewall.home() or t.tgrelid in (select statewall.guarded_tables(relation)))\n  ) loop\n    execute command;\n  end loop;\nend $function$\n	{"body": "d266063401143f4dcbd3c48b643d5137189cd2f8b0ab8af839cef6da03551b77", "settings": null, "signature": "machine text, kind text, name text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.drop_retired(interval)	CREATE OR REPLACE FUNCTION statewall.drop_retired(patience interval DEFAULT '00:00:00'::interval)\n RETURNS void\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  retired constant regprocedure[] := array(\n    select oid from pg_proc where pronamespace = statewall.home() and obj_description(oid, 'pg_proc') = 'Retired.');\n  deadline constant timestamptz := clock_timestamp() + patience;\n  earlier text[];\nbegin\n  while retired <> '{}' loop\n    earlier := array(\n      select l.virtualtransaction from pg_locks l join pg_database d on d.oid = l.database join pg_class c on c.oid = l.relation\n      where d.datname = current_database() and l.pid <> pg_backend_pid() and (l.virtualtransaction = any (earlier)) is not false\n        and (l.granted or current_setting('statewall_call.upgrading', true) = 'true')\n        and (c.relnamespace = statewall.home() or c.oid in (select statewall.table_of(name) from statewall.machines)));\n    if earlier = '{}' then\n      delete from statewall.shared_functions where signature = any (retired::text[]);\n      execute 'drop function ' || array_to_string(retired, ', ');\n    end if;\n    exit when earlier = '{}' or clock_timestamp() > deadline;\n    perform pg_sleep(0.01);\n  end loop;\nend $function$\n	{"body": "52d222fb172751225ec56e94b402868fcbb9d24b680e85652fde130b8181d653", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "patience interval DEFAULT '00:00:00'::interval returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.edit_function(text,text,text)	CREATE OR REPLACE FUNCTION statewall.edit_function(machine text, name text, diff text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  statement text := (\n    select replace(o.statement, chr(13), '') from statewall.objects o where (o.machine, o.kind, o.name) = ($1, 'function', $2));\n  hunk text;\n  was text;\nbegin\n  foreach hunk in array (string_to_array(left(replace(diff, chr(13), ''), -1), E'\\n@@'))[2:] loop\n    was := regexp_replace(regexp_replace(hunk, E'\\n[+][^\\n]*', '', 'g'), E'\\n[- ]', E'\\n', 'g') || E'\\n';\n    if cardinality(string_to_array(statement, was)) is distinct from 2 then\n      perform statewall.cannot_migrate(format('The function %s is not the one that this migration changes.', name),\n        'Restore the applied migrations and their snapshot from version control, and run "statewall generate" again.');\n    end if;\n    statement := replace(statement, was,\n      regexp_replace(regexp_replace(hunk, E'\\n-[^\\n]*', '', 'g'), E'\\n[+ ]', E'\\n', 'g') || E'\\n');\n  end loop;\n  perform statewall.install(machine, 'function', name, statement);\nend $function$\n	{"body": "adaa1b05e8f17a19aeb443e8cd1b72c875bd93ad53447f721f373e55205d20c4", "settings": null, "signature": "machine text, name text, diff text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.edit_version(text,text,text)	CREATE OR REPLACE FUNCTION statewall.edit_version(machine text, was text, version text)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  update statewall.objects o set statement = replace(o.statement, quote_literal(was), quote_literal(version)), fingerprint = '{}'\n  where (o.machine, o.kind) = ($1, 'function') and strpos(o.statement, quote_literal(was)) > 0\n$function$\n	{"body": "05241725deb628b82a74bbc2e8226ad3ce815d632327d72c29a3ad75e9eacfa9", "settings": null, "signature": "machine text, was text, version text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.emit(statewall.history,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.emit(entry statewall.history, topics jsonb, data jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  insert into statewall.outbox (machine, entity_id, seq, position, topic, payload)\n  select entry.machine, entry.entity_id, entry.seq, place, name, jsonb_build_object(\n    'event', entry.event, 'from', entry.from_state, 'to', entry.to_state, 'via', entry.via,\n    'actor', entry.actor, 'at', entry.at, 'data', data)\n  from jsonb_array_elements_text(topics) with ordinality as listed (name, place);\nend $function$\n	{"body": "c3c1bf90571cdf2605d370ad9d287283688d1ec4bbd71ded88c575226d3aafa2", "settings": null, "signature": "entry statewall.history, topics jsonb, data jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.end_lives(jsonb,boolean)	CREATE OR REPLACE FUNCTION statewall.end_lives(definition jsonb, of_all boolean)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  entry statewall.history;\n  ended text[];\nbegin\n  for entry in select * from statewall.lost_entities(definition, (not of_all)::text) loop\n    entry := statewall.new_entry(definition, 'deletion', entry.entity_id, entry.to_state, null, statewall.new_intent('migration'));\n    perform statewall.append_entry(entry), statewall.reset_timers(definition, entry), statewall.forget(entry.machine, entry.entity_id);\n    ended := ended || entry.entity_id;\n  end loop;\n  -- The key that created a row outlives a deletion, but here it would answer for another row.\n  delete from statewall.idempotency_keys k\n  where k.machine = definition ->> 'name' and k.subject = '' and (of_all or k.entity_id in (select unnest(ended)));\nend $function$\n	{"body": "19374e174d21f8e57cfc5a1231a32526735f374e7af72a803768045ceea7ef38", "settings": null, "signature": "definition jsonb, of_all boolean returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.end_scan_turn(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.end_scan_turn(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  update statewall.scan_turns turn set holder = null, held_until = null,\n    ended_at = case when request -> 'interrupted' = 'true' then turn.ended_at else statewall.clock() end\n  where turn.machine = $1 and turn.holder = (request ->> 'holder')::uuid;\n  select '{}'::jsonb;\n$function$\n	{"body": "5a988324b25faa32cfa936e30ce8cd8a51a71d0bddbf0cf05d87b2df00bc0657", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.ends_move(text,text)	CREATE OR REPLACE FUNCTION statewall.ends_move(machine text, entity_id text)\n RETURNS boolean\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  delete from statewall.moves m where m.machine = $1 and m.entity_id = $2 and m.transaction = pg_current_xact_id();\n  return found;\nend $function$\n	{"body": "71c1ae100df383714179c5178dcdacde8dffe0be1637c42eb5386911f58262fa", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.entered_at(text,text)	CREATE OR REPLACE FUNCTION statewall.entered_at(machine text, entity_id text)\n RETURNS timestamp with time zone\n LANGUAGE plpgsql\n STABLE\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return (\n    select h.at from statewall.history h\n    where h.machine = $1 and h.entity_id = $2 and h.outcome = 'applied' and h.from_state is distinct from h.to_state\n      and h.seq >= (select m.baseline_seq from statewall.machines m where m.name = $1)\n      and (h.via <> 'migration' or (\n        select d.definition #> array['states', h.to_state] is not null from statewall.definitions d\n        where d.machine = $1 and d.seq < h.seq order by d.seq desc limit 1))\n    order by h.seq desc limit 1);\nend $function$\n	{"body": "5f317a3420e3376125af11a3bd13d6c07971cf7f769c57340cd35968fd597df0", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text returns timestamp with time zone", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.entity_history(text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.entity_history(machine text, id text, options jsonb DEFAULT '{}'::jsonb)\n RETURNS SETOF statewall.history\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  since bigint := 0;\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  if options -> 'scope' <> 'null' then\n    id := (statewall.find_entity(machine, id, options -> 'scope')).id;\n    since := statewall.last_deletion(machine, id);\n  elsif statewall.installed_definition(machine) is not null then\n    id := statewall.id_as_stored(machine, id);\n  end if;\n  if options ? 'latest' then\n    return query select * from statewall.latest_entries(machine, id, since, (options -> 'latest')::integer);\n  elsif options ? 'before' then\n    return query select * from statewall.write_before(machine, id, since, timestamptz 'epoch' + (options ->> 'before')::interval);\n  else\n    return query select * from statewall.entries_since(machine, id, since);\n  end if;\nend $function$\n	{"body": "b49c773d967ee66e41b1d6aa89f220f92c2cc9de4bd0467fec83e74a17d7dcdf", "settings": null, "signature": "machine text, id text, options jsonb DEFAULT '{}'::jsonb returns SETOF statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.entries_since(text,text,bigint)	CREATE OR REPLACE FUNCTION statewall.entries_since(machine text, entity_id text, seq bigint)\n RETURNS SETOF statewall.history\n LANGUAGE plpgsql\n STABLE\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return query select * from statewall.history h where h.machine = $1 and h.entity_id = $2 and h.seq > $3 order by h.seq;\nend $function$\n	{"body": "f327f1ef4ab6625ee884759535b5bbd2f2eebc73f4e99f13831283ebf730fd64", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, seq bigint returns SETOF statewall.history", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.entries_written()	CREATE OR REPLACE FUNCTION statewall.entries_written()\n RETURNS bigint\n LANGUAGE sql\nAS $function$\n  select pg_stat_get_xact_tuples_inserted('statewall.history'::regclass)\n$function$\n	{"body": "e9d95004fb85ac7704fc98bdca73421fdc5bd4700c0d4ab8c130cafbfb8d6090", "settings": null, "signature": " returns bigint", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.entry_of(jsonb,text,text,text,text,text,text,jsonb,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.entry_of(definition jsonb, kind text, entity_id text, from_state text, to_state text, event text, via text, actor jsonb, input jsonb, context jsonb)\n RETURNS statewall.history\n LANGUAGE sql\nAS $function$\n  select row(\n    (definition ->> 'name') collate "C", coalesce(entity_id, '') collate "C", nextval('statewall.history_seq'),\n    clock_timestamp(), pg_current_xact_id(),\n    false, kind, 'applied', event, from_state, to_state, coalesce(via, 'direct'),\n    null, null, null, actor, input, context,\n    statewall.caller(), current_setting('application_name'), definition ->> 'version'\n  )::statewall.history\n$function$\n	{"body": "95f71ec337011d646e8e74006714787ac0e5ea6f9570e2b1c77568771855b958", "settings": null, "signature": "definition jsonb, kind text, entity_id text, from_state text, to_state text, event text, via text, actor jsonb, input jsonb, context jsonb returns statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.envelope(statewall.outbox)	CREATE OR REPLACE FUNCTION statewall.envelope(message statewall.outbox)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select message.payload || jsonb_build_object(\n    'id', message.id, 'topic', message.topic, 'machine', message.machine, 'entityId', message.entity_id,\n    'seq', message.seq::text, 'position', message.position,\n    'at', to_char((message.payload ->> 'at')::timestamptz at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))\n$function$\n	{"body": "39e7470c376b6761a7416d0bac33224cd47570fb8ca0071b90317356cd7dada8", "settings": null, "signature": "message statewall.outbox returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.exits(jsonb,statewall.attempt,anyelement,jsonb)	CREATE OR REPLACE FUNCTION statewall.exits(definition jsonb, attempt statewall.attempt, "row" anyelement, closed jsonb)\n RETURNS TABLE(event text, verdict jsonb)\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  rules jsonb;\n  branch jsonb;\n  place text;\nbegin\n  for event, place in\n    select route ->> 'event', min((route -> 'branch')::integer)\n    from jsonb_path_query(definition #> array['edges', attempt.state], '$.*[*]') route\n    group by 1 order by min((definition #> array['events', route ->> 'event', 'position'])::integer)\n  loop\n    rules := definition #> array['events', event];\n    branch := rules #> array['branches', place];\n    verdict := closed;\n    if rules ? 'actors' then\n      verdict := coalesce(statewall.check_actor(rules -> 'actors', attempt.actor), closed);\n    end if;\n    if verdict is null and branch -> 'when' = '[]' and not rules ? 'approval' then\n      verdict := jsonb_build_object('to', branch -> 'to', 'needsApproval', false);\n    elsif verdict is null then\n      begin\n        execute format('select statewall.%I($1, $2, $3, $4, null)', definition #>> '{functions,check}')\n        into verdict using "row", attempt.state, event, attempt.actor;\n      exception when data_exception or insufficient_privilege or raise_exception or cardinality_violation then\n        -- A fault in one event's condition must not spoil the answer about another event.\n        verdict := statewall.verdict('precondition_failed', false, 'its conditions could not be evaluated.');\n      end;\n    end if;\n    return next;\n  end loop;\nend $function$\n	{"body": "923cc1d28a5004c0dc7ef3321f439ea4f7cb58c895b5a5391506b2914579a513", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, \\"row\\" anyelement, closed jsonb returns TABLE(event text, verdict jsonb)", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.expire_approvals()	CREATE OR REPLACE FUNCTION statewall.expire_approvals()\n RETURNS void\n LANGUAGE sql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\n  update statewall.approvals set status = 'expired', sealed = null\n  where id = any (array(\n    select id from statewall.approvals where status in ('waiting', 'granted') and expires_at <= (select statewall.clock())\n    limit 100 for update skip locked))\n$function$\n	{"body": "86b7fc636c788f4b1708ce145b8ad54254efb63dae0d5ca2572a3758cba7c0c3", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": " returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.explain_error(jsonb,statewall.attempt,text,text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.explain_error(definition jsonb, attempt statewall.attempt, code text, message text, detail text, schema text, rule text)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  broken jsonb;\n  fields text[];\nbegin\n  if jsonb_exists_any(jsonb_strip_nulls(attempt.input), statewall.text_array(definition #> array['events', attempt.event, 'redact'])) then\n    message := statewall.without_values(code, message, rule);\n  end if;\n  if code = '55P03' then\n    return statewall.verdict('lock_timeout', true, 'another transaction held a lock on it for too long.');\n  elsif code like '22%' and attempt.version is null and attempt.event is not null then\n    return statewall.verdict('not_found', false, 'it was not found.');\n  elsif code like '22%' then\n    fields := statewall.suspect_inputs(definition, attempt, code);\n    return statewall.verdict('invalid_input', false, format('a value does not fit: %s.', message) || case\n      when fields = '{}' then '' else format(' Check the input %s.', statewall.any_of(fields)) end, fields);\n  elsif code = 'SW001' then\n    broken := detail;\n    if broken ->> 'machine' = attempt.machine and (attempt.event is null or broken ->> 'id' = attempt.id) then\n      return statewall.verdict(broken ->> 'code', false, broken ->> 'reason', statewall.text_array(broken -> 'failed'));\n    end if;\n    return statewall.verdict('constraint_violated', false,\n      format('the machine %s refused a change that comes with it.', broken -> 'machine'));\n  end if;\n  if rule = 'idempotency_keys_pkey' and to_regnamespace(quote_ident(schema)) = statewall.home() then\n    -- Above READ COMMITTED, the snapshot may have missed the key.\n    raise serialization_failure using message = 'Another transaction has used this idempotency key.';\n  elsif code = '23505' and rule <> '' then -- A partition reports its own index.\n    rule := coalesce((\n      select root.relname from pg_class root, pg_class leaf join pg_namespace n on n.oid = leaf.relnamespace\n      where leaf.relname = rule and n.nspname = schema and root.oid = pg_partition_root(leaf.oid)), rule);\n  end if;\n  broken := definition #> array['constraints', rule];\n  return statewall.verdict('constraint_violated', code = '23505', coalesce(broken ->> 'reason', message),\n    array_remove(array[coalesce(broken ->> 'rule', nullif(rule, ''))], null));\nend $function$\n	{"body": "bfb9d211097143314e3c0dce2da4456cc9b711ed1ba6665ebbe16c054df0fbb3", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, code text, message text, detail text, schema text, rule text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.exposed(jsonb,anyelement)	CREATE OR REPLACE FUNCTION statewall.exposed(definition jsonb, "row" anyelement)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  columns constant jsonb := statewall.row_json("row");\nbegin\n  return (\n    select jsonb_object_agg(a.attname, case\n      when coalesce(nullif(t.typbasetype, 0), t.oid) in ('bigint'::regtype, 'numeric'::regtype)\n        then to_jsonb(columns ->> a.attname)\n      when t.typelem in ('bigint'::regtype, 'numeric'::regtype)\n        then regexp_replace(columns ->> a.attname, '[-0-9.]*[0-9]', E'"\\\\&"', 'g')::jsonb\n      else columns -> a.attname end)\n    from pg_attribute a join pg_type t on t.oid = a.atttypid\n    where a.attrelid = (select typrelid from pg_type where oid = pg_typeof("row"))\n      and statewall.has(definition -> 'exposed', a.attname));\nend $function$\n	{"body": "a116c2fd8f6bf79cc0a6efdae6ba55f6f2a3147109a5d0f9a34a1996b25dfe80", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "definition jsonb, \\"row\\" anyelement returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.find_entity(text,text,jsonb,boolean)	CREATE OR REPLACE FUNCTION statewall.find_entity(machine text, given text, scope jsonb DEFAULT NULL::jsonb, locked boolean DEFAULT false, OUT id text, OUT state text, OUT version text, OUT "row" jsonb, OUT shown jsonb)\n RETURNS record\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := statewall.installed_definition(machine);\nbegin\n  if definition is not null then\n    execute format('select id, state, version, to_jsonb("row"), statewall.exposed($4, "row") from statewall.%I($1, $2, $3) '\n      'where version is not null', definition #>> '{functions,find}')\n    into id, state, version, "row", shown using given, scope, locked, definition;\n  end if;\nexception when data_exception then\n  null; -- An id of the wrong type finds nothing.\nend $function$\n	{"body": "b0a3711aeadb1ce67fa8cace6cc41aea85394c3ead793c261501c76f68afa835", "settings": null, "signature": "machine text, given text, scope jsonb DEFAULT NULL::jsonb, locked boolean DEFAULT false, OUT id text, OUT state text, OUT version text, OUT \\"row\\" jsonb, OUT shown jsonb returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.find_rows(jsonb,text[],text)	CREATE OR REPLACE FUNCTION statewall.find_rows(definition jsonb, names text[], stored text DEFAULT NULL::text)\n RETURNS SETOF statewall.row_finding\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  key constant text := statewall.columns_of(definition -> 'key');\n  state constant text := format('entity.%I', definition ->> 'column');\n  source constant text := format('select %s, %s as %I from %s as entity',\n    statewall.columns_of((definition -> 'columns') - (definition ->> 'column')),\n    coalesce(stored, state || '::text'), definition ->> 'column', definition ->> 'table');\n  rule record;\nbegin\n  for rule in\n    select * from (\n      select c.key, value ->> 'rule', value ->> 'reason', (value -> 'position')::integer,\n        case value ->> 'kind' when 'index' then statewall.twin_rows(source, value -> 'columns', value ->> 'sql') end,\n        case value ->> 'kind' when 'constraint' then format('not (%s)', value ->> 'sql') end\n      from jsonb_each(definition -> 'constraints') c\n      union all values\n        ('null_state', null, 'its state is NULL.', 1, null, state || ' is null'),\n        ('unknown_state', null, 'its value is no state of the machine.', 2, null, format('%s <> all (%L::text[])',\n          state, array(select value ->> 'value' from jsonb_each(definition -> 'states')))),\n        ('null_key', null, 'its key is NULL.', 3, null, format('num_nulls(%s) > 0', key)),\n        ('duplicate_key', null, 'another row has its key.', 4, statewall.twin_rows(source, definition -> 'key', 'true'), null)\n    ) rules (name, label, reason, place, twins, broken) where names is null or name = any (names) order by label is null, place\n  loop\n    return query execute format('select $1, $2, max(total), array_agg(id) from (select count(*) over () as total, %s as id '\n      'from (%s) as entity where %s order by %s limit 5) first having count(*) > 0',\n      definition #>> '{sql,id}', coalesce(rule.twins, source), coalesce(rule.broken, 'true'), key)\n    using coalesce(rule.label, rule.name), rule.reason;\n  end loop;\nend $function$\n	{"body": "f2e6ba25509b1a7c99f8568fcb1554815563285d5f0d7624caecc4c1169a06d3", "settings": null, "signature": "definition jsonb, names text[], stored text DEFAULT NULL::text returns SETOF statewall.row_finding", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.fingerprint(text,text,regclass)	CREATE OR REPLACE FUNCTION statewall.fingerprint(kind text, name text, relation regclass)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET quote_all_identifiers TO 'off'\nAS $function$\n  select statewall.function_fingerprint(p.oid) from pg_proc p\n  where kind = 'function' and p.pronamespace = statewall.home() and p.proname = name\n  union all\n  select jsonb_build_object('definition', regexp_replace(definition, E'::(character varying|\\\\w|[.]|"[^"]*"|\\\\[\\\\])+|[()]', '', 'g'))\n  from (\n    select replace(pg_get_triggerdef(t.oid), format(' ON %s ', relation), ' ') from pg_trigger t\n    where kind like '%trigger' and t.tgrelid = relation and t.tgname = name\n    union all\n    select regexp_replace(pg_get_constraintdef(c.oid), ' NOT VALID$', '') from pg_constraint c\n    where kind = 'constraint' and c.conrelid = relation and c.conname = name\n    union all\n    select pg_get_indexdef(c.oid) from pg_index i join pg_class c on c.oid = i.indexrelid\n    where kind = 'index' and i.indrelid = relation and c.relname = name\n  ) found (definition)\n$function$\n	{"body": "a5731a7256135a1979d5250efab9106c06ccf290b888369774463dfed68ad987", "settings": ["search_path=pg_catalog, pg_temp", "quote_all_identifiers=off"], "signature": "kind text, name text, relation regclass returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.finish_upgrade(jsonb)	CREATE OR REPLACE FUNCTION statewall.finish_upgrade(before jsonb)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  select set_config('statewall_call.upgrading', 'true', true), statewall.restore_registry();\n  select statewall.remember_shared(before) where before is not null;\n  select statewall.grant_access(array(select name from statewall.client_roles where to_regrole(quote_ident(name)) is not null));\n$function$\n	{"body": "8934de61538a39fb18ffe99e190d83b8b07e3eedfad4b7eaeef5534b77314dbd", "settings": null, "signature": "before jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.fireable_events(jsonb)	CREATE OR REPLACE FUNCTION statewall.fireable_events(code jsonb)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select coalesce(jsonb_object_agg(m.name, array(\n    select event.key from jsonb_each(code -> m.name) event\n    where statewall.check_definition(m.definition, jsonb_populate_record(null::statewall.attempt,\n      jsonb_build_object('machine', m.name, 'event', event.key, 'options', event.value))) is null)), '{}')\n  from statewall.machines m where m.removed_at is null and code -> m.name is not null\n$function$\n	{"body": "c6fa2baf3d05844282aed628beaf6e9b93b8bbbe5d5fb5bea34ef9ab6e5e9275", "settings": null, "signature": "code jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.fits_one_update(jsonb,statewall.attempt,regclass)	CREATE OR REPLACE FUNCTION statewall.fits_one_update(definition jsonb, attempt statewall.attempt, relation regclass)\n RETURNS boolean\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  rules constant jsonb := definition #> array['events', attempt.event];\n  written constant jsonb := jsonb_path_query_array(rules, '$.branches[*].set[*].column')\n    || jsonb_build_array(definition -> 'column', definition -> 'touch');\n  policies constant oid[] := array(select oid from pg_policy where polrelid = relation and row_security_active(relation));\nbegin\n  return rules ->> 'compiled' = 'statement' and not (select relhassubclass or relhasrules from pg_class where oid = relation)\n    and not exists (\n      select from pg_trigger t join pg_proc p on p.oid = t.tgfoid\n      where t.tgrelid = relation and t.tgtype & 16 <> 0 -- On UPDATE.\n        and (not t.tgisinternal and p.pronamespace <> (select statewall.home()) or t.tgdeferrable and not t.tginitdeferred))\n    and not exists (\n      select from pg_trigger t join pg_constraint c on c.oid = t.tgconstraint\n      join pg_attribute a on a.attrelid = c.confrelid and a.attnum = any (c.confkey)\n      where t.tgrelid = relation and c.confrelid = relation and statewall.has(written, a.attname))\n    and not exists (select from pg_policy where oid = any (policies) and concat(polqual, polwithcheck) like '%{SUBLINK %')\n    and not exists (\n      select from pg_depend d where d.refclassid in ('pg_proc'::regclass, 'pg_operator'::regclass) and (d.classid, d.objid) in (\n        select tableoid, oid from pg_constraint where conrelid in (relation, 0) and contype = 'c' -- The table's, or a domain's.\n        union all select 'pg_policy'::regclass, unnest(policies)));\nend $function$\n	{"body": "f2fadfc77b355a958c5cf2f3670efe5edcf3afe46d7ecfbd9d066e29e0e9b519", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, relation regclass returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.fold_tallies()	CREATE OR REPLACE FUNCTION statewall.fold_tallies()\n RETURNS void\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'on'\n SET jit TO 'off'\nAS $function$\nbegin\n  if current_setting('transaction_isolation') <> 'serializable' and not current_setting('transaction_read_only')::boolean\n    and current_setting('statewall_call.folded', true) is distinct from 'true'\n    and pg_try_advisory_xact_lock('statewall.tallies'::regclass::oid::integer, 0)\n  then\n    perform set_config('statewall_call.folded', 'true', true);\n    with folded as (delete from statewall.tallies where true returning *)\n    insert into statewall.tallies\n    select machine, counter, case when at > now() - interval '1 hour' then date_trunc('minute', at) else 'epoch' end, sum(amount)\n    from folded group by 1, 2, 3;\n  end if;\nexception when serialization_failure then -- Another fold has committed since this snapshot.\n  null;\nend $function$\n	{"body": "59b0e3cd64975ffed5eb5624efd0f86506fe07e511a92600908d590034cdbb3f", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=on", "jit=off"], "signature": " returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.follow_entry(jsonb,statewall.history,jsonb,anyelement,bigint)	CREATE OR REPLACE FUNCTION statewall.follow_entry(definition jsonb, entry statewall.history, topics jsonb, "row" anyelement, drawn bigint)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  if topics <> '[]' then\n    perform statewall.emit(entry, topics, statewall.exposed(definition, "row"));\n  end if;\n  if entry.seq > drawn or entry.seq = drawn and entry.from_state is distinct from entry.to_state\n    and jsonb_exists_any(definition -> 'timed', array[entry.from_state, entry.to_state])\n  then\n    perform statewall.reset_timers(definition, entry);\n  end if;\nend $function$\n	{"body": "81548c3d6561f01bb22b4b55c364009b5d303c3c194149ce8876745e2cd92344", "settings": null, "signature": "definition jsonb, entry statewall.history, topics jsonb, \\"row\\" anyelement, drawn bigint returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.follow_new_table(jsonb)	CREATE OR REPLACE FUNCTION statewall.follow_new_table(definition jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  earlier constant jsonb := statewall.installed_definition(definition ->> 'name');\n  was_forced boolean;\n  is_as_left boolean;\nbegin\n  if earlier -> 'table' = definition -> 'table' and statewall.fingerprint('function', earlier #>> '{functions,find}', null) is null\n    and not statewall.is_guarded(definition ->> 'name', (definition ->> 'table')::regclass)\n  then\n    was_forced := statewall.force_row_security((definition ->> 'table')::regclass, false);\n    execute format('select bool_or(to_jsonb(entity.*) = to_jsonb(statewall.stored_row(entity.*, k.result -> ''row''))) '\n      'from %s as entity join statewall.idempotency_keys k on k.machine = $1 and k.entity_id = (%s) collate "C" '\n      'where k.seq > (statewall.last_entry($1, k.entity_id)).seq', definition ->> 'table', definition #>> '{sql,id}')\n    into is_as_left using definition ->> 'name';\n    if not is_as_left or exists (select from statewall.lost_entities(definition, format('(%s) collate "C" = last.to_state', definition #>> '{sql,state}')))\n      or not exists (select from statewall.lost_entities(definition, 'false'))\n    then\n      perform statewall.end_lives(definition, of_all => true);\n      update statewall.machines m set baseline_seq = default where m.name = $1 ->> 'name';\n      perform statewall.start_baseline(definition ->> 'name');\n    end if;\n    perform statewall.force_row_security((definition ->> 'table')::regclass, was_forced);\n  end if;\nend $function$\n	{"body": "b5ce2498f5c3475de871359c44ce57ae55ff8d560215fc99fe38eb4295b51ec6", "settings": null, "signature": "definition jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.has_column(regclass,text)	CREATE OR REPLACE FUNCTION statewall.has_column(relation regclass, name text)\n RETURNS boolean\n LANGUAGE sql\n STABLE\nAS $function$\n  select exists (select from pg_attribute where attrelid = relation and attname = name and attnum > 0)\n$function$\n	{"body": "ef13ec0e38f5a3ed4a3f3230bdf46c5c5d82890f69a3121eaca41322e5512d46", "settings": null, "signature": "relation regclass, name text returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.has_privilege(text)	CREATE OR REPLACE FUNCTION statewall.has_privilege(task text)\n RETURNS boolean\n LANGUAGE sql\n STABLE\nAS $function$\n  select has_function_privilege(statewall.caller(), format('statewall.%I(text, jsonb)', 'privileged_' || task), 'execute')\n$function$\n	{"body": "2b7f7236491ce50e8e3ae54dcd754a086355520edaa6c6ae5a24d2a07a228aab", "settings": null, "signature": "task text returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.follow_timers(text)	CREATE OR REPLACE FUNCTION statewall.follow_timers(machine text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  relation constant regclass := definition ->> 'table';\n  earlier constant jsonb := (\n    select d.definition from statewall.definitions d where d.machine = $1 order by d.seq desc offset 1 limit 1);\n  -- A new state may have rows: those that held its value already, or those of a renamed state, with its timers.\n  changed constant text[] := array(\n    select state.key from jsonb_each(definition -> 'states') state\n    where coalesce(state.value -> 'timers' <> earlier #> array['states', state.key, 'timers'], state.value -> 'timers' <> '[]' or exists (\n      select from jsonb_each(earlier -> 'states') gone\n      where definition #> array['states', gone.key] is null and gone.value -> 'timers' <> '[]')));\n  was_forced boolean;\nbegin\n  if changed <> '{}' then\n    perform statewall.require_current_rows(relation);\n    was_forced := statewall.force_row_security(relation, false);\n    perform statewall.retime_state(definition, state) from unnest(changed) state;\n    perform statewall.force_row_security(relation, was_forced);\n  end if;\nend $function$\n	{"body": "196c72ad6b3be5f909e371e17ca4ca3c581d35256ed081104af16bc2a69f263a", "settings": null, "signature": "machine text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.force_row_security(regclass,boolean)	CREATE OR REPLACE FUNCTION statewall.force_row_security(relation regclass, forced boolean)\n RETURNS boolean\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  earlier constant boolean := (select relforcerowsecurity from pg_class where oid = relation);\nbegin\n  if earlier <> forced then\n    execute format('alter table %s %s force row level security', relation, case when not forced then 'no' end);\n  end if;\n  return earlier;\nend $function$\n	{"body": "257e03115b3fc7c7d5d429ac2c8bc24a82364dbc2ce13b94e751b52d6adc49cd", "settings": null, "signature": "relation regclass, forced boolean returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.forget(text,text)	CREATE OR REPLACE FUNCTION statewall.forget(machine text, entity_id text)\n RETURNS void\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  delete from statewall.idempotency_keys k where k.machine = $1 and k.subject = $2 and k.entity_id = $2;\n  delete from statewall.approvals a where a.machine = $1 and a.entity_id = $2;\n  delete from statewall.leases l where l.machine = $1 and l.entity_id = $2;\n  delete from statewall.moves m where m.machine = $1 and m.entity_id = $2;\n  delete from statewall.quarantine q where q.machine = $1 and q.entity_id = $2;\nend $function$\n	{"body": "42d28a647bc5a27f8cdd3d3780b48b203f92b1cab18ff8b34a658d2a68582641", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.free_rows(text,text,statewall.batch_row[])	CREATE OR REPLACE FUNCTION statewall.free_rows(machine text, key text, locked statewall.batch_row[])\n RETURNS statewall.batch_row[]\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return array(\n    select distinct on (listed.address) listed from unnest(locked) listed\n    where not exists (select from statewall.blockers(machine, listed.id, key) offset 0) order by listed.address, listed.place);\nend $function$\n	{"body": "08ce7951d40e441731d65284ba9aa3d135cf6053bef2cc292f2c5d357896bb57", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, key text, locked statewall.batch_row[] returns statewall.batch_row[]", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.function_fingerprint(oid)	CREATE OR REPLACE FUNCTION statewall.function_fingerprint(routine oid)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET quote_all_identifiers TO 'off'\nAS $function$\n  select jsonb_build_object(\n    'body', encode(sha256(convert_to(replace(p.prosrc, chr(13), ''), 'utf8')), 'hex'),\n    'signature', pg_get_function_arguments(p.oid) || ' returns ' || coalesce(pg_get_function_result(p.oid), ''),\n    'SECURITY DEFINER', p.prosecdef,\n    'settings', p.proconfig,\n    'volatility', p.provolatile,\n    'strictness', p.proisstrict)\n  from pg_proc p where p.oid = routine\n$function$\n	{"body": "1c7b68f281a17fab14665241791dd24719a13d0062cb82853728a847cab00c35", "settings": ["search_path=pg_catalog, pg_temp", "quote_all_identifiers=off"], "signature": "routine oid returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.grant_access(text[])	CREATE OR REPLACE FUNCTION statewall.grant_access(roles text[])\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  home constant regnamespace := statewall.home();\n  grantee text;\n  target text;\nbegin\n  foreach grantee in array roles loop\n    if to_regrole(quote_ident(grantee)) is null then\n      perform statewall.cannot_migrate(\n        format('The role %s in grantTo does not exist.', to_jsonb(grantee)), 'Create the role first.');\n    end if;\n  end loop;\n\n  -- Default privileges would otherwise hand an application role the right to edit history.\n  for grantee in\n    select 'public' union\n    select quote_ident(r.rolname) from pg_roles r\n    where r.oid <> (select nspowner from pg_namespace where oid = home) and r.rolname <> current_user\n      and (r.rolname in (select name from statewall.client_roles where name <> all (roles)) or r.oid in (\n        select granted.grantee from pg_default_acl d, aclexplode(d.defaclacl) granted\n        where d.defaclnamespace in (0, home)))\n  loop\n    execute format(\n      'revoke all on all tables in schema %1$s from %2$s; revoke all on all sequences in schema %1$s from %2$s; '\n      'revoke all on all functions in schema %1$s from %2$s; revoke all on schema %1$s from %2$s', home, grantee);\n  end loop;\n  delete from statewall.client_roles where name <> all (roles);\n  insert into statewall.client_roles select unnest(roles) on conflict do nothing;\n\n  foreach grantee in array roles loop\n    for target in\n      select format('usage on schema %s', home)\n      union all\n      select format('execute on function %s', oid::regprocedure) from pg_proc\n      where pronamespace = home and prorettype <> 'trigger'::regtype and not starts_with(proname, 'privileged_')\n      union all\n      select format('select on table %s', oid::regclass) from pg_class\n      where relnamespace = home and (relrowsecurity\n        or relname in ('upgrades', 'migrations', 'machines', 'definitions', 'event_versions', 'objects'))\n    loop\n      execute format('grant %s to %I', target, grantee);\n    end loop;\n  end loop;\n\n  -- A new partition gets copies of the triggers, and whoever creates it must be allowed to execute them.\n  for target in\n    select distinct format('function %s to %s', p.oid::regprocedure, c.relowner::regrole)\n    from pg_trigger t join pg_proc p on p.oid = t.tgfoid join pg_class c on c.oid = t.tgrelid\n    where p.pronamespace = home and c.relkind = 'p' and not has_function_privilege(c.relowner, p.oid, 'execute')\n  loop\n    execute 'grant execute on ' || target;\n  end loop;\nend $function$\n	{"body": "511ae8a9df21183619db2c3bbe08760e8127b5f7ef879703254269bdd69b759a", "settings": null, "signature": "roles text[] returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.grant_for(text,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.grant_for(machine text, id text, wrapped text, options jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  entity constant text := statewall.id_as_stored(machine, id);\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  return (\n    select statewall.decision_of(a) from statewall.approvals a\n    where (a.machine, a.entity_id, a.wrapped, a.status) = ($1, entity, $3, 'granted')\n      and statewall.approval_status(a, coalesce(options ->> 'bodyMet', (statewall.find_entity($1, entity, options -> 'scope')).version)) = 'granted'\n    limit 1);\nend $function$\n	{"body": "547914ffbd379e75b4fa4c781b5cfca43c886012d347e37922731853d31370ec", "settings": null, "signature": "machine text, id text, wrapped text, options jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.guarded_tables(regclass)	CREATE OR REPLACE FUNCTION statewall.guarded_tables(relation regclass)\n RETURNS SETOF regclass\n LANGUAGE sql\n STABLE STRICT\nAS $function$\n  select relation union select relid from pg_partition_tree(relation)\n$function$\n	{"body": "4080665ddea3db7a3d45aefe17d765d92d43ee494f3c49d80b85a885e04693f7", "settings": null, "signature": "relation regclass returns SETOF regclass", "strictness": true, "volatility": "s", "SECURITY DEFINER": false}
statewall.has_type(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.has_type(value jsonb, type text)\n RETURNS boolean\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  if type like '%[]' and jsonb_typeof(value) = 'array' then\n    return not exists (\n      select from jsonb_array_elements(value) item where item <> 'null' and not statewall.has_type(item, left(type, -2)));\n  end if;\n  return case type\n    when 'json' then true\n    when 'unknown' then true\n    when 'integer' then value #>> '{}' ~ '^-{0,1}[0-9]+$' -- A bigint travels as a string.\n    when 'text' then jsonb_typeof(value) = 'string'\n    when 'date' then value #>> '{}' ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$'\n    when 'timestamp' then value #>> '{}' ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}'\n    else jsonb_typeof(value) = type end;\nend $function$\n	{"body": "00b3e7a679cda97186e87d11466aa9ca4dd8ee62fcdd0a6e8dcebfde599a73b6", "settings": null, "signature": "value jsonb, type text returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.headline(statewall.attempt,text)	CREATE OR REPLACE FUNCTION statewall.headline(attempt statewall.attempt, reason text)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select statewall.cannot(coalesce(attempt.event, 'create'), attempt.machine, attempt.id, reason)\n$function$\n	{"body": "03f4196079a8e9d76ce4401d8601d6debbe43316cc493402e4e1477f2ede556f", "settings": null, "signature": "attempt statewall.attempt, reason text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.hold_machine(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.hold_machine(machine text, request jsonb)\n RETURNS statewall.machines\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  installed statewall.machines;\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');\n  select * into installed from statewall.machines m where m.name = machine and m.removed_at is null;\n  if not found then\n    raise undefined_object using message = format(\n      'The machine %s is not in this database. Run "statewall generate", then "statewall migrate".', to_jsonb(machine));\n  end if;\n  execute format('lock table %s in access share mode', installed.definition ->> 'table');\n  select * into installed from statewall.machines m where m.name = machine;\n  return installed;\nend $function$\n	{"body": "73f5e5f5ec0de3eba191e79fa75e3f227ac69d0e73035270dfbbb7e5898cea5e", "settings": null, "signature": "machine text, request jsonb returns statewall.machines", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.hold_scan_turn(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.hold_scan_turn(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  with held as (\n    insert into statewall.scan_turns as turn values ($1, (request ->> 'holder')::uuid, statewall.clock() + interval '1 minute')\n    on conflict on constraint scan_turns_pkey do update set holder = excluded.holder, held_until = excluded.held_until\n    where turn.holder = excluded.holder or (turn.held_until > statewall.clock()) is not true\n      and (turn.ended_at + (request ->> 'every')::float8 * interval '1 millisecond' > statewall.clock()) is not true\n    returning true)\n  select to_jsonb(exists (select from held))\n$function$\n	{"body": "d30d85f75ebd12f3074f093b9ebd3e77d58eb5d3c47b7a06b13cf0abd3ebe320", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.home()	CREATE OR REPLACE FUNCTION statewall.home()\n RETURNS regnamespace\n LANGUAGE sql\n STABLE\nAS $function$\n  select relnamespace::regnamespace from pg_catalog.pg_class where oid = 'statewall.objects'::regclass\n$function$\n	{"body": "baec70570eab8c3df58bc310086594be42de265fdd86a42c1620104963d1661e", "settings": null, "signature": " returns regnamespace", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.horizon(timestamp with time zone,integer)	CREATE OR REPLACE FUNCTION statewall.horizon(before timestamp with time zone, reach integer)\n RETURNS timestamp with time zone\n LANGUAGE sql\n STABLE\nAS $function$\n  select statewall.second_of_entry(before, reach / 100) where row_security_active('statewall.history')\n    and exists (select from statewall.machines m where m.name not in (select statewall.open_machines()))\n$function$\n	{"body": "39a777fab096eb786137590cefd75701b2ff674d702b9267fec9e3a116ac8cb4", "settings": null, "signature": "before timestamp with time zone, reach integer returns timestamp with time zone", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.id_as_stored(text,text)	CREATE OR REPLACE FUNCTION statewall.id_as_stored(machine text, id text)\n RETURNS text\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  execute format('select statewall.%I($1)', statewall.definition_of(machine) #>> '{functions,id}') into id using id;\n  return id;\nend $function$\n	{"body": "54f09ac6a983ed6aa10850935d3fc09bdd0101de4c8b1abcd3ed138f7deec96f", "settings": null, "signature": "machine text, id text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.in_order(jsonb)	CREATE OR REPLACE FUNCTION statewall.in_order(named jsonb)\n RETURNS text[]\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select array(select key from jsonb_each(named) order by (value ->> 'position')::integer)\n$function$\n	{"body": "e430189ec509e69775384846065285d839944ae288f00c62ac8e13209a7e0356", "settings": null, "signature": "named jsonb returns text[]", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.in_scope(anyelement,jsonb)	CREATE OR REPLACE FUNCTION statewall.in_scope("row" anyelement, scope jsonb)\n RETURNS boolean\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  columns constant jsonb := to_jsonb("row");\n  part jsonb;\n  wanted jsonb;\n  name text;\nbegin\n  for part in select jsonb_path_query(scope, 'lax $[*]') loop\n    wanted := to_jsonb(jsonb_populate_record("row", part));\n    for name in select jsonb_object_keys(part) loop\n      if columns -> name is null then\n        raise undefined_column using\n          message = format('The scope names %s, which is no column of %s.', to_jsonb(name), pg_typeof("row"));\n      elsif columns -> name <> wanted -> name then\n        return false;\n      end if;\n    end loop;\n  end loop;\n  return true;\nend $function$\n	{"body": "b5449dd590c15e97b38635e93411063b5d537c05bf013875620a11bfc22ff29a", "settings": null, "signature": "\\"row\\" anyelement, scope jsonb returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.is_common_call(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.is_common_call(rules jsonb, options jsonb)\n RETURNS boolean\n LANGUAGE sql\nAS $function$\n  select rules ? 'compiled' and coalesce(options -> 'eventVersion' = rules -> 'version', true)\n    and options - '{actor,context,defaulted,eventVersion,idempotencyKey,input,keepLockTimeout,lockTimeout,logCopy,scope,settings,shared,steps,timer,via}'::text[] = '{}'\n    and concat(current_setting('transaction_isolation'), pg_trigger_depth(), current_setting('statewall_call.intent', true)) = 'read committed0'\n    and (not (rules ? 'actors' or rules ? 'input' or options ? 'input')\n      and (not options ? 'actor' or options -> 'actor' ->> 'type' is not null and options -> 'actor' ->> 'id' is not null)\n      and coalesce(octet_length(options ->> 'idempotencyKey') between 1 and 512, true)\n      or statewall.passes_checks(rules, options))\n$function$\n	{"body": "05ae14ec119b8935c47a92fdc4e3ba53015b7842e59c2eb3db72f39161e36916", "settings": null, "signature": "rules jsonb, options jsonb returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.in_write_order(statewall.history)	CREATE OR REPLACE FUNCTION statewall.in_write_order(entry statewall.history)\n RETURNS statewall.history\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  kept statewall.kept_places;\nbegin\n  delete from statewall.kept_places k\n  where (k.machine, k.entity_id, k.state) = (entry.machine, entry.entity_id, entry.to_state)\n    and k.transaction = pg_current_xact_id() and k.statement = statement_timestamp()\n    and cardinality(k.seqs) >= pg_trigger_depth()\n  returning * into kept;\n  if found then\n    entry.seq := kept.seqs[pg_trigger_depth()];\n    entry.at := kept.at;\n  elsif pg_trigger_depth() > 1 and entry.from_state is not null\n    and entry.from_state is distinct from (statewall.last_entry(entry.machine, entry.entity_id)).to_state\n  then\n    kept.seqs := array(select nextval('statewall.history_seq') from generate_series(2, pg_trigger_depth()));\n    entry.seq := nextval('statewall.history_seq');\n  else\n    return entry;\n  end if;\n  if pg_trigger_depth() > 1 and entry.from_state is not null then\n    delete from statewall.kept_places k where (k.machine, k.entity_id) = (entry.machine, entry.entity_id);\n    insert into statewall.kept_places\n    values (entry.machine, entry.entity_id, entry.from_state, kept.seqs[: pg_trigger_depth() - 1], entry.at);\n    perform set_config('statewall_call.reordered', 'true', true);\n  end if;\n  return entry;\nend $function$\n	{"body": "e5d0b7f1f342117f548a52d331b0858f1cfdaa122e255dfa2792568d54bd0d2d", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "entry statewall.history returns statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.insert_row(jsonb,jsonb,anyelement,boolean)	CREATE OR REPLACE FUNCTION statewall.insert_row(definition jsonb, "values" jsonb, INOUT "row" anyelement, overriding boolean)\n RETURNS anyelement\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  state constant text := coalesce("values" ->> (definition ->> 'column'), definition #>> '{initial,0}');\n  given constant jsonb := "values" || jsonb_build_object(\n    definition ->> 'column', coalesce(definition #> array['states', state, 'value'], to_jsonb(state)));\n  parts record;\n  inserted bigint;\nbegin\n  select string_agg(quote_ident(name), ', ') as names, string_agg(sql, ', ') as reads, array_agg(name) filter (where sql is null) as unknown\n  into parts from statewall.column_values(definition, given);\n  if parts.unknown is not null then\n    raise data_exception using message = format('the table has no column %s', statewall.any_of(parts.unknown));\n  end if;\n  execute format('insert into %s (%s) %s values (%s) returning *',\n    definition ->> 'table', parts.names, case when overriding then 'overriding system value' end, parts.reads)\n  into "row" using given;\n  get diagnostics inserted = row_count;\n  if inserted = 0 then\n    raise integrity_constraint_violation using message = 'another trigger on the table skipped the insert.';\n  end if;\nend $function$\n	{"body": "68e3425a32254dddeec9e4623668cb51c3218208ca9ff949cd7c3fbabf90ea76", "settings": null, "signature": "definition jsonb, \\"values\\" jsonb, INOUT \\"row\\" anyelement, overriding boolean returns anyelement", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.inspect_entity(jsonb,text,jsonb,anyelement)	CREATE OR REPLACE FUNCTION statewall.inspect_entity(definition jsonb, id text, options jsonb, OUT result jsonb, INOUT "row" anyelement)\n RETURNS record\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  attempt statewall.attempt := statewall.open_attempt(definition ->> 'name', id, null, options);\n  stored record;\nbegin\n  begin\n    execute format('select * from statewall.%I($1, $2)', definition #>> '{functions,find}')\n    into stored using id, options -> 'scope';\n    attempt.id := stored.id;\n    attempt.state := stored.state;\n    attempt.version := stored.version;\n    "row" := stored."row";\n  exception when data_exception then\n    null; -- An id of the wrong type finds nothing.\n  end;\n  if attempt.version is not null then\n    result := jsonb_build_object('id', attempt.id, 'state', attempt.state, 'version', attempt.version,\n      'events', statewall.statuses(definition, attempt, "row"));\n  end if;\n  perform statewall.close_attempt(definition, attempt, '{}', "row");\nend $function$\n	{"body": "9ed6a642bf890057349e357d86c068f63dd3a67419c476a628080938822703cf", "settings": null, "signature": "definition jsonb, id text, options jsonb, OUT result jsonb, INOUT \\"row\\" anyelement returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.install(text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.install(machine text, kind text, name text, statement text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  object statewall.objects;\nbegin\n  insert into statewall.objects as o values ($1, $2, $3, $4)\n  on conflict on constraint objects_pkey do update set statement = excluded.statement\n  returning o.* into object;\n  perform statewall.create_object(object);\nend $function$\n	{"body": "ba1086837e7c911468f95700442c996a00aa66b6841fccb573e50fd695847e4f", "settings": null, "signature": "machine text, kind text, name text, statement text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.installed_definition(text)	CREATE OR REPLACE FUNCTION statewall.installed_definition(machine text)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select m.definition from statewall.machines m where m.name = machine and m.removed_at is null\n$function$\n	{"body": "184b17aee9ec78d620ddfbf2bca047fe8752fc97229932fb9196b5fa41029030", "settings": null, "signature": "machine text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.intent_of(jsonb,statewall.attempt,integer)	CREATE OR REPLACE FUNCTION statewall.intent_of(definition jsonb, attempt statewall.attempt, branch integer DEFAULT NULL::integer)\n RETURNS statewall.intent\n LANGUAGE sql\n STABLE\nAS $function$\n  select row(\n    pg_trigger_depth() + 1, attempt.machine, definition ->> 'table', attempt.id, attempt.event, branch,\n    statewall.via_of(attempt.options), attempt.actor, nullif(attempt.options -> 'context', 'null'),\n    case when attempt.input <> '{}' then statewall.kept_input(definition #> array['events', attempt.event, 'redact'], attempt.input) end,\n    attempt.key, case when attempt.key is not null then statewall.request_digest(attempt) end\n  )::statewall.intent\n$function$\n	{"body": "edb4aa78d17ae005ff0bf9f9d04989f5564b04028ad3c315830fced99eaf34c0", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, branch integer DEFAULT NULL::integer returns statewall.intent", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.is_claimed(text,text,text)	CREATE OR REPLACE FUNCTION statewall.is_claimed(machine text, entity_id text, after text)\n RETURNS boolean\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return exists (select from statewall.timers t where (t.machine, t.entity_id, t.after) = ($1, $2, $3) and t.due_at is null);\nend $function$\n	{"body": "0346f26fc99bc2cb2c64084f73c13f5c39f52e07b79fcfdfa6649afbbbfcfa14", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, after text returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.is_excused(statewall.history)	CREATE OR REPLACE FUNCTION statewall.is_excused(entry statewall.history)\n RETURNS boolean\n LANGUAGE sql\n STABLE\n SET enable_seqscan TO 'on'\n SET jit TO 'off'\nAS $function$\n  select entry.kind = 'transition' and own.definition #> array['states', entry.from_state] is null\n    and statewall.definition_of(entry.machine) #> array['states', statewall.name_now(own.names_now, entry.from_state)] is null\n    or exists (\n      select from statewall.definitions later,\n        jsonb_object_keys(later.definition -> 'states') source, jsonb_object_keys(later.definition -> 'states') target\n      where later.machine = own.machine and later.seq >= own.seq\n        and (entry.kind = 'creation' or statewall.name_now(later.names_now, source) = statewall.name_now(own.names_now, entry.from_state))\n        and statewall.name_now(later.names_now, target) = statewall.name_now(own.names_now, entry.to_state)\n        and statewall.judge_past_write(later.definition, entry.kind, source, target, null) is distinct from 'illegal_transition')\n  from statewall.definitions own\n  where own.machine = entry.machine and own.definition ->> 'version' = entry.definition_version order by own.seq limit 1\n$function$\n	{"body": "a343a31b1464313ea551c425a9d8090c9d5673045e380880526c863d43c3c525", "settings": ["enable_seqscan=on", "jit=off"], "signature": "entry statewall.history returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.is_guarded(text,regclass)	CREATE OR REPLACE FUNCTION statewall.is_guarded(machine text, relation regclass)\n RETURNS boolean\n LANGUAGE sql\n STABLE\nAS $function$\n  select exists (\n    select from statewall.objects o join pg_trigger t on t.tgname = o.name and t.tgrelid = relation\n    where o.machine = $1 and o.kind like '%trigger')\n$function$\n	{"body": "9884c07959b2b20c1ec8b44e3cc040fcf979b6d08b2f6348d8ec11d536c8c77f", "settings": null, "signature": "machine text, relation regclass returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.is_in_order()	CREATE OR REPLACE FUNCTION statewall.is_in_order()\n RETURNS boolean\n LANGUAGE sql\n STABLE\nAS $function$\n  select pg_trigger_depth() <= 1 and current_setting('statewall_call.reordered', true) is distinct from 'true'\n$function$\n	{"body": "ea0820ab563dab6f821846fd0cf360a73e0426ab2a8a13dd784ef30576bbe80a", "settings": null, "signature": " returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.is_known(statewall.entity)	CREATE OR REPLACE FUNCTION statewall.is_known(entity statewall.entity)\n RETURNS boolean\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select entity.version is not null or coalesce((entity.recorded).kind <> 'deletion', false)\n$function$\n	{"body": "7277f05522b75fa6885769af745d090f700463f81a5a2bd97b519e1195352a63", "settings": null, "signature": "entity statewall.entity returns boolean", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.is_partitioned(regclass)	CREATE OR REPLACE FUNCTION statewall.is_partitioned(relation regclass)\n RETURNS boolean\n LANGUAGE sql\n STABLE\nAS $function$\n  select exists (select from pg_catalog.pg_partitioned_table where partrelid = relation)\n$function$\n	{"body": "f5fc4f45d5b87441075c1334d5363b0da8fe4d2572384231947c2614f56c153e", "settings": null, "signature": "relation regclass returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.is_privileged(statewall.intent)	CREATE OR REPLACE FUNCTION statewall.is_privileged(intent statewall.intent)\n RETURNS boolean\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select intent.via <> all ('{call,tool,timer}')\n$function$\n	{"body": "ae660b5ed5396c858e63491e692698e3f02b83c3b8d63cae74a3f08371cc91f0", "settings": null, "signature": "intent statewall.intent returns boolean", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.is_unused(regclass)	CREATE OR REPLACE FUNCTION statewall.is_unused(relation regclass)\n RETURNS boolean\n LANGUAGE sql\nAS $function$\n  select sum(pages) = 0 from statewall.page_counts(relation) pages\n$function$\n	{"body": "1d1f3fdd4e76b2218771c3f40d9294ad94a2c62a059d03e997f57bdf1b90ae8c", "settings": null, "signature": "relation regclass returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.join_request(uuid,text)	CREATE OR REPLACE FUNCTION statewall.join_request(id uuid, key text)\n RETURNS void\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  joined statewall.approvals;\nbegin\n  update statewall.approvals a set\n    expires_at = case when isfinite(a.expires_at) then a.expires_at else statewall.approval_deadline(a.machine, a.event) end,\n    sealed = case when key is null or statewall.has(a.sealed -> 'keys', key) or jsonb_array_length(a.sealed -> 'keys') >= 100\n      then a.sealed else jsonb_set(a.sealed, '{keys}', a.sealed -> 'keys' || to_jsonb(key)) end\n  where a.id = $1 returning * into joined;\n  perform statewall.close_outdated(joined.machine, joined.entity_id, joined.version);\n  perform statewall.expire_approvals();\nend $function$\n	{"body": "f3d58f8c0ed68664550df5a8ace9f9809c3d5916c20648a8f07bda84a5dcea89", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "id uuid, key text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.judge_direct_write(jsonb,text,text)	CREATE OR REPLACE FUNCTION statewall.judge_direct_write(definition jsonb, from_state text, to_state text)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  routes constant pg_catalog.jsonb := definition #> array['edges', from_state, to_state];\n  judged pg_catalog.jsonb;\n  route pg_catalog.jsonb;\n  taken pg_catalog.jsonb;\nbegin\n  if routes is null then\n    return statewall.verdict('illegal_transition', statewall.leads_to(definition, from_state, array[to_state]),\n      'no event leads there.' || coalesce(' It can become ' || statewall.any_of(array(\n        select name from unnest(statewall.in_order(definition -> 'states')) name\n        where name <> from_state and definition #> array['edges', from_state, name] is not null)) || '.', ''));\n  end if;\n  for place in 0 .. jsonb_array_length(routes) - 1 loop\n    route := routes -> place;\n    continue when route ->> 'direct' = 'never';\n    if route ->> 'direct' = 'judged' then\n      judged := current_setting(definition ->> 'judgedSetting');\n      if jsonb_typeof(judged -> 'taken') = 'object' then -- From a trigger of 0.0.0.\n        judged := (judged -> 'failed') || (judged -> 'taken');\n      end if;\n      continue when judged -> (route ->> 'event') is distinct from route -> 'branch';\n    end if;\n    if taken is null then\n      taken := route;\n    else\n      taken := jsonb_build_object('emit',\n        (taken -> 'emit') - statewall.text_array((taken -> 'emit') - statewall.text_array(route -> 'emit')));\n    end if;\n  end loop;\n  if taken is not null then\n    return taken;\n  elsif judged is null then\n    return statewall.verdict('forbidden', false, format('that takes a call of %s through Statewall.',\n      statewall.any_of(array(select distinct listed ->> 'event' from jsonb_array_elements(routes) listed))));\n  else\n    return (\n      select statewall.verdict('precondition_failed', true,\n        coalesce(string_agg(distinct rule.message, ' '), 'an earlier branch of the event applies.'),\n        coalesce(array_agg(distinct rule.name), '{}'))\n      from jsonb_array_elements(routes) listed,\n        jsonb_to_recordset(definition #> array['events', listed ->> 'event', 'branches', listed ->> 'branch', 'when'])\n          as rule (name text, message text)\n      where statewall.has(judged -> (listed ->> 'event'), rule.name));\n  end if;\nend $function$\n	{"body": "fdd263d85da950dd1f14c2f4ce1a0e6bf05b78575ef8bcf563352f4e83758eec", "settings": null, "signature": "definition jsonb, from_state text, to_state text returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.leads_to(jsonb,text,text[])	CREATE OR REPLACE FUNCTION statewall.leads_to(definition jsonb, state text, targets text[])\n RETURNS boolean\n LANGUAGE plpgsql\n IMMUTABLE\nAS $function$\nbegin\n  return exists (\n    with recursive reached (name) as (\n      select state union select jsonb_object_keys(definition #> array['edges', name]) from reached\n    )\n    select from reached where name = any (targets));\nend $function$\n	{"body": "93b2daf467db1b398f35827c8f76b7dd517b1738a9b2eea2e6d621952158b257", "settings": null, "signature": "definition jsonb, state text, targets text[] returns boolean", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.judge_past_write(jsonb,text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.judge_past_write(definition jsonb, kind text, from_state text, to_state text, event text)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select case\n    when kind = 'creation' then case when not statewall.has(definition -> 'initial', to_state) then 'illegal_transition' end\n    when kind = 'deletion' then case when definition -> 'deletable' is not null\n      and not statewall.has(definition -> 'deletable', from_state) then 'constraint_violated' end\n    when event is null and from_state = to_state then null -- Two states that have since become one.\n    when (definition #> array['edges', from_state, to_state]\n      @> jsonb_build_array(jsonb_strip_nulls(jsonb_build_object('event', event)))) is not true then 'illegal_transition'\n    when event is null and not definition #> array['edges', from_state, to_state] @? '$[*] ? (@.direct != "never")' then 'forbidden'\n  end\n$function$\n	{"body": "8c3bb4d05a3ee7dad487ea9465a7c4cca502e829c6ac21221de3022814af11c6", "settings": null, "signature": "definition jsonb, kind text, from_state text, to_state text, event text returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.keep_refusal_sequence()	CREATE OR REPLACE FUNCTION statewall.keep_refusal_sequence()\n RETURNS trigger\n LANGUAGE plpgsql\n SET client_min_messages TO 'warning'\nAS $function$\nbegin\n  execute format(case when new.removed_at is null then 'create sequence if not exists %s' else 'drop sequence if exists %s' end,\n    statewall.refusal_sequence(new.name));\n  return null;\nend $function$\n	{"body": "3db48fffe48073730eb952566116822c79e1dc456f1fe7d17d88d010503668d2", "settings": ["client_min_messages=warning"], "signature": " returns trigger", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.keep_rejection(jsonb)	CREATE OR REPLACE FUNCTION statewall.keep_rejection(copy jsonb)\n RETURNS boolean\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  entry statewall.history := jsonb_populate_record(null::statewall.history, (copy ->> 'entry')::jsonb);\nbegin\n  if statewall.sign(concat(copy ->> 'entry', copy ->> 'digest')) is distinct from copy ->> 'signature' then\n    raise exception 'This is not a rejection that this database logged.' using errcode = 'insufficient_privilege';\n  elsif pg_xact_status(entry.transaction) = 'in progress' then\n    return false;\n  elsif encode(sha256(convert_to(copy ->> 'details', 'utf8')), 'hex') is distinct from copy ->> 'digest' then\n    raise exception 'These are not the details of this rejection.' using errcode = 'insufficient_privilege';\n  end if;\n  entry := jsonb_populate_record(entry, coalesce(copy ->> 'details', '{}')::jsonb);\n  perform statewall.append_entry(entry)\n  where not exists (select from statewall.history h where (h.machine, h.entity_id, h.seq) = (entry.machine, entry.entity_id, entry.seq));\n  return true;\nexception when unique_violation then -- Another caller has just kept it.\n  return true;\nend $function$\n	{"body": "f99ec3158c88a105d5e65d2b56bc65024896a0aa6df747b449d1e5d7beed7db8", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "copy jsonb returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.kept_input(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.kept_input(redact jsonb, input jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n IMMUTABLE\nAS $function$\nbegin\n  if redact is null or jsonb_typeof(input) <> 'object' then\n    return null;\n  end if;\n  return nullif(case when redact = '[]' then input else input - statewall.text_array(redact) end, '{}');\nend $function$\n	{"body": "681a85d736d28fcadf939197c77ab8dc103fe98909cd98ac3e512f11d023ee2b", "settings": null, "signature": "redact jsonb, input jsonb returns jsonb", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.key_values_sql(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.key_values_sql(definition jsonb, id text)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select string_agg(format('statewall.as_type_of_or_null(null::%s, %s)',\n    format_type(coalesce(nullif(t.typbasetype, 0), t.oid), null),\n    case when definition -> 'compositeKey' = 'true'\n      then format('statewall.as_type_of_or_null(null::jsonb, %s) ->> %s', id, place - 1) else id end),\n    ', ' order by place)\n  from jsonb_array_elements_text(definition -> 'key') with ordinality as listed (name, place)\n  join pg_attribute a on a.attrelid = (definition ->> 'table')::regclass and a.attname = name\n  join pg_type t on t.oid = a.atttypid\n$function$\n	{"body": "dfad117b18b92ec36bc1595a7124b58b219db1f681e55f829fa2714b232f2be3", "settings": null, "signature": "definition jsonb, id text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.last_deletion(text,text)	CREATE OR REPLACE FUNCTION statewall.last_deletion(machine text, entity_id text)\n RETURNS bigint\n LANGUAGE sql\n STABLE SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\n  select coalesce(max(h.seq), 0) from statewall.history h\n  where h.machine = $1 and h.entity_id = $2 and h.kind = 'deletion'\n$function$\n	{"body": "342306f667aba0d772c34fb9f0b37c1834caf38ce95b11b8c23744380e9523b6", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text returns bigint", "strictness": false, "volatility": "s", "SECURITY DEFINER": true}
statewall.last_entry(text,text,bigint,bigint)	CREATE OR REPLACE FUNCTION statewall.last_entry(machine text, entity_id text, since bigint DEFAULT 0, before bigint DEFAULT NULL::bigint)\n RETURNS statewall.history\n LANGUAGE sql\n STABLE\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\n  select * from statewall.state_entries($1, $3) h\n  where h.entity_id = $2 and h.seq < coalesce($4, 9223372036854775807) order by h.seq desc limit 1\n$function$\n	{"body": "eb366d588d2f6f0b4f8570c411b08eff3b400a3e557b863b0378d3004b436ee8", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, since bigint DEFAULT 0, before bigint DEFAULT NULL::bigint returns statewall.history", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.latest_entries(text,text,bigint,integer)	CREATE OR REPLACE FUNCTION statewall.latest_entries(machine text, entity_id text, seq bigint, most integer)\n RETURNS SETOF statewall.history\n LANGUAGE plpgsql\n STABLE\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return query select * from statewall.history h\n  where h.machine = $1 and h.entity_id = $2 and h.seq > $3 and h.code is distinct from 'not_found' order by h.seq desc limit most;\nend $function$\n	{"body": "278ea76ade4e8a68351dbfb169ecfff04aecf04721ebeb73681ec89e0e110060", "settings": ["enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "machine text, entity_id text, seq bigint, most integer returns SETOF statewall.history", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.latest_migration()	CREATE OR REPLACE FUNCTION statewall.latest_migration()\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select m.name from statewall.migrations m\n  where not exists (select from statewall.migrations later where later.previous = m.name)\n$function$\n	{"body": "f25e1d2572e1da6b2011e845ab312f964e8ea0da173f951ea44c9109bd934326", "settings": null, "signature": " returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.lease_of(text,text)	CREATE OR REPLACE FUNCTION statewall.lease_of(machine text, entity_id text)\n RETURNS statewall.leases\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return (select l from statewall.leases l where l.machine = $1 and l.entity_id = $2);\nend $function$\n	{"body": "41ec15d1d1081eb98624dbd0618049553df6e11f58fc0f15d2504b502c041b23", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text returns statewall.leases", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.limit_lock_waits()	CREATE OR REPLACE FUNCTION statewall.limit_lock_waits()\n RETURNS text\n LANGUAGE sql\nAS $function$\n  select case when current_setting('lock_timeout') = '0' and set_config('lock_timeout', '5s', true) is not null then '0' end\n$function$\n	{"body": "f5f2d65bde1580f6e0be165a5781573340cc07578435159d56995952794f0c19", "settings": null, "signature": " returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.list_approvals(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.list_approvals(filter jsonb, options jsonb DEFAULT '{}'::jsonb)\n RETURNS SETOF jsonb\n LANGUAGE plpgsql\n SET plan_cache_mode TO 'force_custom_plan'\nAS $function$\ndeclare\n  wanted constant text := filter ->> 'status';\n  only_id constant uuid := filter ->> 'id';\n  entity constant text := filter ->> 'entityId';\n  room integer := filter ->> 'limit';\n  previous statewall.approvals;\n  request statewall.approvals;\n  stored record;\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  select * into previous from statewall.approvals a where a.id = (filter ->> 'after')::uuid;\n  if filter ->> 'after' is not null and previous.id is null then\n    raise no_data_found using message = 'The request that "after" names is gone. List from the start again.';\n  end if;\n  for request in\n    select * from statewall.approvals a\n    where a.machine = any (statewall.text_array(filter -> 'machines')) and isfinite(a.expires_at)\n      and (only_id is null or a.id = only_id) and (entity is null or a.entity_id = entity)\n      and (previous.id is null or (a.requested_at, a.id) > (previous.requested_at, previous.id))\n      and (wanted is null or a.status = wanted or wanted in ('stale', 'expired') and a.status in ('waiting', 'granted'))\n    order by a.requested_at, a.id\n  loop\n    exit when room = 0;\n    stored := statewall.find_entity(request.machine, request.entity_id, options -> 'scope');\n    continue when stored.version is null or statewall.approval_status(request, stored.version) <> wanted;\n    return next statewall.show_approval(request, stored.version, stored.shown);\n    room := room - 1;\n  end loop;\nend $function$\n	{"body": "4ae91665727c2c282378ceccabace94aa7527b8d7e27f821130642d4be50ae88", "settings": ["plan_cache_mode=force_custom_plan"], "signature": "filter jsonb, options jsonb DEFAULT '{}'::jsonb returns SETOF jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.list_quarantined(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.list_quarantined(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  after constant text := case when request ->> 'after' is not null then statewall.id_as_stored(installed.name, request ->> 'after') end;\nbegin\n  return (\n    select coalesce(jsonb_agg(page order by page.entity_id), '[]') from (\n      select * from statewall.quarantine q\n      where q.machine = $1 and (after is null or q.entity_id > after)\n      order by q.entity_id limit (request ->> 'limit')::integer) page);\nend $function$\n	{"body": "3d99dc77db2a471300fb4fdcf93acf84edba0365e702c68562100620cfd7f772", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.list_receipts(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.list_receipts(filter jsonb, options jsonb DEFAULT '{}'::jsonb)\n RETURNS SETOF statewall.receipts\n LANGUAGE plpgsql\n SET plan_cache_mode TO 'force_custom_plan'\nAS $function$\ndeclare\n  scope constant jsonb := nullif(options -> 'scope', 'null');\n  entity constant text := filter ->> 'entityId';\n  run constant text := filter ->> 'runId';\n  previous constant bigint := coalesce(filter ->> 'after', '0');\n  room integer := filter ->> 'limit';\n  listed statewall.receipts;\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  for listed in\n    select * from statewall.receipts r\n    where r.machine = any (statewall.text_array(filter -> 'machines')) and r.seq > previous\n      and (entity is null or r.entity_id = entity) and (run is null or r.run_id = run)\n    order by r.seq\n  loop\n    exit when room = 0;\n    continue when scope is not null and (listed.receipt ->> 'version' is null\n      or listed.seq < statewall.last_deletion(listed.machine, listed.entity_id)\n      or (statewall.find_entity(listed.machine, listed.entity_id, scope)).id is null);\n    return next listed;\n    room := room - 1;\n  end loop;\nend $function$\n	{"body": "5ab33ad719f81c4e1bb13b9b15d1ec05f89848823bcbc69953ef25c8aef3a72c", "settings": ["plan_cache_mode=force_custom_plan"], "signature": "filter jsonb, options jsonb DEFAULT '{}'::jsonb returns SETOF statewall.receipts", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.lock_entities(statewall.machines,jsonb)	CREATE OR REPLACE FUNCTION statewall.lock_entities(installed statewall.machines, ids jsonb)\n RETURNS SETOF statewall.entity\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  entity statewall.entity;\nbegin\n  for entity.id in select distinct statewall.id_as_stored(installed.name, id) collate "C" from jsonb_array_elements_text(ids) id order by 1 loop\n    select state, version, "row" into entity.state, entity.version, entity."row"\n    from statewall.find_entity(installed.name, entity.id, locked => true);\n    entity.recorded := statewall.last_entry(installed.name, entity.id, installed.baseline_seq);\n    return next entity;\n  end loop;\nend $function$\n	{"body": "40202faf0b42c7106a7b240e48950672fecd208502cccea34c6a0d05e02f808c", "settings": null, "signature": "installed statewall.machines, ids jsonb returns SETOF statewall.entity", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.lock_key(text,text)	CREATE OR REPLACE FUNCTION statewall.lock_key(machine text, key text)\n RETURNS void\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  insert into statewall.idempotency_keys values (machine, '', key, '', '', '{}')\n  on conflict on constraint idempotency_keys_pkey do update set request = '' where false;\n  if found then\n    delete from statewall.idempotency_keys k where (k.machine, k.subject, k.key) = ($1, '', $2);\n  end if;\nend $function$\n	{"body": "007188c9bd0ed3f52bb918ec48667399ec5862c483f51785f9cfd488006868be", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "machine text, key text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.recall(text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.recall(machine text, subject text, key text, request text)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  return (\n    select case when stored.request = $4 then '{"ok": true, "changed": true}' || stored.result || '{"replayed": true}'\n      else statewall.verdict('idempotency_conflict', false, 'this idempotency key was used with another event, actor or input.') end\n    from statewall.idempotency_keys stored where (stored.machine, stored.subject, stored.key) = ($1, $2, $3));\nend $function$\n	{"body": "5408509bd79c13047d5d8ccdf7aba0b4fed4df2e6ac0ee93ad85f8e84d254d2c", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, subject text, key text, request text returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.lock_tables(text[])	CREATE OR REPLACE FUNCTION statewall.lock_tables(VARIADIC names text[])\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  earlier constant text := current_setting('lock_timeout');\n  patience constant text := coalesce(nullif(earlier, '0'), '5s');\n  deadline constant timestamptz := clock_timestamp() + patience::interval;\n  tables constant regclass[] := array(\n    select oid from pg_class where oid in (select to_regclass(unnest(names))) and relkind in ('r', 'p'));\n  busy regclass := tables[1];\n  wait interval;\nbegin\n  while busy is not null loop\n    wait := least(deadline - clock_timestamp(), statewall.safe_wait());\n    begin\n      perform set_config('lock_timeout', greatest(extract(epoch from wait) * 1000, 1)::integer::text, true);\n      execute format('lock table %s in access exclusive mode %s', busy, case when wait <= '0' then 'nowait' end);\n      foreach busy in array tables loop\n        execute format('lock table %s in access exclusive mode nowait', busy);\n      end loop;\n      perform set_config('lock_timeout', earlier, true);\n      return;\n    exception when lock_not_available then\n      exit when clock_timestamp() >= deadline;\n      perform pg_sleep(0.01) where wait <= '0';\n    end;\n  end loop;\n  if busy is not null then\n    raise lock_not_available using\n      message = format('Table %s is busy: its lock was not free within the lock timeout of %s. Nothing was changed.', busy, patience),\n      detail = coalesce((\n        select 'It is in use by the backends with these process ids: ' || string_agg(distinct l.pid::text, ', ') || '.'\n        from pg_locks l join pg_database d on d.oid = l.database and d.datname = current_database()\n        where l.granted and l.pid <> pg_backend_pid() and l.relation in (select statewall.guarded_tables(busy))\n      ), 'The transaction that held it has ended since.'),\n      hint = 'Try again when the long transaction has ended, or set a higher lock_timeout for this session.';\n  end if;\nend $function$\n	{"body": "2529f89d54b809408a180b473789a381dc5ffc0017b45683b576ddef64fca507", "settings": null, "signature": "VARIADIC names text[] returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.log_receipt(text,text,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.log_receipt(machine text, entity_id text, options jsonb, met jsonb)\n RETURNS void\n LANGUAGE sql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\n  insert into statewall.receipts values (\n    nextval('statewall.history_seq'), clock_timestamp(), machine, left(coalesce(entity_id, ''), 500),\n    options #>> '{context,runId}', statewall.caller(),\n    jsonb_strip_nulls(jsonb_build_object(\n      'tool', options #> '{context,tool}', 'callId', options #> '{context,callId}', 'actor', options -> 'actor',\n      'approval', options #> '{context,approval}', 'bodyRan', options #> '{context,bodyRan}',\n      'bodySucceeded', options #> '{context,bodySucceeded}', 'providerKey', options #> '{context,providerKey}'))\n      || jsonb_build_object('arguments', options #> '{receipt,arguments}') || met)\n$function$\n	{"body": "9e8f825bdbc6a88ae2f76502318749b6154fdc49d8b8edf5af92bd929b4afefc", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, entity_id text, options jsonb, met jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.log_rejection(text,text,statewall.intent,jsonb)	CREATE OR REPLACE FUNCTION statewall.log_rejection(machine text, entity_id text, intent statewall.intent, rejection jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  entry statewall.history := statewall.new_entry(\n    definition, case when intent.event is null then 'creation' else 'transition' end,\n    left(entity_id, 500), rejection ->> 'state', null, intent);\n  copy text;\n  details text;\n  digest text;\nbegin\n  if definition is null then\n    raise object_not_in_prerequisite_state using\n      message = format('Statewall''s tables do not know the machine %s, as in a copy of the schema without data.', to_jsonb(machine)),\n      hint = 'Run "statewall migrate".';\n  end if;\n  entry := statewall.with_verdict(entry, rejection);\n  entry.outcome := 'rejected';\n  entry.via := case when entry.via in ('tool', 'timer') then entry.via else 'call' end;\n  perform statewall.append_entry(entry);\n  copy := to_jsonb(entry) - '{actor,input,context}'::text[];\n  details := jsonb_build_object('actor', entry.actor, 'input', entry.input, 'context', entry.context);\n  digest := encode(sha256(convert_to(details, 'utf8')), 'hex');\n  return jsonb_build_object('entry', copy, 'details', details, 'digest', digest, 'signature', statewall.sign(copy || digest));\nend $function$\n	{"body": "95811a0dea09b9c3a82c77004a06669896ba3f73f64b499fda8335203ddf5d53", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, entity_id text, intent statewall.intent, rejection jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.lost_entities(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.lost_entities(definition jsonb, same text)\n RETURNS SETOF statewall.history\n LANGUAGE plpgsql\nAS $function$\nbegin\n  return query execute format(\n    $sql$select * from (\n      select distinct on (entity_id) * from statewall.state_entries($1, 0) order by entity_id, seq desc\n    ) last where kind <> 'deletion' %s$sql$, case when same <> 'false' then format(\n      'and not exists (select from %s as entity where (%s) collate "C" = last.entity_id and %s)',\n      definition ->> 'table', definition #>> '{sql,id}', same) end)\n  using definition ->> 'name';\nend $function$\n	{"body": "e31bd6ee5e5c82d4f977cdd326e32cc3c7d325d8cd32b342070de2d2ef409b5c", "settings": null, "signature": "definition jsonb, same text returns SETOF statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.misfit(regclass,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.misfit(relation regclass, "column" text, value jsonb)\n RETURNS text\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  execute (\n    select format('select from jsonb_to_record($1) as tried (value %s)', format_type(a.atttypid, a.atttypmod))\n    from pg_attribute a where a.attrelid = relation and a.attname = "column"::name)\n  using jsonb_build_object('value', value);\n  return null;\nexception when data_exception or integrity_constraint_violation or insufficient_privilege then\n  return sqlstate;\nend $function$\n	{"body": "91ffe018d653775b67f1da135c6d30939aaf3f27ddc1b7d091317cdf11b8d080", "settings": null, "signature": "relation regclass, \\"column\\" text, value jsonb returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.missing_rows(statewall.machines,text)	CREATE OR REPLACE FUNCTION statewall.missing_rows(installed statewall.machines, selection text)\n RETURNS SETOF statewall.violation\n LANGUAGE plpgsql\n SET jit TO 'off'\nAS $function$\nbegin\n  if not statewall.sees_every_row((installed.definition ->> 'table')::regclass) then\n    return; -- A row that is hidden is not gone.\n  end if;\n  return query execute format($query$\n    select entity_id collate "default", 'missing_row',\n      format('its row is gone, but its history ends at %%s, with no deletion.', statewall.show_state(to_state))\n    from (\n      select distinct on (entity_id) entity_id, kind, to_state from statewall.state_entries($1, $2)\n      where entity_id <> '' and %s order by entity_id desc, seq desc\n    ) last\n    where kind <> 'deletion' and (select true from %s as entity where (%s) = (%s) limit 1) is null $query$,\n    selection, installed.definition ->> 'table', statewall.columns_of(installed.definition -> 'key'),\n    statewall.key_values_sql(installed.definition, 'last.entity_id collate "default"'))\n  using installed.name, installed.baseline_seq;\nend $function$\n	{"body": "e8eecac600e9ed7f9f5b34bc4c26f561ec548a531473cdd4204a81bb0de52271", "settings": ["jit=off"], "signature": "installed statewall.machines, selection text returns SETOF statewall.violation", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.move_rows(jsonb,jsonb,jsonb,statewall.state_move[])	CREATE OR REPLACE FUNCTION statewall.move_rows(earlier jsonb, definition jsonb, moved jsonb, strays statewall.state_move[])\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  relation constant regclass := definition ->> 'table';\n  target constant text := definition ->> 'column';\n  -- An earlier column that is gone was renamed.\n  source constant text := case when statewall.has_column(relation, earlier ->> 'column') then earlier ->> 'column' else target end;\n  moves constant statewall.state_move[] := statewall.state_moves(earlier, definition, moved);\n  new_value constant text := coalesce(statewall.moved_value_sql(source, moves), format('entity.%I::text', source));\n  differing bigint;\nbegin\n  if moves || strays <> '{}' or source <> target then\n    perform statewall.require_current_rows(relation);\n  end if;\n  perform statewall.record_state_move(earlier, definition, source, move) from unnest(strays) move;\n  if moves = '{}' and source = target then\n    return;\n  end if;\n  perform statewall.refuse_stranded_rows(definition, source, moves);\n  perform statewall.record_state_move(earlier, definition, source, move) from unnest(moves) move where from_state <> to_state;\n  if source = target then\n    perform statewall.rewrite_values(definition, new_value);\n    perform statewall.move_stored_results(definition ->> 'name', target, moves);\n    return;\n  end if;\n  execute format('select count(*) from %s as entity where %s is distinct from entity.%I::text', relation, new_value, target)\n  into differing;\n  if differing > 0 then\n    perform statewall.cannot_migrate(\n      format('The machine %s moves from the column %s to %s, but they disagree in %s of the rows.',\n        definition -> 'name', to_jsonb(source), to_jsonb(target), differing),\n      'Copy each row''s state to the new column first.');\n  end if;\nend $function$\n	{"body": "9e1edcc0d5e90d5314ff3f90923252986595813d979db6ba724a44c9148a61c9", "settings": null, "signature": "earlier jsonb, definition jsonb, moved jsonb, strays statewall.state_move[] returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.move_stored_results(text,text,statewall.state_move[])	CREATE OR REPLACE FUNCTION statewall.move_stored_results(machine text, state_column text, moves statewall.state_move[])\n RETURNS void\n LANGUAGE sql\nAS $function$\n  update statewall.idempotency_keys k set result = case\n    when move.to_value is null then k.result #- array['row', state_column]\n    else jsonb_set(k.result, array['row', state_column], to_jsonb(move.to_value)) end\n  from unnest(moves) move\n  where k.machine = $1 and k.result #>> array['row', state_column] = move.from_value\n$function$\n	{"body": "bd57e52a36c85dd5d0db3afb65f3c110fa1de94a057640bfae4e7da4786b3dfe", "settings": null, "signature": "machine text, state_column text, moves statewall.state_move[] returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.moved_value_sql(text,statewall.state_move[])	CREATE OR REPLACE FUNCTION statewall.moved_value_sql(state_column text, moves statewall.state_move[])\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select format('case entity.%1$I::text %2$s else entity.%1$I::text end',\n    state_column, string_agg(format('when %L then %L', from_value, to_value), ' '))\n  from unnest(moves) where from_value <> to_value having count(*) > 0\n$function$\n	{"body": "cab023b1fda98cb4a9b4490ce1076c87fad16dc8bc71595cb8ea05d97b6b09a6", "settings": null, "signature": "state_column text, moves statewall.state_move[] returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.moves_in_use(jsonb,statewall.state_move[])	CREATE OR REPLACE FUNCTION statewall.moves_in_use(definition jsonb, moves statewall.state_move[])\n RETURNS statewall.state_move[]\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  relation constant regclass := to_regclass(definition ->> 'table');\nbegin\n  if moves <> '{}' and statewall.has_column(relation, definition ->> 'column') and statewall.sees_every_row(relation) then\n    execute format('select array(select move from unnest($1) move where from_value in (select distinct entity.%I::text from %s as entity))',\n      definition ->> 'column', relation)\n    into moves using moves;\n  end if;\n  return moves;\nend $function$\n	{"body": "f7f40d5c3c26c8531a0e5087d6c95adf656900659e99fc10d56cf9a1ab312b02", "settings": null, "signature": "definition jsonb, moves statewall.state_move[] returns statewall.state_move[]", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.name_now(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.name_now(names_now jsonb, state text)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select coalesce(names_now ->> state, state)\n$function$\n	{"body": "d5a575098f9fa39b33fb210ac888b44d0ed19721099a51cd06e7608150e6ec72", "settings": null, "signature": "names_now jsonb, state text returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.new_attempt(text,text,text,jsonb,text)	CREATE OR REPLACE FUNCTION statewall.new_attempt(machine text, id text, event text, options jsonb, earlier_lock_timeout text)\n RETURNS statewall.attempt\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select row(\n    machine, coalesce(id, ''), event, nullif(options -> 'actor', 'null'),\n    coalesce(nullif(options -> 'input', 'null'), '{}'), coalesce(options, '{}'), options ->> 'idempotencyKey',\n    null, null, earlier_lock_timeout\n  )::statewall.attempt\n$function$\n	{"body": "0ff2d88db5d07109ea6035cde35231ee8c1c5eec75109a687fc3cc04f0e9d28f", "settings": null, "signature": "machine text, id text, event text, options jsonb, earlier_lock_timeout text returns statewall.attempt", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.new_entry(jsonb,text,text,text,text,statewall.intent)	CREATE OR REPLACE FUNCTION statewall.new_entry(definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent)\n RETURNS statewall.history\n LANGUAGE sql\nAS $function$\n  select statewall.entry_of(definition, kind, entity_id, from_state, to_state,\n    intent.event, intent.via, intent.actor, intent.input, intent.context)\n$function$\n	{"body": "9f87bb9c2bc2649e6a373a13e2ded9114988773d6f16ea205c650d0400384f05", "settings": null, "signature": "definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent returns statewall.history", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.new_intent(text,jsonb,jsonb,jsonb,text)	CREATE OR REPLACE FUNCTION statewall.new_intent(via text, actor jsonb DEFAULT NULL::jsonb, context jsonb DEFAULT NULL::jsonb, input jsonb DEFAULT NULL::jsonb, event text DEFAULT NULL::text)\n RETURNS statewall.intent\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select row(null, null, null, null, event, null,\n    via, nullif(actor, 'null'), nullif(context, 'null'), nullif(input, '{}'), null, null)::statewall.intent\n$function$\n	{"body": "941e007d53e502516f763550b0a5e45e61cc33604cebdf9a3c12d4a3ade7c96f", "settings": null, "signature": "via text, actor jsonb DEFAULT NULL::jsonb, context jsonb DEFAULT NULL::jsonb, input jsonb DEFAULT NULL::jsonb, event text DEFAULT NULL::text returns statewall.intent", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.next_try(integer)	CREATE OR REPLACE FUNCTION statewall.next_try(failures integer)\n RETURNS timestamp with time zone\n LANGUAGE sql\nAS $function$\n  select statewall.clock() + least(2 ^ least(failures - 1, 10), 600) * interval '1 second'\n$function$\n	{"body": "6550cd003a22987341c46af004104e572109eb52e38d200b11927ba279af212c", "settings": null, "signature": "failures integer returns timestamp with time zone", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.require_current_rows(regclass)	CREATE OR REPLACE FUNCTION statewall.require_current_rows(relation regclass)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  select statewall.cannot_migrate(\n    format('This change must see every row of %s, and a %s transaction may not.',\n      relation, upper(current_setting('transaction_isolation'))),\n    'Run it at READ COMMITTED.')\n  where current_setting('transaction_isolation') in ('repeatable read', 'serializable')\n$function$\n	{"body": "6f830666a602cd1dbb9ee59e7d4a04ef6c2241d4f17bfe7f8fa26ec674d9eb1c", "settings": null, "signature": "relation regclass returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.no_branch(jsonb,text,text,text[])	CREATE OR REPLACE FUNCTION statewall.no_branch(definition jsonb, event text, state text, failed text[])\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  branches constant jsonb := definition #> array['events', event, 'branches'];\n  sources text[];\nbegin\n  if failed <> '{}' then\n    return (\n      select statewall.verdict('precondition_failed', true,\n        string_agg(message, ' ' order by array_position(failed, name)),\n        array_agg(name order by array_position(failed, name)))\n      from (\n        select distinct on (rule.name) rule.name, rule.message\n        from jsonb_array_elements(branches) with ordinality as listed (branch, place),\n          jsonb_to_recordset(branch -> 'when') as rule (name text, message text)\n        where statewall.has(branch -> 'from', state) and rule.name = any (failed)\n        order by rule.name, place) rules);\n  end if;\n  sources := statewall.sources(definition, branches);\n  return statewall.verdict('illegal_transition', statewall.leads_to(definition, state, sources),\n    statewall.wrong_state(event, state, sources));\nend $function$\n	{"body": "c76c7ef82e8618081bd4e5f135cbe6c3f457b19a3170742b3d908ce5d00aabc1", "settings": null, "signature": "definition jsonb, event text, state text, failed text[] returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.object_drift(statewall.objects)	CREATE OR REPLACE FUNCTION statewall.object_drift(object statewall.objects)\n RETURNS TABLE(relation regclass, problem text, detail text)\n LANGUAGE sql\n STABLE\n SET jit TO 'off'\nAS $function$\n  with places as (\n    select place, place = root as is_root, statewall.fingerprint(object.kind, object.name, place) as actual\n    from statewall.table_of(object.machine) root, statewall.guarded_tables(root) place join pg_class c on c.oid = place\n    where case object.kind\n      when 'trigger' then true\n      when 'partitioned trigger' then statewall.is_partitioned(root)\n      when 'truncate trigger' then place = root or c.relkind = 'r'\n      else place = root end\n  ), problems as (\n    select place, is_root,\n      case when actual is null then 'missing' when state is not null then 'disabled'\n        when actual is distinct from object.fingerprint then 'altered' end as problem,\n      coalesce(state, statewall.differences(object.fingerprint, actual)) as detail\n    from places left join lateral (\n      select case t.tgenabled when 'D' then 'DISABLE TRIGGER' else 'ENABLE REPLICA TRIGGER' end from pg_trigger t\n      where object.kind like '%trigger' and t.tgrelid = place and t.tgname = object.name and t.tgenabled in ('D', 'R')\n      union all\n      select 'INVALID' from pg_index i join pg_class c on c.oid = i.indexrelid\n      where object.kind = 'index' and i.indrelid = place and c.relname = object.name and not i.indisvalid\n    ) switched (state) on true\n  )\n  -- What is wrong with the table is not said again for each partition.\n  select p.place, p.problem, p.detail from problems p\n  where p.problem is not null and (p.is_root or p.problem not in (select r.problem from problems r where r.is_root and r.problem is not null))\n$function$\n	{"body": "c57850f963893f6be7204fc8dff739246c474ff6dfcac29050753e1af81e251a", "settings": ["jit=off"], "signature": "object statewall.objects returns TABLE(relation regclass, problem text, detail text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.observed_rows(text)	CREATE OR REPLACE FUNCTION statewall.observed_rows(machine text)\n RETURNS SETOF statewall.row_finding\n LANGUAGE sql\nAS $function$\n  select statewall.require_every_row((statewall.definition_of(machine) ->> 'table')::regclass, format('report on the machine %s', to_jsonb(machine)));\n  select * from statewall.find_rows(statewall.definition_of(machine), null);\n$function$\n	{"body": "18ca80c3c04b5efb0b44d795230fa17447efe616f4e97061ed3671bc2698fe66", "settings": null, "signature": "machine text returns SETOF statewall.row_finding", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.observed_writes(text,timestamp with time zone)	CREATE OR REPLACE FUNCTION statewall.observed_writes(machine text, since timestamp with time zone)\n RETURNS TABLE(kind text, from_state text, to_state text, code text, failed text[], writes bigint, last_at timestamp with time zone, example text, applications text[])\n LANGUAGE sql\n STABLE\nAS $function$\n  with written as (\n    select h.kind, h.from_state, h.to_state, h.code, h.failed, count(*) as writes, max(h.at) as last_at,\n      min(h.entity_id) as example, coalesce(nullif(h.application, ''), h.role) as application, h.definition_version\n    from statewall.history h join statewall.machines m on m.name = $1\n    where h.machine = $1 and h.outcome = 'applied' and h.via = 'direct' and h.seq > m.baseline_seq\n      and h.at >= coalesce($2, '-infinity')\n    group by 1, 2, 3, 4, 5, 9, 10\n  ), taken as (\n    select w.kind, statewall.name_now(d.names_now, w.from_state) as from_state,\n      statewall.name_now(d.names_now, w.to_state) as to_state, w.code, w.failed, w.writes, w.last_at, w.example, w.application\n    from written w left join statewall.versions_of($1) d on d.definition ->> 'version' = w.definition_version\n  ), judged as (\n    select t.*, case\n      when t.failed = '{key}' or t.kind = 'edit' then t.code\n      -- No event could declare these: a correction of a value that is no state, and a write between states since merged.\n      when t.kind = 'transition' and definition #> array['states', t.to_state] is not null\n        and (definition #> array['states', t.from_state] is null or t.from_state = t.to_state) then null\n      else coalesce(statewall.judge_past_write(definition, t.kind, t.from_state, t.to_state, null),\n        case when t.kind = 'transition' and t.code not in ('illegal_transition', 'forbidden') then t.code end)\n    end as verdict\n    from taken t, statewall.definition_of($1) definition\n  )\n  select j.kind, j.from_state, j.to_state, j.verdict,\n    case when j.kind = 'deletion' and j.failed is null then '{deletable}'\n      when j.verdict = j.code then coalesce(j.failed, '{}') else '{}' end,\n    sum(j.writes)::bigint, max(j.last_at), min(j.example), array_agg(distinct j.application)\n  from judged j where j.verdict is not null\n  group by 1, 2, 3, 4, 5 order by 6 desc, 1, 2, 3, 4, 5\n$function$\n	{"body": "53659b8f52cbfe87e9b4041b535e77b161a22c5940b6fb1e13b9b090798cc19d", "settings": null, "signature": "machine text, since timestamp with time zone returns TABLE(kind text, from_state text, to_state text, code text, failed text[], writes bigint, last_at timestamp with time zone, example text, applications text[])", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.open_attempt(text,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.open_attempt(machine text, id text, event text, options jsonb)\n RETURNS statewall.attempt\n LANGUAGE sql\nAS $function$\n  select statewall.new_attempt(machine, id, event, options, statewall.apply_options(nullif(options, 'null')))\n$function$\n	{"body": "cfee2595361f509a438bcbc4663bfae28f398debcd5b6f8aa76cd4242f9ff92d", "settings": null, "signature": "machine text, id text, event text, options jsonb returns statewall.attempt", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.open_common_call(jsonb,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.open_common_call(definition jsonb, id text, event text, options jsonb)\n RETURNS text\n LANGUAGE sql\nAS $function$\n  select case when set_config('statewall_call.intent', definition ->> 'commonIntent', true) is not null\n    and set_config('statewall_call.common', (options || jsonb_object('{id,event}', array[id, event]))::text, true) is not null\n  then case\n    when options ? 'shared' then statewall.apply_options(options - 'shared' || '{"lockTimeout": "1ms"}')\n    when options ? 'settings' or options ? 'lockTimeout' then statewall.apply_options(options)\n    else statewall.limit_lock_waits() end\n  end\n$function$\n	{"body": "b2cbe04c07a56f77f12adb309b01de941cd5ca917b272e2c5a3c383f2423ac1c", "settings": null, "signature": "definition jsonb, id text, event text, options jsonb returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.privileged_import(anyelement,text,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.privileged_import(shape anyelement, machine text, rows jsonb, options jsonb DEFAULT '{}'::jsonb)\n RETURNS SETOF anyelement\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  earlier_intent text;\n  given jsonb;\nbegin\n  if definition is null then\n    raise undefined_object using message = format('The machine %s is not installed.', to_jsonb(machine)),\n      hint = 'Run "statewall generate" and apply the migration.';\n  end if;\n  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  earlier_intent := statewall.announce(definition, statewall.new_intent('import', options -> 'actor', options -> 'context'));\n  for given in select jsonb_array_elements(rows) loop\n    return next statewall.insert_row(definition, given, shape, overriding => true);\n  end loop;\n  perform statewall.withdraw(earlier_intent);\nend $function$\n	{"body": "0082128e6cc79bdb40a64fd9204d8447f71219ac2f94d20cd2d462e4e1f12b42", "settings": null, "signature": "shape anyelement, machine text, rows jsonb, options jsonb DEFAULT '{}'::jsonb returns SETOF anyelement", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.open_decision(uuid,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.open_decision(id uuid, machines jsonb, options jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  attempt statewall.attempt := statewall.open_attempt(null, null, null, options);\n  request statewall.approvals;\n  stored record;\n  status text;\n  verdict jsonb;\nbegin\n  select * into request from statewall.approvals a where a.id = $1 and statewall.has(machines, a.machine);\n  begin\n    stored := statewall.find_entity(request.machine, request.entity_id, options -> 'scope', locked => true);\n    select * into request from statewall.approvals a where a.id = $1 and stored.version is not null;\n    status := statewall.approval_status(request, stored.version);\n    verdict := case when request.id is null then statewall.verdict('not_found', false, 'it was not found.') else coalesce(\n      statewall.check_request(attempt),\n      statewall.check_reviewer(request, attempt.actor),\n      case when status <> 'waiting' then statewall.verdict('approval_closed', false, case status\n        when 'stale' then 'it is stale, since the row has changed. The requester must ask again.'\n        when 'expired' then 'it has expired. The requester must ask again.'\n        else format('it was already %s by %s.', status, request.decided_by -> 'id') end, array[status]) end) end;\n  exception when lock_not_available then\n    request := null;\n    verdict := statewall.verdict('lock_timeout', true, 'another transaction held a lock on its row for too long.');\n  end;\n  perform statewall.restore_lock_timeout(attempt);\n\n  if verdict is null then\n    return jsonb_build_object(\n      'machine', request.machine, 'entityId', request.entity_id, 'event', request.event, 'version', request.version,\n      'actor', request.actor, 'via', request.via, 'context', request.context, 'arguments', request.arguments,\n      'wrapped', request.wrapped is not null) || request.sealed;\n  end if;\n  verdict := verdict - 'reason' || jsonb_build_object('ok', false, 'state', null, 'allowed', '[]'::jsonb,\n    'message', format('Cannot decide the request %s: %s', $1, verdict ->> 'reason'));\n  if request.id is not null then\n    verdict := verdict || jsonb_build_object('state', stored.state, 'approvalId', request.id);\n    perform statewall.log_rejection(request.machine, request.entity_id,\n      statewall.new_intent('call', attempt.actor, jsonb_build_object('deciding', request.id), event => request.event), verdict);\n  end if;\n  return jsonb_build_object('rejection', verdict);\nend $function$\n	{"body": "967c25c585743b88018e68c2f833ac6ec34074fd686f2d4f2ef0bb43b9bb5842", "settings": null, "signature": "id uuid, machines jsonb, options jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.open_machines()	CREATE OR REPLACE FUNCTION statewall.open_machines()\n RETURNS SETOF text\n LANGUAGE sql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\n  select m.name from statewall.machines m\n  join pg_namespace n on n.nspname = (parse_ident(m.definition ->> 'table'))[1]\n  join pg_class c on c.relnamespace = n.oid and c.relname = (parse_ident(m.definition ->> 'table'))[2]\n  where has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')\n    and statewall.sees_every_row(c.oid)\n$function$\n	{"body": "840586ac3a80d25e3abad32de2302478ce87d48803593cef46d05e9871bbec74", "settings": ["search_path=pg_catalog, pg_temp"], "signature": " returns SETOF text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.page_counts(regclass)	CREATE OR REPLACE FUNCTION statewall.page_counts(relation regclass)\n RETURNS SETOF bigint\n LANGUAGE sql\nAS $function$\n  select pg_relation_size(relid) / current_setting('block_size')::bigint\n  from statewall.guarded_tables(relation) relid\n$function$\n	{"body": "cad9a9e56bb547c1ad08d46e53135556c7850ffe769429bd36329e2afba5decc", "settings": null, "signature": "relation regclass returns SETOF bigint", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.passes_checks(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.passes_checks(rules jsonb, options jsonb)\n RETURNS boolean\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  attempt constant statewall.attempt := statewall.new_attempt(null, null, null, options, null);\nbegin\n  return statewall.check_call(rules, attempt) is null;\nend $function$\n	{"body": "16e9dfd406a823b2d6f6a8c449b19bcd330e1645f3d617e047ae7f9eb9ec781b", "settings": null, "signature": "rules jsonb, options jsonb returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.past_definitions(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.past_definitions(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\nbegin\n  return jsonb_build_object('states', statewall.in_order(installed.definition -> 'states'), 'versions', (\n    select jsonb_object_agg(d.definition ->> 'version',\n      jsonb_build_object('events', d.definition -> 'events', 'namesNow', d.names_now))\n    from statewall.versions_of($1) d));\nend $function$\n	{"body": "e47e7e5fbc4f3e4eeb392c36015c5ceb22b269897e8ff8fd9b22ac28feea668c", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.pending_messages(text,text)	CREATE OR REPLACE FUNCTION statewall.pending_messages(machine text, entity_id text)\n RETURNS TABLE(ctid tid)\n LANGUAGE sql\n STABLE\nAS $function$\n  select o.ctid from statewall.outbox o\n  where o.delivered_at is null and o.machine = $1 and o.entity_id = $2 order by o.seq, o.position\n$function$\n	{"body": "f16ce92f902a80c5e190006db9dd91f094dada329c86771cc03be11d3d34d136", "settings": null, "signature": "machine text, entity_id text returns TABLE(ctid tid)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.postpone_timer(jsonb,text,boolean)	CREATE OR REPLACE FUNCTION statewall.postpone_timer(claimed jsonb, error text, rolled_back boolean)\n RETURNS void\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  timer constant statewall.timers := jsonb_populate_record(null::statewall.timers, claimed);\nbegin\n  update statewall.timers t\n  set due_at = timer.due_at, failures = timer.failures + 1, retry_at = statewall.next_try(timer.failures + 1), last_error = error\n  where (t.machine, t.entity_id, t.after) = (timer.machine, timer.entity_id, timer.after)\n    and (not rolled_back or t.due_at is not distinct from timer.due_at);\nend $function$\n	{"body": "c86332d97e5956797f06bc36fd6c77ff6954838024ccdf34434b132099ab29f4", "settings": ["enable_seqscan=off", "jit=off"], "signature": "claimed jsonb, error text, rolled_back boolean returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.prepare_machine(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.prepare_machine(definition jsonb, moved jsonb DEFAULT '{}'::jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  setting constant text := 'statewall_call.prepared_' || (definition ->> 'version');\nbegin\n  return coalesce(nullif(current_setting(setting, true), ''), set_config(setting, jsonb_build_object(\n    'checked', statewall.check_existing_rows(definition, moved),\n    'strays', statewall.moves_in_use(definition, statewall.stray_moves(definition)))::text, true));\nend $function$\n	{"body": "915109673badc4dcd48180c75c2b6817006be7301a9f07bb5815686ff2866e75", "settings": null, "signature": "definition jsonb, moved jsonb DEFAULT '{}'::jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.principals(jsonb)	CREATE OR REPLACE FUNCTION statewall.principals(actor jsonb)\n RETURNS TABLE(type text, id text)\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  with recursive chain (link) as (\n    select actor\n    union all\n    select link -> 'onBehalfOf' from chain where link -> 'onBehalfOf' <> 'null'\n  )\n  select link ->> 'type', coalesce(link ->> 'id', link #>> '{}') from chain\n$function$\n	{"body": "0559c0baae97466655cb864f79d22f57711f5c2b6bf58c8a75588fc5099a6055", "settings": null, "signature": "actor jsonb returns TABLE(type text, id text)", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.sign(text)	CREATE OR REPLACE FUNCTION statewall.sign(entry text)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select encode(sha256(convert_to(key, 'utf8') || sha256(convert_to(key || entry, 'utf8'))), 'hex')\n  from statewall.signing_key limit 1\n$function$\n	{"body": "e0250b1f040736a70969e35fa142bd10c30e9d16b25930be8e6264d5331bc3be", "settings": null, "signature": "entry text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.privileged_quarantine(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.privileged_quarantine(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET lock_timeout TO '5s'\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  entities constant statewall.entity[] := array(select e from statewall.lock_entities(installed, request -> 'ids') e);\n  unknown constant text[] := array(select e.id from unnest(entities) e where not statewall.is_known(e) limit 10);\nbegin\n  if request -> 'ifViolating' = 'true' then\n    return (\n      select coalesce(jsonb_agg(e.id) filter (\n        where statewall.record_quarantine(machine, 'quarantine', e, request || jsonb_build_object('reason', found.reason))), '[]')\n      from unnest(entities) e join (\n        select id, 'The scan found: ' || string_agg(rule, ', ' order by rule) || '.' as reason\n        from statewall.violations_of(installed, array(select id from unnest(entities))) group by id\n      ) found using (id));\n  elsif unknown <> '{}' then\n    raise no_data_found using message = format('There is no %s %s. Nothing was changed.', machine, statewall.any_of(unknown));\n  end if;\n  return (\n    select coalesce(jsonb_agg(e.id) filter (where statewall.record_quarantine(machine, request ->> 'kind', e, request)), '[]')\n    from unnest(entities) e);\nend $function$\n	{"body": "3623aa4035b8c0a94f00d9297abf6777b0e827f831c8f1ba6233d93a708efd7d", "settings": ["lock_timeout=5s"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.privileged_record_scan(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.privileged_record_scan(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  started constant timestamptz := request #>> '{finish,startedAt}';\nbegin\n  insert into statewall.findings\n  select distinct on (v.id, v.rule) $1, v.id, v.rule, v.message, clock_timestamp(), clock_timestamp()\n  from jsonb_populate_recordset(null::statewall.violation, request -> 'violations') v order by v.id, v.rule\n  on conflict on constraint findings_pkey do update set message = excluded.message, seen_at = excluded.seen_at;\n  if started is not null then\n    delete from statewall.findings f where f.machine = $1 and f.seen_at < started;\n    insert into statewall.scans\n    values ($1, started, clock_timestamp(), (request #>> '{finish,rows}')::bigint, (request #>> '{finish,total}')::bigint)\n    on conflict on constraint scans_pkey do update\n    set (started_at, finished_at, rows, hits) = (excluded.started_at, excluded.finished_at, excluded.rows, excluded.hits)\n    where scans.started_at <= excluded.started_at;\n  end if;\n  return '{}';\nend $function$\n	{"body": "708625d5372dd4d84aa2153949fa4adba2bfe8dc4222c8ed22ca57bfd9f741c9", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.privileged_repair(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.privileged_repair(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET lock_timeout TO '5s'\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  entities statewall.entity[];\n  ids text[];\n  confirmation text;\n  changes jsonb;\n  status text;\nbegin\n  perform statewall.check_repair(installed.definition, request);\n  begin\n    entities := array(select e from statewall.lock_entities(installed, request -> 'ids') e);\n    ids := array(select id from unnest(entities));\n    confirmation := left(encode(sha256(convert_to(jsonb_build_array(machine, request - 'confirm' - 'ids' - 'settings',\n      array(select jsonb_build_array(id, version, (recorded).seq) from unnest(entities)))::text, 'utf8')), 'hex'), 12);\n    changes := (\n      select jsonb_agg(statewall.repair_entity(installed.definition, e, coalesce(found.rules, '{}'), request) order by e.id collate "C")\n      from unnest(entities) e left join (\n        select id, array_agg(rule order by rule) as rules from statewall.violations_of(installed, ids) group by id\n      ) found using (id));\n    changes := (\n      select coalesce(jsonb_agg(case when change -> 'problems' = '[]' and remaining.messages is not null\n        then change || jsonb_build_object('problems', remaining.messages) else change end order by place), '[]')\n      from jsonb_array_elements(changes) with ordinality as listed (change, place) left join (\n        select id, array_agg(format('afterwards it would break %s: %s', rule, message)) as messages\n        from statewall.violations_of(installed, ids) group by id\n      ) remaining on remaining.id = change ->> 'id');\n    status := case\n      when jsonb_path_exists(changes, '$[*].problems[0]') then 'refused'\n      when request ->> 'confirm' is null then 'planned'\n      when request ->> 'confirm' <> confirmation then 'stale'\n      else 'applied' end;\n    if request -> 'release' = 'true' then\n      perform statewall.record_quarantine(machine, 'release', e, request)\n      from statewall.lock_entities(installed, request -> 'ids') e;\n    end if;\n    if status <> 'applied' then\n      raise sqlstate 'SW000';\n    end if;\n  exception when sqlstate 'SW000' then\n    null;\n  end;\n  return jsonb_build_object('status', status, 'changes', changes,\n    'confirmation', case when status in ('planned', 'stale') then confirmation end);\nend $function$\n	{"body": "15da302023ba5a75bf996e68f3ed71d86b461e533144c9b14f0b064c006c0e00", "settings": ["lock_timeout=5s"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.prune(text,interval,integer)	CREATE OR REPLACE FUNCTION statewall.prune(kind text, age interval, batch_size integer)\n RETURNS integer\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  target record;\n  deleted integer;\nbegin\n  select * into strict target from (values\n    ('messages', 'outbox', 'delivered_at', 'true'),\n    ('idempotencyKeys', 'idempotency_keys', 'stored_at', 'true'),\n    ('rejections', 'history', 'at', 'outcome = ''rejected'''),\n    ('leases', 'leases', 'expires_at', 'true')\n  ) as known (name, relation, moment, condition) where name = kind;\n  execute format(\n    'delete from statewall.%1$I where ctid = any (array('\n    'select ctid from statewall.%1$I where %2$I < $1 and %3$s order by %2$I limit $2 for update skip locked))',\n    target.relation, target.moment, target.condition)\n  using statewall.clock() - age, batch_size;\n  get diagnostics deleted = row_count;\n  return deleted;\nend $function$\n	{"body": "31ecfab3c60c9ee346a64934d4a461f94b5972bdb87e0e23c2215c151297c12e", "settings": null, "signature": "kind text, age interval, batch_size integer returns integer", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.read_as(anyelement,jsonb)	CREATE OR REPLACE FUNCTION statewall.read_as(sample anyelement, value jsonb)\n RETURNS anyelement\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  if pg_typeof(sample) in ('json'::regtype, 'jsonb'::regtype) then\n    return nullif(value, 'null')::text;\n  elsif jsonb_typeof(value) = 'array' and pg_typeof(sample)::text like '%[]' then\n    return statewall.text_array(value)::text;\n  elsif pg_typeof(sample) in ('timestamp'::regtype, 'date'::regtype) and value #>> '{}' ~ 'T.*[Z+-]' then\n    return (value #>> '{}')::timestamptz; -- In the session's zone, like now(). Read directly, its own is dropped.\n  end if;\n  return value #>> '{}';\nend $function$\n	{"body": "84c71145c4a6e6705e46ada16d8026bdfddf57720cddb90767e14f5d5e74caa9", "settings": null, "signature": "sample anyelement, value jsonb returns anyelement", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.read_as_or_null(anyelement,jsonb)	CREATE OR REPLACE FUNCTION statewall.read_as_or_null(sample anyelement, value jsonb)\n RETURNS anyelement\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  return statewall.read_as(sample, value);\nexception when data_exception then\n  return null;\nend $function$\n	{"body": "fe6e6ce8d46290d36a13e2ffb088b86e68d38f924b0544c4bc38adc614264073", "settings": null, "signature": "sample anyelement, value jsonb returns anyelement", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.read_value(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.read_value(definition jsonb, stored text)\n RETURNS text\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  state text;\nbegin\n  execute format('select %s from (select $1 as %I) entity', definition #>> '{sql,state}', definition ->> 'column')\n  into state using stored;\n  return state;\nend $function$\n	{"body": "306d5f2adeb58240187f6326c77bb5c492ff7c281123260c9e999a3f026d3646", "settings": null, "signature": "definition jsonb, stored text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.record(jsonb,statewall.history,jsonb,jsonb,anyelement)	CREATE OR REPLACE FUNCTION statewall.record(definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, "row" anyelement)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  drawn constant bigint := entry.seq;\n  done pg_catalog.text;\nbegin\n  if verdict is not null then\n    if definition ->> 'mode' <> 'observe' or verdict ->> 'code' = 'quarantined' then\n      perform statewall.refuse(definition, entry, verdict);\n    end if;\n    entry := statewall.with_verdict(entry, verdict);\n    entry.violation := true;\n  end if;\n  if not statewall.is_in_order() then\n    entry := statewall.in_write_order(entry);\n  end if;\n  done := statewall.append_entry(entry);\n  done := statewall.follow_entry(definition, entry, topics, "row", drawn);\n  if entry.kind = 'deletion' then\n    perform statewall.forget(entry.machine, entry.entity_id);\n  end if;\nend $function$\n	{"body": "86066d9e1bc23646b69b99eddda5187e06e9993a6cf4b21023cce14d6abd2829", "settings": null, "signature": "definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, \\"row\\" anyelement returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.record_decision(uuid,text,jsonb,text)	CREATE OR REPLACE FUNCTION statewall.record_decision(id uuid, decision text, reviewer jsonb, reason text)\n RETURNS jsonb\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  request statewall.approvals;\n  applied boolean;\nbegin\n  select * into request from statewall.approvals a where a.id = $1 for update;\n  if not found then -- Applying it deleted the row.\n    return null;\n  end if;\n  applied := exists (\n    select from statewall.history h\n    where (h.machine, h.entity_id, h.event) = (request.machine, request.entity_id, request.event)\n      and h.transaction = pg_current_xact_id() and h.outcome = 'applied' and h.context #>> '{approval,id}' = $1::text);\n  if (statewall.check_reviewer(request, reviewer) is null and case decision\n    when 'approved' then applied and request.status not in ('approved', 'denied')\n    when 'granted' then request.status = 'waiting' and request.wrapped is not null\n    when 'denied' then request.status = 'waiting' end) is not true\n  then\n    raise insufficient_privilege using message = 'This decision does not fit the request.';\n  end if;\n\n  -- The call was applied under one of the keys that asked for it. Each of the others replays it too.\n  perform statewall.remember(request.machine, request.entity_id, request.entity_id, asked, stored.request, stored.result)\n  from unnest(statewall.text_array(request.sealed -> 'keys')) asked, statewall.idempotency_keys stored\n  where decision = 'approved' and stored.key = any (statewall.text_array(request.sealed -> 'keys'))\n    and (stored.machine, stored.subject, stored.request) = (request.machine, request.entity_id, request.request);\n  update statewall.approvals a\n  set status = decision, decided_at = coalesce(a.decided_at, clock_timestamp()), decided_by = reviewer, reason = $4,\n    sealed = case when decision = 'granted' then a.sealed end,\n    expires_at = case when decision = 'granted' then statewall.approval_deadline(a.machine, a.event) else a.expires_at end\n  where a.id = $1 returning * into request;\n  if decision = 'approved' then\n    perform statewall.close_outdated(request.machine, request.entity_id, null);\n  elsif decision = 'denied' then\n    perform statewall.log_rejection(request.machine, request.entity_id,\n      statewall.new_intent(request.via, request.actor, input => request.input, event => request.event,\n        context => coalesce(request.context, '{}') || jsonb_build_object('approval', statewall.decision_of(request))),\n      statewall.denial(request) || jsonb_build_object('state', request.state, 'message', statewall.headline(\n        jsonb_populate_record(null::statewall.attempt, jsonb_build_object(\n          'machine', request.machine, 'id', request.entity_id, 'event', request.event)),\n        statewall.denial(request) ->> 'reason')));\n  end if;\n  return statewall.show_approval(request, request.version, null);\nend $function$\n	{"body": "b04c9465605dfda36275f28cdf56c95ff38d8b5c83626035a30d497e8f73b304", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "id uuid, decision text, reviewer jsonb, reason text returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.record_delete(jsonb,text,text)	CREATE OR REPLACE FUNCTION statewall.record_delete(definition jsonb, id text, state text)\n RETURNS void\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  deletable constant jsonb := definition -> 'deletable';\nbegin\n  perform statewall.record(\n    definition, statewall.new_entry(definition, 'deletion', id, state, null, null),\n    coalesce(\n      statewall.check_quarantine(definition ->> 'name', id),\n      case when deletable is not null and not statewall.has(deletable, state) then statewall.verdict(\n        'constraint_violated', false,\n        coalesce('it can be deleted only as ' || statewall.any_of(statewall.text_array(deletable)), 'it can never be deleted')\n          || '.', '{deletable}') end),\n    null, id);\nend $function$\n	{"body": "fe6950e40c02b3e4f037570df06a2908e2eb9368fb66ac1f47fbdbac111ad68b", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "definition jsonb, id text, state text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.record_insert(jsonb,text,text,anyelement,text,boolean)	CREATE OR REPLACE FUNCTION statewall.record_insert(definition jsonb, id text, state text, "row" anyelement, version text, twin boolean)\n RETURNS void\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  intent constant statewall.intent := statewall.current_intent(definition);\n  entry constant statewall.history := statewall.new_entry(\n    definition, 'creation', id, null, state, statewall.new_intent(intent.via, intent.actor, intent.context));\n  imported constant boolean := statewall.is_privileged(intent) is true;\n  verdict constant jsonb := case\n    when id is null then statewall.verdict('constraint_violated', false, 'its key is NULL.', '{key}')\n    when twin then statewall.verdict('constraint_violated', false, 'another row has this key.', '{key}')\n    when imported then statewall.check_known(definition, state)\n    else statewall.check_initial(definition, state) end;\nbegin\n  perform statewall.record(definition, entry, verdict,\n    case when verdict is null and not imported then definition -> 'emitOnCreate' end, "row");\n  if intent.key is not null and intent.machine = entry.machine then\n    if not statewall.remember(entry.machine, '', id, intent.key, intent.request,\n      statewall.stored_result(null, state, version, "row"))\n    then\n      perform statewall.refuse(definition, entry,\n        statewall.verdict('idempotency_conflict', false, 'this idempotency key was used for another row.'));\n    end if;\n  end if;\nend $function$\n	{"body": "a85c531ddf9c6577b97435ee38d9d83cd99a531d1cafb509d06ab92608581445", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "definition jsonb, id text, state text, \\"row\\" anyelement, version text, twin boolean returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.record_key_change(jsonb,text,text,text,text)	CREATE OR REPLACE FUNCTION statewall.record_key_change(definition jsonb, id text, state text, new_id text, new_state text)\n RETURNS void\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  verdict constant jsonb := statewall.verdict('constraint_violated', false, 'its key cannot change.', '{key}');\nbegin\n  if definition ->> 'mode' <> 'observe' then\n    perform statewall.refuse(definition, statewall.new_entry(definition, 'edit', id, state, new_state, null), verdict);\n  end if;\n  perform statewall.record(\n    definition, statewall.new_entry(definition, 'deletion', id, state, null, null), verdict, null, id);\n  perform statewall.record(\n    definition, statewall.new_entry(definition, 'creation', new_id, null, new_state, null), verdict, null, id);\nend $function$\n	{"body": "b127058177de7d8fc89f065724daf05255e6f72257959f90e7a419f59da06251", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "definition jsonb, id text, state text, new_id text, new_state text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.versions_of(text)	CREATE OR REPLACE FUNCTION statewall.versions_of(machine text)\n RETURNS SETOF statewall.definitions\n LANGUAGE sql\n STABLE\nAS $function$\n  select distinct on (d.definition ->> 'version') * from statewall.definitions d\n  where d.machine = $1 order by d.definition ->> 'version', d.seq\n$function$\n	{"body": "7fd2b8ae374f01996716a9a1c4f04f6eb66b7327d78fab7f9455a701cb320318", "settings": null, "signature": "machine text returns SETOF statewall.definitions", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.record_move(jsonb,text,text,text,anycompatible,anyelement,text)	CREATE OR REPLACE FUNCTION statewall.record_move(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  perform statewall.record_update(definition, id, from_state, to_state, before, after, version,\n    has_column_privilege(statewall.caller(), definition ->> 'table', definition ->> 'column', 'update'));\n  insert into statewall.moves values (definition ->> 'name', id);\nend $function$\n	{"body": "6a1d051ece4d766e2ba40e7f31f68b15594e3bd02a97327941d38d4ba7f8283b", "settings": null, "signature": "definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.record_quarantine(text,text,statewall.entity,jsonb)	CREATE OR REPLACE FUNCTION statewall.record_quarantine(machine text, kind text, entity statewall.entity, request jsonb)\n RETURNS boolean\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  -- Not the row's state, which may be the very thing that is wrong.\n  state constant text := case when (entity.recorded).kind is null then entity.state else (entity.recorded).to_state end;\n  entry statewall.history;\nbegin\n  perform statewall.require_privilege('quarantine');\n  perform statewall.require_author(request);\n  if kind = 'quarantine' then\n    insert into statewall.quarantine values (machine, entity.id, request ->> 'reason') on conflict do nothing;\n  elsif kind = 'release' then\n    delete from statewall.quarantine q where q.machine = $1 and q.entity_id = entity.id;\n  else\n    raise invalid_parameter_value using message = 'The kind must be "quarantine" or "release".';\n  end if;\n  if not found then\n    return false;\n  end if;\n  entry := statewall.new_entry(statewall.definition_of(machine), kind, entity.id, state, state,\n    statewall.new_intent('call', request -> 'actor'));\n  entry.message := request ->> 'reason';\n  perform statewall.append_entry(entry);\n  return true;\nend $function$\n	{"body": "9e60e7402efb170616ce28e8ee34e2734c419c11e945def0d52f5b2591a720af", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, kind text, entity statewall.entity, request jsonb returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.record_repair(text,statewall.entity,text,statewall.intent)	CREATE OR REPLACE FUNCTION statewall.record_repair(machine text, entity statewall.entity, target text, intent statewall.intent)\n RETURNS void\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  entry statewall.history;\nbegin\n  perform statewall.require_privilege('repair');\n  intent.via := 'repair';\n  delete from statewall.findings f where f.machine = $1 and f.entity_id = entity.id;\n  if entity.version is null then\n    entry := statewall.new_entry(definition, 'deletion', entity.id, (entity.recorded).to_state, null, intent);\n    perform statewall.forget(machine, entity.id);\n  else\n    entry := statewall.new_entry(definition, 'transition', entity.id, entity.state, target, intent);\n  end if;\n  if entity.version is null or entity.state = target then\n    perform statewall.append_entry(entry);\n  end if;\n  -- The timers that run are those of the state that history knew.\n  if (entity.recorded).to_state is distinct from entry.to_state then\n    perform statewall.reset_timers(definition, entry);\n  end if;\nend $function$\n	{"body": "f153944e9d2c3433436a6fe004a385558d1fe92e79fa7e5a072cbd20f2474abb", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, entity statewall.entity, target text, intent statewall.intent returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.record_state_move(jsonb,jsonb,text,statewall.state_move)	CREATE OR REPLACE FUNCTION statewall.record_state_move(earlier jsonb, definition jsonb, source text, move statewall.state_move)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  is_rename constant boolean := earlier #> array['states', move.to_state] is null;\n  unused_value constant text := (\n    select move.to_value except select state.value ->> 'value' from jsonb_each(earlier -> 'states') state);\nbegin\n  execute format(\n    $sql$with moved as materialized (\n      select statewall.new_entry($1, 'transition', %2$s, ($2).from_state, ($2).to_state, statewall.new_intent('migration')) as entry\n      from %1$s as entity where %2$s is not null and case entity.%3$I::text\n        when $3 then (statewall.last_entry($1 ->> 'name', %2$s)).to_state = ($2).from_state\n        when ($2).from_value then true end)\n    select count(statewall.append_entry(entry)), count(case when not $4 then statewall.reset_timers($1, entry) end) from moved$sql$,\n    definition ->> 'table', definition #>> '{sql,id}', source)\n  using definition, move, unused_value, is_rename;\n  if is_rename then\n    update statewall.timers t set state = move.to_state\n    where t.machine = definition ->> 'name' and t.state = move.from_state;\n  end if;\nend $function$\n	{"body": "56e9bb506de8d85371e5e29a0d45e3b3e6c0006122044c70713cc9311faaeb51", "settings": null, "signature": "earlier jsonb, definition jsonb, source text, move statewall.state_move returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.record_truncate()	CREATE OR REPLACE FUNCTION statewall.record_truncate()\n RETURNS trigger\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET row_security TO 'off'\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(tg_argv[0]);\n  root constant regclass := to_regclass(definition ->> 'table');\n  leaf regclass;\nbegin\n  if tg_relid <> root and not exists (select from pg_partition_ancestors(tg_relid) where relid = root) then\n    return null; -- A partition that has since been detached.\n  end if;\n  if definition -> 'deletable' is not null and definition ->> 'mode' <> 'observe'\n    and current_setting('transaction_isolation') in ('repeatable read', 'serializable')\n  then\n    raise feature_not_supported using\n      message = format('Cannot truncate %s: it would remove rows that this transaction cannot see.', tg_relid::regclass),\n      hint = 'Use READ COMMITTED, or DELETE.';\n  end if;\n  -- A partition with this trigger speaks for itself. The root speaks for those added since.\n  for leaf in\n    select tg_relid where not statewall.is_partitioned(tg_relid)\n    union\n    select relid from pg_partition_tree(tg_relid)\n    where isleaf and not exists (select from pg_trigger where tgrelid = relid and tgname = tg_name)\n  loop\n    execute format('select count(statewall.record_delete($1, %s, %s)) from only %s as entity',\n      definition #>> '{sql,id}', definition #>> '{sql,state}', leaf) using definition;\n  end loop;\n  return null;\nend $function$\n	{"body": "1998b9b609381b95ac39d762fa3e8cf96f5552cd160ad3e7b1670b7367a0842d", "settings": ["search_path=pg_catalog, pg_temp", "row_security=off"], "signature": " returns trigger", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.via_of(jsonb)	CREATE OR REPLACE FUNCTION statewall.via_of(options jsonb)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select case options ->> 'via' when 'tool' then 'tool' when 'timer' then 'timer' else 'call' end\n$function$\n	{"body": "4c02f031b34166a8602d5aacef24bb71bf4d8e022d923104e67de0f4f00ef3b2", "settings": null, "signature": "options jsonb returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.record_update(jsonb,text,text,text,anycompatible,anyelement,text,boolean)	CREATE OR REPLACE FUNCTION statewall.record_update(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text, state_written boolean)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  intent statewall.intent;\n  entry statewall.history;\n  route pg_catalog.jsonb;\n  verdict pg_catalog.jsonb;\n  done pg_catalog.text;\nbegin\n  if current_setting('statewall_call.intent', true) <> '' then\n    intent := statewall.current_intent(definition);\n    if (intent.machine = definition ->> 'name' and coalesce(intent.id, id) = id\n      and (state_written or from_state is distinct from to_state)) is not true\n    then\n      intent := null;\n    end if;\n  end if;\n  if definition #> array['states', from_state, 'frozen'] <> '[]' then\n    verdict := statewall.check_frozen(definition, from_state, to_state, before, after);\n  end if;\n  if from_state is not distinct from to_state then\n    -- A self-transition that changes frozen columns fires a trigger for each of them too, and is one violation.\n    if verdict is not null and definition ->> 'mode' = 'observe' then\n      if intent.via is null and current_setting('statewall_call.frozen_changed', true) = (definition ->> 'name') || version then\n        return;\n      end if;\n      perform set_config('statewall_call.frozen_changed', (definition ->> 'name') || version, true);\n    end if;\n    if intent.via is null then\n      if verdict is not null then\n        perform statewall.record(\n          definition, statewall.new_entry(definition, 'edit', id, from_state, to_state, null), verdict, null, after);\n      end if;\n      return;\n    end if;\n  end if;\n\n  entry := statewall.new_entry(definition, 'transition', id, from_state, to_state, intent);\n  if intent.via is null then\n    route := statewall.judge_direct_write(definition, from_state, to_state);\n    entry.event := route ->> 'event';\n    perform from statewall.quarantine q where q.machine = entry.machine and q.entity_id = id;\n    if found or route -> 'code' is not null then\n      verdict := coalesce(statewall.check_quarantine(entry.machine, id), route);\n    end if;\n  elsif not statewall.is_privileged(intent) then\n    done := statewall.use_up(intent);\n    route := definition #> array['events', intent.event, 'branches', intent.branch::text];\n    if (jsonb_exists(route -> 'from', from_state) and route ->> 'to' = to_state) is not true then\n      route := null;\n      verdict := statewall.verdict('illegal_transition', false,\n        format('the write left it %s, where the event does not lead.', statewall.show_state(to_state)));\n    end if;\n  else\n    perform statewall.record(definition, entry, coalesce(statewall.check_known(definition, to_state), verdict), null, after);\n    return;\n  end if;\n  done := statewall.record(definition, entry, verdict, route -> 'emit', after);\n  if intent.key is not null then\n    insert into statewall.idempotency_keys\n    values (entry.machine, id, intent.key, id, intent.request, statewall.stored_result(from_state, to_state, version, after));\n  end if;\nend $function$\n	{"body": "2f6c221e530733d435ac8dbfd47137258118b84d3715351b6c18754ea7afe693", "settings": null, "signature": "definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text, state_written boolean returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.refusal_sequence(text)	CREATE OR REPLACE FUNCTION statewall.refusal_sequence(machine text)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select 'statewall.refusals_' || left(encode(sha256(convert_to(machine, 'utf8')), 'hex'), 16)\n$function$\n	{"body": "f79531a4768ecfcb275d9e33d51a3ad97c596c853fb61911c202ddf96c8fa00d", "settings": null, "signature": "machine text returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.refuse(jsonb,statewall.history,jsonb)	CREATE OR REPLACE FUNCTION statewall.refuse(definition jsonb, entry statewall.history, verdict jsonb)\n RETURNS void\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  exits constant jsonb := definition #> array['edges', entry.from_state];\n  copy text;\nbegin\n  entry := statewall.with_verdict(entry, verdict);\n  entry.outcome := 'rejected';\n  -- A function makes a rejection of its own refused write. So does a repair that only edits columns.\n  if entry.via = 'direct' and (statewall.current_intent(definition)).via is distinct from 'repair' then\n    perform nextval(to_regclass(statewall.refusal_sequence(entry.machine)));\n    copy := jsonb_strip_nulls(to_jsonb(entry));\n    raise log 'Statewall refused a write: %', copy;\n    verdict := verdict || jsonb_build_object('logCopy', jsonb_build_object('entry', copy, 'signature', statewall.sign(copy)));\n  end if;\n  raise sqlstate 'SW001' using message = entry.message, detail = verdict || jsonb_build_object(\n    'machine', entry.machine, 'id', entry.entity_id, 'from', entry.from_state, 'to', entry.to_state,\n    'allowed', case when entry.kind = 'creation' then statewall.text_array(definition -> 'initial') else array(\n      select name from unnest(statewall.in_order(definition -> 'states')) name where exits -> name is not null) end,\n    'events', array(\n      select name from unnest(statewall.in_order(definition -> 'events')) name\n      where name in (select jsonb_path_query(exits, '$.*[*].event') #>> '{}')));\nend $function$\n	{"body": "2e71fc941f39ae9ebe506cf1fdd4f221466369beb253c00d9beb3569957a242f", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "definition jsonb, entry statewall.history, verdict jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.refuse_stranded_rows(jsonb,text,statewall.state_move[])	CREATE OR REPLACE FUNCTION statewall.refuse_stranded_rows(definition jsonb, source text, moves statewall.state_move[])\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  counts text;\n  example text;\nbegin\n  execute format(\n    $sql$select string_agg(format('%%s in %%s', case total when 1 then '1 row' else total || ' rows' end, to_jsonb(state)),\n      ', ' order by state), min(state)\n    from (\n      select move.from_state as state, count(*) as total from %s as entity\n      join unnest($1) move on move.from_value = entity.%I::text and move.to_state is null group by 1\n    ) stranded$sql$, definition ->> 'table', source)\n  into counts, example using moves;\n  if counts is not null then\n    perform statewall.cannot_migrate(\n      format('This migration removes states of the machine %s that are still in use: %s.', definition -> 'name', counts),\n      format('Move the rows on first. Or delete this migration, restore the snapshot, add moved: { %s: "<state>" } '\n        'to the definition, and generate it again.', to_jsonb(example)));\n  end if;\nend $function$\n	{"body": "e35ac43d6c3d31586c3e8ac55b5e00a85be29fa1dbadddff7977ed3f5dd9c333", "settings": null, "signature": "definition jsonb, source text, moves statewall.state_move[] returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.register_machine(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.register_machine(definition jsonb, moved jsonb DEFAULT '{}'::jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\n#variable_conflict use_variable\ndeclare\n  machine constant text := definition ->> 'name';\n  strays constant statewall.state_move[] := statewall.stray_moves(definition);\n  prepared constant jsonb := statewall.prepare_machine(definition, moved);\nbegin\n  perform set_config('statewall_call.prepared_' || (definition ->> 'version'), '', true);\n  perform set_config('statewall_call.checked_machine', case when prepared -> 'checked' = 'true' then machine else '' end, true);\n  -- No transaction may run half under the old rules and half under the new.\n  perform statewall.lock_tables(definition ->> 'table');\n  perform statewall.verify_machine(definition);\n  perform statewall.carry_over(definition, moved,\n    array(select move from jsonb_populate_recordset(null::statewall.state_move, prepared -> 'strays') move));\n\n  perform statewall.add_definition(definition,\n    moved || coalesce((select jsonb_object_agg(from_state, to_state) from unnest(strays)), '{}'));\nend $function$\n	{"body": "bf9b465e49e62fd29ccc141fe7df8fa403fe54efb7447049f8c41164d4620c79", "settings": null, "signature": "definition jsonb, moved jsonb DEFAULT '{}'::jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.require_every_row(regclass,text)	CREATE OR REPLACE FUNCTION statewall.require_every_row(relation regclass, task text)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  select statewall.cannot_migrate(\n    format('Cannot %s: row-level security hides rows of %s from the role %I.', task, relation, current_user),\n    format('Use a role with BYPASSRLS, or for the time being: create policy statewall_reads on %s for select to %I using (true)',\n      relation, current_user))\n  where not statewall.sees_every_row(relation)\n$function$\n	{"body": "78fd9c7c0ee1530e9315f33e855e3dec6a6f1aab38bd823b12245b07415cf832", "settings": null, "signature": "relation regclass, task text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.reinstall()	CREATE OR REPLACE FUNCTION statewall.reinstall()\n RETURNS void\n LANGUAGE plpgsql\n SET check_function_bodies TO 'off'\nAS $function$\ndeclare\n  shared text;\n  drifted statewall.machines[];\n  machine statewall.machines;\nbegin\n  -- All of them, and unasked, since those that would find the drift may be among the damaged.\n  for shared in select statement from statewall.shared_functions loop\n    execute shared;\n  end loop;\n  perform statewall.restore_registry();\n  drifted := array(select m from statewall.machines m where m.name in (select d.machine from statewall.drift() d) order by m.name);\n  perform statewall.lock_tables(variadic array(select definition ->> 'table' from unnest(drifted)));\n  foreach machine in array drifted loop\n    perform statewall.verify_machine(machine.definition);\n    perform statewall.follow_new_table(machine.definition);\n    perform statewall.attach(machine.name);\n  end loop;\n  perform statewall.grant_access(array(select name from statewall.client_roles));\nend $function$\n	{"body": "712a99c87440ac02f4679d6095468a09428ceb4d23385683dd68f11d2e717c2e", "settings": ["check_function_bodies=off"], "signature": " returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.remember(text,text,text,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.remember(machine text, subject text, entity_id text, key text, request text, result jsonb)\n RETURNS boolean\n LANGUAGE plpgsql\nAS $function$\nbegin\n  insert into statewall.idempotency_keys\n  values (machine, subject, key, entity_id, request, result)\n  on conflict do nothing;\n  return found;\nend $function$\n	{"body": "993b98ad6bb1e92655109078d5831e8680232f664fe6cb645b6426f5622216af", "settings": null, "signature": "machine text, subject text, entity_id text, key text, request text, result jsonb returns boolean", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.remember_shared(jsonb)	CREATE OR REPLACE FUNCTION statewall.remember_shared(before jsonb)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  delete from statewall.shared_functions\n  where before -> signature is not null and signature not in (select signature from statewall.shared_catalog());\n  insert into statewall.shared_functions\n  select * from statewall.shared_catalog() where fingerprint is distinct from before -> signature\n  on conflict (signature) do update set statement = excluded.statement, fingerprint = excluded.fingerprint;\n$function$\n	{"body": "2084fa0f20aacb19df9de61b9c55586c38c3564377a580511c118d2c4b35c6be", "settings": null, "signature": "before jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.remember_unchanged(text,text,text,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.remember_unchanged(machine text, entity_id text, key text, request text, result jsonb)\n RETURNS void\n LANGUAGE sql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\n  select statewall.remember(machine, entity_id, entity_id, key, request, result || '{"changed": false}')\n$function$\n	{"body": "b30cd042e842d33bc6e9e08671168194c204ed48b9b1906fc42a62986784a1a6", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, entity_id text, key text, request text, result jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.remove_machine(text)	CREATE OR REPLACE FUNCTION statewall.remove_machine(machine text)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  select statewall.lock_tables(statewall.definition_of($1) ->> 'table');\n  select statewall.uninstall($1, o.kind, o.name) from statewall.objects o where o.machine = $1;\n  delete from statewall.timers t where t.machine = $1;\n  update statewall.machines m set removed_at = now() where m.name = $1;\n$function$\n	{"body": "f528fb22442282cce7263bedbca17c69f250c64cadfb03a760e6fdd4b2623e2e", "settings": null, "signature": "machine text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.repair_entity(jsonb,statewall.entity,text[],jsonb)	CREATE OR REPLACE FUNCTION statewall.repair_entity(definition jsonb, entity statewall.entity, fixes text[], request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  target constant text := case when entity.version is not null then coalesce(request ->> 'to',\n    case when request -> 'restore' = 'true' then (entity.recorded).to_state else entity.state end) end;\n  columns jsonb := coalesce(request -> 'set', '{}');\n  action constant text := case\n    when entity.version is null then 'record_deletion'\n    when target is distinct from entity.state or columns <> '{}' then 'update'\n    when fixes <> '{}' then 'settle'\n    else 'none' end;\n  problem text := case\n    when not statewall.is_known(entity)\n      or entity.version is null and not statewall.sees_every_row((definition ->> 'table')::regclass) then 'it was not found.'\n    when entity.version is null then case when request ->> 'to' is not null or request -> 'restore' = 'true' or columns <> '{}'\n      then 'its row is gone. Repair it with no change, which records its deletion. Then you can import it again.' end\n    when 'duplicate_key' = any (fixes) then 'several rows have this key. Remove all but one first.'\n    when definition #> array['states', target] is null\n      then format('%s is no state. Name one with "to".', statewall.show_state(target)) end;\n  intent constant statewall.intent := statewall.new_intent('repair', request -> 'actor', input => columns,\n    context => jsonb_build_object('reason', request -> 'reason', 'fixes', fixes, 'previous',\n      (select jsonb_object_agg(name, entity."row" ->> name) from jsonb_object_keys(columns) name)));\n  written jsonb := entity."row";\n  earlier_intent text;\n  detail text;\n  schema text;\n  rule text;\nbegin\n  if problem is null and action <> 'none' then\n    begin\n      perform statewall.record_repair(definition ->> 'name', entity, target, intent);\n      if action = 'update' then\n        if definition ->> 'touch' is not null then\n          columns := jsonb_build_object(definition ->> 'touch', now()) || columns;\n        end if;\n        if target is distinct from entity.state then\n          columns := columns || jsonb_build_object(definition ->> 'column', definition #> array['states', target, 'value']);\n        end if;\n        earlier_intent := statewall.announce(definition, intent);\n        execute format('update %s as entity set %s where (%s) = (%s) returning to_jsonb(entity.*)', definition ->> 'table',\n          (select string_agg(format('%I = %s', name, sql), ', ') from statewall.column_values(definition, columns)),\n          statewall.columns_of(definition -> 'key'), statewall.key_values_sql(definition, '$2'))\n        into strict written using columns, entity.id;\n        perform statewall.withdraw(earlier_intent);\n      end if;\n    exception\n      when no_data_found then\n        problem := 'another trigger or a policy on the table skipped the update.';\n      when data_exception or integrity_constraint_violation or sqlstate 'SW001' then\n        get stacked diagnostics detail = pg_exception_detail, schema = schema_name, rule = constraint_name;\n        problem := statewall.explain_error(definition,\n          jsonb_populate_record(null::statewall.attempt, jsonb_build_object('machine', definition -> 'name')),\n          sqlstate, sqlerrm, detail, schema, rule) ->> 'reason';\n    end;\n  end if;\n  return jsonb_build_object(\n    'id', entity.id, 'action', action, 'from', entity.state, 'to', target, 'recorded', (entity.recorded).to_state,\n    'fixes', fixes, 'problems', array_remove(array[problem], null), 'columns', (\n      select coalesce(jsonb_object_agg(name, jsonb_build_object('from', entity."row" ->> name, 'to', written ->> name)), '{}')\n      from jsonb_object_keys(request -> 'set') name));\nend $function$\n	{"body": "c5b52e8229286049c42413ad5eaed10a395b47087b769183aef973f5fb501e66", "settings": null, "signature": "definition jsonb, entity statewall.entity, fixes text[], request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.replace_function(text,text,text)	CREATE OR REPLACE FUNCTION statewall.replace_function(machine text, name text, statement text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  begin\n    execute statement;\n    if (select count(*) from pg_proc where pronamespace = statewall.home() and proname = name) = 1 then\n      return;\n    end if;\n  exception when invalid_function_definition then\n    null; -- Its result has another type now.\n  end;\n  perform statewall.drop_object(machine, 'function', name);\n  execute statement;\nend $function$\n	{"body": "18aceb8977d21282e4b08b0bd28ca54fc905982904c74b749decc90511d1c382", "settings": null, "signature": "machine text, name text, statement text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.replay_page(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.replay_page(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');\n  return (\n    select coalesce(jsonb_agg(statewall.show_entry(entry) order by (entry).entity_id, (entry).seq), '[]') from (\n      select h as entry from statewall.history h\n      where h.machine = $1 and h.outcome = 'applied' and h.kind in ('creation', 'transition', 'deletion')\n        and h.via not in ('repair', 'import', 'migration') and (h.at < (request ->> 'since')::timestamptz) is not true\n        and (h.entity_id, h.seq) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,seq}', '0')::bigint)\n      order by h.entity_id, h.seq limit (request ->> 'size')::integer) page);\nend $function$\n	{"body": "ca9f6158d3073e65e207c9519cb4fd5588691989cd4d3958cd7f996994ad43ee", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.request_digest(statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.request_digest(attempt statewall.attempt)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select statewall.digest_of(attempt.event, attempt.actor, attempt.input, attempt.options -> 'defaulted')\n$function$\n	{"body": "430bdc51036765e53fbd0443706c6518aec6bef0f7db418e57c830a90e2c32be", "settings": null, "signature": "attempt statewall.attempt returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.require_author(jsonb)	CREATE OR REPLACE FUNCTION statewall.require_author(request jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  if (request #>> '{actor,type}' <> '' and request #>> '{actor,id}' <> '' and request ->> 'reason' ~ '[^[:space:]]') is not true then\n    raise invalid_parameter_value using message = 'This needs an actor, with a type and an id, and a reason.';\n  end if;\nend $function$\n	{"body": "2eeb4ca7749b6b9530ff547e601e849819f44df6635467577b59b85eeb412877", "settings": null, "signature": "request jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.require_known_options(jsonb)	CREATE OR REPLACE FUNCTION statewall.require_known_options(options jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  documented constant text[] := '{input,actor,scope,idempotencyKey,expectedVersion,settings,context,lease,lockTimeout,preview}';\n  internal constant text[] := '{approval,bodyMet,defaulted,eventVersion,inputTypes,invalid,invalidFields,invalidId,keepLockTimeout,logCopy,milliseconds,owner,pause,receipt,refusal,steps,timer,via,wrapped}';\n  unknown constant jsonb := options - documented - internal;\nbegin\n  if unknown <> '{}' then\n    raise invalid_parameter_value using\n      message = format('%s is not an option.', statewall.any_of(array(select jsonb_object_keys(unknown)))),\n      hint = format('Use one of %s.', statewall.any_of(documented));\n  end if;\nend $function$\n	{"body": "a41352c84938dde0b8b72782e7287efad325a33cf5bb56a06d2bea3815dbacee", "settings": null, "signature": "options jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.require_privilege(text)	CREATE OR REPLACE FUNCTION statewall.require_privilege(task text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  if not statewall.has_privilege(task) then\n    raise insufficient_privilege using message = format('permission denied for function privileged_%s', task);\n  end if;\nend $function$\n	{"body": "4814a91e73be6df0014f566f99ae47a466c5503f7d029a4983016a8e428c7b49", "settings": null, "signature": "task text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.require_recorded(boolean)	CREATE OR REPLACE FUNCTION statewall.require_recorded(updated boolean)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  if not updated then\n    raise integrity_constraint_violation using message = 'another trigger on the table skipped the update.';\n  elsif current_setting('statewall_call.intent') <> '' then\n    raise object_not_in_prerequisite_state using\n      message = 'The transition was not recorded, because Statewall''s triggers did not fire.',\n      hint = 'Run "statewall status", and check that session_replication_role is not "replica".';\n  end if;\nend $function$\n	{"body": "7e1a8b70be493e12ca7b168d116c9db2f9620f69fd670b14cef36a030ff75389", "settings": null, "signature": "updated boolean returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.reset_timers(jsonb,statewall.history)	CREATE OR REPLACE FUNCTION statewall.reset_timers(definition jsonb, entry statewall.history)\n RETURNS void\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  delete from statewall.timers t where t.machine = entry.machine and t.entity_id = entry.entity_id;\n  insert into statewall.timers (machine, entity_id, after, state, event, due_at)\n  select entry.machine, entry.entity_id, timer.after, entry.to_state, timer.event,\n    statewall.clock() + timer.milliseconds * interval '1 millisecond'\n  from jsonb_to_recordset(definition #> array['states', entry.to_state, 'timers'])\n    as timer (after text, event text, milliseconds bigint)\n  -- An open batch of the baseline may hold a timer that the delete could not see.\n  on conflict on constraint timers_pkey do update\n  set state = excluded.state, event = excluded.event, due_at = excluded.due_at;\nend $function$\n	{"body": "77c863f9a2d849bfbf47433484b989c51862f5dd35adeec6c683db3d0a17579f", "settings": ["enable_seqscan=off", "jit=off"], "signature": "definition jsonb, entry statewall.history returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.restore_lock_timeout(statewall.attempt)	CREATE OR REPLACE FUNCTION statewall.restore_lock_timeout(attempt statewall.attempt)\n RETURNS text\n LANGUAGE sql\nAS $function$\n  select case when attempt.earlier_lock_timeout is not null and attempt.options -> 'keepLockTimeout' is null\n    then set_config('lock_timeout', attempt.earlier_lock_timeout, true) end\n$function$\n	{"body": "8cc718dc1c91e8dd3f96f5d2f492174225798ff5c7dd84dd07f9e3d478de1d5a", "settings": null, "signature": "attempt statewall.attempt returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.restore_registry()	CREATE OR REPLACE FUNCTION statewall.restore_registry()\n RETURNS void\n LANGUAGE plpgsql\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  home constant regnamespace := statewall.home();\n  rules regproc;\n  definition jsonb;\nbegin\n  insert into statewall.signing_key select gen_random_uuid()::text || gen_random_uuid()::text\n  where not exists (select from statewall.signing_key);\n  if not found then\n    return;\n  end if;\n  for rules in select oid from pg_proc where pronamespace = home and proname ~ '_rules$' and pronargs = 0 loop\n    execute format('select %s()', rules) into definition;\n    perform statewall.add_definition(definition, '{}');\n    insert into statewall.objects (machine, kind, name, statement, fingerprint)\n    select definition ->> 'name', kind, name, statement, statewall.fingerprint(kind, name, to_regclass(definition ->> 'table'))\n    from statewall.catalog_objects(definition);\n  end loop;\n  insert into statewall.client_roles\n  select distinct pg_get_userbyid(granted.grantee) from pg_proc p, aclexplode(p.proacl) granted\n  where p.oid = 'statewall.open_attempt'::regproc and granted.grantee not in (0, p.proowner)\n    and exists (select from statewall.machines);\n  perform statewall.remember_shared(null);\nend $function$\n	{"body": "606a303ac3928660cdc843ecb93aa4e19924102fe959fb9a381d638502b9498c", "settings": ["search_path=pg_catalog, pg_temp"], "signature": " returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.retime_state(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.retime_state(definition jsonb, state text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  execute format($sql$\n    with wanted as (\n      select * from jsonb_to_recordset($3) as timer (after text, event text, milliseconds bigint)\n    ), removed as (\n      delete from statewall.timers t\n      where t.machine = $1 and t.state = $2 and (t.after, t.event) not in (select after, event from wanted)\n      returning t.entity_id, t.event, t.due_at\n    ), fired as (\n      select entity_id, event from removed group by 1, 2 having bool_or(due_at is null)\n    )\n    insert into statewall.timers (machine, entity_id, after, state, event, due_at)\n    select $1, present.id, wanted.after, $2, wanted.event, case when fired.event is null then\n      coalesce(statewall.entered_at($1, present.id), statewall.clock()) + wanted.milliseconds * interval '1 millisecond' end\n    from (select %s, %s from %s as entity) as present (id, state) cross join wanted\n    left join fired on fired.entity_id = present.id collate "C" and fired.event = wanted.event\n    where present.state = $2 and present.id is not null\n    on conflict do nothing$sql$, definition #>> '{sql,id}', definition #>> '{sql,state}', definition ->> 'table')\n  using definition ->> 'name', state, definition #> array['states', state, 'timers'];\nend $function$\n	{"body": "d3d4327172fe57c8305ee6379791f4a9c69055695cf28eceb4f47796dcb47244", "settings": null, "signature": "definition jsonb, state text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.rewrite_values(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.rewrite_values(definition jsonb, new_value text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  relation constant regclass := definition ->> 'table';\n  stored constant text := format('entity.%I::text', definition ->> 'column');\n  expected constant numeric := statewall.states_digest(definition, new_value);\nbegin\n  if expected = statewall.states_digest(definition, stored) then\n    return;\n  end if;\n  perform statewall.detach(definition ->> 'name');\n  execute format('update %s as entity set %I = (%s)::%s where %3$s <> %5$s', relation, definition ->> 'column', new_value,\n    (select format_type(atttypid, atttypmod) from pg_attribute\n     where attrelid = relation and attname = definition ->> 'column'), stored);\n  set constraints all immediate; -- A table with deferred triggers pending cannot be altered.\n  if expected <> statewall.states_digest(definition, stored) then\n    perform statewall.cannot_migrate(\n      format('Another trigger on %s changed states while the machine %s moved its rows.', relation, definition -> 'name'),\n      'Disable that trigger for this migration.');\n  end if;\nend $function$\n	{"body": "f22e762a0f87fb3ca553e11a47fb25e90e9db755b6e00a9b36021cf5db3c7843", "settings": null, "signature": "definition jsonb, new_value text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.route_of_call(jsonb,jsonb,text)	CREATE OR REPLACE FUNCTION statewall.route_of_call(routes jsonb, call jsonb, id text)\n RETURNS jsonb\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select case when call ->> 'id' <> id then null when routes -> 0 -> 'event' = call -> 'event' then routes -> 0\n    else jsonb_path_query_first(routes, '$[*] ? (@.event == $event)', call) end\n$function$\n	{"body": "6d7db98209be5247aa408a18b5339830972cdf0d55bbd41dd6296e8ed747f142", "settings": null, "signature": "routes jsonb, call jsonb, id text returns jsonb", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.route_of_write(jsonb,jsonb,text,text)	CREATE OR REPLACE FUNCTION statewall.route_of_write(definition jsonb, routes jsonb, from_state text, to_state text)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select case when routes -> 1 is null and case routes -> 0 ->> 'direct' when 'always' then true\n    when 'judged' then current_setting(definition ->> 'judgedSetting')::jsonb -> (routes -> 0 ->> 'event') = routes -> 0 -> 'branch' end\n  then routes -> 0 else statewall.judge_direct_write(definition, from_state, to_state) end\n$function$\n	{"body": "aa19824c315fcd37de520980857cd51514240d94b6f1697870d1b77a66e8e58e", "settings": null, "signature": "definition jsonb, routes jsonb, from_state text, to_state text returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.row_apart_from(text,text,jsonb,boolean,jsonb)	CREATE OR REPLACE FUNCTION statewall.row_apart_from(machine text, id text, written jsonb, locked boolean, options jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  seen jsonb;\nbegin\n  perform statewall.apply_options(options);\n  execute format(\n    'select jsonb_build_object(''version'', version, ''digest'', statewall.row_digest("row", $4)) '\n    'from statewall.%I($1, $2, $3) where version is not null', definition #>> '{functions,find}')\n  into seen using id, options -> 'scope', locked, array_remove(statewall.text_array(written) || (definition ->> 'touch'), null);\n  return seen;\nexception when lock_not_available then\n  return null;\nend $function$\n	{"body": "ec256423b7059c7a18f54d99588bf6ea925aa4d96f2a692a874a63ad88af4260", "settings": null, "signature": "machine text, id text, written jsonb, locked boolean, options jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.row_digest(anyelement,text[])	CREATE OR REPLACE FUNCTION statewall.row_digest("row" anyelement, ignored text[])\n RETURNS text\n LANGUAGE plpgsql\n STABLE\n SET "TimeZone" TO 'UTC'\n SET extra_float_digits TO '1'\n SET "IntervalStyle" TO 'postgres'\n SET bytea_output TO 'hex'\nAS $function$\ndeclare\n  columns constant jsonb := to_jsonb("row");\n  unknown constant text := (select min(name) from unnest(ignored) name where columns -> name is null);\nbegin\n  if unknown is not null then\n    raise undefined_column using\n      message = format('writes names %s, which is no column of %s.', to_jsonb(unknown), pg_typeof("row"));\n  end if;\n  return encode(sha256(convert_to((columns - ignored)::text, 'utf8')), 'base64');\nend $function$\n	{"body": "246bb7c1b2a3d71c9b02bf65bd4e511017edadfffe82c77d2edc8574bdffbfbc", "settings": ["TimeZone=UTC", "extra_float_digits=1", "IntervalStyle=postgres", "bytea_output=hex"], "signature": "\\"row\\" anyelement, ignored text[] returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.row_json(anyelement)	CREATE OR REPLACE FUNCTION statewall.row_json("row" anyelement)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  computed text;\n  virtual jsonb := '{}';\nbegin\n  if current_setting('server_version_num')::integer >= 180000 then\n    select string_agg(format('(%s)::%s as %I', pg_get_expr(adbin, adrelid), format_type(atttypid, atttypmod), attname), ', ')\n    into computed from pg_attribute join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)\n    where attrelid = (select typrelid from pg_type where oid = pg_typeof("row")) and attgenerated = 'v';\n  end if;\n  if computed is not null then\n    execute format('select to_jsonb(sw_row) from (select %s from (select ($1).*) entity) sw_row', computed) into virtual using "row";\n  end if;\n  return to_jsonb("row") || virtual;\nend $function$\n	{"body": "2bf35882331297bff6ffbeb7c03ae10ca3b5f0acff06fa529617a7e68bb6d7da", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "\\"row\\" anyelement returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.row_version(xid,tid,oid)	CREATE OR REPLACE FUNCTION statewall.row_version(writer xid, place tid, relation oid)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select 'v' || to_hex(hashtidextended(place, writer::text::bigint + (relation::bigint << 32)))\n$function$\n	{"body": "d75cb7c4f8bab0c734d7bab2d21217773cc5809475aa99b8b15dcedd97c8d0ac", "settings": null, "signature": "writer xid, place tid, relation oid returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.show_findings(statewall.row_finding[])	CREATE OR REPLACE FUNCTION statewall.show_findings(findings statewall.row_finding[])\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select string_agg(format(E'\\n  %s, %s (%s%s): %s', rule, case rows when 1 then '1 row' else rows || ' rows' end,\n    array_to_string(ids, ', ', 'NULL'), case when rows > cardinality(ids) then ', ...' end, reason), '')\n  from unnest(findings)\n$function$\n	{"body": "cacb992a78e3230829b4ce78d6acc37f966185eed73d1584e9be4c58518afe83", "settings": null, "signature": "findings statewall.row_finding[] returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.show_state(text)	CREATE OR REPLACE FUNCTION statewall.show_state(state text)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select coalesce(to_jsonb(state)::text, 'NULL')\n$function$\n	{"body": "d63fa6895a11bace5ae14c0a39f0e3ea1abc710e58a7a4f3135edd253b7f1f59", "settings": null, "signature": "state text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.row_violations(statewall.machines,text)	CREATE OR REPLACE FUNCTION statewall.row_violations(installed statewall.machines, selection text)\n RETURNS SETOF statewall.violation\n LANGUAGE plpgsql\n SET jit TO 'off'\nAS $function$\ndeclare\n  definition constant jsonb := installed.definition;\n  graphs constant jsonb := (\n    select jsonb_object_agg(d.definition ->> 'version',\n      jsonb_build_object('initial', d.definition -> 'initial', 'edges', d.definition -> 'edges'))\n    from statewall.versions_of(installed.name) d);\nbegin\n  return query execute format($query$\n    with checked as materialized (\n      select %1$s as id, %2$s as state, (%3$s) is not null as has_key, count(*) over (partition by %3$s) as twins,\n        (select %4$s from (select entity.*) as %5$s) as broken\n      from %6$s as entity where %7$s\n    ), judged as materialized (\n      select checked.*, trace.flaw, trace.state as recorded, case\n        when not has_key then 'null_key'\n        when twins > 1 then 'duplicate_key'\n        when checked.state is null then 'null_state'\n        when checked.state <> all ($5) then 'unknown_state'\n        when trace.kind = 'deletion' or trace.kind is null and $4 then 'no_history'\n        when trace.kind is not null and trace.state is distinct from checked.state collate "default" then 'history_mismatch'\n      end as rule\n      from checked, statewall.trace($1, checked.id collate "C", $2, $3, $4) trace\n    )\n    select distinct coalesce(id, '') collate "default", found.rule, found.message collate "default"\n    from judged, lateral (\n      select rule, case rule\n        when 'null_key' then 'its key is NULL.'\n        when 'duplicate_key' then format('%%s rows have this key.', twins)\n        when 'null_state' then 'its state is NULL.'\n        when 'unknown_state' then format('it is %%s, which is no state.', statewall.show_state(state))\n        when 'no_history' then format('it is %%s, but history does not say that it exists.', statewall.show_state(state))\n        else format('it is %%s, but its history ends at %%s.', statewall.show_state(state), statewall.show_state(recorded))\n      end where rule is not null\n      union all\n      select 'illegal_history', format('its history is no legal path: %%s.', flaw) where flaw is not null\n      union all\n      select broken[place], broken[place + 1] from generate_series(1, cardinality(broken), 2) place\n    ) found (rule, message)\n    where judged.rule is not null or flaw is not null or broken is not null $query$,\n    definition #>> '{sql,id}', definition #>> '{sql,state}', statewall.columns_of(definition -> 'key'),\n    statewall.broken_rules_sql(definition), definition ->> 'alias', definition ->> 'table', selection)\n  using installed.name, installed.baseline_seq, graphs, statewall.baseline_complete(installed.name),\n    statewall.in_order(definition -> 'states');\nend $function$\n	{"body": "c36ae92e7da4d19ac88182c893765d9460ee71b2eb7566fa5d0defb3a006eb26", "settings": ["jit=off"], "signature": "installed statewall.machines, selection text returns SETOF statewall.violation", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.rules_passed(jsonb,statewall.attempt,jsonb)	CREATE OR REPLACE FUNCTION statewall.rules_passed(definition jsonb, attempt statewall.attempt, verdict jsonb)\n RETURNS text[]\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  event constant jsonb := definition #> array['events', attempt.event];\n  code constant text := verdict ->> 'code';\n  failed constant text[] := coalesce(statewall.text_array(verdict -> 'failed'), '{}');\n  guards text[] := array(\n    select substr(step, 7) from unnest(statewall.text_array(event -> 'steps')) step where starts_with(step, 'guard '));\n  conditions text[];\nbegin\n  if code not in ('precondition_failed', 'approval_required', 'approval_denied', 'constraint_violated')\n    or verdict -> 'replayed' = 'true' or verdict -> 'changed' = 'false'\n  then\n    return '{}';\n  end if;\n  if code = 'precondition_failed' then\n    guards := case when attempt.options -> 'refusal' is null then '{}'\n      else guards[: coalesce(array_position(guards, failed[1]) - 1, cardinality(guards))] end;\n  end if;\n  with possible as (\n    select branch from jsonb_array_elements(event -> 'branches') branch\n    where statewall.has(branch -> 'from', attempt.state) and (branch -> 'to' = verdict -> 'to') is not false\n  )\n  select array_agg(name order by place) into conditions from (\n    select rule ->> 'name' as name, min(place) as place\n    from possible, jsonb_array_elements(branch -> 'when') with ordinality as listed (rule, place)\n    group by 1 having count(*) >= (select count(*) from possible)) shared\n  where name <> all (failed);\n  return coalesce(conditions, '{}') || guards;\nend $function$\n	{"body": "bba3ee88f6da10d079b6bc823857b59a62d74c39e241b5e702fdf4554c54fbc9", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, verdict jsonb returns text[]", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.rules_to_validate()	CREATE OR REPLACE FUNCTION statewall.rules_to_validate()\n RETURNS TABLE(machine text, name text)\n LANGUAGE sql\n STABLE\nAS $function$\n  select o.machine, o.name from statewall.objects o\n  join pg_constraint c on c.conrelid = statewall.table_of(o.machine) and c.conname = o.name\n  where o.kind = 'constraint' and not c.convalidated order by o.machine, o.name\n$function$\n	{"body": "680f7b8ff0230063b812fc642468bed7e9f211af1ccfe1e680e63e3e2821cb41", "settings": null, "signature": " returns TABLE(machine text, name text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.runtime()	CREATE OR REPLACE FUNCTION statewall.runtime()\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$ select '03c187dc1ae4' $function$\n	{"body": "a1e305369f53427cc955134a360c1685ff203c3a0dfd00470d36eea615ca7fea", "settings": null, "signature": " returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.safe_wait()	CREATE OR REPLACE FUNCTION statewall.safe_wait()\n RETURNS interval\n LANGUAGE sql\nAS $function$\n  select least(timeout, (\n    select min(waitstart + timeout - clock_timestamp()) from pg_locks where waitstart + timeout * 1.1 > clock_timestamp()\n  )) - timeout / 10\n  from cast(current_setting('deadlock_timeout') as interval) timeout\n  where exists (\n    select from pg_locks where pid = pg_backend_pid() and locktype = 'relation'\n      and mode in ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'))\n$function$\n	{"body": "1f5c432feff1b151ff0f5adaba5bdda9d94591deb05953f435cdd57c1cc28761", "settings": null, "signature": " returns interval", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.scan_batch(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.scan_batch(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  size constant integer := coalesce(request ->> 'size', '5000');\n  passes constant text[] := '{rows,null keys,history,unique}';\n  pass constant text := coalesce(request #>> '{place,pass}', passes[1]);\n  after constant text := request #>> '{place,after}';\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  keyless text;\n  last text;\n  rows bigint := 0;\n  violations jsonb;\nbegin\n  case pass\n    when 'rows' then\n      select * into last, rows, violations from statewall.scan_rows(installed, after, size);\n    when 'null keys' then\n      select string_agg(format('entity.%I is null', attname), ' or ') into keyless from pg_attribute\n      where attrelid = (installed.definition ->> 'table')::regclass\n        and statewall.has(installed.definition -> 'key', attname) and not attnotnull;\n      violations := (select jsonb_agg(v) from statewall.row_violations(installed, coalesce(keyless, 'false')) v);\n    when 'history' then\n      select * into last, violations from statewall.scan_history(installed, after, size);\n    when 'unique' then\n      select jsonb_agg(page), case when count(*) >= size then max(page.id collate "C") end into violations, last from (\n        select * from statewall.unique_violations(installed.definition) v where after is null or v.id collate "C" > after\n        order by v.id collate "C" fetch first (size) rows with ties) page;\n  end case;\n  return jsonb_build_object(\n    'violations', coalesce(violations, '[]'), 'rows', rows,\n    'partial', not statewall.sees_every_row((installed.definition ->> 'table')::regclass),\n    'next', case\n      when last is not null then jsonb_build_object('pass', pass, 'after', last)\n      when pass <> passes[cardinality(passes)] then jsonb_build_object('pass', passes[array_position(passes, pass) + 1])\n    end);\nend $function$\n	{"body": "b668ad8fafed9559c390ea4f1360c35be2c767927d1ede87f1e85a4ef92457b3", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.scan_history(statewall.machines,text,integer)	CREATE OR REPLACE FUNCTION statewall.scan_history(installed statewall.machines, after text, size integer, OUT last text, OUT violations jsonb)\n RETURNS record\n LANGUAGE plpgsql\n SET plan_cache_mode TO 'force_custom_plan'\nAS $function$\nbegin\n  if not statewall.sees_every_row((installed.definition ->> 'table')::regclass) then\n    return; -- It could find nothing, and would try the policy on every entry.\n  end if;\n  select h.entity_id into last from statewall.history h\n  where h.machine = installed.name and h.entity_id > coalesce(after, '') order by h.entity_id offset size - 1 limit 1;\n  violations := (\n    select jsonb_agg(v) from statewall.missing_rows(installed, format('entity_id > %L', coalesce(after, ''))\n      || coalesce(' and entity_id <= ' || quote_literal(last), '')) v);\nend $function$\n	{"body": "7580fec9b041855f222d5f161257d5bd07ac37d7d2f489d82beb137d503fa044", "settings": ["plan_cache_mode=force_custom_plan"], "signature": "installed statewall.machines, after text, size integer, OUT last text, OUT violations jsonb returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.scan_rows(statewall.machines,text,integer)	CREATE OR REPLACE FUNCTION statewall.scan_rows(installed statewall.machines, after text, size integer, OUT last text, OUT rows bigint, OUT violations jsonb)\n RETURNS record\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := installed.definition;\n  key constant text := statewall.columns_of(definition -> 'key');\n  selection text := format('(%s) is not null', key);\nbegin\n  if after is not null then\n    selection := format('%s and (%s) > (%s)', selection, key, statewall.key_values_sql(definition, quote_literal(after)));\n  end if;\n  execute format('select %s from %s as entity where %s order by %s offset $1 - 1 limit 1',\n    definition #>> '{sql,id}', definition ->> 'table', selection, key)\n  into last using size;\n  if last is not null then\n    selection := format('%s and (%s) <= (%s)', selection, key, statewall.key_values_sql(definition, quote_literal(last)));\n  end if;\n  execute format('select count(*) from %s as entity where %s', definition ->> 'table', selection) into rows;\n  violations := (select jsonb_agg(v) from statewall.row_violations(installed, selection) v);\nend $function$\n	{"body": "e9d29a7ba2c860313ff03b3b793b3bb1fb5f029f4ffd6991a28c42a3f1dcae7d", "settings": null, "signature": "installed statewall.machines, after text, size integer, OUT last text, OUT rows bigint, OUT violations jsonb returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.second_of_entry(timestamp with time zone,integer)	CREATE OR REPLACE FUNCTION statewall.second_of_entry(before timestamp with time zone, skipped integer)\n RETURNS timestamp with time zone\n LANGUAGE sql\n STABLE SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\n  select date_trunc('second', h.at) from statewall.history h\n  where h.kind <> 'baseline' and h.at < $1 order by h.at desc offset $2 limit 1\n$function$\n	{"body": "8999b8dcc92456b652926d8acad3efa43338c4c5b8535f6efa8297332a92937a", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "before timestamp with time zone, skipped integer returns timestamp with time zone", "strictness": false, "volatility": "s", "SECURITY DEFINER": true}
statewall.sees_every_row(regclass)	CREATE OR REPLACE FUNCTION statewall.sees_every_row(relation regclass)\n RETURNS boolean\n LANGUAGE sql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\n  select not row_security_active(relation) or coalesce(\n    bool_or(polpermissive and shows_all) and bool_and(polpermissive or shows_all), false)\n  from pg_policy, lateral (select pg_get_expr(polqual, polrelid) = 'true') policy (shows_all)\n  where polrelid = relation and polcmd in ('r', '*')\n    and exists (select from unnest(polroles) role where case role when 0 then true else pg_has_role(role, 'usage') end)\n$function$\n	{"body": "afcc0b748f486e6eb5a0cca5c42ccd7bda887524c291d74879e88cc7a691e3f6", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "relation regclass returns boolean", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.settle_alert(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.settle_alert(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\nbegin\n  perform statewall.require_privilege('record_scan');\n  update statewall.findings f set alert_at = case when request -> 'given' = 'false' then clock_timestamp() end\n  where (f.machine, f.entity_id, f.rule) = ($1, request ->> 'id', request ->> 'rule');\n  return '{}';\nend $function$\n	{"body": "4ca0951c10cc96a64c949e3a1cb320355688bdd99f9b368d227d3d3d2c5a460f", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.settle_messages(jsonb)	CREATE OR REPLACE FUNCTION statewall.settle_messages(outcomes jsonb)\n RETURNS void\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  tried record;\nbegin\n  for tried in select * from jsonb_to_recordset(outcomes) as outcome (seq bigint, position integer, error text) loop\n    if tried.error is null then\n      update statewall.outbox o set delivered_at = statewall.clock(), retry_at = null\n      where o.seq = tried.seq and o.position = tried.position;\n    else\n      update statewall.outbox o\n      set failures = o.failures + 1, retry_at = statewall.next_try(o.failures + 1), last_error = tried.error\n      where o.seq = tried.seq and o.position = tried.position;\n    end if;\n  end loop;\n  if exists (select from statewall.outbox o where o.delivered_at is null and coalesce(o.retry_at, 'infinity') < 'infinity') then\n    perform statewall.wake_entity(machine, entity_id) from (\n      select distinct o.machine, o.entity_id from jsonb_to_recordset(outcomes) as outcome (seq bigint, position integer), lateral (\n        select * from statewall.outbox o where o.seq = outcome.seq and o.position = outcome.position offset 0) o) entities;\n  end if;\nend $function$\n	{"body": "c27756578e642e6da195a0bf9c171f7f3f5a1121498c3ebac3f223b3cb827ff2", "settings": ["enable_seqscan=off", "jit=off"], "signature": "outcomes jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.shared_catalog()	CREATE OR REPLACE FUNCTION statewall.shared_catalog()\n RETURNS SETOF statewall.shared_functions\n LANGUAGE sql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET quote_all_identifiers TO 'off'\nAS $function$\n  select p.oid::regprocedure::text, pg_get_functiondef(p.oid), statewall.function_fingerprint(p.oid) from pg_proc p\n  where p.pronamespace = statewall.home() and p.prokind in ('f', 'p')\n    and p.proname not in (select o.name from statewall.objects o where o.kind = 'function')\n$function$\n	{"body": "30e8f56fb099160bb46c4e34ac8af5088dba821b89ed78840596d9e57a2743e0", "settings": ["search_path=pg_catalog, pg_temp", "quote_all_identifiers=off"], "signature": " returns SETOF statewall.shared_functions", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.show_approval(statewall.approvals,text,jsonb)	CREATE OR REPLACE FUNCTION statewall.show_approval(request statewall.approvals, version text, current jsonb)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select jsonb_build_object(\n    'id', request.id, 'status', statewall.approval_status(request, $2),\n    'machine', request.machine, 'entityId', request.entity_id, 'event', request.event, 'state', request.state,\n    'requestedBy', request.actor, 'role', request.role, 'input', request.input, 'redacted', request.redacted,\n    'arguments', request.arguments, 'context', request.context, 'seen', request.seen, 'current', $3,\n    'requestedAt', request.requested_at, 'expiresAt', request.expires_at,\n    'decidedAt', request.decided_at, 'decidedBy', request.decided_by, 'reason', request.reason)\n$function$\n	{"body": "76e7e509f04cf008b66e78212ee5bb194163aa3313c8867f836dbecae66f3f0c", "settings": null, "signature": "request statewall.approvals, version text, current jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.show_entry(statewall.history)	CREATE OR REPLACE FUNCTION statewall.show_entry(entry statewall.history)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select to_jsonb(entry) || jsonb_build_object('seq', entry.seq::text) where entry.seq is not null\n$function$\n	{"body": "5ca662b11b1db968b6a97d95730154a73a4de280bd79a498eb0d6516c5a6aac4", "settings": null, "signature": "entry statewall.history returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.signals()	CREATE OR REPLACE FUNCTION statewall.signals()\n RETURNS TABLE(machine text, signals jsonb)\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  present constant timestamptz := statewall.clock();\n  latest_retry constant timestamptz := statewall.next_try(1000);\nbegin\n  return query\n  select m.name, jsonb_build_object(\n    'illegal_transition_attempt_count', counted.illegal_calls + counted.observed + refused.writes,\n    'invariant_violation_scan_hits', scan.hits,\n    'write_path_bypass_rate', coalesce(counted.recent_bypasses::float8 / nullif(counted.recent, 0), 0),\n    'refused_write_count', refused.writes,\n    'transition_count', counted.transitions,\n    'bypass_count', counted.bypasses,\n    'scan_age_seconds', extract(epoch from clock_timestamp() - scan.finished_at),\n    'quarantined_entities', (select count(*) from statewall.quarantine q where q.machine = m.name),\n    'outbox_lag_seconds', coalesce((\n      select extract(epoch from present - (oldest.payload ->> 'at')::timestamptz) from statewall.outbox oldest\n      where oldest.seq = ( -- With a bare seq, the planner would walk the primary key past every delivered message.\n        select min(o.seq + 0) from statewall.outbox o where o.machine = m.name and o.delivered_at is null)\n      limit 1), 0),\n    'overdue_timers', (\n      select count(*) from statewall.timers t where t.machine = m.name and t.due_at < present - interval '1 minute'\n        and coalesce(t.retry_at, t.due_at) <= latest_retry), -- It is implied, and lets an index skip the timers to come.\n    'waiting_approvals', (\n      select count(*) from statewall.approvals a where a.machine = m.name and a.status = 'waiting' and a.expires_at > present))\n  from statewall.machines m\n  left join statewall.scans scan on scan.machine = m.name\n  cross join lateral (\n    select coalesce(pg_sequence_last_value(statewall.refusal_sequence(m.name)::regclass), 0) where m.removed_at is null\n  ) refused (writes)\n  cross join lateral (\n    select coalesce(sum(amount) filter (where counter = 'illegal calls'), 0) as illegal_calls,\n      coalesce(sum(amount) filter (where counter = 'observed violations'), 0) as observed,\n      coalesce(sum(amount) filter (where counter in ('calls', 'bypasses')), 0) as transitions,\n      coalesce(sum(amount) filter (where counter = 'bypasses'), 0) as bypasses,\n      sum(amount) filter (where counter in ('calls', 'bypasses') and at > now() - interval '1 hour') as recent,\n      sum(amount) filter (where counter = 'bypasses' and at > now() - interval '1 hour') as recent_bypasses\n    from statewall.tallies t where t.machine = m.name\n  ) counted\n  order by m.name;\n  if (select count(*) from statewall.tallies) > 4096 then\n    perform statewall.fold_tallies();\n  end if;\nend $function$\n	{"body": "35c8d913fbbc3add81df8bd6557b88adc76bc88cf78b727bb13034ef04ba7bcb", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": " returns TABLE(machine text, signals jsonb)", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.sources(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.sources(definition jsonb, branches jsonb)\n RETURNS text[]\n LANGUAGE plpgsql\n IMMUTABLE\nAS $function$\nbegin\n  if branches -> 1 is null and branches #> '{0,from,1}' is null then\n    return array[branches #>> '{0,from,0}'];\n  end if;\n  return array(\n    select name from jsonb_array_elements_text(jsonb_path_query_array(branches, '$[*].from[*]')) name\n    group by name order by definition #> array['states', name, 'position']);\nend $function$\n	{"body": "55bb9b31eeb6770a577ea81ea00495aad1f1dfb5fa3b63e3de34df423ea4a8b6", "settings": null, "signature": "definition jsonb, branches jsonb returns text[]", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.standing_request(statewall.attempt,boolean)	CREATE OR REPLACE FUNCTION statewall.standing_request(attempt statewall.attempt, drafted boolean)\n RETURNS statewall.approvals\n LANGUAGE sql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\n  select a.* from statewall.approvals a\n  where (a.machine, a.entity_id, a.version) = (attempt.machine, attempt.id, attempt.version)\n    and a.request = statewall.request_digest(attempt) and a.wrapped is not distinct from attempt.options ->> 'wrapped'\n    and case when drafted then a.status = 'waiting' and not isfinite(a.expires_at)\n      else statewall.approval_status(a, attempt.version) in ('waiting', 'granted', 'denied') end\n  order by a.requested_at desc limit 1\n$function$\n	{"body": "13b8d18708d7d54b9380e8b7f02346785f298b646ff3097d107b54a8be971237", "settings": ["enable_seqscan=off", "jit=off"], "signature": "attempt statewall.attempt, drafted boolean returns statewall.approvals", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.start_baseline(text)	CREATE OR REPLACE FUNCTION statewall.start_baseline(machine text)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  with outdated as (\n    delete from statewall.baselines b using statewall.machines m\n    where b.machine = $1 and m.name = $1 and b.seq <> m.baseline_seq\n    returning b.machine\n  )\n  delete from statewall.timers t where t.machine = $1 and exists (select from outdated);\n\n  insert into statewall.baselines (machine, seq, completed_at)\n  select m.name, m.baseline_seq, case when statewall.is_unused((m.definition ->> 'table')::regclass) then clock_timestamp() end\n  from statewall.machines m where m.name = $1\n  on conflict do nothing;\n$function$\n	{"body": "514d0b82fed5e28c6e1b9f0404054eeb3946fbe5c5a780148f90e5af9375fdcf", "settings": null, "signature": "machine text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.state_entries(text,bigint)	CREATE OR REPLACE FUNCTION statewall.state_entries(machine text, since bigint)\n RETURNS SETOF statewall.history\n LANGUAGE sql\n STABLE\nAS $function$\n  select * from statewall.history h\n  where h.machine = $1 and h.seq >= $2 and h.outcome = 'applied' and h.kind not in ('quarantine', 'release')\n$function$\n	{"body": "2cb7a6a472f908051a098fdca02bf0442c83002d37aee3741bb47745fd417151", "settings": null, "signature": "machine text, since bigint returns SETOF statewall.history", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.state_moves(jsonb,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.state_moves(earlier jsonb, definition jsonb, moved jsonb)\n RETURNS statewall.state_move[]\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select array(\n    select row(state.key, state.value ->> 'value', goal, definition #>> array['states', goal, 'value'])::statewall.state_move\n    from jsonb_each(earlier -> 'states') state,\n      coalesce(case when definition #> array['states', state.key] is not null then state.key end, moved ->> state.key) goal\n    where (goal, definition #>> array['states', goal, 'value']) is distinct from (state.key, state.value ->> 'value'))\n$function$\n	{"body": "68fe5a95f820f11c717fc07f32a5d5854ced3ee703a4553ddb2efe1d226295bd", "settings": null, "signature": "earlier jsonb, definition jsonb, moved jsonb returns statewall.state_move[]", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.states_digest(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.states_digest(definition jsonb, state_sql text)\n RETURNS numeric\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  digest numeric;\nbegin\n  execute format('select coalesce(sum(hashtextextended(jsonb_build_array(%s, %s)::text, 0)), 0) from %s as entity',\n    definition #>> '{sql,id}', state_sql, definition ->> 'table')\n  into digest;\n  return digest;\nend $function$\n	{"body": "75d89889b5bb4d622445ddbbce1956fc7a750ee17a3669910332cdc40db9ae29", "settings": null, "signature": "definition jsonb, state_sql text returns numeric", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.validate_rule(text,text)	CREATE OR REPLACE FUNCTION statewall.validate_rule(machine text, name text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\nbegin\n  execute format('alter table %s validate constraint %I', definition ->> 'table', name);\nexception when check_violation then\n  perform statewall.cannot_migrate(\n    format('Rows of %s were written just before a rule of the machine %s took hold, and break it:%s',\n      statewall.table_of(machine), to_jsonb(machine),\n      statewall.show_findings(array(select finding from statewall.find_rows(definition, array[name]) finding))),\n    'The migration is applied, and the rule holds for new writes. Correct these rows, and run "statewall baseline".');\nend $function$\n	{"body": "8d7f01f1fea253e903742868e8fec4053832edb678ebf2646aab12fb0fef9c2f", "settings": null, "signature": "machine text, name text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.statuses(jsonb,statewall.attempt,anyelement)	CREATE OR REPLACE FUNCTION statewall.statuses(definition jsonb, attempt statewall.attempt, "row" anyelement)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  closed constant jsonb := statewall.check_closed(attempt);\n  exits constant jsonb := (select jsonb_object_agg(event, verdict) from statewall.exits(definition, attempt, "row", closed));\nbegin\n  return (\n    select coalesce(jsonb_object_agg(event, case when verdict is null or verdict ? 'code'\n      then jsonb_build_object('open', false, 'code', coalesce(verdict -> 'code', '"illegal_transition"'),\n        'failed', coalesce(verdict -> 'failed', '[]'), 'message', statewall.cannot(event, attempt.machine, attempt.id, reason))\n      else jsonb_build_object('open', true, 'to', verdict -> 'to', 'needsApproval', verdict -> 'needsApproval') end), '{}')\n    from (\n      select event, verdict, coalesce(verdict ->> 'reason',\n        statewall.wrong_state(event, attempt.state, sources)) as reason\n      from (\n        select event, statewall.sources(definition, rules -> 'branches') as sources,\n          coalesce(exits -> event, case when rules ? 'actors' then statewall.check_actor(rules -> 'actors', attempt.actor) end, closed) as verdict\n        from jsonb_each(definition -> 'events') as declared (event, rules) offset 0) judged offset 0) worded);\nend $function$\n	{"body": "b2ac2b5a6672a543d5e15ae8f38706f22e21d180e132dfb949a5a71e75c0d547", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, \\"row\\" anyelement returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.store_lease(statewall.leases,text,bigint)	CREATE OR REPLACE FUNCTION statewall.store_lease(seen statewall.leases, new_owner text, milliseconds bigint)\n RETURNS jsonb\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  stored statewall.leases := statewall.lease_of(seen.machine, seen.entity_id);\nbegin\n  if (stored.handle = seen.handle) is not true then\n    raise insufficient_privilege using message = 'A lease takes the right to read its row.';\n  elsif milliseconds is null then\n    delete from statewall.leases l where l.machine = seen.machine and l.entity_id = seen.entity_id;\n    return '{"ok": true}';\n  end if;\n  update statewall.leases l set\n    owner = coalesce(new_owner, l.owner),\n    token = case when new_owner is null then l.token else nextval('statewall.lease_tokens') end,\n    expires_at = statewall.clock() + milliseconds * interval '1 millisecond',\n    handle = default\n  where l.machine = seen.machine and l.entity_id = seen.entity_id returning * into stored;\n  return jsonb_build_object(\n    'ok', true, 'owner', stored.owner, 'token', stored.token::text, 'expiresAt', stored.expires_at);\nend $function$\n	{"body": "fa010bde65c965de691734c1c9e367895459f3ed81bd225627f875b186bf6fb3", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "seen statewall.leases, new_owner text, milliseconds bigint returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.stored_result(text,text,text,anyelement)	CREATE OR REPLACE FUNCTION statewall.stored_result(from_state text, to_state text, version text, "row" anyelement)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select jsonb_set(jsonb_object('{from,to,version}', array[from_state, to_state, version]), '{row}', to_jsonb("row"))\n$function$\n	{"body": "7d4ac28897a393aa046e76f845d944c14d48474e907eb6c01128e74da4816826", "settings": null, "signature": "from_state text, to_state text, version text, \\"row\\" anyelement returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.stored_row(anyelement,jsonb)	CREATE OR REPLACE FUNCTION statewall.stored_row(INOUT present anyelement, stored jsonb)\n RETURNS anyelement\n LANGUAGE plpgsql\n STABLE\nAS $function$\ndeclare\n  part pg_catalog.record;\nbegin\n  if present is null then -- With no row to start from, a domain would refuse the NULL of a new column.\n    execute 'select ($1).*' into present using present;\n  end if;\n  begin\n    present := jsonb_populate_record(present, stored);\n  exception when data_exception or integrity_constraint_violation then\n    for part in select * from jsonb_each(stored) loop\n      begin\n        present := jsonb_populate_record(present, jsonb_build_object(part.key, part.value));\n      exception when data_exception or integrity_constraint_violation then\n        null;\n      end;\n    end loop;\n  end;\n  present := jsonb_populate_record(present,\n    (select jsonb_object_agg(key, value) from jsonb_each(statewall.row_json(present)) where to_jsonb(present) -> key <> value));\nend $function$\n	{"body": "20af1a92df69ce231dc0aec632ffa21ddc4db604ddc127a281d8e86c0737d0f5", "settings": null, "signature": "INOUT present anyelement, stored jsonb returns anyelement", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.stray_moves(jsonb)	CREATE OR REPLACE FUNCTION statewall.stray_moves(definition jsonb)\n RETURNS statewall.state_move[]\n LANGUAGE sql\n STABLE\nAS $function$\n  select array(\n    select row(was, stored, becomes, stored)::statewall.state_move\n    from (select statewall.installed_definition(definition ->> 'name')) installed (earlier), lateral (\n      select unnest(array[key, value ->> 'value']) from jsonb_each(definition -> 'states') where earlier is not null\n      union select jsonb_object_keys(earlier -> 'states')\n      except select value ->> 'value' from jsonb_each(earlier -> 'states')\n    ) strays (stored), statewall.read_value(earlier, stored) was, statewall.read_value(definition, stored) becomes\n    where was <> becomes)\n$function$\n	{"body": "3a205bcf0e8ee26e22c21673ea7516d3d43143c2f299685eadf9413c8a86e3be", "settings": null, "signature": "definition jsonb returns statewall.state_move[]", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.success(boolean,text,text,text)	CREATE OR REPLACE FUNCTION statewall.success(changed boolean, from_state text, to_state text, version text)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select jsonb_object('{from,to,version}', array[from_state, to_state, version]) || case when changed\n    then jsonb '{"ok": true, "changed": true, "replayed": false}' else '{"ok": true, "changed": false, "replayed": false}' end\n$function$\n	{"body": "87c30941f663ea5f66d9fe456d8f30a06213140b0b095db832f4a2b4b6a44d8b", "settings": null, "signature": "changed boolean, from_state text, to_state text, version text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.verdict(text,boolean,text,text[])	CREATE OR REPLACE FUNCTION statewall.verdict(code text, retryable boolean, reason text, failed text[] DEFAULT '{}'::text[])\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select jsonb_build_object('code', code, 'retryable', retryable, 'reason', reason, 'failed', failed)\n$function$\n	{"body": "bd9de72dd4305dae2734aa680ab470e4edbc3da4b821e13d83a8dd365fcc36e6", "settings": null, "signature": "code text, retryable boolean, reason text, failed text[] DEFAULT '{}'::text[] returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.suspect_inputs(jsonb,statewall.attempt,text)	CREATE OR REPLACE FUNCTION statewall.suspect_inputs(definition jsonb, attempt statewall.attempt, code text)\n RETURNS text[]\n LANGUAGE sql\n STABLE\nAS $function$\n  with event as (\n    select definition #> array['events', attempt.event] as rules\n  ), uses as (\n    select field ->> 'name' as name, part ->> 'column' as "column",\n      strpos(part ->> 'sql', format('sw_input ->> %L', field ->> 'name')) > 0 as computed,\n      strpos(part ->> 'sql', format('sw_input -> %L', field ->> 'name')) > 0 as whole\n    from event, jsonb_array_elements(rules -> 'input') field, jsonb_array_elements(rules -> 'branches') branch,\n      jsonb_array_elements((branch -> 'set') || (branch -> 'when') || coalesce(rules #> '{approval,when}', '[]')) part\n    where statewall.has(branch -> 'from', attempt.state) and attempt.input -> (field ->> 'name') <> 'null'\n  )\n  select coalesce(\n    (select array_agg(distinct name) from uses where case when whole and not computed and "column" is not null\n      then statewall.misfit(to_regclass(definition ->> 'table'), "column", attempt.input -> name) = code end),\n    (select array_agg(distinct name) from uses where computed),\n    '{}')\n$function$\n	{"body": "25c3df8bdbd62e08f4c0583378d82a89ac0a5c3cc8c0ce2f4f6478336e650fa0", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, code text returns text[]", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.table_of(text)	CREATE OR REPLACE FUNCTION statewall.table_of(machine text)\n RETURNS regclass\n LANGUAGE sql\n STABLE\nAS $function$\n  select to_regclass(statewall.definition_of(machine) ->> 'table')\n$function$\n	{"body": "c7737f4ea5fee4cea894b8aac2ebe6286496e2b6a1ac8c2ad737ad487d6e4098", "settings": null, "signature": "machine text returns regclass", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.take_timer(text,text,jsonb,timestamp with time zone)	CREATE OR REPLACE FUNCTION statewall.take_timer(machine text, entity_id text, events jsonb, until timestamp with time zone)\n RETURNS statewall.timers\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  timer statewall.timers;\nbegin\n  select * into timer\n  from (select * from statewall.timers t where t.machine = $1 and t.entity_id = $2 offset 0 for update) own\n  where own.due_at is not null and coalesce(own.retry_at, own.due_at) <= until and statewall.has(events, own.event)\n  order by own.due_at limit 1;\n  update statewall.timers t set due_at = null where t.machine = $1 and t.entity_id = $2 and t.after = timer.after;\n  return timer;\nend $function$\n	{"body": "535539c3674ff12d028b8ab64de2a614dd5d979e265a0fd860fb3453ebdc39b5", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, events jsonb, until timestamp with time zone returns statewall.timers", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.tally(text,text,bigint)	CREATE OR REPLACE FUNCTION statewall.tally(machine text, counter text, seq bigint)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  insert into statewall.tallies values (machine, counter, clock_timestamp(), 1);\n  if seq % 4093 = 0 then -- A prime, since keys and receipts draw from the sequence too.\n    perform statewall.fold_tallies();\n  end if;\nend $function$\n	{"body": "8e49544fe6ee005057ceec7a55ea1973f7fc3ed60b6df6494d568eddb6b7645c", "settings": null, "signature": "machine text, counter text, seq bigint returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.text_array(jsonb)	CREATE OR REPLACE FUNCTION statewall.text_array(list jsonb)\n RETURNS text[]\n LANGUAGE sql\n IMMUTABLE STRICT\nAS $function$\n  select case when jsonb_typeof(list) = 'array' then array(select jsonb_array_elements_text(list)) end\n$function$\n	{"body": "4c86c333f4f6179c1631031b12c4f764645c3e1ecb8700692666dabcf54288e3", "settings": null, "signature": "list jsonb returns text[]", "strictness": true, "volatility": "i", "SECURITY DEFINER": false}
statewall.tool_standing(text,text,jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.tool_standing(machine text, id text, events jsonb, options jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  definition constant jsonb := statewall.definition_of(machine);\n  stored record;\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');\n  stored := statewall.find_entity(machine, id, options -> 'scope');\n  return (\n    select jsonb_object_agg(name, statewall.transition_pending(definition, stored.id, name) || jsonb_build_object(\n      'denials', array(\n        select jsonb_build_object('approvalId', a.id, 'arguments', coalesce(a.arguments, a.input), 'reason', a.reason)\n        from statewall.approvals a\n        where (a.machine, a.entity_id, a.event, a.version, a.status) = ($1, stored.id, name, stored.version, 'denied')\n          and a.actor = options -> 'actor'\n        order by a.requested_at)))\n    from jsonb_array_elements_text(events) name where stored.version is not null);\nend $function$\n	{"body": "fe77d9f5a3d7dd3581fd8d799f59ef57ab6c2c70795549960eb56e134be03a3d", "settings": ["enable_seqscan=off", "jit=off"], "signature": "machine text, id text, events jsonb, options jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.touch_lease(text,text,boolean)	CREATE OR REPLACE FUNCTION statewall.touch_lease(machine text, entity_id text, keep boolean)\n RETURNS void\n LANGUAGE plpgsql\n SECURITY DEFINER\n SET search_path TO 'pg_catalog', 'pg_temp'\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  insert into statewall.leases values ($1, $2) on conflict do nothing;\n  if found and not keep then\n    delete from statewall.leases l where l.machine = $1 and l.entity_id = $2;\n  end if;\nend $function$\n	{"body": "2152207cbaca1cdfa0721fcddb4085eec12a1da4d6a6e11d9f62c48b27ec8437", "settings": ["search_path=pg_catalog, pg_temp", "enable_seqscan=off", "jit=off"], "signature": "machine text, entity_id text, keep boolean returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": true}
statewall.trace(text,text,bigint,jsonb,boolean)	CREATE OR REPLACE FUNCTION statewall.trace(machine text, entity_id text, since bigint, graphs jsonb, baselined boolean)\n RETURNS TABLE(kind text, state text, flaw text)\n LANGUAGE sql\n STABLE\nAS $function$\n  select min(kind) filter (where is_last), min(to_state) filter (where is_last),\n    case when max(seq) filter (where flaw is not null) >= coalesce(max(seq) filter (where settles), 0)\n      then (array_agg(format('entry %s %s', seq, flaw) order by seq desc) filter (where flaw is not null))[1] end\n  from (\n    select h.seq, h.kind, h.to_state, lead(h.seq) over path is null as is_last,\n      h.kind = 'deletion' or h.via = 'repair' as settles,\n      case\n        when h.kind in ('deletion', 'baseline') then null\n        when h.violation and (h.code = 'illegal_transition' and statewall.is_excused(h)) is not true\n          then format('is an illegal write that was let through (%s)', rtrim(h.message, '.'))\n        when h.via = 'repair' then null\n        when h.kind = 'creation' then case\n          when lag(h.kind) over path <> 'deletion' then 'creates it again, with no deletion before'\n          when is_illegal then format('creates it as %s, which was no initial state', statewall.show_state(h.to_state)) end\n        when lag(h.kind) over path is null and not baselined then null\n        when coalesce(lag(h.kind) over path, 'deletion') = 'deletion' then 'changes a row whose creation is not recorded'\n        when lag(h.to_state) over path is distinct from h.from_state then format(\n          'starts from %s, but the entry before it ends at %s',\n          statewall.show_state(h.from_state), statewall.show_state(lag(h.to_state) over path))\n        when is_illegal then format('goes from %s to %s, where no event led',\n          statewall.show_state(h.from_state), statewall.show_state(h.to_state))\n      end as flaw\n    from statewall.state_entries($1, $3) h, lateral (\n      select not h.violation and h.via not in ('import', 'migration')\n        and statewall.judge_past_write(graphs -> h.definition_version, h.kind, h.from_state, h.to_state, h.event) = 'illegal_transition'\n    ) judged (is_illegal)\n    where h.entity_id = $2\n    window path as (order by h.seq)\n  ) judged\n$function$\n	{"body": "86429be1e9ba3209c0f14d8591ff0c781d6b3f1ea566b8bf7ef8f96325142ad6", "settings": null, "signature": "machine text, entity_id text, since bigint, graphs jsonb, baselined boolean returns TABLE(kind text, state text, flaw text)", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.transition_pending(jsonb,text,text)	CREATE OR REPLACE FUNCTION statewall.transition_pending(definition jsonb, entity text, event text)\n RETURNS jsonb\n LANGUAGE plpgsql\n STABLE\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  branches constant jsonb := definition #> array['events', event, 'branches'];\n  -- The entry after which the event became due: its last success, the entity's creation, or an arrival by\n  -- other means where the event leads, as when a person marked an invoice paid.\n  since constant statewall.history := (\n    select h from statewall.history h\n    where h.machine = definition ->> 'name' and h.entity_id = entity and h.outcome = 'applied'\n      and (h.event = $3 or h.kind = 'creation' or branches @> jsonb_build_array(jsonb_build_object('to', h.to_state))\n        and not branches @> jsonb_build_array(jsonb_build_object('from', array[h.to_state])))\n    order by h.seq desc limit 1);\n  key constant text := encode(sha256(convert_to(jsonb_build_array(\n    definition -> 'name', entity, event, since.seq, (extract(epoch from since.at) * 1000)::bigint)::text, 'utf8')), 'hex');\nbegin\n  -- 160 bits, since some providers take no more than 45 characters.\n  return jsonb_build_object('providerKey', left(key, 40), 'unrecorded', exists (\n    select from statewall.receipts r\n    where r.machine = definition ->> 'name' and r.entity_id = entity and r.seq > coalesce(since.seq, 0)\n      and r.receipt @> jsonb_build_object('providerKey', left(key, 40), 'bodySucceeded', true)));\nend $function$\n	{"body": "99dddf214236164fee1390a0029512f02958ebd701bdfcd112e606f0ed001325", "settings": ["enable_seqscan=off", "jit=off"], "signature": "definition jsonb, entity text, event text returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.try_lock_entity(jsonb,text)	CREATE OR REPLACE FUNCTION statewall.try_lock_entity(definition jsonb, id text, OUT outcome text, OUT state text)\n RETURNS record\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  same_key constant text := (\n    select string_agg(format('entity.%1$I = (seen."row").%1$I', name), ' and ')\n    from jsonb_array_elements_text(definition -> 'key') name);\n  locked record;\nbegin\n  execute format(\n    'select seen.id, taken.* from statewall.%I($1) seen left join lateral ('\n    'select true as is_taken, %s as state from %s as entity where %s for no key update skip locked) taken on true',\n    definition #>> '{functions,find}', definition #>> '{sql,state}', definition ->> 'table', same_key)\n  into locked using id;\n  state := locked.state;\n  outcome := case\n    when locked.is_taken then 'locked'\n    when locked.id is not null then 'busy'\n    when row_security_active(definition ->> 'table') then 'hidden'\n    else 'gone' end;\nend $function$\n	{"body": "5c4f715c9e2c77ec40fa0cece7c68a9b21f2ba45d2f7bd04d383babca6c4d8b0", "settings": null, "signature": "definition jsonb, id text, OUT outcome text, OUT state text returns record", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.twin_rows(text,jsonb,text)	CREATE OR REPLACE FUNCTION statewall.twin_rows(source text, columns jsonb, condition text)\n RETURNS text\n LANGUAGE sql\n IMMUTABLE\nAS $function$\n  select format(\n    'select * from (select *, count(*) over (partition by %1$s) as sw_twins from (%2$s) as entity '\n    'where num_nulls(%1$s) = 0 and (%3$s)) counted where sw_twins > 1', statewall.columns_of(columns), source, condition)\n$function$\n	{"body": "c61de88c0c487cac446e070e6d21f34b208502dfc49f1fde3a713d2727074831", "settings": null, "signature": "source text, columns jsonb, condition text returns text", "strictness": false, "volatility": "i", "SECURITY DEFINER": false}
statewall.undo_migration(text)	CREATE OR REPLACE FUNCTION statewall.undo_migration(name text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  if name is distinct from statewall.latest_migration() then\n    perform statewall.cannot_migrate(format('Migration %s is not the latest that is applied.', name),\n      'Undo the migrations in reverse order.');\n  end if;\n  delete from statewall.migrations m where m.name = $1;\nend $function$\n	{"body": "a8bb8216320678795cce4a4a5128f5e826c3cdf74a830d0573cd490399258ae0", "settings": null, "signature": "name text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.unfit_tables()	CREATE OR REPLACE FUNCTION statewall.unfit_tables()\n RETURNS TABLE(machine text, relation text, problem text, fix text)\n LANGUAGE plpgsql\n SET client_min_messages TO 'error'\nAS $function$\ndeclare\n  installed statewall.machines;\nbegin\n  for installed in\n    select m.* from statewall.machines m join pg_class c on c.oid = statewall.table_of(m.name)\n    where m.removed_at is null and pg_has_role(c.relowner, 'usage') order by m.name\n  loop\n    begin\n      perform statewall.verify_machine(installed.definition);\n    exception when sqlstate 'SW002' then\n      get stacked diagnostics problem = message_text, fix = pg_exception_hint;\n      machine := installed.name;\n      relation := installed.definition ->> 'table';\n      return next;\n    end;\n  end loop;\nend $function$\n	{"body": "e5bf398e291e3ac54cb3482e10198b640d2e4383cb0ed2c786cbb5311fe42b29", "settings": ["client_min_messages=error"], "signature": " returns TABLE(machine text, relation text, problem text, fix text)", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.uninstall(text,text,text)	CREATE OR REPLACE FUNCTION statewall.uninstall(machine text, kind text, name text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  perform statewall.drop_object(machine, kind, name);\n  delete from statewall.objects o where (o.machine, o.kind, o.name) = ($1, $2, $3);\nend $function$\n	{"body": "679816c0270b055c7832192a222ec6a1fc9f5620203a2b0a2e9ae63602c6d116", "settings": null, "signature": "machine text, kind text, name text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.unique_violations(jsonb)	CREATE OR REPLACE FUNCTION statewall.unique_violations(definition jsonb)\n RETURNS SETOF statewall.violation\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  rule jsonb;\nbegin\n  for rule in\n    select value from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'index' and not exists (\n      select from pg_index i join pg_class c on c.oid = i.indexrelid\n      where i.indrelid = (definition ->> 'table')::regclass and c.relname = key and i.indisvalid and i.indisunique)\n  loop\n    return query execute format('select distinct coalesce(%s, '''') collate "default", $1, $2 from (%s) as entity',\n      definition #>> '{sql,id}', statewall.twin_rows(format('select %s from %s as entity',\n        statewall.columns_of(definition -> 'columns'), definition ->> 'table'), rule -> 'columns', rule ->> 'sql'))\n    using rule ->> 'rule', rule ->> 'reason';\n  end loop;\nend $function$\n	{"body": "4a12a022f27ab125056aec8be5110ae75ee06ca52106e9a47751b6cfb463edca", "settings": null, "signature": "definition jsonb returns SETOF statewall.violation", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.use_up(statewall.intent)	CREATE OR REPLACE FUNCTION statewall.use_up(intent statewall.intent)\n RETURNS text\n LANGUAGE sql\nAS $function$\n  select case when intent.id is not null then set_config('statewall_call.intent', '', true) end\n$function$\n	{"body": "169423fb5e8f1b19d13399a668729d8cb79ed2c10637d3cb9149cab378831b72", "settings": null, "signature": "intent statewall.intent returns text", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.verify_columns(jsonb,regclass)	CREATE OR REPLACE FUNCTION statewall.verify_columns(definition jsonb, relation regclass)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  machine constant text := to_jsonb(definition ->> 'name');\n  missing constant text[] := array(\n    select name from jsonb_array_elements_text(definition -> 'columns') name where not statewall.has_column(relation, name));\n  col record;\nbegin\n  if missing <> '{}' then\n    perform statewall.cannot_migrate(\n      format('Table %s has no column %s, which the machine %s uses.', relation, statewall.any_of(missing), machine),\n      'Add the column first, or correct the definition and generate the migration again.');\n  end if;\n\n  for col in\n    select a.attname, format_type(a.atttypid, a.atttypmod) as type, base.oid as base, base.typcategory, a.attgenerated\n    from pg_attribute a\n    join pg_type t on t.oid = a.atttypid\n    join pg_type base on base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)\n    where a.attrelid = relation and a.attnum > 0\n  loop\n    -- History is keyed by the key's text, which for these types depends on session settings.\n    if statewall.has(definition -> 'key', col.attname)\n      and (col.typcategory in ('D', 'T') or col.base = any ('{float4,float8,money,bytea}'::regtype[]))\n    then\n      perform statewall.cannot_migrate(\n        format('The key column %s of the machine %s has the type %s.', to_jsonb(col.attname), machine, col.type),\n        'Use integer, uuid or text columns as the key. It need not be the primary key.');\n    end if;\n    if col.attgenerated = 'v' and statewall.has((definition -> 'key') || (definition -> 'column'), col.attname) then\n      perform statewall.cannot_migrate(\n        format('The column %s of the machine %s is virtual, so triggers cannot see it.', to_jsonb(col.attname), machine),\n        'Use plain or STORED columns as the key, and a plain one for the state.');\n    end if;\n    if col.attname = definition ->> 'column' then\n      perform statewall.verify_values(definition, col.type, col.base);\n    end if;\n  end loop;\nend $function$\n	{"body": "7b6832696d85471c2f6911d28faa4a1dd860c4d87b65166d3711f0391ef55251", "settings": null, "signature": "definition jsonb, relation regclass returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.verify_expressions(jsonb)	CREATE OR REPLACE FUNCTION statewall.verify_expressions(definition jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  machine constant text := definition -> 'name';\n  inputs constant text := '(select null::jsonb as sw_input, null::jsonb as sw_actor) as sw_call';\n  part jsonb;\nbegin\n  for part in\n    select jsonb_path_query(definition, path) from unnest(array[\n      '$.events.*.branches[*].when[*]', '$.events.*.approval.when', '$.invariants[*]']::jsonpath[]) path\n  loop\n    perform statewall.verify_statement(format('The condition %s of the machine %s', part -> 'name', machine),\n      format('select (%s) is true from (select * from %s) as %s, %s',\n        part ->> 'sql', definition ->> 'table', definition ->> 'alias', inputs));\n  end loop;\n  for part in select jsonb_path_query(definition, '$.events.*.branches[*].set[*]') loop\n    perform statewall.verify_statement(format('The value that the machine %s sets in %s', machine, part -> 'column'),\n      format('update %s as %s set %I = %s from %s',\n        definition ->> 'table', definition ->> 'alias', part ->> 'column', part ->> 'sql', inputs));\n  end loop;\nend $function$\n	{"body": "7444458b47ee41ccad8b2b2763565ccfca268e720d1de2e4107e3316fc6847df", "settings": null, "signature": "definition jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.verify_machine(jsonb)	CREATE OR REPLACE FUNCTION statewall.verify_machine(definition jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  machine constant text := to_jsonb(definition ->> 'name');\n  relation constant regclass := to_regclass(definition ->> 'table');\n  rule jsonb;\nbegin\n  if relation is null then\n    perform statewall.cannot_migrate(\n      format('Table %s of the machine %s does not exist.', definition ->> 'table', machine),\n      'Create the table first, or correct "table" in the definition and generate the migration again.');\n  end if;\n  if not statewall.is_partitioned(relation) and exists (\n    select from pg_class c\n    where c.oid = relation and (c.relkind <> 'r' or exists (select from pg_inherits where inhparent = relation))\n  ) then\n    perform statewall.cannot_migrate(\n      format('%s is a view, a foreign table or a parent of inheriting tables, so triggers cannot guard it.', relation),\n      'Name the plain or partitioned table that holds the rows.');\n  end if;\n  perform statewall.verify_columns(definition, relation);\n  perform statewall.verify_expressions(definition);\n\n  for rule in select value from jsonb_each(definition -> 'constraints') where value ->> 'kind' = 'index' loop\n    if exists (\n      select from pg_partition_tree(relation) tree\n      join pg_partitioned_table p on p.partrelid = tree.relid\n      cross join unnest(p.partattrs) attribute\n      left join pg_attribute a on a.attrelid = tree.relid and a.attnum = attribute\n      where not statewall.has(rule -> 'columns', a.attname)\n    ) then\n      perform statewall.cannot_migrate(\n        format('The unique rule %s is an index, so on the partitioned table %s it needs the partition key.',\n          rule -> 'rule', relation),\n        'Add the partition key to its columns, or make it an invariant.');\n    end if;\n  end loop;\n\n  if not exists (\n    select from pg_index i\n    where i.indrelid = relation and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null\n      and definition -> 'key' @> (\n        select jsonb_agg(attname) from pg_attribute\n        where attrelid = relation and attnum = any (i.indkey[0:i.indnkeyatts - 1]))\n  ) then\n    raise warning 'The key of the machine % has no unique index of its own. Keep it unique, and indexed.', machine;\n  end if;\nend $function$\n	{"body": "645f665d175e2da7ffb124f5385a214bb818ec884d168d3199aab6af4c508316", "settings": null, "signature": "definition jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.verify_same_entities(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.verify_same_entities(earlier jsonb, definition jsonb)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  machine constant text := definition ->> 'name';\n  relation constant regclass := definition ->> 'table';\n  earlier_relation constant regclass := statewall.table_of(machine);\n  fix constant text := 'Give the machine a new name. The history under the old name stays.';\nbegin\n  if earlier_relation <> relation and statewall.is_guarded(machine, earlier_relation) then\n    perform statewall.cannot_migrate(format('The machine %s cannot move to %s: its history is about the rows of %s.',\n      to_jsonb(machine), relation, earlier_relation), fix);\n  end if;\n  if exists (\n    select from unnest(statewall.text_array(earlier -> 'key'), statewall.text_array(definition -> 'key')) key (was, becomes)\n    where was <> becomes and statewall.has_column(relation, was)\n  ) then\n    perform statewall.cannot_migrate(format('The machine %s cannot take the key %s: its history knows rows by %s.',\n      to_jsonb(machine), definition -> 'key', earlier -> 'key'), fix);\n  end if;\nend $function$\n	{"body": "cab2ddceace43d12bd2aa22ef32ba8fb08bafcdc0c739c7d348c28e8263cee27", "settings": null, "signature": "earlier jsonb, definition jsonb returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.verify_statement(text,text)	CREATE OR REPLACE FUNCTION statewall.verify_statement(rule text, statement text)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\nbegin\n  execute 'explain ' || statement;\nexception when syntax_error_or_access_rule_violation or data_exception or feature_not_supported then\n  perform statewall.cannot_migrate(\n    format('%s does not fit the database: %s.', rule, sqlerrm),\n    'Change the tables first, or correct the definition and generate the migration again.');\nend $function$\n	{"body": "c2f195050bb962b8c4ae9762d0d7b81f1dc2b0f52ebc37e8fb6fd543c7f05efb", "settings": null, "signature": "rule text, statement text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.verify_values(jsonb,text,regtype)	CREATE OR REPLACE FUNCTION statewall.verify_values(definition jsonb, type text, base regtype)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  stored text;\n  fits boolean;\nbegin\n  for stored in select state.value ->> 'value' from jsonb_each(definition -> 'states') state loop\n    begin\n      -- A label added in this transaction cannot be cast yet.\n      fits := exists (select from pg_enum where enumtypid = base and enumlabel = stored);\n      if not fits then\n        execute format('select $1::%s::text = $1', type) into fits using stored;\n      end if;\n    exception when data_exception or check_violation then\n      fits := false;\n    end;\n    if not fits then\n      perform statewall.cannot_migrate(\n        format('Column %s of %s has the type %s, which cannot store %s.',\n          to_jsonb(definition ->> 'column'), definition ->> 'table', type, to_jsonb(stored)),\n        'Change the column''s type first, or give the state a value that it can store.');\n    end if;\n  end loop;\nend $function$\n	{"body": "359e4bed539bd83c8f9f3ca18a0fd1c28e477f9cb9168cca770f3dbbcd31d03c", "settings": null, "signature": "definition jsonb, type text, base regtype returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_activity(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_activity(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  machines constant text[] := statewall.text_array(request -> 'machines');\n  before constant timestamptz := coalesce(request #>> '{after,at}', 'infinity');\n  reach constant integer := request ->> 'reach';\n  earliest constant timestamptz := statewall.horizon(before, reach);\n  room integer := request ->> 'limit';\n  seen record;\n  entries jsonb := '[]';\n  next jsonb;\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');\n  for seen in\n    select * from (\n      select *, row_number() over (rows unbounded preceding) as place from (\n        select h.machine, h.entity_id, h.seq, h.at, h.machine = any (machines)\n          and case request ->> 'kind'\n            when 'rejections' then h.outcome = 'rejected'\n            when 'bypasses' then h.outcome = 'applied' and (h.violation or h.kind = 'transition' and h.via = 'direct')\n            else true end\n          and (request ->> 'code' is null or h.code = request ->> 'code')\n          and (request ->> 'via' is null or h.via = request ->> 'via')\n          and (request ->> 'actor' is null\n            or request ->> 'actor' in (h.actor ->> 'type', h.actor ->> 'id', concat(h.actor ->> 'type', ':', h.actor ->> 'id'))\n            or h.actor is null and request ->> 'actor' in (h.role, h.application)) as wanted\n        from statewall.history h\n        where h.kind <> 'baseline' and h.at between coalesce(earliest, '-infinity') and before\n          and (h.at < before or h.seq < (request #>> '{after,seq}')::bigint)\n        order by h.at desc, h.seq desc limit reach) latest) numbered\n    where wanted or place = reach limit room + 1\n  loop\n    if seen.wanted and room = 0 then\n      return jsonb_build_object('entries', entries, 'next', next);\n    elsif seen.wanted then\n      room := room - 1;\n      entries := entries || array_to_json(array(select statewall.show_entry(h) from statewall.history h\n        where (h.machine, h.entity_id, h.seq) = (seen.machine, seen.entity_id, seen.seq)))::jsonb;\n    end if;\n    next := jsonb_build_object('at', seen.at, 'seq', seen.seq::text);\n  end loop;\n  return jsonb_build_object('entries', entries, 'next', case\n    when seen.place = reach then next when earliest is not null then jsonb_build_object('at', earliest, 'seq', '0') end);\nend $function$\n	{"body": "e1010fae3a6c458bb8a939bbf341a517bbb4e1afd3a68cd29eb86e98e56a418a", "settings": ["enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_counts(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_counts(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET jit TO 'off'\nAS $function$\ndeclare\n  definition constant jsonb := (statewall.hold_machine(machine, request)).definition;\n  share constant float8 := least(1, (request ->> 'pages')::float8\n    / (select greatest(sum(pages), 1) from statewall.page_counts((definition ->> 'table')::regclass) pages));\n  counts jsonb;\nbegin\n  execute format($query$\n    select coalesce(jsonb_agg(counted order by state), '[]') from (\n      select %s as state, round(count(*) / $1) as count from %s as entity %s group by 1) counted $query$,\n    definition #>> '{sql,state}', definition ->> 'table',\n    case when share < 1 then 'tablesample system ($1 * 100) repeatable (0)' end)\n  into counts using share;\n  return jsonb_build_object('states', counts, 'share', share,\n    'partial', not statewall.sees_every_row((definition ->> 'table')::regclass));\nend $function$\n	{"body": "672ab22d6653f8fa9ccfa49088ff9d171e7a889fa22de0ac484002c03f5f66bd", "settings": ["jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_entity(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_entity(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET jit TO 'off'\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  entity constant text := statewall.id_as_stored(machine, request ->> 'id');\n  born constant bigint := statewall.last_deletion(machine, entity);\nbegin\n  return jsonb_build_object(\n    'id', entity, 'columns', (statewall.find_entity(machine, entity)).shown,\n    'lastWrite', statewall.show_entry(statewall.last_entry(machine, entity, installed.baseline_seq)),\n    'quarantine', (select q.reason from statewall.quarantine q where q.machine = $1 and q.entity_id = entity),\n    'findings', array(\n      select jsonb_build_object('rule', f.rule, 'message', f.message) from statewall.findings f\n      where f.machine = $1 and f.entity_id = entity order by f.rule),\n    'path', array(\n      select jsonb_build_object('from', from_state, 'to', to_state, 'event', event, 'count', count(*)) from (\n        select * from statewall.state_entries($1, born + 1) h where h.entity_id = entity\n        order by h.seq desc limit (request ->> 'reach')::integer) latest\n      where kind <> 'edit' group by from_state, to_state, event order by min(seq)));\nend $function$\n	{"body": "7c0d1c7435cad251dc2a58705e09174ee883fba24a97914ba5ddbe4d3ab16adb", "settings": ["jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_findings(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_findings(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET jit TO 'off'\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\nbegin\n  return to_jsonb(array(\n    select jsonb_build_object('id', (page.f).entity_id, 'rule', (page.f).rule, 'message', (page.f).message,\n      'at', (page.f).seen_at, 'cause', (page.f).rule, 'write', statewall.write_behind(installed, page.f))\n    from (\n      select f from statewall.findings f where f.machine = $1\n        and (f.entity_id, f.rule) > (coalesce(request #>> '{after,id}', ''), coalesce(request #>> '{after,rule}', ''))\n      order by f.entity_id, f.rule limit (request ->> 'limit')::integer) page));\nend $function$\n	{"body": "9308ef1fbfff64391554f951fa8ebd7ddea3349defe269e53c30bc75477e0d23", "settings": ["jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_outlook(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_outlook(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  asked statewall.approvals;\n  verdict jsonb;\nbegin\n  select * into asked from statewall.approvals a where a.id = ($2 ->> 'id')::uuid and a.machine = $1;\n  execute format(\n    'select coalesce(statewall.check_quarantine($1, $2), statewall.%I("row", state, $3, $4, $5))\n     from statewall.%I($2) where statewall.approval_status($6, version) = ''waiting''',\n    installed.definition #>> '{functions,check}', installed.definition #>> '{functions,find}')\n  into verdict using machine, asked.entity_id, asked.event, asked.actor,\n    statewall.with_fallbacks(installed.definition #> array['events', asked.event, 'input'], asked.sealed) -> 'input', asked;\n  return jsonb_build_object('to', verdict -> 'to', 'reason', verdict -> 'reason');\nend $function$\n	{"body": "bf082f549fdcff9496223753311984f0e471cbe20858a2e89f89a5acbf1ded5f", "settings": null, "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.wake_entity(text,text)	CREATE OR REPLACE FUNCTION statewall.wake_entity(machine text, entity_id text)\n RETURNS void\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\nbegin\n  update statewall.outbox set retry_at = null where ctid = (\n    select ctid from statewall.outbox o where o.failures = 0 and o.retry_at is not null and o.ctid = (\n      select ctid from statewall.pending_messages($1, $2) limit 1) for update skip locked);\nend $function$\n	{"body": "bf806b27f2646141c6227c8a41d5d3c961013a4d5ef8d687d99af798918215d8", "settings": ["enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "machine text, entity_id text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_quarantine(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_quarantine(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET jit TO 'off'\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\nbegin\n  return to_jsonb(array(\n    select jsonb_build_object('id', q.entity_id, 'rule', null, 'message', q.reason, 'at', q.quarantined_at) || coalesce(\n      (select jsonb_build_object('cause', f.rule, 'write', statewall.write_behind(installed, f)) from statewall.findings f\n       where f.machine = $1 and f.entity_id = q.entity_id\n       order by array_position(array['illegal_history', 'history_mismatch', 'missing_row'], f.rule), f.rule limit 1),\n      jsonb_build_object('cause', null, 'write', statewall.show_entry(statewall.last_entry($1, q.entity_id, installed.baseline_seq, (\n        select max(h.seq) from statewall.history h where h.machine = $1 and h.entity_id = q.entity_id and h.kind = 'quarantine')))))\n    from jsonb_populate_recordset(null::statewall.quarantine,\n      statewall.list_quarantined(machine, request || jsonb_build_object('after', request #> '{after,id}'))) q));\nend $function$\n	{"body": "a90cdfc699a4f6b33c5c1363a4b117ab2fac7f43702a7c05eeb99727109e077e", "settings": ["jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_timeline(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_timeline(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  installed constant statewall.machines := statewall.hold_machine(machine, request);\n  entity constant text := statewall.id_as_stored(machine, request ->> 'id');\n  newest constant bigint := coalesce((request ->> 'from')::bigint, 9223372036854775807);\n  size constant integer := request ->> 'limit';\nbegin\n  return to_jsonb(array(\n    select item from (\n      (select h.seq, jsonb_build_object('entry', statewall.show_entry(h), 'writeBefore',\n         case when h.outcome = 'applied' and h.kind in ('creation', 'transition', 'deletion', 'edit')\n           then statewall.show_entry(statewall.last_entry($1, entity, installed.baseline_seq, h.seq)) end) as item\n       from statewall.history h where h.machine = $1 and h.entity_id = entity and h.seq <= newest\n       order by h.seq desc limit size)\n      union all\n      (select r.seq, jsonb_build_object('receipt', to_jsonb(r) || jsonb_build_object('seq', r.seq::text))\n       from statewall.receipts r where r.machine = $1 and r.entity_id = entity and r.seq <= newest\n       order by r.seq desc limit size)\n    ) merged order by seq desc limit size));\nend $function$\n	{"body": "11a1be53ff87129cbb26a5e041e9bbac109595c353c7856b35bc77fb4ff939c3", "settings": ["enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.view_traffic(text,jsonb)	CREATE OR REPLACE FUNCTION statewall.view_traffic(machine text, request jsonb)\n RETURNS jsonb\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  reach constant integer := request ->> 'reach';\n  yesterday constant timestamptz := now() - interval '24 hours';\n  earliest constant timestamptz := greatest(yesterday, statewall.horizon('infinity', reach));\nbegin\n  perform set_config(key, value, true) from jsonb_each_text(request -> 'settings');\n  return (\n    with grouped as (\n      select wanted, from_state, to_state, event, count(*), count(*) filter (where via = 'direct') as bypasses, min(at) as at\n      from (\n        select h.machine = $1 and h.kind = 'transition' and h.outcome = 'applied' as wanted,\n          h.from_state, h.to_state, h.event, h.via, h.at\n        from statewall.history h where h.kind <> 'baseline' and h.at >= earliest order by h.at desc limit reach) latest\n      group by 1, 2, 3, 4)\n    select jsonb_build_object(\n      'since', case when sum(count) = reach then min(at) else nullif(earliest, yesterday) end,\n      'edges', coalesce(jsonb_agg(jsonb_build_object(\n        'from', from_state, 'to', to_state, 'event', event, 'count', count, 'bypasses', bypasses)) filter (where wanted), '[]'))\n    from grouped);\nend $function$\n	{"body": "cf2a19ebc587fd31e543bf3714efca86c45a786ed71e6fee52f8201a2c89e813", "settings": ["enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "machine text, request jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.violations_of(statewall.machines,text[])	CREATE OR REPLACE FUNCTION statewall.violations_of(installed statewall.machines, ids text[])\n RETURNS SETOF statewall.violation\n LANGUAGE sql\nAS $function$\n  select * from statewall.row_violations(installed, format('(%s) in (select %s from unnest(%L::text[]) as given (id))',\n    statewall.columns_of(installed.definition -> 'key'), statewall.key_values_sql(installed.definition, 'given.id'), ids))\n  union all\n  select * from statewall.missing_rows(installed, format('entity_id = any (%L::text[])', ids))\n  union all\n  select * from statewall.unique_violations(installed.definition) v where v.id = any (ids)\n$function$\n	{"body": "1ba851be17d5f37b55fd17ecbf97043d3d356c4eff47e26ee3021621b7f07a73", "settings": null, "signature": "installed statewall.machines, ids text[] returns SETOF statewall.violation", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.visibility_query(text,text,bigint)	CREATE OR REPLACE FUNCTION statewall.visibility_query(machine text, entity_id text, seq bigint)\n RETURNS text\n LANGUAGE plpgsql\n STABLE\n SET search_path TO 'pg_catalog', 'pg_temp'\nAS $function$\ndeclare\n  registered statewall.machines;\n  relation regclass;\nbegin\n  select * into registered from statewall.machines m where m.name = machine;\n  relation := to_regclass(registered.definition ->> 'table');\n  if has_table_privilege(relation, 'select') is not true then\n    return 'select false';\n  elsif not row_security_active(relation) then\n    return 'select true';\n  elsif registered.removed_at is not null or seq <= statewall.last_deletion(machine, entity_id) then\n    return 'select false';\n  end if;\n  return (\n    select format('select exists (select from %s as entity where %s)', registered.definition ->> 'table',\n      string_agg(format('entity.%I operator(%s.=) %L', name, coalesce(equality.home, 'pg_catalog'),\n        case when registered.definition -> 'compositeKey' = 'true' then entity_id::jsonb ->> (place::integer - 1)\n        else entity_id end), ' and '))\n    from jsonb_array_elements_text(registered.definition -> 'key') with ordinality as key (name, place)\n    left join lateral (\n      select c.opcnamespace::regnamespace as home\n      from pg_attribute a join pg_type t on t.oid = a.atttypid\n      join pg_opclass c on c.opcintype = coalesce(nullif(t.typbasetype, 0), t.oid) and c.opcdefault\n      where a.attrelid = relation and a.attname = name::name order by c.oid limit 1\n    ) equality on true);\nend $function$\n	{"body": "dcc4825474f0a49174efd2c450949bb879e4c29b813137148b1d0692fd0b01f8", "settings": ["search_path=pg_catalog, pg_temp"], "signature": "machine text, entity_id text, seq bigint returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.with_fallbacks(jsonb,jsonb)	CREATE OR REPLACE FUNCTION statewall.with_fallbacks(fields jsonb, options jsonb)\n RETURNS jsonb\n LANGUAGE sql\nAS $function$\n  select case when count(*) = 0 then options else coalesce(nullif(options, 'null'), '{}') || jsonb_build_object(\n    'input', coalesce(nullif(options -> 'input', 'null'), '{}') || jsonb_object_agg(name, case fallback ->> 'kind'\n      when 'now' then to_jsonb(to_char(now() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))\n      when 'uuid' then to_jsonb(gen_random_uuid()) else fallback -> 'value' end),\n    'defaulted', coalesce(nullif(options -> 'defaulted', 'null'), '[]') || jsonb_agg(name)) end\n  from jsonb_to_recordset(fields) as field (name text, fallback jsonb)\n  where fallback is not null and options #> array['input', name] is null\n$function$\n	{"body": "fce1fa587d2bf071e5f26afdbddcaeed2a9a406b7dfc742414884109138438f7", "settings": null, "signature": "fields jsonb, options jsonb returns jsonb", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.with_verdict(statewall.history,jsonb)	CREATE OR REPLACE FUNCTION statewall.with_verdict(entry statewall.history, verdict jsonb)\n RETURNS statewall.history\n LANGUAGE plpgsql\n STABLE\nAS $function$\nbegin\n  entry.code := verdict ->> 'code';\n  entry.failed := statewall.text_array(verdict -> 'failed');\n  entry.message := coalesce(verdict ->> 'message', format('Cannot %s: %s', case entry.kind\n    when 'creation' then format('insert %s %s as %s', entry.machine, entry.entity_id, statewall.show_state(entry.to_state))\n    when 'transition' then format('change %s %s from %s to %s', entry.machine, entry.entity_id,\n      statewall.show_state(entry.from_state), statewall.show_state(entry.to_state))\n    else format('%s %s %s while it is %s', case entry.kind when 'deletion' then 'delete' else 'edit' end,\n      entry.machine, entry.entity_id, statewall.show_state(entry.from_state))\n  end, verdict ->> 'reason'));\n  return entry;\nend $function$\n	{"body": "e7b332ad6d56f5ada473763fbe3c2f0432a6acb26867bce53d225a5a276b5be9", "settings": null, "signature": "entry statewall.history, verdict jsonb returns statewall.history", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.withdraw(text)	CREATE OR REPLACE FUNCTION statewall.withdraw(earlier text)\n RETURNS void\n LANGUAGE sql\nAS $function$\n  select set_config('statewall_call.intent', coalesce(earlier, ''), true)\n$function$\n	{"body": "41ffa924340a8a615f40f8bffa10951ffe6736f63a437ab3e4578fdc286cc4ec", "settings": null, "signature": "earlier text returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.without_values(text,text,text)	CREATE OR REPLACE FUNCTION statewall.without_values(code text, message text, rule text)\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select coalesce(\n    substring(message from '^(?:value too long for type [a-z ]+[(][0-9]+[)]|[a-z]+ out of range|numeric field overflow|division by zero)$'),\n    substring(message from '^invalid input (?:syntax for type|value for enum) [a-z0-9_. ]+(?=: ")'),\n    format('Postgres raised %s%s (its text is not kept, since it may quote a redacted input)',\n      code, ' for ' || to_jsonb(nullif(rule, ''))::text))\n$function$\n	{"body": "8221d28ec711dbe455fa1b06e289914af8c514e06dd66853763bc2fb72cb4f4f", "settings": null, "signature": "code text, message text, rule text returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.write_baseline(jsonb,statewall.baselines,text)	CREATE OR REPLACE FUNCTION statewall.write_baseline(definition jsonb, baseline statewall.baselines, entities text)\n RETURNS bigint\n LANGUAGE plpgsql\n SET enable_seqscan TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  template statewall.history := statewall.new_entry(definition, 'baseline', null, null, null, statewall.new_intent('baseline'));\n  written bigint;\nbegin\n  template.seq := baseline.seq;\n  template.at := baseline.started_at;\n  execute format($sql$\n    with written as materialized (\n      select entity_id, to_state, statewall.append_entry(jsonb_populate_record($1, to_jsonb(lacking))) from (\n        select distinct on (1) entity.id collate "C" as entity_id,\n          case when earliest.kind is null then entity.state else earliest.from_state end as to_state\n        from (%s) as entity (id, state) left join lateral (\n          select h.kind, h.from_state from statewall.history h\n          where h.machine = ($1).machine and h.entity_id = entity.id collate "C" and h.seq >= ($1).seq and h.outcome = 'applied'\n          order by h.seq limit 1\n        ) earliest on true\n        where entity.id is not null and (earliest.kind is null or earliest.kind not in ('baseline', 'creation'))\n      ) lacking\n    ), timed as (\n      insert into statewall.timers (machine, entity_id, after, state, event, due_at)\n      select ($1).machine, written.entity_id, timer.after, written.to_state, timer.event,\n        ($1).at + timer.milliseconds * interval '1 millisecond'\n      from written, jsonb_to_recordset($2 #> array[written.to_state, 'timers'])\n        as timer (after text, event text, milliseconds bigint)\n      where (\n        select h.seq from statewall.history h\n        where h.machine = ($1).machine and h.entity_id = written.entity_id and h.seq > ($1).seq and h.outcome = 'applied'\n          and h.from_state is distinct from h.to_state\n        limit 1) is null\n      on conflict do nothing\n    )\n    select count(*) from written$sql$, entities)\n  into written using template, definition -> 'states';\n  return written;\nend $function$\n	{"body": "5b4ed5a0c1de8c7ce305d8db8e3df2be97d7c945a477625547408f29e2cd5a39", "settings": ["enable_seqscan=off", "jit=off"], "signature": "definition jsonb, baseline statewall.baselines, entities text returns bigint", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.write_before(text,text,bigint,timestamp with time zone)	CREATE OR REPLACE FUNCTION statewall.write_before(machine text, entity_id text, seq bigint, before timestamp with time zone)\n RETURNS SETOF statewall.history\n LANGUAGE plpgsql\n STABLE\n SET enable_seqscan TO 'off'\n SET enable_sort TO 'off'\n SET jit TO 'off'\nAS $function$\ndeclare\n  low bigint := seq + 1;\n  high bigint := 9223372036854775807;\n  middle bigint := high;\n  entry statewall.history;\n  answer statewall.history;\nbegin\n  while low <= high loop\n    select * into entry from statewall.state_entries($1, low) h where h.entity_id = $2 and h.seq <= middle order by h.seq desc limit 1;\n    if entry.at >= before then\n      high := entry.seq - 1;\n    else\n      answer := case when found then entry else answer end;\n      exit when middle = high;\n      low := middle + 1;\n    end if;\n    middle := low + (high - low) / 2;\n  end loop;\n  return query select (answer).* where answer.seq is not null;\nend $function$\n	{"body": "b4b04a9b0464017648a4def0f00dcd6cfbd826bffe04ac1c981b634cbaacd3b8", "settings": ["enable_seqscan=off", "enable_sort=off", "jit=off"], "signature": "machine text, entity_id text, seq bigint, before timestamp with time zone returns SETOF statewall.history", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.write_behind(statewall.machines,statewall.findings)	CREATE OR REPLACE FUNCTION statewall.write_behind(installed statewall.machines, finding statewall.findings)\n RETURNS jsonb\n LANGUAGE sql\n STABLE\nAS $function$\n  select statewall.show_entry(h) from statewall.state_entries(installed.name, installed.baseline_seq) h\n  where h.entity_id = finding.entity_id and h.at <= finding.seen_at\n    and (finding.rule = 'illegal_history'\n      and h.seq > substring(finding.message from '^its history is no legal path: entry ([0-9]+) ')::bigint) is not true\n  order by h.seq desc limit 1\n$function$\n	{"body": "694dc4357aa02d2ae0ca45d611ee971a347f8aa4f6cc9e72ff5ecc331ac88dba", "settings": null, "signature": "installed statewall.machines, finding statewall.findings returns jsonb", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
statewall.write_receipt(jsonb,statewall.attempt,jsonb,anyelement)	CREATE OR REPLACE FUNCTION statewall.write_receipt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement)\n RETURNS void\n LANGUAGE plpgsql\nAS $function$\ndeclare\n  outcome constant text := case\n    when verdict -> 'code' is not null then 'rejected'\n    when verdict -> 'replayed' = 'true' then 'replayed'\n    when verdict -> 'changed' = 'false' then 'ignored'\n    when verdict -> 'changed' = 'true' and verdict -> 'paused' is null then 'applied' end;\nbegin\n  if outcome is not null then\n    perform statewall.log_receipt(attempt.machine, attempt.id, attempt.options, jsonb_build_object(\n      'event', attempt.event, 'outcome', outcome, 'code', verdict -> 'code', 'approvalId', verdict -> 'approvalId',\n      'state', attempt.state, 'version', attempt.version, 'to', verdict -> 'to',\n      'passed', statewall.rules_passed(definition, attempt, verdict), 'failed', coalesce(verdict -> 'failed', '[]'),\n      'changes', case when outcome = 'applied' then statewall.changes(definition, attempt.id, "row") else '[]' end));\n  end if;\nend $function$\n	{"body": "eb4e5590bd1300a8d0fa09341422b82994ce41ceddc7f21d63a6fe6ed841e1fc", "settings": null, "signature": "definition jsonb, attempt statewall.attempt, verdict jsonb, \\"row\\" anyelement returns void", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.writes_to(oid)	CREATE OR REPLACE FUNCTION statewall.writes_to(relation oid)\n RETURNS bigint\n LANGUAGE sql\nAS $function$\n  select pg_stat_get_xact_tuples_updated(relation) + pg_stat_get_xact_tuples_deleted(relation)\n$function$\n	{"body": "3b104a34c8cbe1bc8340d93a7ac8bc5b49099a46225eba4e619b66d3437d01b4", "settings": null, "signature": "relation oid returns bigint", "strictness": false, "volatility": "v", "SECURITY DEFINER": false}
statewall.wrong_state(text,text,text[])	CREATE OR REPLACE FUNCTION statewall.wrong_state(event text, state text, sources text[])\n RETURNS text\n LANGUAGE sql\n STABLE\nAS $function$\n  select format('it is %s, and %s needs %s.', statewall.show_state(state), event,\n    case when cardinality(sources) = 1 then to_jsonb(sources[1])::text else statewall.any_of(sources) end)\n$function$\n	{"body": "c242e424708814bc0b45e4276bcc431969f70db61f0d0e1564faca4f2ee0f5db", "settings": null, "signature": "event text, state text, sources text[] returns text", "strictness": false, "volatility": "s", "SECURITY DEFINER": false}
\.


--
-- Data for Name: signing_key; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.signing_key (key) FROM stdin;
da1ec61d-3c8f-4dc0-8d3f-2b123d4ebd32fd6fe00e-583b-4451-bf6b-b404d6495f63
\.


--
-- Data for Name: tallies; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.tallies (machine, counter, at, amount) FROM stdin;
refund	illegal calls	2026-12-29 17:51:00+00	1
refund	calls	2026-12-29 17:51:00+00	1
refund	calls	2026-12-29 17:51:46.677009+00	1
\.


--
-- Data for Name: timers; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.timers (machine, entity_id, after, state, event, due_at, failures, retry_at, last_error) FROM stdin;
refund	1	1ms	sent	settle	2026-12-29 17:51:46.68073+00	0	\N	\N
\.


--
-- Data for Name: upgrades; Type: TABLE DATA; Schema: statewall; Owner: -
--

COPY statewall.upgrades (name, applied_at) FROM stdin;
0049_all_tables	2026-12-29 17:51:46.232911+00
runtime 03c187dc1ae4	2026-12-29 17:51:46.232911+00
\.


--
-- Name: history_seq; Type: SEQUENCE SET; Schema: statewall; Owner: -
--

SELECT pg_catalog.setval('statewall.history_seq', 19, true);


--
-- Name: lease_tokens; Type: SEQUENCE SET; Schema: statewall; Owner: -
--

SELECT pg_catalog.setval('statewall.lease_tokens', 1, true);


--
-- Name: objects_position_seq; Type: SEQUENCE SET; Schema: statewall; Owner: -
--

SELECT pg_catalog.setval('statewall.objects_position_seq', 17, true);


--
-- Name: refusals_1d630127108f1fea; Type: SEQUENCE SET; Schema: statewall; Owner: -
--

SELECT pg_catalog.setval('statewall.refusals_1d630127108f1fea', 1, false);


--
-- Name: refunds refunds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (id);


--
-- Name: approvals approvals_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);


--
-- Name: baselines baselines_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.baselines
    ADD CONSTRAINT baselines_pkey PRIMARY KEY (machine);


--
-- Name: client_roles client_roles_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.client_roles
    ADD CONSTRAINT client_roles_pkey PRIMARY KEY (name);


--
-- Name: definitions definitions_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (machine, seq);


--
-- Name: event_versions event_versions_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.event_versions
    ADD CONSTRAINT event_versions_pkey PRIMARY KEY (machine, event, version);


--
-- Name: findings findings_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (machine, entity_id, rule);


--
-- Name: history history_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (machine, entity_id, seq);


--
-- Name: idempotency_keys idempotency_keys_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (machine, subject, key);


--
-- Name: kept_places kept_places_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.kept_places
    ADD CONSTRAINT kept_places_pkey PRIMARY KEY (machine, entity_id);


--
-- Name: leases leases_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (machine, entity_id);


--
-- Name: machines machines_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (name);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);


--
-- Name: migrations migrations_previous_key; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.migrations
    ADD CONSTRAINT migrations_previous_key UNIQUE (previous);


--
-- Name: objects objects_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (machine, kind, name);


--
-- Name: outbox outbox_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (seq, "position");


--
-- Name: quarantine quarantine_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.quarantine
    ADD CONSTRAINT quarantine_pkey PRIMARY KEY (machine, entity_id);


--
-- Name: receipts receipts_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (seq);


--
-- Name: scan_turns scan_turns_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.scan_turns
    ADD CONSTRAINT scan_turns_pkey PRIMARY KEY (machine);


--
-- Name: scans scans_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.scans
    ADD CONSTRAINT scans_pkey PRIMARY KEY (machine);


--
-- Name: shared_functions shared_functions_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.shared_functions
    ADD CONSTRAINT shared_functions_pkey PRIMARY KEY (signature);


--
-- Name: timers timers_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.timers
    ADD CONSTRAINT timers_pkey PRIMARY KEY (machine, entity_id, after);


--
-- Name: upgrades upgrades_pkey; Type: CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.upgrades
    ADD CONSTRAINT upgrades_pkey PRIMARY KEY (name);


--
-- Name: approvals_in_order; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX approvals_in_order ON statewall.approvals USING btree (requested_at, id);


--
-- Name: approvals_of_entity; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX approvals_of_entity ON statewall.approvals USING btree (machine, entity_id);


--
-- Name: approvals_open; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX approvals_open ON statewall.approvals USING btree (expires_at) WHERE (status = ANY (ARRAY['waiting'::text, 'granted'::text]));


--
-- Name: history_deletions; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX history_deletions ON statewall.history USING btree (machine, entity_id, seq) WHERE (kind = 'deletion'::text);


--
-- Name: history_in_time; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX history_in_time ON statewall.history USING btree (at) WHERE (kind <> 'baseline'::text);


--
-- Name: history_rejections_age; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX history_rejections_age ON statewall.history USING btree (at) WHERE (outcome = 'rejected'::text);


--
-- Name: history_runs; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX history_runs ON statewall.history USING btree (((context ->> 'runId'::text)), at) WHERE ((context ->> 'runId'::text) IS NOT NULL);


--
-- Name: idempotency_keys_age; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX idempotency_keys_age ON statewall.idempotency_keys USING btree (stored_at);


--
-- Name: moves_entity; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX moves_entity ON statewall.moves USING btree (machine, entity_id, transaction);


--
-- Name: outbox_delivered; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX outbox_delivered ON statewall.outbox USING btree (delivered_at) WHERE (delivered_at IS NOT NULL);


--
-- Name: outbox_pending; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX outbox_pending ON statewall.outbox USING btree (machine, entity_id, seq, "position") WHERE (delivered_at IS NULL);


--
-- Name: outbox_ready; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX outbox_ready ON statewall.outbox USING btree (COALESCE(retry_at, 'infinity'::timestamp with time zone), machine, entity_id) WHERE (delivered_at IS NULL);


--
-- Name: outbox_stuck; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX outbox_stuck ON statewall.outbox USING btree (id) WHERE ((delivered_at IS NULL) AND (failures > 0));


--
-- Name: receipts_of_entity; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX receipts_of_entity ON statewall.receipts USING btree (machine, entity_id, seq);


--
-- Name: receipts_of_run; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX receipts_of_run ON statewall.receipts USING hash (run_id) WHERE (run_id IS NOT NULL);


--
-- Name: timers_due; Type: INDEX; Schema: statewall; Owner: -
--

CREATE INDEX timers_due ON statewall.timers USING btree (COALESCE(retry_at, due_at)) WHERE (due_at IS NOT NULL);


--
-- Name: refunds 0_statewall_record_delete_refund; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "0_statewall_record_delete_refund" AFTER DELETE ON public.refunds FOR EACH ROW EXECUTE FUNCTION statewall.refund_record();


--
-- Name: refunds 0_statewall_record_insert_refund; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "0_statewall_record_insert_refund" AFTER INSERT ON public.refunds FOR EACH ROW EXECUTE FUNCTION statewall.refund_record();


--
-- Name: refunds 0_statewall_record_repeat_refund; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "0_statewall_record_repeat_refund" AFTER UPDATE OF status ON public.refunds FOR EACH ROW WHEN (((current_setting('statewall_call.intent'::text, true) <> ''::text) AND (NOT (old.status IS DISTINCT FROM (new.status COLLATE "C"))))) EXECUTE FUNCTION statewall.refund_record('self-transition');


--
-- Name: refunds 0_statewall_record_truncate_refund; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "0_statewall_record_truncate_refund" BEFORE TRUNCATE ON public.refunds FOR EACH STATEMENT EXECUTE FUNCTION statewall.record_truncate('refund');


--
-- Name: refunds 0_statewall_record_update_refund; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "0_statewall_record_update_refund" AFTER UPDATE ON public.refunds FOR EACH ROW WHEN ((((old.id)::text IS DISTINCT FROM ((new.id)::text COLLATE "C")) OR (old.status IS DISTINCT FROM (new.status COLLATE "C")))) EXECUTE FUNCTION statewall.refund_record();


--
-- Name: refunds 0_statewall_record_value_refund_amount_aebe4b; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "0_statewall_record_value_refund_amount_aebe4b" AFTER UPDATE ON public.refunds FOR EACH ROW WHEN ((NOT record_image_eq(ROW(old.amount), ROW(new.amount)))) EXECUTE FUNCTION statewall.refund_record('frozen');


--
-- Name: machines keep_refusal_sequence; Type: TRIGGER; Schema: statewall; Owner: -
--

CREATE TRIGGER keep_refusal_sequence AFTER INSERT OR UPDATE OF removed_at ON statewall.machines FOR EACH ROW EXECUTE FUNCTION statewall.keep_refusal_sequence();


--
-- Name: event_versions event_versions_migration_fkey; Type: FK CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.event_versions
    ADD CONSTRAINT event_versions_migration_fkey FOREIGN KEY (migration) REFERENCES statewall.migrations(name) ON DELETE CASCADE;


--
-- Name: migrations migrations_previous_fkey; Type: FK CONSTRAINT; Schema: statewall; Owner: -
--

ALTER TABLE ONLY statewall.migrations
    ADD CONSTRAINT migrations_previous_fkey FOREIGN KEY (previous) REFERENCES statewall.migrations(name);


--
-- Name: approvals; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.approvals ENABLE ROW LEVEL SECURITY;

--
-- Name: baselines; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.baselines ENABLE ROW LEVEL SECURITY;

--
-- Name: baselines every_row; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY every_row ON statewall.baselines FOR SELECT USING (true);


--
-- Name: findings; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.findings ENABLE ROW LEVEL SECURITY;

--
-- Name: history; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.history ENABLE ROW LEVEL SECURITY;

--
-- Name: idempotency_keys; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.idempotency_keys ENABLE ROW LEVEL SECURITY;

--
-- Name: leases; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.leases ENABLE ROW LEVEL SECURITY;

--
-- Name: quarantine; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.quarantine ENABLE ROW LEVEL SECURITY;

--
-- Name: receipts; Type: ROW SECURITY; Schema: statewall; Owner: -
--

ALTER TABLE statewall.receipts ENABLE ROW LEVEL SECURITY;

--
-- Name: approvals visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.approvals FOR SELECT USING (statewall.can_read(machine, entity_id));


--
-- Name: findings visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.findings FOR SELECT USING (statewall.can_read(machine, entity_id));


--
-- Name: history visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.history FOR SELECT USING (statewall.can_read(machine, entity_id, seq));


--
-- Name: idempotency_keys visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.idempotency_keys FOR SELECT USING (statewall.can_read(machine, entity_id, seq));


--
-- Name: leases visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.leases FOR SELECT USING (statewall.can_read(machine, entity_id));


--
-- Name: quarantine visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.quarantine FOR SELECT USING (statewall.can_read(machine, entity_id));


--
-- Name: receipts visible_rows; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY visible_rows ON statewall.receipts FOR SELECT USING (statewall.can_read(machine, entity_id, seq));


--
-- Name: history whole_machines; Type: POLICY; Schema: statewall; Owner: -
--

CREATE POLICY whole_machines ON statewall.history FOR SELECT USING ((machine IN ( SELECT statewall.open_machines() AS open_machines)));


--
-- Name: SCHEMA statewall; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA statewall TO statewall_dump_reader;


--
-- Name: TABLE history; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.history TO statewall_dump_reader;


--
-- Name: FUNCTION add_definition(definition jsonb, moved jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.add_definition(definition jsonb, moved jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.add_definition(definition jsonb, moved jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION alter_table(relation regclass, statements text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.alter_table(relation regclass, statements text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.alter_table(relation regclass, statements text) TO statewall_dump_reader;


--
-- Name: FUNCTION amend_result(machine text, subject text, key text, version text, "row" jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.amend_result(machine text, subject text, key text, version text, "row" jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.amend_result(machine text, subject text, key text, version text, "row" jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION announce(definition jsonb, intent statewall.intent); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.announce(definition jsonb, intent statewall.intent) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.announce(definition jsonb, intent statewall.intent) TO statewall_dump_reader;


--
-- Name: FUNCTION announced(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.announced() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.announced() TO statewall_dump_reader;


--
-- Name: FUNCTION any_of(names text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.any_of(names text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.any_of(names text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION append_entry(entry statewall.history); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.append_entry(entry statewall.history) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.append_entry(entry statewall.history) TO statewall_dump_reader;


--
-- Name: FUNCTION apply_options(options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.apply_options(options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.apply_options(options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION approval_deadline(machine text, event text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.approval_deadline(machine text, event text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.approval_deadline(machine text, event text) TO statewall_dump_reader;


--
-- Name: TABLE approvals; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.approvals TO statewall_dump_reader;


--
-- Name: FUNCTION approval_status(request statewall.approvals, version text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.approval_status(request statewall.approvals, version text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.approval_status(request statewall.approvals, version text) TO statewall_dump_reader;


--
-- Name: FUNCTION as_type_of(sample anyelement, value text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.as_type_of(sample anyelement, value text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.as_type_of(sample anyelement, value text) TO statewall_dump_reader;


--
-- Name: FUNCTION as_type_of_or_null(sample anyelement, value text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.as_type_of_or_null(sample anyelement, value text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.as_type_of_or_null(sample anyelement, value text) TO statewall_dump_reader;


--
-- Name: FUNCTION attach(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.attach(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.attach(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION audit_page(query jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.audit_page(query jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.audit_page(query jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION baseline_complete(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.baseline_complete(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.baseline_complete(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION begin_migration(name text, checksum text, previous text, previous_checksum text, runtime text, follows text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.begin_migration(name text, checksum text, previous text, previous_checksum text, runtime text, follows text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.begin_migration(name text, checksum text, previous text, previous_checksum text, runtime text, follows text) TO statewall_dump_reader;


--
-- Name: FUNCTION begin_scan(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.begin_scan(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.begin_scan(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION blockers(machine text, id text, key text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.blockers(machine text, id text, key text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.blockers(machine text, id text, key text) TO statewall_dump_reader;


--
-- Name: FUNCTION broken_rules_sql(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.broken_rules_sql(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.broken_rules_sql(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION caller(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.caller() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.caller() TO statewall_dump_reader;


--
-- Name: FUNCTION can_read(machine text, entity_id text, seq bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.can_read(machine text, entity_id text, seq bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.can_read(machine text, entity_id text, seq bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION cannot(event text, machine text, id text, reason text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.cannot(event text, machine text, id text, reason text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.cannot(event text, machine text, id text, reason text) TO statewall_dump_reader;


--
-- Name: FUNCTION cannot_migrate(problem text, fix text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.cannot_migrate(problem text, fix text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.cannot_migrate(problem text, fix text) TO statewall_dump_reader;


--
-- Name: FUNCTION carry_over(definition jsonb, moved jsonb, strays statewall.state_move[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.carry_over(definition jsonb, moved jsonb, strays statewall.state_move[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.carry_over(definition jsonb, moved jsonb, strays statewall.state_move[]) TO statewall_dump_reader;


--
-- Name: FUNCTION catalog_objects(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.catalog_objects(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.catalog_objects(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION change_lease(machine text, id text, action text, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.change_lease(machine text, id text, action text, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.change_lease(machine text, id text, action text, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION changes(definition jsonb, id text, before anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.changes(definition jsonb, id text, before anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.changes(definition jsonb, id text, before anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION check_actor(actors jsonb, actor jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_actor(actors jsonb, actor jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_actor(actors jsonb, actor jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION check_approval(attempt statewall.attempt, seen jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_approval(attempt statewall.attempt, seen jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_approval(attempt statewall.attempt, seen jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION check_attempt(rules jsonb, attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_attempt(rules jsonb, attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_attempt(rules jsonb, attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION check_call(rules jsonb, attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_call(rules jsonb, attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_call(rules jsonb, attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION check_closed(attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_closed(attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_closed(attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION check_definition(definition jsonb, attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_definition(definition jsonb, attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_definition(definition jsonb, attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION check_existing_rows(definition jsonb, moved jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_existing_rows(definition jsonb, moved jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_existing_rows(definition jsonb, moved jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION check_frozen(definition jsonb, from_state text, to_state text, before anycompatible, after anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_frozen(definition jsonb, from_state text, to_state text, before anycompatible, after anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_frozen(definition jsonb, from_state text, to_state text, before anycompatible, after anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION check_guards(attempt statewall.attempt, branch jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_guards(attempt statewall.attempt, branch jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_guards(attempt statewall.attempt, branch jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION check_initial(definition jsonb, state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_initial(definition jsonb, state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_initial(definition jsonb, state text) TO statewall_dump_reader;


--
-- Name: FUNCTION check_input(fields jsonb, input jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_input(fields jsonb, input jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_input(fields jsonb, input jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION check_known(definition jsonb, state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_known(definition jsonb, state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_known(definition jsonb, state text) TO statewall_dump_reader;


--
-- Name: FUNCTION check_lease(machine text, entity_id text, token text, locked boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_lease(machine text, entity_id text, token text, locked boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_lease(machine text, entity_id text, token text, locked boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION check_quarantine(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_quarantine(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_quarantine(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION check_repair(definition jsonb, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_repair(definition jsonb, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_repair(definition jsonb, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION check_request(attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_request(attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_request(attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION check_reviewer(request statewall.approvals, reviewer jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.check_reviewer(request statewall.approvals, reviewer jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.check_reviewer(request statewall.approvals, reviewer jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION claim_alert(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.claim_alert(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.claim_alert(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION claim_messages(after jsonb, batch_size integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.claim_messages(after jsonb, batch_size integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.claim_messages(after jsonb, batch_size integer) TO statewall_dump_reader;


--
-- Name: FUNCTION claim_timer(fireable jsonb, since timestamp with time zone, until timestamp with time zone); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.claim_timer(fireable jsonb, since timestamp with time zone, until timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.claim_timer(fireable jsonb, since timestamp with time zone, until timestamp with time zone) TO statewall_dump_reader;


--
-- Name: FUNCTION claim_timers(fireable jsonb, shareable jsonb, since timestamp with time zone, until timestamp with time zone, most integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.claim_timers(fireable jsonb, shareable jsonb, since timestamp with time zone, until timestamp with time zone, most integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.claim_timers(fireable jsonb, shareable jsonb, since timestamp with time zone, until timestamp with time zone, most integer) TO statewall_dump_reader;


--
-- Name: FUNCTION clock(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.clock() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.clock() TO statewall_dump_reader;


--
-- Name: FUNCTION close_attempt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.close_attempt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.close_attempt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION close_common_call(options jsonb, earlier_lock_timeout text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.close_common_call(options jsonb, earlier_lock_timeout text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.close_common_call(options jsonb, earlier_lock_timeout text) TO statewall_dump_reader;


--
-- Name: FUNCTION close_outdated(machine text, entity_id text, version text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.close_outdated(machine text, entity_id text, version text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.close_outdated(machine text, entity_id text, version text) TO statewall_dump_reader;


--
-- Name: FUNCTION column_values(definition jsonb, "values" jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.column_values(definition jsonb, "values" jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.column_values(definition jsonb, "values" jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION columns_of(names jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.columns_of(names jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.columns_of(names jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION common_entry(definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.common_entry(definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.common_entry(definition jsonb, id text, from_state text, to_state text, route jsonb, call jsonb) TO statewall_dump_reader;


--
-- Name: TABLE baselines; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.baselines TO statewall_dump_reader;


--
-- Name: FUNCTION continue_baseline(machine text, batch_pages integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.continue_baseline(machine text, batch_pages integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.continue_baseline(machine text, batch_pages integer) TO statewall_dump_reader;


--
-- Name: FUNCTION create_entity(definition jsonb, "values" jsonb, options jsonb, OUT result jsonb, INOUT "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.create_entity(definition jsonb, "values" jsonb, options jsonb, OUT result jsonb, INOUT "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.create_entity(definition jsonb, "values" jsonb, options jsonb, OUT result jsonb, INOUT "row" anyelement) TO statewall_dump_reader;


--
-- Name: TABLE objects; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.objects TO statewall_dump_reader;


--
-- Name: FUNCTION create_object(object statewall.objects); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.create_object(object statewall.objects) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.create_object(object statewall.objects) TO statewall_dump_reader;


--
-- Name: FUNCTION current_intent(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.current_intent(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.current_intent(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION decision_of(request statewall.approvals); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.decision_of(request statewall.approvals) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.decision_of(request statewall.approvals) TO statewall_dump_reader;


--
-- Name: FUNCTION definition_of(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.definition_of(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.definition_of(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION denial(request statewall.approvals); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.denial(request statewall.approvals) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.denial(request statewall.approvals) TO statewall_dump_reader;


--
-- Name: FUNCTION detach(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.detach(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.detach(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION differences(expected jsonb, actual jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.differences(expected jsonb, actual jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.differences(expected jsonb, actual jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION digest_of(event text, actor jsonb, input jsonb, defaulted jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.digest_of(event text, actor jsonb, input jsonb, defaulted jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.digest_of(event text, actor jsonb, input jsonb, defaulted jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION draft_request(attempt statewall.attempt, seen jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.draft_request(attempt statewall.attempt, seen jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.draft_request(attempt statewall.attempt, seen jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION drift(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.drift() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.drift() TO statewall_dump_reader;


--
-- Name: FUNCTION drop_object(machine text, kind text, name text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.drop_object(machine text, kind text, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.drop_object(machine text, kind text, name text) TO statewall_dump_reader;


--
-- Name: FUNCTION drop_retired(patience interval); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.drop_retired(patience interval) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.drop_retired(patience interval) TO statewall_dump_reader;


--
-- Name: FUNCTION edit_function(machine text, name text, diff text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.edit_function(machine text, name text, diff text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.edit_function(machine text, name text, diff text) TO statewall_dump_reader;


--
-- Name: FUNCTION edit_version(machine text, was text, version text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.edit_version(machine text, was text, version text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.edit_version(machine text, was text, version text) TO statewall_dump_reader;


--
-- Name: FUNCTION emit(entry statewall.history, topics jsonb, data jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.emit(entry statewall.history, topics jsonb, data jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.emit(entry statewall.history, topics jsonb, data jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION end_lives(definition jsonb, of_all boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.end_lives(definition jsonb, of_all boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.end_lives(definition jsonb, of_all boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION end_scan_turn(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.end_scan_turn(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.end_scan_turn(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION ends_move(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.ends_move(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.ends_move(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION entered_at(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.entered_at(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.entered_at(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION entity_history(machine text, id text, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.entity_history(machine text, id text, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.entity_history(machine text, id text, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION entries_since(machine text, entity_id text, seq bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.entries_since(machine text, entity_id text, seq bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.entries_since(machine text, entity_id text, seq bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION entries_written(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.entries_written() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.entries_written() TO statewall_dump_reader;


--
-- Name: FUNCTION entry_of(definition jsonb, kind text, entity_id text, from_state text, to_state text, event text, via text, actor jsonb, input jsonb, context jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.entry_of(definition jsonb, kind text, entity_id text, from_state text, to_state text, event text, via text, actor jsonb, input jsonb, context jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.entry_of(definition jsonb, kind text, entity_id text, from_state text, to_state text, event text, via text, actor jsonb, input jsonb, context jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION envelope(message statewall.outbox); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.envelope(message statewall.outbox) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.envelope(message statewall.outbox) TO statewall_dump_reader;


--
-- Name: FUNCTION exits(definition jsonb, attempt statewall.attempt, "row" anyelement, closed jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.exits(definition jsonb, attempt statewall.attempt, "row" anyelement, closed jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.exits(definition jsonb, attempt statewall.attempt, "row" anyelement, closed jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION expire_approvals(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.expire_approvals() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.expire_approvals() TO statewall_dump_reader;


--
-- Name: FUNCTION explain_error(definition jsonb, attempt statewall.attempt, code text, message text, detail text, schema text, rule text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.explain_error(definition jsonb, attempt statewall.attempt, code text, message text, detail text, schema text, rule text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.explain_error(definition jsonb, attempt statewall.attempt, code text, message text, detail text, schema text, rule text) TO statewall_dump_reader;


--
-- Name: FUNCTION exposed(definition jsonb, "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.exposed(definition jsonb, "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.exposed(definition jsonb, "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION find_entity(machine text, given text, scope jsonb, locked boolean, OUT id text, OUT state text, OUT version text, OUT "row" jsonb, OUT shown jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.find_entity(machine text, given text, scope jsonb, locked boolean, OUT id text, OUT state text, OUT version text, OUT "row" jsonb, OUT shown jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.find_entity(machine text, given text, scope jsonb, locked boolean, OUT id text, OUT state text, OUT version text, OUT "row" jsonb, OUT shown jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION find_rows(definition jsonb, names text[], stored text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.find_rows(definition jsonb, names text[], stored text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.find_rows(definition jsonb, names text[], stored text) TO statewall_dump_reader;


--
-- Name: FUNCTION fingerprint(kind text, name text, relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.fingerprint(kind text, name text, relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.fingerprint(kind text, name text, relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION finish_upgrade(before jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.finish_upgrade(before jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.finish_upgrade(before jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION fireable_events(code jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.fireable_events(code jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.fireable_events(code jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION fits_one_update(definition jsonb, attempt statewall.attempt, relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.fits_one_update(definition jsonb, attempt statewall.attempt, relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.fits_one_update(definition jsonb, attempt statewall.attempt, relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION fold_tallies(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.fold_tallies() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.fold_tallies() TO statewall_dump_reader;


--
-- Name: FUNCTION follow_entry(definition jsonb, entry statewall.history, topics jsonb, "row" anyelement, drawn bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.follow_entry(definition jsonb, entry statewall.history, topics jsonb, "row" anyelement, drawn bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.follow_entry(definition jsonb, entry statewall.history, topics jsonb, "row" anyelement, drawn bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION follow_new_table(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.follow_new_table(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.follow_new_table(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION follow_timers(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.follow_timers(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.follow_timers(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION force_row_security(relation regclass, forced boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.force_row_security(relation regclass, forced boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.force_row_security(relation regclass, forced boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION forget(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.forget(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.forget(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION free_rows(machine text, key text, locked statewall.batch_row[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.free_rows(machine text, key text, locked statewall.batch_row[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.free_rows(machine text, key text, locked statewall.batch_row[]) TO statewall_dump_reader;


--
-- Name: FUNCTION function_fingerprint(routine oid); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.function_fingerprint(routine oid) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.function_fingerprint(routine oid) TO statewall_dump_reader;


--
-- Name: FUNCTION grant_access(roles text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.grant_access(roles text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.grant_access(roles text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION grant_for(machine text, id text, wrapped text, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.grant_for(machine text, id text, wrapped text, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.grant_for(machine text, id text, wrapped text, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION guarded_tables(relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.guarded_tables(relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.guarded_tables(relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION has(list jsonb, item text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.has(list jsonb, item text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.has(list jsonb, item text) TO statewall_dump_reader;


--
-- Name: FUNCTION has_column(relation regclass, name text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.has_column(relation regclass, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.has_column(relation regclass, name text) TO statewall_dump_reader;


--
-- Name: FUNCTION has_privilege(task text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.has_privilege(task text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.has_privilege(task text) TO statewall_dump_reader;


--
-- Name: FUNCTION has_type(value jsonb, type text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.has_type(value jsonb, type text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.has_type(value jsonb, type text) TO statewall_dump_reader;


--
-- Name: FUNCTION headline(attempt statewall.attempt, reason text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.headline(attempt statewall.attempt, reason text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.headline(attempt statewall.attempt, reason text) TO statewall_dump_reader;


--
-- Name: TABLE machines; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.machines TO statewall_dump_reader;


--
-- Name: FUNCTION hold_machine(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.hold_machine(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.hold_machine(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION hold_scan_turn(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.hold_scan_turn(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.hold_scan_turn(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION home(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.home() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.home() TO statewall_dump_reader;


--
-- Name: FUNCTION horizon(before timestamp with time zone, reach integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.horizon(before timestamp with time zone, reach integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.horizon(before timestamp with time zone, reach integer) TO statewall_dump_reader;


--
-- Name: FUNCTION id_as_stored(machine text, id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.id_as_stored(machine text, id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.id_as_stored(machine text, id text) TO statewall_dump_reader;


--
-- Name: FUNCTION in_order(named jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.in_order(named jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.in_order(named jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION in_scope("row" anyelement, scope jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.in_scope("row" anyelement, scope jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.in_scope("row" anyelement, scope jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION in_write_order(entry statewall.history); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.in_write_order(entry statewall.history) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.in_write_order(entry statewall.history) TO statewall_dump_reader;


--
-- Name: FUNCTION insert_row(definition jsonb, "values" jsonb, INOUT "row" anyelement, overriding boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.insert_row(definition jsonb, "values" jsonb, INOUT "row" anyelement, overriding boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.insert_row(definition jsonb, "values" jsonb, INOUT "row" anyelement, overriding boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION inspect_entity(definition jsonb, id text, options jsonb, OUT result jsonb, INOUT "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.inspect_entity(definition jsonb, id text, options jsonb, OUT result jsonb, INOUT "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.inspect_entity(definition jsonb, id text, options jsonb, OUT result jsonb, INOUT "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION install(machine text, kind text, name text, statement text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.install(machine text, kind text, name text, statement text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.install(machine text, kind text, name text, statement text) TO statewall_dump_reader;


--
-- Name: FUNCTION installed_definition(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.installed_definition(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.installed_definition(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION intent_of(definition jsonb, attempt statewall.attempt, branch integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.intent_of(definition jsonb, attempt statewall.attempt, branch integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.intent_of(definition jsonb, attempt statewall.attempt, branch integer) TO statewall_dump_reader;


--
-- Name: FUNCTION is_claimed(machine text, entity_id text, after text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_claimed(machine text, entity_id text, after text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_claimed(machine text, entity_id text, after text) TO statewall_dump_reader;


--
-- Name: FUNCTION is_common_call(rules jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_common_call(rules jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_common_call(rules jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION is_excused(entry statewall.history); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_excused(entry statewall.history) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_excused(entry statewall.history) TO statewall_dump_reader;


--
-- Name: FUNCTION is_guarded(machine text, relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_guarded(machine text, relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_guarded(machine text, relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION is_in_order(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_in_order() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_in_order() TO statewall_dump_reader;


--
-- Name: FUNCTION is_known(entity statewall.entity); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_known(entity statewall.entity) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_known(entity statewall.entity) TO statewall_dump_reader;


--
-- Name: FUNCTION is_partitioned(relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_partitioned(relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_partitioned(relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION is_privileged(intent statewall.intent); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_privileged(intent statewall.intent) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_privileged(intent statewall.intent) TO statewall_dump_reader;


--
-- Name: FUNCTION is_unused(relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.is_unused(relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.is_unused(relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION join_request(id uuid, key text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.join_request(id uuid, key text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.join_request(id uuid, key text) TO statewall_dump_reader;


--
-- Name: FUNCTION judge_direct_write(definition jsonb, from_state text, to_state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.judge_direct_write(definition jsonb, from_state text, to_state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.judge_direct_write(definition jsonb, from_state text, to_state text) TO statewall_dump_reader;


--
-- Name: FUNCTION judge_past_write(definition jsonb, kind text, from_state text, to_state text, event text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.judge_past_write(definition jsonb, kind text, from_state text, to_state text, event text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.judge_past_write(definition jsonb, kind text, from_state text, to_state text, event text) TO statewall_dump_reader;


--
-- Name: FUNCTION keep_refusal_sequence(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.keep_refusal_sequence() FROM PUBLIC;


--
-- Name: FUNCTION keep_rejection(copy jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.keep_rejection(copy jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.keep_rejection(copy jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION kept_input(redact jsonb, input jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.kept_input(redact jsonb, input jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.kept_input(redact jsonb, input jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION key_values_sql(definition jsonb, id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.key_values_sql(definition jsonb, id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.key_values_sql(definition jsonb, id text) TO statewall_dump_reader;


--
-- Name: FUNCTION last_deletion(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.last_deletion(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.last_deletion(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION last_entry(machine text, entity_id text, since bigint, before bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.last_entry(machine text, entity_id text, since bigint, before bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.last_entry(machine text, entity_id text, since bigint, before bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION latest_entries(machine text, entity_id text, seq bigint, most integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.latest_entries(machine text, entity_id text, seq bigint, most integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.latest_entries(machine text, entity_id text, seq bigint, most integer) TO statewall_dump_reader;


--
-- Name: FUNCTION latest_migration(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.latest_migration() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.latest_migration() TO statewall_dump_reader;


--
-- Name: FUNCTION leads_to(definition jsonb, state text, targets text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.leads_to(definition jsonb, state text, targets text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.leads_to(definition jsonb, state text, targets text[]) TO statewall_dump_reader;


--
-- Name: TABLE leases; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.leases TO statewall_dump_reader;


--
-- Name: FUNCTION lease_of(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.lease_of(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.lease_of(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION limit_lock_waits(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.limit_lock_waits() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.limit_lock_waits() TO statewall_dump_reader;


--
-- Name: FUNCTION list_approvals(filter jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.list_approvals(filter jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.list_approvals(filter jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION list_quarantined(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.list_quarantined(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.list_quarantined(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: TABLE receipts; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.receipts TO statewall_dump_reader;


--
-- Name: FUNCTION list_receipts(filter jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.list_receipts(filter jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.list_receipts(filter jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION lock_entities(installed statewall.machines, ids jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.lock_entities(installed statewall.machines, ids jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.lock_entities(installed statewall.machines, ids jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION lock_key(machine text, key text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.lock_key(machine text, key text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.lock_key(machine text, key text) TO statewall_dump_reader;


--
-- Name: FUNCTION lock_tables(VARIADIC names text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.lock_tables(VARIADIC names text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.lock_tables(VARIADIC names text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION log_receipt(machine text, entity_id text, options jsonb, met jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.log_receipt(machine text, entity_id text, options jsonb, met jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.log_receipt(machine text, entity_id text, options jsonb, met jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION log_rejection(machine text, entity_id text, intent statewall.intent, rejection jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.log_rejection(machine text, entity_id text, intent statewall.intent, rejection jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.log_rejection(machine text, entity_id text, intent statewall.intent, rejection jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION lost_entities(definition jsonb, same text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.lost_entities(definition jsonb, same text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.lost_entities(definition jsonb, same text) TO statewall_dump_reader;


--
-- Name: FUNCTION misfit(relation regclass, "column" text, value jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.misfit(relation regclass, "column" text, value jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.misfit(relation regclass, "column" text, value jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION missing_rows(installed statewall.machines, selection text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.missing_rows(installed statewall.machines, selection text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.missing_rows(installed statewall.machines, selection text) TO statewall_dump_reader;


--
-- Name: FUNCTION move_rows(earlier jsonb, definition jsonb, moved jsonb, strays statewall.state_move[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.move_rows(earlier jsonb, definition jsonb, moved jsonb, strays statewall.state_move[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.move_rows(earlier jsonb, definition jsonb, moved jsonb, strays statewall.state_move[]) TO statewall_dump_reader;


--
-- Name: FUNCTION move_stored_results(machine text, state_column text, moves statewall.state_move[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.move_stored_results(machine text, state_column text, moves statewall.state_move[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.move_stored_results(machine text, state_column text, moves statewall.state_move[]) TO statewall_dump_reader;


--
-- Name: FUNCTION moved_value_sql(state_column text, moves statewall.state_move[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.moved_value_sql(state_column text, moves statewall.state_move[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.moved_value_sql(state_column text, moves statewall.state_move[]) TO statewall_dump_reader;


--
-- Name: FUNCTION moves_in_use(definition jsonb, moves statewall.state_move[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.moves_in_use(definition jsonb, moves statewall.state_move[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.moves_in_use(definition jsonb, moves statewall.state_move[]) TO statewall_dump_reader;


--
-- Name: FUNCTION name_now(names_now jsonb, state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.name_now(names_now jsonb, state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.name_now(names_now jsonb, state text) TO statewall_dump_reader;


--
-- Name: FUNCTION new_attempt(machine text, id text, event text, options jsonb, earlier_lock_timeout text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.new_attempt(machine text, id text, event text, options jsonb, earlier_lock_timeout text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.new_attempt(machine text, id text, event text, options jsonb, earlier_lock_timeout text) TO statewall_dump_reader;


--
-- Name: FUNCTION new_entry(definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.new_entry(definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.new_entry(definition jsonb, kind text, entity_id text, from_state text, to_state text, intent statewall.intent) TO statewall_dump_reader;


--
-- Name: FUNCTION new_intent(via text, actor jsonb, context jsonb, input jsonb, event text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.new_intent(via text, actor jsonb, context jsonb, input jsonb, event text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.new_intent(via text, actor jsonb, context jsonb, input jsonb, event text) TO statewall_dump_reader;


--
-- Name: FUNCTION next_try(failures integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.next_try(failures integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.next_try(failures integer) TO statewall_dump_reader;


--
-- Name: FUNCTION no_branch(definition jsonb, event text, state text, failed text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.no_branch(definition jsonb, event text, state text, failed text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.no_branch(definition jsonb, event text, state text, failed text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION object_drift(object statewall.objects); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.object_drift(object statewall.objects) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.object_drift(object statewall.objects) TO statewall_dump_reader;


--
-- Name: FUNCTION observed_rows(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.observed_rows(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.observed_rows(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION observed_writes(machine text, since timestamp with time zone); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.observed_writes(machine text, since timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.observed_writes(machine text, since timestamp with time zone) TO statewall_dump_reader;


--
-- Name: FUNCTION open_attempt(machine text, id text, event text, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.open_attempt(machine text, id text, event text, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.open_attempt(machine text, id text, event text, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION open_common_call(definition jsonb, id text, event text, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.open_common_call(definition jsonb, id text, event text, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.open_common_call(definition jsonb, id text, event text, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION open_decision(id uuid, machines jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.open_decision(id uuid, machines jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.open_decision(id uuid, machines jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION open_machines(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.open_machines() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.open_machines() TO statewall_dump_reader;


--
-- Name: FUNCTION page_counts(relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.page_counts(relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.page_counts(relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION passes_checks(rules jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.passes_checks(rules jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.passes_checks(rules jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION past_definitions(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.past_definitions(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.past_definitions(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION pending_messages(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.pending_messages(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.pending_messages(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION postpone_timer(claimed jsonb, error text, rolled_back boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.postpone_timer(claimed jsonb, error text, rolled_back boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.postpone_timer(claimed jsonb, error text, rolled_back boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION prepare_machine(definition jsonb, moved jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.prepare_machine(definition jsonb, moved jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.prepare_machine(definition jsonb, moved jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION principals(actor jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.principals(actor jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.principals(actor jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION privileged_import(shape anyelement, machine text, rows jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.privileged_import(shape anyelement, machine text, rows jsonb, options jsonb) FROM PUBLIC;


--
-- Name: FUNCTION privileged_quarantine(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.privileged_quarantine(machine text, request jsonb) FROM PUBLIC;


--
-- Name: FUNCTION privileged_record_scan(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.privileged_record_scan(machine text, request jsonb) FROM PUBLIC;


--
-- Name: FUNCTION privileged_repair(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.privileged_repair(machine text, request jsonb) FROM PUBLIC;


--
-- Name: FUNCTION prune(kind text, age interval, batch_size integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.prune(kind text, age interval, batch_size integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.prune(kind text, age interval, batch_size integer) TO statewall_dump_reader;


--
-- Name: FUNCTION read_as(sample anyelement, value jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.read_as(sample anyelement, value jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.read_as(sample anyelement, value jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION read_as_or_null(sample anyelement, value jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.read_as_or_null(sample anyelement, value jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.read_as_or_null(sample anyelement, value jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION read_value(definition jsonb, stored text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.read_value(definition jsonb, stored text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.read_value(definition jsonb, stored text) TO statewall_dump_reader;


--
-- Name: FUNCTION recall(machine text, subject text, key text, request text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.recall(machine text, subject text, key text, request text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.recall(machine text, subject text, key text, request text) TO statewall_dump_reader;


--
-- Name: FUNCTION record(definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record(definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record(definition jsonb, entry statewall.history, verdict jsonb, topics jsonb, "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION record_decision(id uuid, decision text, reviewer jsonb, reason text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_decision(id uuid, decision text, reviewer jsonb, reason text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_decision(id uuid, decision text, reviewer jsonb, reason text) TO statewall_dump_reader;


--
-- Name: FUNCTION record_delete(definition jsonb, id text, state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_delete(definition jsonb, id text, state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_delete(definition jsonb, id text, state text) TO statewall_dump_reader;


--
-- Name: FUNCTION record_insert(definition jsonb, id text, state text, "row" anyelement, version text, twin boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_insert(definition jsonb, id text, state text, "row" anyelement, version text, twin boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_insert(definition jsonb, id text, state text, "row" anyelement, version text, twin boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION record_key_change(definition jsonb, id text, state text, new_id text, new_state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_key_change(definition jsonb, id text, state text, new_id text, new_state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_key_change(definition jsonb, id text, state text, new_id text, new_state text) TO statewall_dump_reader;


--
-- Name: FUNCTION record_move(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_move(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_move(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text) TO statewall_dump_reader;


--
-- Name: FUNCTION record_quarantine(machine text, kind text, entity statewall.entity, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_quarantine(machine text, kind text, entity statewall.entity, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_quarantine(machine text, kind text, entity statewall.entity, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION record_repair(machine text, entity statewall.entity, target text, intent statewall.intent); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_repair(machine text, entity statewall.entity, target text, intent statewall.intent) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_repair(machine text, entity statewall.entity, target text, intent statewall.intent) TO statewall_dump_reader;


--
-- Name: FUNCTION record_state_move(earlier jsonb, definition jsonb, source text, move statewall.state_move); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_state_move(earlier jsonb, definition jsonb, source text, move statewall.state_move) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_state_move(earlier jsonb, definition jsonb, source text, move statewall.state_move) TO statewall_dump_reader;


--
-- Name: FUNCTION record_truncate(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_truncate() FROM PUBLIC;


--
-- Name: FUNCTION record_update(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text, state_written boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.record_update(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text, state_written boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.record_update(definition jsonb, id text, from_state text, to_state text, before anycompatible, after anyelement, version text, state_written boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_check(sw_row public.refunds, sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_check(sw_row public.refunds, sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_check(sw_row public.refunds, sw_state text, sw_event text, sw_actor jsonb, sw_input jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_create("values" jsonb, options jsonb, OUT result jsonb, OUT "row" public.refunds); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_create("values" jsonb, options jsonb, OUT result jsonb, OUT "row" public.refunds) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_create("values" jsonb, options jsonb, OUT result jsonb, OUT "row" public.refunds) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_find(given text, scope jsonb, locked boolean, OUT id text, OUT state text, OUT version text, OUT "row" public.refunds); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_find(given text, scope jsonb, locked boolean, OUT id text, OUT state text, OUT version text, OUT "row" public.refunds) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_find(given text, scope jsonb, locked boolean, OUT id text, OUT state text, OUT version text, OUT "row" public.refunds) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_general(id text, event text, options jsonb, OUT result jsonb, OUT "row" public.refunds); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_general(id text, event text, options jsonb, OUT result jsonb, OUT "row" public.refunds) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_general(id text, event text, options jsonb, OUT result jsonb, OUT "row" public.refunds) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_id(given text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_id(given text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_id(given text) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_inspect(id text, options jsonb, OUT result jsonb, OUT "row" public.refunds); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_inspect(id text, options jsonb, OUT result jsonb, OUT "row" public.refunds) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_inspect(id text, options jsonb, OUT result jsonb, OUT "row" public.refunds) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_record(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_record() FROM PUBLIC;


--
-- Name: FUNCTION refund_rules(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_rules() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_rules() TO statewall_dump_reader;


--
-- Name: FUNCTION refund_transition(id text, event text, options jsonb, OUT result jsonb, OUT "row" public.refunds); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_transition(id text, event text, options jsonb, OUT result jsonb, OUT "row" public.refunds) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_transition(id text, event text, options jsonb, OUT result jsonb, OUT "row" public.refunds) TO statewall_dump_reader;


--
-- Name: FUNCTION refund_transition_many(ids jsonb, event text, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refund_transition_many(ids jsonb, event text, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refund_transition_many(ids jsonb, event text, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION refusal_sequence(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refusal_sequence(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refusal_sequence(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION refuse(definition jsonb, entry statewall.history, verdict jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refuse(definition jsonb, entry statewall.history, verdict jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refuse(definition jsonb, entry statewall.history, verdict jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION refuse_stranded_rows(definition jsonb, source text, moves statewall.state_move[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.refuse_stranded_rows(definition jsonb, source text, moves statewall.state_move[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.refuse_stranded_rows(definition jsonb, source text, moves statewall.state_move[]) TO statewall_dump_reader;


--
-- Name: FUNCTION register_machine(definition jsonb, moved jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.register_machine(definition jsonb, moved jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.register_machine(definition jsonb, moved jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION reinstall(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.reinstall() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.reinstall() TO statewall_dump_reader;


--
-- Name: FUNCTION remember(machine text, subject text, entity_id text, key text, request text, result jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.remember(machine text, subject text, entity_id text, key text, request text, result jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.remember(machine text, subject text, entity_id text, key text, request text, result jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION remember_shared(before jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.remember_shared(before jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.remember_shared(before jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION remember_unchanged(machine text, entity_id text, key text, request text, result jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.remember_unchanged(machine text, entity_id text, key text, request text, result jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.remember_unchanged(machine text, entity_id text, key text, request text, result jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION remove_machine(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.remove_machine(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.remove_machine(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION repair_entity(definition jsonb, entity statewall.entity, fixes text[], request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.repair_entity(definition jsonb, entity statewall.entity, fixes text[], request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.repair_entity(definition jsonb, entity statewall.entity, fixes text[], request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION replace_function(machine text, name text, statement text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.replace_function(machine text, name text, statement text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.replace_function(machine text, name text, statement text) TO statewall_dump_reader;


--
-- Name: FUNCTION replay_page(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.replay_page(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.replay_page(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION request_digest(attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.request_digest(attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.request_digest(attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION require_author(request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.require_author(request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.require_author(request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION require_current_rows(relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.require_current_rows(relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.require_current_rows(relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION require_every_row(relation regclass, task text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.require_every_row(relation regclass, task text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.require_every_row(relation regclass, task text) TO statewall_dump_reader;


--
-- Name: FUNCTION require_known_options(options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.require_known_options(options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.require_known_options(options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION require_privilege(task text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.require_privilege(task text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.require_privilege(task text) TO statewall_dump_reader;


--
-- Name: FUNCTION require_recorded(updated boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.require_recorded(updated boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.require_recorded(updated boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION reset_timers(definition jsonb, entry statewall.history); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.reset_timers(definition jsonb, entry statewall.history) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.reset_timers(definition jsonb, entry statewall.history) TO statewall_dump_reader;


--
-- Name: FUNCTION restore_lock_timeout(attempt statewall.attempt); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.restore_lock_timeout(attempt statewall.attempt) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.restore_lock_timeout(attempt statewall.attempt) TO statewall_dump_reader;


--
-- Name: FUNCTION restore_registry(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.restore_registry() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.restore_registry() TO statewall_dump_reader;


--
-- Name: FUNCTION retime_state(definition jsonb, state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.retime_state(definition jsonb, state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.retime_state(definition jsonb, state text) TO statewall_dump_reader;


--
-- Name: FUNCTION rewrite_values(definition jsonb, new_value text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.rewrite_values(definition jsonb, new_value text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.rewrite_values(definition jsonb, new_value text) TO statewall_dump_reader;


--
-- Name: FUNCTION route_of_call(routes jsonb, call jsonb, id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.route_of_call(routes jsonb, call jsonb, id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.route_of_call(routes jsonb, call jsonb, id text) TO statewall_dump_reader;


--
-- Name: FUNCTION route_of_write(definition jsonb, routes jsonb, from_state text, to_state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.route_of_write(definition jsonb, routes jsonb, from_state text, to_state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.route_of_write(definition jsonb, routes jsonb, from_state text, to_state text) TO statewall_dump_reader;


--
-- Name: FUNCTION row_apart_from(machine text, id text, written jsonb, locked boolean, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.row_apart_from(machine text, id text, written jsonb, locked boolean, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.row_apart_from(machine text, id text, written jsonb, locked boolean, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION row_digest("row" anyelement, ignored text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.row_digest("row" anyelement, ignored text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.row_digest("row" anyelement, ignored text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION row_json("row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.row_json("row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.row_json("row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION row_version(writer xid, place tid, relation oid); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.row_version(writer xid, place tid, relation oid) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.row_version(writer xid, place tid, relation oid) TO statewall_dump_reader;


--
-- Name: FUNCTION row_violations(installed statewall.machines, selection text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.row_violations(installed statewall.machines, selection text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.row_violations(installed statewall.machines, selection text) TO statewall_dump_reader;


--
-- Name: FUNCTION rules_passed(definition jsonb, attempt statewall.attempt, verdict jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.rules_passed(definition jsonb, attempt statewall.attempt, verdict jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.rules_passed(definition jsonb, attempt statewall.attempt, verdict jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION rules_to_validate(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.rules_to_validate() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.rules_to_validate() TO statewall_dump_reader;


--
-- Name: FUNCTION runtime(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.runtime() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.runtime() TO statewall_dump_reader;


--
-- Name: FUNCTION safe_wait(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.safe_wait() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.safe_wait() TO statewall_dump_reader;


--
-- Name: FUNCTION scan_batch(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.scan_batch(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.scan_batch(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION scan_history(installed statewall.machines, after text, size integer, OUT last text, OUT violations jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.scan_history(installed statewall.machines, after text, size integer, OUT last text, OUT violations jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.scan_history(installed statewall.machines, after text, size integer, OUT last text, OUT violations jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION scan_rows(installed statewall.machines, after text, size integer, OUT last text, OUT rows bigint, OUT violations jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.scan_rows(installed statewall.machines, after text, size integer, OUT last text, OUT rows bigint, OUT violations jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.scan_rows(installed statewall.machines, after text, size integer, OUT last text, OUT rows bigint, OUT violations jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION second_of_entry(before timestamp with time zone, skipped integer); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.second_of_entry(before timestamp with time zone, skipped integer) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.second_of_entry(before timestamp with time zone, skipped integer) TO statewall_dump_reader;


--
-- Name: FUNCTION sees_every_row(relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.sees_every_row(relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.sees_every_row(relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION settle_alert(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.settle_alert(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.settle_alert(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION settle_messages(outcomes jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.settle_messages(outcomes jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.settle_messages(outcomes jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION shared_catalog(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.shared_catalog() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.shared_catalog() TO statewall_dump_reader;


--
-- Name: FUNCTION show_approval(request statewall.approvals, version text, current jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.show_approval(request statewall.approvals, version text, current jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.show_approval(request statewall.approvals, version text, current jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION show_entry(entry statewall.history); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.show_entry(entry statewall.history) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.show_entry(entry statewall.history) TO statewall_dump_reader;


--
-- Name: FUNCTION show_findings(findings statewall.row_finding[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.show_findings(findings statewall.row_finding[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.show_findings(findings statewall.row_finding[]) TO statewall_dump_reader;


--
-- Name: FUNCTION show_state(state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.show_state(state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.show_state(state text) TO statewall_dump_reader;


--
-- Name: FUNCTION sign(entry text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.sign(entry text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.sign(entry text) TO statewall_dump_reader;


--
-- Name: FUNCTION signals(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.signals() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.signals() TO statewall_dump_reader;


--
-- Name: FUNCTION sources(definition jsonb, branches jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.sources(definition jsonb, branches jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.sources(definition jsonb, branches jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION standing_request(attempt statewall.attempt, drafted boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.standing_request(attempt statewall.attempt, drafted boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.standing_request(attempt statewall.attempt, drafted boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION start_baseline(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.start_baseline(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.start_baseline(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION state_entries(machine text, since bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.state_entries(machine text, since bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.state_entries(machine text, since bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION state_moves(earlier jsonb, definition jsonb, moved jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.state_moves(earlier jsonb, definition jsonb, moved jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.state_moves(earlier jsonb, definition jsonb, moved jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION states_digest(definition jsonb, state_sql text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.states_digest(definition jsonb, state_sql text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.states_digest(definition jsonb, state_sql text) TO statewall_dump_reader;


--
-- Name: FUNCTION statuses(definition jsonb, attempt statewall.attempt, "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.statuses(definition jsonb, attempt statewall.attempt, "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.statuses(definition jsonb, attempt statewall.attempt, "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION store_lease(seen statewall.leases, new_owner text, milliseconds bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.store_lease(seen statewall.leases, new_owner text, milliseconds bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.store_lease(seen statewall.leases, new_owner text, milliseconds bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION stored_result(from_state text, to_state text, version text, "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.stored_result(from_state text, to_state text, version text, "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.stored_result(from_state text, to_state text, version text, "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION stored_row(INOUT present anyelement, stored jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.stored_row(INOUT present anyelement, stored jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.stored_row(INOUT present anyelement, stored jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION stray_moves(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.stray_moves(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.stray_moves(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION success(changed boolean, from_state text, to_state text, version text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.success(changed boolean, from_state text, to_state text, version text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.success(changed boolean, from_state text, to_state text, version text) TO statewall_dump_reader;


--
-- Name: FUNCTION suspect_inputs(definition jsonb, attempt statewall.attempt, code text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.suspect_inputs(definition jsonb, attempt statewall.attempt, code text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.suspect_inputs(definition jsonb, attempt statewall.attempt, code text) TO statewall_dump_reader;


--
-- Name: FUNCTION table_of(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.table_of(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.table_of(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION take_timer(machine text, entity_id text, events jsonb, until timestamp with time zone); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.take_timer(machine text, entity_id text, events jsonb, until timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.take_timer(machine text, entity_id text, events jsonb, until timestamp with time zone) TO statewall_dump_reader;


--
-- Name: FUNCTION tally(machine text, counter text, seq bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.tally(machine text, counter text, seq bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.tally(machine text, counter text, seq bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION text_array(list jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.text_array(list jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.text_array(list jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION tool_standing(machine text, id text, events jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.tool_standing(machine text, id text, events jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.tool_standing(machine text, id text, events jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION touch_lease(machine text, entity_id text, keep boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.touch_lease(machine text, entity_id text, keep boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.touch_lease(machine text, entity_id text, keep boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION trace(machine text, entity_id text, since bigint, graphs jsonb, baselined boolean); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.trace(machine text, entity_id text, since bigint, graphs jsonb, baselined boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.trace(machine text, entity_id text, since bigint, graphs jsonb, baselined boolean) TO statewall_dump_reader;


--
-- Name: FUNCTION transition_pending(definition jsonb, entity text, event text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.transition_pending(definition jsonb, entity text, event text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.transition_pending(definition jsonb, entity text, event text) TO statewall_dump_reader;


--
-- Name: FUNCTION try_lock_entity(definition jsonb, id text, OUT outcome text, OUT state text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.try_lock_entity(definition jsonb, id text, OUT outcome text, OUT state text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.try_lock_entity(definition jsonb, id text, OUT outcome text, OUT state text) TO statewall_dump_reader;


--
-- Name: FUNCTION twin_rows(source text, columns jsonb, condition text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.twin_rows(source text, columns jsonb, condition text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.twin_rows(source text, columns jsonb, condition text) TO statewall_dump_reader;


--
-- Name: FUNCTION undo_migration(name text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.undo_migration(name text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.undo_migration(name text) TO statewall_dump_reader;


--
-- Name: FUNCTION unfit_tables(); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.unfit_tables() FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.unfit_tables() TO statewall_dump_reader;


--
-- Name: FUNCTION uninstall(machine text, kind text, name text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.uninstall(machine text, kind text, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.uninstall(machine text, kind text, name text) TO statewall_dump_reader;


--
-- Name: FUNCTION unique_violations(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.unique_violations(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.unique_violations(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION use_up(intent statewall.intent); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.use_up(intent statewall.intent) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.use_up(intent statewall.intent) TO statewall_dump_reader;


--
-- Name: FUNCTION validate_rule(machine text, name text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.validate_rule(machine text, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.validate_rule(machine text, name text) TO statewall_dump_reader;


--
-- Name: FUNCTION verdict(code text, retryable boolean, reason text, failed text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verdict(code text, retryable boolean, reason text, failed text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verdict(code text, retryable boolean, reason text, failed text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION verify_columns(definition jsonb, relation regclass); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verify_columns(definition jsonb, relation regclass) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verify_columns(definition jsonb, relation regclass) TO statewall_dump_reader;


--
-- Name: FUNCTION verify_expressions(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verify_expressions(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verify_expressions(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION verify_machine(definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verify_machine(definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verify_machine(definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION verify_same_entities(earlier jsonb, definition jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verify_same_entities(earlier jsonb, definition jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verify_same_entities(earlier jsonb, definition jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION verify_statement(rule text, statement text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verify_statement(rule text, statement text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verify_statement(rule text, statement text) TO statewall_dump_reader;


--
-- Name: FUNCTION verify_values(definition jsonb, type text, base regtype); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.verify_values(definition jsonb, type text, base regtype) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.verify_values(definition jsonb, type text, base regtype) TO statewall_dump_reader;


--
-- Name: TABLE definitions; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.definitions TO statewall_dump_reader;


--
-- Name: FUNCTION versions_of(machine text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.versions_of(machine text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.versions_of(machine text) TO statewall_dump_reader;


--
-- Name: FUNCTION via_of(options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.via_of(options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.via_of(options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_activity(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_activity(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_activity(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_counts(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_counts(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_counts(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_entity(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_entity(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_entity(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_findings(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_findings(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_findings(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_outlook(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_outlook(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_outlook(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_quarantine(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_quarantine(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_quarantine(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_timeline(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_timeline(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_timeline(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION view_traffic(machine text, request jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.view_traffic(machine text, request jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.view_traffic(machine text, request jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION violations_of(installed statewall.machines, ids text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.violations_of(installed statewall.machines, ids text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.violations_of(installed statewall.machines, ids text[]) TO statewall_dump_reader;


--
-- Name: FUNCTION visibility_query(machine text, entity_id text, seq bigint); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.visibility_query(machine text, entity_id text, seq bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.visibility_query(machine text, entity_id text, seq bigint) TO statewall_dump_reader;


--
-- Name: FUNCTION wake_entity(machine text, entity_id text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.wake_entity(machine text, entity_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.wake_entity(machine text, entity_id text) TO statewall_dump_reader;


--
-- Name: FUNCTION with_fallbacks(fields jsonb, options jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.with_fallbacks(fields jsonb, options jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.with_fallbacks(fields jsonb, options jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION with_verdict(entry statewall.history, verdict jsonb); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.with_verdict(entry statewall.history, verdict jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.with_verdict(entry statewall.history, verdict jsonb) TO statewall_dump_reader;


--
-- Name: FUNCTION withdraw(earlier text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.withdraw(earlier text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.withdraw(earlier text) TO statewall_dump_reader;


--
-- Name: FUNCTION without_values(code text, message text, rule text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.without_values(code text, message text, rule text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.without_values(code text, message text, rule text) TO statewall_dump_reader;


--
-- Name: FUNCTION write_baseline(definition jsonb, baseline statewall.baselines, entities text); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.write_baseline(definition jsonb, baseline statewall.baselines, entities text) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.write_baseline(definition jsonb, baseline statewall.baselines, entities text) TO statewall_dump_reader;


--
-- Name: FUNCTION write_before(machine text, entity_id text, seq bigint, before timestamp with time zone); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.write_before(machine text, entity_id text, seq bigint, before timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.write_before(machine text, entity_id text, seq bigint, before timestamp with time zone) TO statewall_dump_reader;


--
-- Name: TABLE findings; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.findings TO statewall_dump_reader;


--
-- Name: FUNCTION write_behind(installed statewall.machines, finding statewall.findings); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.write_behind(installed statewall.machines, finding statewall.findings) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.write_behind(installed statewall.machines, finding statewall.findings) TO statewall_dump_reader;


--
-- Name: FUNCTION write_receipt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.write_receipt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.write_receipt(definition jsonb, attempt statewall.attempt, verdict jsonb, "row" anyelement) TO statewall_dump_reader;


--
-- Name: FUNCTION writes_to(relation oid); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.writes_to(relation oid) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.writes_to(relation oid) TO statewall_dump_reader;


--
-- Name: FUNCTION wrong_state(event text, state text, sources text[]); Type: ACL; Schema: statewall; Owner: -
--

REVOKE ALL ON FUNCTION statewall.wrong_state(event text, state text, sources text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION statewall.wrong_state(event text, state text, sources text[]) TO statewall_dump_reader;


--
-- Name: TABLE event_versions; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.event_versions TO statewall_dump_reader;


--
-- Name: TABLE idempotency_keys; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.idempotency_keys TO statewall_dump_reader;


--
-- Name: TABLE migrations; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.migrations TO statewall_dump_reader;


--
-- Name: TABLE quarantine; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.quarantine TO statewall_dump_reader;


--
-- Name: TABLE upgrades; Type: ACL; Schema: statewall; Owner: -
--

GRANT SELECT ON TABLE statewall.upgrades TO statewall_dump_reader;


--
-- PostgreSQL database dump complete
--

\unrestrict mLSepBo0Eo94729IssCDtxgcBTHk2iBgM2SfcBPluq21BJy7r4PRnqYsvMRDQIW

