import { milliseconds } from '#core';

/** Sets the clock of timers, leases, back-off and retention ahead of the real one. */
export function setClockAhead(database, duration: string, schema = 'statewall') {
  return database.query(`create or replace function ${schema}.clock() returns timestamptz language sql
    as $$ select clock_timestamp() + interval '${milliseconds(duration)} milliseconds' $$`);
}
