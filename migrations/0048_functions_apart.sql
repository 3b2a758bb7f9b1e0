-- From here on no table depends on a function, so that the tables can come first.
alter table statewall.event_versions alter column migration drop default;

alter table statewall.definitions drop column declared_since;

-- Until their own migration, the machines' triggers must read this setting under its new name.
do $$
begin
  perform statewall.install(machine, kind, name, replace(statement, 'statewall_call.overtaken', 'statewall_call.reordered'))
  from statewall.objects where kind = 'function' and strpos(statement, 'statewall_call.overtaken') > 0;
end $$;
