-- Removing what is no longer needed. It runs with the caller's rights, which must be the owner's.

-- Deletes one batch of what is older than `age`, and counts it. It waits for no other transaction.
create function statewall.prune(kind text, age interval, batch_size integer) returns integer
language plpgsql as $$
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
end $$;
