import type { Machine } from 'statewall';
import type { ApprovalStatus } from 'statewall/postgres';
import { approvalIdForm, type Child } from '#core';
import type { Source } from './api.js';
import { linkLinesOf } from './diagram/family.js';
import { type Layout, layoutOf } from './diagram/layout.js';
import type { Query } from './query.js';

export type Reads = ReturnType<typeof readsOver>;

const approvalsPerPage = 50;

/** Each answers `GET /api/<name>`. The page takes its types from here. */
export function readsOver({ client, database, status, reviewer }: Source) {
  const views = client['~views'];
  const layouts = new Map<Machine, Promise<Layout>>();
  const flagged = (list: 'findings' | 'quarantine') => (query: Query) => {
    const machine = query.optional('afterMachine');
    const after = machine && {
      machine,
      id: query.optional('afterId') ?? '',
      rule: query.optional('afterRule') ?? null,
    };
    return views.flagged(list, query.machines(), after || undefined);
  };
  return {
    setup: async () => ({ database, reviewer, machines: client.machines.map(summaryOf) }),
    signals: () => client.stats(),
    drift: async () => (await status()).findings,

    layout(query: Query): Promise<Layout> {
      const machine = query.machine();
      const layout = layouts.get(machine) ?? layoutOf(machine, client.machines);
      layouts.set(machine, layout);
      return layout;
    },
    counts: (query: Query) => views.counts(query.machine()),
    traffic: (query: Query) => views.traffic(query.machine()),
    latest: (query: Query) => views.activity({ kind: 'all', machines: query.machines(), limit: 8 }),

    activity(query: Query) {
      const [at, seq] = [query.optional('at', /^\d{4}-\d\d-\d\dT[\d:.+-]+$/), query.seq('seq')];
      return views.activity({
        kind: query.optional('kind') === 'bypasses' ? 'bypasses' : 'rejections',
        machines: query.machines(),
        code: query.optional('code'),
        actor: query.optional('actor')?.trim(),
        via: query.optional('via'),
        after: at && seq ? { at, seq } : undefined,
      });
    },

    entity: (query: Query) =>
      client.with({ actor: query.actor('as') })['~views'].entity(query.machine(), query.required('id')),
    async timeline(query: Query) {
      const read = (from?: string) => views.timeline(query.machine(), query.required('id'), from);
      const [from, marked] = [query.seq('from'), query.seq('entry')];
      const page = await read(from);
      const isFurther = !from && marked && page.next && BigInt(marked) <= BigInt(page.next);
      // Its receipt may be the very next in the sequence.
      return isFurther
        ? { ...(await read(`${BigInt(marked) + 1n}`)), newer: true }
        : { ...page, newer: Boolean(from) };
    },

    findings: flagged('findings'),
    quarantine: flagged('quarantine'),

    async approvals(query: Query) {
      const found = await client.approvals({
        machine: query.optional('machine') ? query.machine() : undefined,
        status: query.optional(
          'status',
          /^(waiting|granted|approved|denied|stale|expired|all)$/,
        ) as ApprovalStatus,
        after: query.optional('after', approvalIdForm),
        limit: approvalsPerPage + 1,
      });
      const requests = found.slice(0, approvalsPerPage);
      return { requests, next: found.length > requests.length ? requests.at(-1)?.id : undefined };
    },
    approval: async (query: Query) => (await client.approval(query.required('id'))) ?? null,
    outlook: (query: Query) => views.outlook(query.machine(), query.required('id', approvalIdForm)),
  };
}

function summaryOf(machine: Machine) {
  const { name, table, column, key, compositeKey, expose, mode, states, events, parent } = machine;
  const actorTypes = events.flatMap(({ actors = [], approval }) => [...actors, ...(approval?.for ?? [])]);
  return {
    ...{ name, table, column, key, compositeKey, mode },
    states: states.map((state) => state.name),
    columns: [...key, column, ...expose],
    actorTypes: [...new Set(actorTypes)],
    link: parent && { parent: parent.machine.name, ...linkLinesOf(machine as Child) },
  };
}
