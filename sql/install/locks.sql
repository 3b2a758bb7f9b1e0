-- Locking tables for a migration. If someone has to give way, it is the migration.

-- How long this transaction can wait for a lock without making another one the victim of a deadlock: until just
-- before anyone's check for deadlocks is due. NULL if it holds no lock that a write would wait for.
create function statewall.safe_wait() returns interval
language sql as $$
  select least(timeout, (
    select min(waitstart + timeout - clock_timestamp()) from pg_locks where waitstart + timeout * 1.1 > clock_timestamp()
  )) - timeout / 10
  from cast(current_setting('deadlock_timeout') as interval) timeout
  where exists (
    select from pg_locks where pid = pg_backend_pid() and locktype = 'relation'
      and mode in ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'))
$$;

-- Takes all of the locks or none. It waits for one table, and takes the others only if they are free. If one is
-- not, it lets go and waits for that one. Busy tables are seldom free together, so after some tries it gives each of
-- the others a moment. Every other query queues behind a waiting lock, so it soon gives up.
create function statewall.lock_tables(variadic names text[]) returns void
language plpgsql as $$
declare
  earlier constant text := current_setting('lock_timeout');
  patience constant text := coalesce(nullif(earlier, '0'), '5s');
  deadline constant timestamptz := clock_timestamp() + patience::interval;
  tables constant regclass[] := array(
    select c.oid from unnest(names) with ordinality as listed (name, place) join pg_class c on c.oid = to_regclass(name)
    where relkind in ('r', 'p') order by place);
  busy regclass := tables[1];
  tries integer := 0;
  longest interval;
  wait interval;
begin
  while busy is not null loop
    tries := tries + 1;
    longest := deadline - clock_timestamp();
    begin
      foreach busy in array busy || tables loop
        wait := least(longest, statewall.safe_wait());
        perform set_config('lock_timeout', greatest(extract(epoch from wait) * 1000, 1)::integer::text, true);
        execute format('lock table %s in access exclusive mode %s', busy, case when wait <= '0' then 'nowait' end);
        longest := case when tries > 4 then interval '50 milliseconds' else '0' end;
      end loop;
      perform set_config('lock_timeout', earlier, true);
      return;
    exception when lock_not_available then
      exit when clock_timestamp() >= deadline;
      perform pg_sleep(0.01) where statewall.safe_wait() <= '0';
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
