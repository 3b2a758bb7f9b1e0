-- What a row's parent and children allow. It is decided with the owner's rights. Where these run with less, as in a
-- scan, a row that cannot be seen is no obstacle.

-- { id, state }. It is empty if the parent is not found, and NULL if the row has none or the role may not look.
create function statewall.parent_of(definition jsonb, "row" anyelement) returns jsonb
language plpgsql as $$
declare
  parent jsonb;
begin
  execute format('select statewall.%I($1)', definition #>> '{functions,parent}') into parent using "row";
  return parent;
exception when insufficient_privilege then
  return null;
end $$;

create function statewall.parent_not_found(definition jsonb) returns jsonb
language sql stable as $$
  select statewall.verdict('precondition_failed', true, format('its %s was not found.', definition #>> '{family,parent,machine}'), '{parentIn}')
$$;

-- With the caller's rights: whether its scope or its policies hide the parent that a row is to have.
create function statewall.check_parent_seen(definition jsonb, scope jsonb, "row" anyelement) returns jsonb
language plpgsql as $$
declare
  parent constant jsonb := statewall.definition_of(definition #>> '{family,parent,machine}');
  found_parent constant jsonb := statewall.parent_of(definition, "row");
begin
  if found_parent is not null and (row_security_active(parent ->> 'table') or scope <> 'null')
    and statewall.visible_ids(definition, scope, parent, array[found_parent ->> 'id']) = '{}'
  then
    return statewall.parent_not_found(definition);
  end if;
  return null;
end $$;

create function statewall.check_parent_in(definition jsonb, states jsonb, "row" anyelement) returns jsonb
language plpgsql as $$
declare
  machine constant text := definition #>> '{family,parent,machine}';
  parent jsonb;
begin
  if states is not null then
    parent := statewall.parent_of(definition, "row");
  end if;
  if parent is null or statewall.has(states, parent ->> 'state') or parent = '{}' and not statewall.sees_every_row(statewall.table_of(machine)) then
    return null;
  elsif parent = '{}' then
    return statewall.parent_not_found(definition);
  end if;
  return statewall.verdict('precondition_failed', statewall.leads_to(statewall.definition_of(machine), parent ->> 'state', statewall.text_array(states)),
    format('its %s must be %s.', machine, statewall.any_of(statewall.text_array(states))), '{parentIn}');
end $$;

-- Whether a parent's children are as a roll-up asks. NULL if it has none.
create function statewall.roll_up_holds(rule jsonb, id text) returns boolean
language plpgsql as $$
declare
  holds boolean;
begin
  execute format('select statewall.%I($1, $2)', rule ->> 'function') into holds using id, rule ->> 'event';
  return holds;
end $$;

create function statewall.check_all(rule jsonb, id text) returns jsonb
language plpgsql as $$
begin
  if coalesce(statewall.roll_up_holds(rule, id), not statewall.sees_every_row(statewall.table_of(rule ->> 'child'))) then
    return null;
  end if;
  return statewall.verdict('precondition_failed', true,
    format('it needs one %s at least, and each must be %s.', rule ->> 'child', statewall.any_of(statewall.text_array(rule -> 'in'))), '{rollUp}');
exception when insufficient_privilege then
  return null;
end $$;

-- `parentIn`, and each `all` that rolls this event up.
create function statewall.check_family(definition jsonb, event text, id text, "row" anyelement, via text default null) returns jsonb
language plpgsql as $$
declare
  rules constant jsonb := definition #> '{family,rollUps}';
  verdict jsonb;
begin
  if via is distinct from 'cascade' then
    verdict := statewall.check_parent_in(definition, definition #> array['events', event, 'parentIn'], "row");
  end if;
  for place in 0 .. coalesce(jsonb_array_length(rules), 0) - 1 loop
    if verdict is null and rules -> place ->> 'event' = event and rules -> place ->> 'of' = 'all' then
      verdict := statewall.check_all(rules -> place, id);
    end if;
  end loop;
  return verdict;
end $$;

-- As `check_family`, for a call, whose caller need not see the relatives. The row's version shows that it has seen the row.
create function statewall.ask_family(machine text, event text, id text, version text, via text default null) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  definition constant jsonb := statewall.definition_of(machine);
  verdict jsonb;
begin
  execute format('select statewall.check_family($1, $2, id, "row", $5) from statewall.%I($3) where version = $4', definition #>> '{functions,find}')
  into verdict using definition, event, id, version, via;
  return verdict;
end $$;

create function statewall.leaves(definition jsonb, event text, state text) returns boolean
language sql stable as $$
  select coalesce(definition #> array['events', event, 'branches'] @> jsonb_build_array(jsonb_build_object('from', array[state])), false)
$$;

-- As `judge_direct_write`, among the routes that the family allows. With several, `like` is an event that cascades as all do.
create function statewall.judge_family_write(definition jsonb, id text, from_state text, to_state text, before anyelement) returns jsonb
language plpgsql as $$
declare
  edge constant text[] := array['edges', from_state, to_state];
  fitting jsonb := '[]';
  route jsonb;
  verdict jsonb;
  barred jsonb;
begin
  for route in select jsonb_array_elements(definition #> edge) loop
    continue when statewall.judge_direct_write(jsonb_set(definition, edge, jsonb_build_array(route)), from_state, to_state) ? 'code';
    verdict := statewall.check_family(definition, route ->> 'event', id, before);
    barred := coalesce(barred, verdict);
    fitting := case when verdict is null then fitting || route else fitting end;
  end loop;
  if fitting = '[]' then
    return coalesce(barred, statewall.judge_direct_write(definition, from_state, to_state));
  elsif fitting -> 1 is null then
    return fitting -> 0;
  end if;
  return (
    select case when count(distinct coalesce(definition #> array['family', 'cascades', event], '[]')) > 1
      then statewall.verdict('forbidden', false,
        format('that could be %s, which cascade differently, so it takes a call through Statewall.', statewall.any_of(array_agg(event order by event))), '{cascade}')
      else statewall.judge_direct_write(jsonb_set(definition, edge, fitting), from_state, to_state) || jsonb_build_object('like', min(event)) end
    from jsonb_to_recordset(fitting) as listed (event text));
end $$;

-- A relative that a policy hid from the owner would be passed over, so then nothing is written.
create function statewall.require_whole_family(definition jsonb) returns void
language plpgsql as $$
declare
  tables constant jsonb := definition #> '{family,tables}';
begin
  for place in 0 .. jsonb_array_length(tables) - 1 loop
    continue when not row_security_active(tables ->> place);
    if not statewall.sees_every_row((tables ->> place)::regclass, '*') then
      perform statewall.cannot_migrate(
        format('The family of the machine %s cannot be kept in step: row-level security hides rows of %s from the role %I.',
          definition -> 'name', tables ->> place, current_user),
        format('Give that role BYPASSRLS, or run: create policy statewall_family on %s to %I using (true)', tables ->> place, current_user));
    end if;
  end loop;
end $$;
