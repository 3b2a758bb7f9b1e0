-- Finding a family that is out of step, and bringing it back as part of a repair.

-- Whether the rules let a row be created under its parent as that is now.
create function statewall.is_latecomer(machine text, id text, parent_machine text, parent_id text) returns boolean
language sql stable as $$
  select exists (
    select from statewall.entries_since($1, $2, (statewall.last_entry($3, $4)).seq) h
    where h.kind = 'creation' and h.outcome = 'applied' and not h.violation and h.via not in ('import', 'transfer'))
$$;

-- Makes the roll-up or the cascade that a locked entity has missed. `fixes` are the rules that it breaks.
create function statewall.catch_up(machine text, id text, fixes text[]) returns void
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
end $$;
