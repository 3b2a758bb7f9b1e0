const members = `(select 'envelope' as machine, id, status, null::integer as parent from envelopes
  union all select 'signer', id, status, envelope_id from signers union all select 'field', id, status, signer_id from fields)`;
const entries = "(select * from statewall.history where outcome = 'applied' and machine <> 'account')";
const pairs = `${members} parent join ${members} child on child.parent = parent.id
  and (parent.machine, child.machine) in (('envelope', 'signer'), ('signer', 'field'))`;
const anyOne = (table: string, condition: string) =>
  `ctid = (select ctid from ${table} where ${condition} limit 1)`;

export const familyChecks = {
  'no parent is behind its children': {
    breaches: `select from ${pairs} where parent.status in ('sent', 'waiting') group by parent.machine, parent.id
      having bool_and(child.status in ('signed', 'filled')) or bool_or(child.status = 'declined')`,
    sabotage: `update envelopes set status = 'sent' where ${anyOne('envelopes', "status = 'completed'")}`,
  },
  'no child is behind its parent': {
    breaches: `select from ${pairs} where case parent.status
      when 'completed' then child.status <> 'signed' when 'signed' then child.status <> 'filled' when 'voided' then child.status <> 'dropped'
      when 'draft' then child.status <> 'new' when 'sent' then child.status = 'new'
      else parent.machine = 'envelope' and child.status in ('new', 'waiting') end`,
    sabotage: `update fields set status = 'empty' where ${anyOne('fields', "status = 'dropped'")}`,
  },
  'no child acted under a parent that had closed': {
    breaches: `select from ${entries} own join ${members} child on (child.machine, child.id::text) = (own.machine, own.entity_id)
      join ${entries} closing on closing.entity_id = child.parent::text and closing.seq < own.seq
        and closing.machine = case own.machine when 'field' then 'signer' else 'envelope' end
      where own.via <> 'cascade' and closing.to_state not in ('draft', 'sent', 'new', 'waiting')`,
    sabotage: `update statewall.history set seq = 1e15 where ${anyOne('statewall.history', "event = 'sign' and entity_id::integer / 10 in (select id from envelopes where status = 'completed')")}`,
  },
  "each member's history is unbroken, and ends at its state": {
    breaches: `select from (
        select *, lag(to_state) over path as came_from, lead(seq) over path is null as is_last
        from ${entries} entry join ${members} member on (member.machine, member.id::text) = (entry.machine, entry.entity_id)
        window path as (partition by entry.machine, entity_id order by seq)
      ) steps where from_state is distinct from came_from or is_last and to_state <> status`,
    sabotage: `delete from statewall.history where ${anyOne('statewall.history', "event = 'invite'")}`,
  },
  'each caused entry names an earlier one of its transaction': {
    breaches: `select from ${entries} caused where via in ('cascade', 'roll_up') and not exists (
      select from ${entries} cause where cause.machine = caused.caused_by ->> 'machine' and cause.entity_id = caused.caused_by ->> 'id'
        and cause.seq = (caused.caused_by ->> 'seq')::bigint and cause.seq < caused.seq and cause.transaction = caused.transaction)`,
    sabotage: `delete from statewall.history where ${anyOne('statewall.history', "event = 'send' and outcome = 'applied'")}`,
  },
  'all that a caller was told it caused is there, once': {
    breaches: `select from told left join ${entries} entry
        on (entry.machine, entry.entity_id, entry.event) = (told.machine, told.id, told.event) and entry.caused_by is not null
      group by told.machine, told.id, told.event having count(*) <> 1 or count(entry.seq) <> 1`,
    sabotage: 'insert into told select * from told limit 1',
  },
  'no timer of a signer fired early, or too often': {
    breaches: `select from ${entries} entry join signers on id::text = entity_id where machine = 'signer' and via = 'timer' group by id
      having count(*) filter (where event = 'nudge') > 2 or bool_or(event = 'lapse' and (at >= lapses_at) is not true)`,
    sabotage: "update signers set lapses_at = lapses_at + interval '1 day'",
  },
  'each completion and each voiding has one message that reached the broker': {
    breaches: `select from ${entries} entry left join (select seq from statewall.outbox where id in (select id from arrivals)) sent using (seq)
      where event in ('complete', 'void') group by entry.seq having count(sent.seq) <> 1`,
    sabotage: "delete from arrivals where id in (select id from statewall.outbox where machine = 'signer')",
  },
  'nothing deadlocked': {
    breaches: "select from server_log where line like '%deadlock detected%'",
    sabotage: "insert into server_log values ('ERROR:  deadlock detected')",
  },
};
