import { eventsFrom, type HistoryEntry } from 'statewall';
import type { Finding } from '../../report/index.js';
import type { Entity } from '../subject.js';
import { repair } from './arrange.js';
import type { Family } from './family.js';

/** The production scan's findings about these rows, and about any of their relatives that is out of step. */
export async function scanFamily(family: Family, entities: readonly Entity[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [entity, finding] of await scanMembers(family, entities)) {
    if (await counts(family, entity, finding)) findings.push(finding);
  }
  return findings;
}

/** A later scan, such as a workflow's, must not find what the kit put out of step. What the database did stays. */
export async function tidy(family: Family): Promise<void> {
  // A scan that fails is already in the report.
  for (const [entity, finding] of await scanMembers(family, family.made).catch(() => [])) {
    if (!finding.name.startsWith('behind_') || (await counts(family, entity, finding))) continue;
    // No repair mends a child that missed no cascade. The user's rules may keep it from deletion too.
    await repair(entity)
      .catch(() => remove(family, entity))
      .catch(() => {});
  }
}

async function scanMembers(family: Family, entities: readonly Entity[]) {
  const members: Entity[] = [];
  for (const entity of entities) members.push(...(await family.membersOf(entity)));
  const found: (readonly [Entity, Finding])[] = [];
  for (const subject of family.subjects) {
    const rows = members.filter((member) => member.subject === subject);
    if (rows.length > 0) found.push(...(await subject.scan(rows)));
  }
  return found;
}

async function remove(family: Family, entity: Entity): Promise<void> {
  const { database, machine, table, where } = entity.subject;
  for (const child of family.below(machine)) {
    for (const row of await family.childrenOf(entity, child)) await remove(family, row);
  }
  await database.query(`delete from ${table} where ${where}`, entity.key);
}

async function counts(family: Family, entity: Entity, { name }: Finding): Promise<boolean> {
  if (name === 'behind_parent') return !family.forced.has(entity.occasion);
  if (name === 'behind_children') return missedRollUp(family, entity);
  // A copy lacks the rows that `prepare` gave its original, which an invariant may ask for.
  return entity.subject === family.subject && (await entity.subject.history(entity))[0]?.via !== 'import';
}

/** A roll-up follows a change of a child. A parent that comes to a state after its children is owed none. */
async function missedRollUp(family: Family, parent: Entity): Promise<boolean> {
  const { subject, state } = await family.refresh(parent);
  const latest = async (entity: Entity, matters: (entry: HistoryEntry) => boolean) =>
    BigInt((await entity.subject.history(entity)).findLast(matters)?.seq ?? 0);
  const settled = await latest(parent, ({ outcome, via }) => outcome === 'applied' || via === 'roll_up');
  for (const child of family.below(subject.machine)) {
    const rows = await family.childrenOf(parent, child);
    const isDue = child.parent.rollUp.some(
      (rule) =>
        eventsFrom(subject.machine, state).includes(rule.event) &&
        rows[rule.of === 'all' ? 'every' : 'some']((row) => rule.in.includes(row.state)),
    );
    for (const row of isDue ? rows : []) {
      const changed = await latest(
        row,
        ({ outcome, via, from, to }) => outcome === 'applied' && via !== 'import' && from !== to,
      );
      if (changed > settled) return true;
    }
  }
  return false;
}
