-- Finding the rows that break row rules which are not installed yet.

-- Counts the rows of `offenders`, a query for whole rows, and names the first five.
create function statewall.find_rows(definition jsonb, rule text, reason text, offenders text)
returns setof statewall.row_finding language plpgsql as $$
begin
  return query execute format(
    'select $1, $2, max(total), array_agg(id) from '
    '(select count(*) over () as total, %s as id from (%s) as entity order by %s limit 5) first having count(*) > 0',
    definition #>> '{sql,id}', offenders, statewall.columns_of(definition -> 'key'))
  using rule, reason;
end $$;

-- A query for the rows as the rules will meet them. `stored` is SQL for the state column's value, as text.
create function statewall.ruled_rows(definition jsonb, stored text default null) returns text
language sql immutable as $$
  select format('select %s, %s as %I from %s as entity',
    statewall.columns_of((definition -> 'columns') - (definition ->> 'column')),
    coalesce(stored, format('entity.%I::text', definition ->> 'column')), definition ->> 'column', definition ->> 'table')
$$;

-- The rows that share `columns` with another. As in a unique index, NULL equals nothing.
create function statewall.twin_rows(source text, columns jsonb, condition text) returns text
language sql immutable as $$
  select format(
    'select * from (select *, count(*) over (partition by %1$s) as sw_twins from (%2$s) as entity '
    'where num_nulls(%1$s) = 0 and (%3$s)) counted where sw_twins > 1', statewall.columns_of(columns), source, condition)
$$;

-- `rules` is a part of the definition's constraints.
create function statewall.rule_findings(definition jsonb, rules jsonb, source text) returns setof statewall.row_finding
language sql as $$
  select finding.* from jsonb_each(rules) listed (name, rule), statewall.find_rows(
    definition, listed.rule ->> 'rule', listed.rule ->> 'reason', case listed.rule ->> 'kind'
      when 'index' then statewall.twin_rows(source, listed.rule -> 'columns', listed.rule ->> 'sql')
      else format('select * from (%s) as entity where not (%s)', source, listed.rule ->> 'sql') end) finding
  order by (listed.rule ->> 'position')::integer
$$;

create function statewall.stateless_rows(definition jsonb, source text) returns setof statewall.row_finding
language sql as $$
  select * from statewall.find_rows(definition, 'null_state', 'its state is NULL.',
    format('select * from (%s) as entity where entity.%I is null', source, definition ->> 'column'))
  union all
  select * from statewall.find_rows(definition, 'unknown_state', 'its value is no state of the machine.',
    format('select * from (%s) as entity where entity.%I <> all (%L::text[])', source, definition ->> 'column',
      array(select state.value ->> 'value' from jsonb_each(definition -> 'states') state)))
$$;

create function statewall.show_findings(findings statewall.row_finding[]) returns text
language sql immutable as $$
  select string_agg(format(E'\n  %s, %s (%s%s): %s', rule, case rows when 1 then '1 row' else rows || ' rows' end,
    array_to_string(ids, ', ', 'NULL'), case when rows > cardinality(ids) then ', ...' end, reason), '')
  from unnest(findings)
$$;
