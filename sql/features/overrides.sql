-- What quarantine and repair share.
--
-- The privileged_* functions touch rows with the caller's rights. Their bookkeeping has the owner's rights
-- and is callable by client roles, so it asks for the same privilege again.

create function statewall.has_privilege(task text) returns boolean
language sql stable as $$
  select has_function_privilege(statewall.caller(), format('statewall.%I(text, jsonb)', 'privileged_' || task), 'execute')
$$;

create function statewall.require_privilege(task text) returns void
language plpgsql as $$
begin
  if not statewall.has_privilege(task) then
    raise insufficient_privilege using message = format('permission denied for function privileged_%s', task);
  end if;
end $$;

-- An override without a name and a reason is not audited.
create function statewall.require_author(request jsonb) returns void
language plpgsql as $$
begin
  if (request #>> '{actor,type}' <> '' and request #>> '{actor,id}' <> '' and request ->> 'reason' ~ '[^[:space:]]') is not true then
    raise invalid_parameter_value using message = 'This needs an actor, with a type and an id, and a reason.';
  end if;
end $$;

-- Locks in the order that batches of transitions do, so that the two never deadlock.
create function statewall.lock_entities(installed statewall.machines, ids jsonb) returns setof statewall.entity
language plpgsql as $$
declare
  entity statewall.entity;
begin
  for entity.id in select distinct statewall.id_as_stored(installed.name, id) collate "C" from jsonb_array_elements_text(ids) id order by 1 loop
    select state, version, "row" into entity.state, entity.version, entity."row"
    from statewall.find_entity(installed.name, entity.id, locked => true);
    entity.recorded := statewall.last_entry(installed.name, entity.id, installed.baseline_seq);
    return next entity;
  end loop;
end $$;

create function statewall.is_known(entity statewall.entity) returns boolean
language sql immutable as $$
  select entity.version is not null or coalesce((entity.recorded).kind <> 'deletion', false)
$$;
