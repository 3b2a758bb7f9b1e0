-- The checks that every machine's functions share. Each returns a verdict, or NULL to go on.

-- One call. `state` and `version` are those of the locked row, and `version` is NULL until it is found.
create type statewall.attempt as (
  machine text, id text, event text, actor jsonb, input jsonb, options jsonb, key text,
  state text, version text, earlier_lock_timeout text
);

-- A misspelt `scope` or `preview` would otherwise switch itself off.
create function statewall.require_known_options(options jsonb) returns void
language plpgsql as $$
declare
  documented constant text[] := '{input,actor,scope,idempotencyKey,expectedVersion,settings,context,lease,lockTimeout,preview}';
  internal constant text[] := '{approval,bodyMet,defaulted,eventVersion,inputTypes,invalid,invalidFields,invalidId,keepLockTimeout,logCopy,milliseconds,owner,pause,receipt,refusal,steps,via,wrapped}';
  unknown constant jsonb := options - documented - internal;
begin
  if unknown <> '{}' then
    raise invalid_parameter_value using
      message = format('%s is not an option.', statewall.any_of(array(select jsonb_object_keys(unknown)))),
      hint = format('Use one of %s.', statewall.any_of(documented));
  end if;
end $$;

-- Checks a call's options, and applies its settings and lock timeout. It returns the lock timeout to put back, if any.
create function statewall.apply_options(options jsonb) returns text
language plpgsql as $$
declare
  earlier text;
  done text;
begin
  -- Most calls have only these.
  if options - '{input,actor,scope,idempotencyKey,eventVersion,steps,keepLockTimeout,logCopy}'::text[] <> '{}' then
    done := statewall.require_known_options(options);
    if options -> 'settings' <> 'null' then
      perform set_config(key, value, true) from jsonb_each_text(options -> 'settings');
    end if;
    if options ->> 'lockTimeout' is not null then
      earlier := current_setting('lock_timeout');
      done := set_config('lock_timeout', options ->> 'lockTimeout', true);
      return earlier;
    end if;
  end if;
  if current_setting('lock_timeout') = '0' then
    done := set_config('lock_timeout', '5s', true);
    return '0';
  end if;
  return null;
end $$;

create function statewall.restore_lock_timeout(attempt statewall.attempt) returns text
language sql as $$
  select case when attempt.earlier_lock_timeout is not null and attempt.options -> 'keepLockTimeout' is null
    then set_config('lock_timeout', attempt.earlier_lock_timeout, true) end
$$;

create function statewall.open_attempt(machine text, id text, event text, options jsonb) returns statewall.attempt
language sql as $$
  select row(
    machine, coalesce(id, ''), event, nullif(options -> 'actor', 'null'),
    coalesce(nullif(options -> 'input', 'null'), '{}'), coalesce(options, '{}'), options ->> 'idempotencyKey',
    null, null, statewall.apply_options(nullif(options, 'null'))
  )::statewall.attempt
$$;

-- It changes with every write to the row: `place` tells apart two writes of one transaction.
create function statewall.row_version(writer xid, place tid, relation oid) returns text
language sql stable as $$
  select 'v' || to_hex(hashtidextended(place, writer::text::bigint + (relation::bigint << 32)))
$$;

-- `scope` is an object of columns and values, or a list of such objects, which must all hold.
create function statewall.in_scope("row" anyelement, scope jsonb) returns boolean
language plpgsql stable as $$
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
end $$;

create function statewall.check_definition(definition jsonb, attempt statewall.attempt) returns jsonb
language plpgsql as $$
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

create function statewall.check_actor(actors jsonb, actor jsonb) returns jsonb
language sql stable as $$
  select case when actors is not null and not statewall.has(actors, actor ->> 'type') then
    statewall.verdict('forbidden', false, format('that needs an actor of type %s, and %s.',
      statewall.any_of(statewall.text_array(actors)),
      coalesce('this one is of type ' || (actor -> 'type')::text, 'the call has none')), '{actors}')
  end
$$;

create function statewall.has_type(value jsonb, type text) returns boolean
language plpgsql stable as $$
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
end $$;

-- What is wrong with any call, whatever its event. `invalid` is what the TypeScript client found.
create function statewall.check_request(attempt statewall.attempt) returns jsonb
language plpgsql stable as $$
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

create function statewall.check_input(fields jsonb, input jsonb) returns jsonb
language plpgsql stable as $$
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

-- Two calls with the same digest ask for the same thing. `defaulted` lists what zod filled in.
create function statewall.request_digest(attempt statewall.attempt) returns text
language sql stable as $$
  select encode(sha256(convert_to(concat(attempt.actor, ' ', case when attempt.options -> 'defaulted' is null then attempt.input
    else attempt.input - statewall.text_array(attempt.options -> 'defaulted') end, ' ', attempt.event), 'utf8')), 'base64')
$$;

-- What is wrong with a call of an event, whatever its row. `rules` are the event's.
create function statewall.check_call(rules jsonb, attempt statewall.attempt) returns jsonb
language sql stable as $$
  select coalesce(statewall.check_actor(rules -> 'actors', attempt.actor), statewall.check_request(attempt),
    statewall.check_input(rules -> 'input', attempt.input))
$$;

-- A row for each thing that may stand in a call's way. Usually there is none, which one statement shows.
create function statewall.hindrances(machine text, id text, key text) returns table (entity_id text)
language sql stable as $$
  select k.subject from statewall.idempotency_keys k where k.machine = $1 and k.subject = $2 and k.key = $3
  union all select q.entity_id from statewall.quarantine q where q.machine = $1 and q.entity_id = $2
  union all select l.entity_id from statewall.leases l where l.machine = $1 and l.entity_id = $2
$$;

-- Everything between finding the row and choosing a branch, in the documented order.
create function statewall.check_attempt(rules jsonb, attempt statewall.attempt) returns jsonb
language plpgsql set enable_seqscan = off set jit = off as $$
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

  perform entity_id from statewall.hindrances(attempt.machine, attempt.id, attempt.key);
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

-- The client runs guards between two calls: one that pauses here with the row locked, and one that
-- either goes on or brings their refusal.
create function statewall.check_guards(attempt statewall.attempt, branch jsonb) returns jsonb
language sql stable as $$
  select case
    when attempt.options -> 'refusal' is not null then statewall.verdict('precondition_failed', true,
      attempt.options #>> '{refusal,reason}', statewall.text_array(attempt.options #> '{refusal,failed}'))
    when attempt.options -> 'pause' = 'true' then
      statewall.success(true, attempt.state, branch ->> 'to', attempt.version) || '{"paused": true}'
  end
$$;
