-- Migrations form one chain, and each records itself, whichever tool runs it.

-- Records a migration, or returns false if it is applied already.
create function statewall.begin_migration(name text, checksum text, previous text, previous_checksum text)
returns boolean language plpgsql as $$
declare
  latest statewall.migrations;
begin
  -- A tool that resets a database drops the user's tables, leaves this schema standing, and starts over.
  if previous is null and not exists (
    select from statewall.machines m where statewall.is_guarded(m.name, statewall.table_of(m.name))
  ) then
    perform statewall.remove_machine(m.name) from statewall.machines m where m.removed_at is null;
    delete from statewall.migrations where true;
  end if;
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
end $$;

create function statewall.undo_migration(name text) returns void
language plpgsql as $$
begin
  if name is distinct from statewall.latest_migration() then
    perform statewall.cannot_migrate(format('Migration %s is not the latest that is applied.', name),
      'Undo the migrations in reverse order.');
  end if;
  delete from statewall.migrations m where m.name = $1;
end $$;
