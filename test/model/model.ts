// What the manual promises, over a plan and a Map of rows. It imports nothing, so it shares no mistake.

const conditions = {
  large: (row) => row.amount !== null && row.amount > 1,
  noted: (row) => row.note !== null,
  by_owner: (_, actor) => actor?.id === 'owner',
};

const assignments = {
  raise: ({ amount }) => ({ amount: amount === null ? null : amount + 1 }),
  sign: () => ({ note: 'signed' }),
  clear: () => ({ note: null }),
};

/** Each write gives its verdict: `ok`, `ignored` or a rejection's code. Rows hold states by name. */
export class Model {
  rows = new Map();
  history = [];
  outbox = [];

  constructor(plan) {
    this.plan = plan;
  }

  call({ id, event: name, actor }) {
    const row = this.rows.get(id);
    const event = this.plan.events.find((other) => other.name === name);
    const entry = { id, kind: 'transition', event: name, from: row?.status ?? null, via: 'call' };
    if (!row) return this.reject(entry, 'not_found');
    if (event.actors && !event.actors.includes(actor?.type)) return this.reject(entry, 'forbidden');
    if (event.ignoreIn.includes(row.status)) return 'ignored';
    if (leaving(event, row).length === 0) return this.reject(entry, 'illegal_transition');
    const branch = taken(event, row, actor);
    if (!branch) return this.reject(entry, 'precondition_failed');
    const next = { ...row, ...assignments[branch.set]?.(row), status: branch.to };
    const breaksFrozen = this.changesFrozen(row, next);
    if (this.enforces && (breaksFrozen || this.breaksRule(next)))
      return this.reject(entry, 'constraint_violated');
    return this.apply(entry, next, topicsOf(event, branch), breaksFrozen);
  }

  create(values) {
    const row = { ...values, status: values.status ?? this.plan.initial[0] };
    const entry = { id: row.id, kind: 'creation', via: 'call' };
    // A row that was never made has no id in history.
    if (!this.plan.initial.includes(row.status))
      return this.reject({ ...entry, id: 0 }, 'illegal_transition');
    if (this.cannotAdd(row)) return this.reject({ ...entry, id: 0 }, 'constraint_violated');
    return this.apply(entry, row, this.plan.emitOnCreate);
  }

  import(row) {
    if (this.cannotAdd(row)) return 'constraint_violated';
    return this.apply({ id: row.id, kind: 'creation', via: 'import' }, row, []);
  }

  insert(row) {
    if (this.cannotAdd(row)) return 'constraint_violated';
    const isInitial = this.plan.initial.includes(row.status);
    const entry = { id: row.id, kind: 'creation' };
    return isInitial
      ? this.direct(entry, row, this.plan.emitOnCreate)
      : this.direct(entry, row, [], 'illegal_transition');
  }

  update({ id, ...changes }) {
    const row = this.rows.get(id);
    if (!row) return 'ok';
    const next = { ...row, ...changes };
    if (this.enforces && this.breaksRule(next)) return 'constraint_violated';
    const frozen = this.changesFrozen(row, next) ? 'constraint_violated' : undefined;
    if (next.status === row.status) {
      if (frozen) return this.direct({ id, kind: 'edit', from: row.status }, next, [], frozen);
      this.rows.set(id, next);
      return 'ok';
    }
    const { event = null, topics = [], fault } = this.judge(row, next.status);
    return this.direct({ id, kind: 'transition', event, from: row.status }, next, topics, fault ?? frozen);
  }

  delete({ id }) {
    const row = this.rows.get(id);
    if (!row) return 'ok';
    const fault = this.plan.deletable?.includes(row.status) === false ? 'constraint_violated' : undefined;
    return this.direct({ id, kind: 'deletion', from: row.status }, undefined, [], fault);
  }

