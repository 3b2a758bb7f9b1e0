-- The two ends of an event's common case. What lies between is compiled into the machine's functions.
-- Postgres inlines the SQL functions. It prepares them anew in each transaction, so what is rare is a call of PL/pgSQL.

-- `rules` are the event's. A plain call needs none of `check_call`, and that is slow to prepare.
create function statewall.is_common_call(rules jsonb, options jsonb) returns boolean
language sql as $$
  select rules ? 'compiled' and coalesce(options -> 'eventVersion' = rules -> 'version', true)
    and options - '{actor,context,defaulted,eventVersion,idempotencyKey,input,keepLockTimeout,lockTimeout,logCopy,scope,settings,shared,steps,timer,via}'::text[] = '{}'
    and concat(current_setting('transaction_isolation'), pg_trigger_depth(), current_setting('statewall_call.intent', true)) = 'read committed0'
    and (not (rules ? 'actors' or rules ? 'input' or options ? 'input')
      and (not options ? 'actor' or options -> 'actor' ->> 'type' is not null and options -> 'actor' ->> 'id' is not null)
      and coalesce(octet_length(options ->> 'idempotencyKey') between 1 and 512, true)
      or statewall.passes_checks(rules, options))
$$;

create function statewall.passes_checks(rules jsonb, options jsonb) returns boolean
language plpgsql stable as $$
declare
  attempt constant statewall.attempt := statewall.new_attempt(null, null, null, options, null);
begin
  return statewall.check_call(rules, attempt) is null;
end $$;

-- Announces a call, applies its options, and returns the lock timeout to put back. Without an `id`, the call covers
-- each row of one UPDATE.
create function statewall.open_common_call(definition jsonb, id text, event text, options jsonb) returns text
language sql as $$
  select case when set_config('statewall_call.intent', definition ->> 'commonIntent', true) is not null
    and set_config('statewall_call.common', (options || jsonb_object('{id,event}', array[id, event]))::text, true) is not null
  then case
    when options ? 'shared' then statewall.apply_options(options - 'shared' || '{"lockTimeout": "1ms"}')
    when options ? 'settings' or options ? 'lockTimeout' then statewall.apply_options(options)
    else statewall.limit_lock_waits() end
  end
$$;

-- In a shared transaction a deferred constraint must fail its own call now, and not all of them at the commit.
create function statewall.close_common_call(options jsonb, earlier_lock_timeout text) returns void
language plpgsql as $$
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
