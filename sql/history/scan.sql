-- The scan, one batch at a time. It writes nothing and locks no row, so it runs on a replica too.

-- Each pass returns the id that it stopped at, or NULL at its end. A batch is a range of keys and not a
-- number of rows, so two rows with one key always meet.
create function statewall.scan_rows(
  installed statewall.machines, after text, size integer, out last text, out rows bigint, out violations jsonb
) language plpgsql as $$
declare
  definition constant jsonb := installed.definition;
  key constant text := statewall.columns_of(definition -> 'key');
  selection text := format('(%s) is not null', key);
begin
  if after is not null then
    selection := format('%s and (%s) > (%s)', selection, key, statewall.key_values_sql(definition, quote_literal(after)));
  end if;
  execute format('select %s from %s as entity where %s order by %s offset $1 - 1 limit 1',
    definition #>> '{sql,id}', definition ->> 'table', selection, key)
  into last using size;
  if last is not null then
    selection := format('%s and (%s) <= (%s)', selection, key, statewall.key_values_sql(definition, quote_literal(last)));
  end if;
  execute format('select count(*) from %s as entity where %s', definition ->> 'table', selection) into rows;
  violations := (select jsonb_agg(v) from statewall.row_violations(installed, selection) v);
end $$;

create function statewall.scan_history(
  installed statewall.machines, after text, size integer, out last text, out violations jsonb
) language plpgsql set plan_cache_mode = force_custom_plan as $$
begin
  if not statewall.sees_every_row((installed.definition ->> 'table')::regclass) then
    return; -- It could find nothing, and would try the policy on every entry.
  end if;
  select h.entity_id into last from statewall.history h
  where h.machine = installed.name and h.entity_id > coalesce(after, '') order by h.entity_id offset size - 1 limit 1;
  violations := (
    select jsonb_agg(v) from statewall.missing_rows(installed, format('entity_id > %L', coalesce(after, ''))
      || coalesce(' and entity_id <= ' || quote_literal(last), '')) v);
end $$;

-- One batch: { violations, rows, partial, next }. Pass each `next` as the request's `place`, until it is null.
create function statewall.scan_batch(machine text, request jsonb) returns jsonb
language plpgsql as $$
declare
  size constant integer := coalesce(request ->> 'size', '5000');
  passes constant text[] := '{rows,null keys,history,unique}';
  pass constant text := coalesce(request #>> '{place,pass}', passes[1]);
  after constant text := request #>> '{place,after}';
  installed constant statewall.machines := statewall.hold_machine(machine, request);
  keyless text;
  last text;
  rows bigint := 0;
  violations jsonb;
begin
  case pass
    when 'rows' then
      select * into last, rows, violations from statewall.scan_rows(installed, after, size);
    when 'null keys' then
      select string_agg(format('entity.%I is null', attname), ' or ') into keyless from pg_attribute
      where attrelid = (installed.definition ->> 'table')::regclass
        and statewall.has(installed.definition -> 'key', attname) and not attnotnull;
      violations := (select jsonb_agg(v) from statewall.row_violations(installed, coalesce(keyless, 'false')) v);
    when 'history' then
      select * into last, violations from statewall.scan_history(installed, after, size);
    when 'unique' then
      select jsonb_agg(page), case when count(*) >= size then max(page.id collate "C") end into violations, last from (
        select * from statewall.unique_violations(installed.definition) v where after is null or v.id collate "C" > after
        order by v.id collate "C" fetch first (size) rows with ties) page;
  end case;
  return jsonb_build_object(
    'violations', coalesce(violations, '[]'), 'rows', rows,
    'partial', not statewall.sees_every_row((installed.definition ->> 'table')::regclass),
    'next', case
      when last is not null then jsonb_build_object('pass', pass, 'after', last)
      when pass <> passes[cardinality(passes)] then jsonb_build_object('pass', passes[array_position(passes, pass) + 1])
    end);
end $$;