  /** A migration is all or nothing. */
  migrate(plan) {
    const has = ({ states }, state) => states.some(({ name }) => name === state);
    const heirs = new Map(Object.entries(plan.moved));
    const displaced = [...this.rows.values()].filter(
      ({ status }) => has(this.plan, status) && !has(plan, status),
    );
    if (displaced.some(({ status }) => !heirs.has(status))) return 'refused';

    const after = Object.assign(new Model(plan), {
      rows: new Map(this.rows),
      history: [...this.history],
      outbox: this.outbox,
    });
    for (const row of displaced) {
      const entry = { id: row.id, kind: 'transition', from: row.status, via: 'migration' };
      after.apply(entry, { ...row, status: heirs.get(row.status) }, []);
    }
    if (after.enforces && [...after.rows.values()].some((row) => after.breaksRule(row))) return 'refused';
    Object.assign(this, after);
    return 'ok';
  }

  judge(row, to) {
    const routes = this.plan.events.flatMap((event) => {
      const branches = leaving(event, row);
      const always = branches.findIndex((branch) => whenOf(event, branch).length === 0);
      return branches
        .filter((branch, index) => branch.to === to && (always < 0 || index <= always))
        .map((branch) => ({ event, branch }));
    });
    if (routes.length === 0) return { fault: 'illegal_transition' };
    const open = routes.filter(
      ({ event, branch }) => !event.actors && !whenOf(event, branch).includes('by_owner'),
    );
    if (open.length === 0 || this.plan.mode === 'strict') return { fault: 'forbidden' };
    const fitting = open.filter(({ event, branch }) => taken(event, row) === branch);
    if (fitting.length === 0) return { fault: 'precondition_failed' };
    return {
      event: fitting.length === 1 ? fitting[0].event.name : null,
      topics: fitting
        .map(({ event, branch }) => topicsOf(event, branch))
        .reduce((shared, topics) => shared.filter((topic) => topics.includes(topic))),
    };
  }

  get enforces() {
    return this.plan.mode !== 'observe';
  }

  rulesOf(row) {
    return (
      this.plan.states.find(({ name }) => name === row.status) ?? { requires: [], forbids: [], frozen: [] }
    );
  }

  cannotAdd(row) {
    return this.rows.has(row.id) || (this.enforces && this.breaksRule(row));
  }

  breaksRule(row) {
    const { requires, forbids } = this.rulesOf(row);
    const competes = ({ status, amount }) => this.plan.uniqueIn.includes(status) && amount !== null;
    const isRival = (other) => other.id !== row.id && competes(other) && other.amount === row.amount;
    return (
      requires.some((column) => row[column] === null) ||
      forbids.some((column) => row[column] !== null) ||
      (competes(row) && [...this.rows.values()].some(isRival))
    );
  }

  changesFrozen(row, next) {
    const stillFrozen = this.rulesOf(next).frozen;
    return this.rulesOf(row).frozen.some(
      (column) => stillFrozen.includes(column) && row[column] !== next[column],
    );
  }

  direct(entry, row, topics, fault) {
    if (fault && this.enforces) return fault;
    return this.apply({ ...entry, via: 'direct' }, row, topics, fault !== undefined);
  }

  apply(entry, row, topics, violation = false) {
    if (row) this.rows.set(entry.id, row);
    else this.rows.delete(entry.id);
    this.history.push({
      event: null,
      from: null,
      ...entry,
      to: row?.status ?? null,
      violation,
      rejected: null,
    });
    this.outbox.push(...topics.map((topic) => ({ id: entry.id, topic })));
    return 'ok';
  }

  reject(entry, code) {
    this.history.push({ event: null, from: null, ...entry, to: null, violation: false, rejected: code });
    return code;
  }
}

const leaving = (event, row) => event.branches.filter(({ from }) => from.includes(row.status));
const whenOf = (event, branch) => [...event.when, ...branch.when];
const topicsOf = (event, branch) => [...new Set([...event.emit, ...branch.emit])];
const taken = (event, row, actor) =>
  leaving(event, row).find((branch) => whenOf(event, branch).every((name) => conditions[name](row, actor)));
