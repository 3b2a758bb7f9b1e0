-- Finding a family that is out of step, and bringing it back as part of a repair.

-- Whether the rules let a row be created under its parent as that is now.
create function statewall.is_latecomer(machine text, id text, parent_machine text, parent_id text) returns boolean
language sql stable as $$
  select exists (
    select from statewall.entries_since($1, $2, (statewall.last_entry($3, $4)).seq) h
    where h.kind = 'creation' and h.outcome = 'applied' and not h.violation and h.via not in ('import', 'transfer'))
$$;

-- Whether an entity last left the states that have this event by taking it, and so was brought back on purpose.
create function statewall.was_reopened(definition jsonb, id text, event text) returns boolean
language sql stable as $$
  select coalesce((
    select h.event = $3 from statewall.entries_since(definition ->> 'name', id, 0) h
    where h.outcome = 'applied' and statewall.leaves(definition, $3, h.from_state) and not statewall.leaves(definition, $3, h.to_state)
    order by h.seq desc limit 1), false)
$$;

-- For each rule of a family, how many rows break it, and the first five.
create function statewall.family_findings(definition jsonb) returns setof statewall.row_finding
language plpgsql as $$
begin
  if not definition ? 'family' then
    return;
  end if;
  return query execute format($sql$
    select broken[1], broken[2], count(*), (array_agg(id order by id collate "C"))[:5]
    from (select %s as id, (select %s from (select entity.*) as %s) as broken from %s as entity) checked where broken is not null group by 1, 2 order by 1, 2$sql$,
    definition #>> '{sql,id}', statewall.broken_rules_sql(definition || '{"constraints": {}, "invariants": []}'), definition ->> 'alias', definition ->> 'table');
end $$;

-- Makes the roll-up or the cascade that a locked entity has missed, or says why not. `fixes` are the rules that it breaks.
create function statewall.catch_up(machine text, id text, fixes text[]) returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  entry constant statewall.history := statewall.last_entry(machine, id);
  missed text;
begin
  perform statewall.require_privilege('repair'), statewall.require_whole_family(definition);
  if 'behind_parent' = any (fixes) then
    execute format('select $2 #>> array[state, statewall.%I("row") ->> ''state''] from statewall.%I($1)',
      definition #>> '{functions,parent}', definition #>> '{functions,find}')
    into missed using id, definition #> '{family,parent,missed}';
    perform statewall.cause(entry, 'cascade', definition, jsonb_build_array(id), missed) where missed is not null;
  end if;
  if 'behind_children' = any (fixes) then
    perform statewall.roll_up(definition, id, entry, null);
  end if;
  return (select max(h.message) from statewall.entries_since(machine, id, entry.seq) h where h.outcome = 'rejected');
end $$;
