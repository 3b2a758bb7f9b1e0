-- Finding the rows that break row rules which are not installed yet.

-- The rows that share `columns` with another. As in a unique index, NULL equals nothing.
create function statewall.twin_rows(source text, columns jsonb, condition text) returns text
language sql immutable as $$
  select format(
    'select * from (select *, count(*) over (partition by %1$s) as sw_twins from (%2$s) as entity '
    'where num_nulls(%1$s) = 0 and (%3$s)) counted where sw_twins > 1', statewall.columns_of(columns), source, condition)
$$;

-- For each rule that rows break, how many do, and the first five. `names` picks among the definition's constraints
-- and the rules below, and NULL picks all. `stored` is SQL for the text that the state column is about to hold.
create function statewall.find_rows(definition jsonb, names text[], stored text default null)
returns setof statewall.row_finding language plpgsql as $$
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
end $$;

create function statewall.show_findings(findings statewall.row_finding[]) returns text
language sql immutable as $$
  select string_agg(format(E'\n  %s, %s (%s%s): %s', rule, case rows when 1 then '1 row' else rows || ' rows' end,
    array_to_string(ids, ', ', 'NULL'), case when rows > cardinality(ids) then ', ...' end, reason), '')
  from unnest(findings)
$$;
