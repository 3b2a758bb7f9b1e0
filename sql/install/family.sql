-- Whether a family fits its tables.

create function statewall.verify_family(definition jsonb) returns void
language plpgsql as $$
declare
  missing constant text := (select min(name) from jsonb_array_elements_text(definition #> '{family,tables}') name where to_regclass(name) is null);
  foreign_type constant text := (
    select format_type(base.oid, null) from pg_attribute a join pg_type t on t.oid = a.atttypid join pg_type base on base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    where a.attrelid = to_regclass(definition ->> 'table') and base.typnamespace <> 'pg_catalog'::regnamespace and base.typtype <> 'e'
      and (statewall.has(definition #> '{family,parent,by}', a.attname) or statewall.has(definition -> 'key', a.attname))
    limit 1);
begin
  if foreign_type is not null then
    perform statewall.cannot_migrate(format('The machine %s is in a family, and its key or link has the type %s, whose operators are not Postgres''s own.',
      definition -> 'name', foreign_type), 'Use integer, uuid, text or enum columns.');
  end if;
  if missing is not null then
    perform statewall.cannot_migrate(format('Table %s, in the family of the machine %s, does not exist.', missing, definition -> 'name'),
      'Create the table first, or correct "table" in the definition and generate the migration again.');
  end if;
  if definition #> '{family,parent}' is not null then
    perform statewall.verify_statement(format('The link of the machine %s to its parent', definition -> 'name'), definition #>> '{family,parent,join}');
  end if;
  perform statewall.require_whole_family(definition);
end $$;

-- An index serves a link if it starts with the link's columns, or with some of them that include the last.
create function statewall.link_warnings() returns table (message text, fix text)
language sql stable as $$
  select format('No index of %s starts with %s, the link of the machine %s to its parent, so each cascade and roll-up reads the whole table.',
      m.definition ->> 'table', link, m.definition -> 'name'),
    format('Run: create index %son %s (%s)', case when not statewall.is_partitioned(c.oid) then 'concurrently ' end, m.definition ->> 'table',
      replace(statewall.columns_of(link || (m.definition -> 'column')), 'entity.', ''))
  from statewall.machines m, jsonb_extract_path(m.definition, 'family', 'parent', 'by') link, parse_ident(m.definition ->> 'table') name
  join pg_namespace n on n.nspname = name[1] join pg_class c on c.relnamespace = n.oid and c.relname = name[2]
  where m.removed_at is null and link is not null and not exists (
    select from pg_index i, generate_series(1, i.indnkeyatts) size, lateral (
      select jsonb_agg(attname) from pg_attribute where attrelid = c.oid and attnum = any (i.indkey[0:size - 1]) having count(*) = size) start (columns)
    where i.indrelid = c.oid and i.indisvalid and link @> columns and columns ? (link ->> -1)
      and (i.indpred is null or pg_get_expr(i.indpred, c.oid) = format('(%I IS NOT NULL)', link ->> -1)))
  order by m.name
$$;
