-- Installing row rules on a table that has rows, without reading it under the lock.

-- Stops a migration whose rules the rows would break. False if there was nothing to check.
create function statewall.check_existing_rows(definition jsonb, moved jsonb) returns boolean
language plpgsql as $$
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

create function statewall.rules_to_validate() returns table (machine text, name text)
language sql stable as $$
  select o.machine, o.name from statewall.objects o
  join pg_constraint c on c.conrelid = statewall.table_of(o.machine) and c.conname = o.name
  where o.kind = 'constraint' and not c.convalidated order by o.machine, o.name
$$;

-- Its lock lets reads and writes go on.
create function statewall.validate_rule(machine text, name text) returns void
language plpgsql as $$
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
