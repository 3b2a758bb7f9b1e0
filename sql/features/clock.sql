-- The time by which timers, leases, back-off and retention go.

create function statewall.clock() returns timestamptz
language sql as $$
  select clock_timestamp()
$$;

-- When to try again after so many failures: in a second, then twice as long each time, up to ten minutes.
create function statewall.next_try(failures integer) returns timestamptz
language sql as $$
  select statewall.clock() + least(2 ^ least(failures - 1, 10), 600) * interval '1 second'
$$;
