import { type Edge, edges, type HistoryEntry } from 'statewall';
import { anyOf, type Child, type RollUp } from '#core';
import { show } from '../../report/index.js';
import { observe, observeWrite, unexercised } from '../checks.js';
import type { Outcome } from '../proof-log.js';
import type { Entity } from '../subject.js';
import { allow, bring, hold } from './arrange.js';
import { type Family, isSame, without } from './family.js';
import { newValues, parentFor } from './supply.js';

// Each shows one rule between a parent and a child, going by their tables and history.

export async function refusesCreation(family: Family, barred: readonly string[]): Promise<Outcome> {
  const { subject } = family;
  const occasion = subject.occasion(undefined);
  const row = await newValues(family, subject, occasion);
  const parent = await parentFor(family, { subject, row, occasion });
  await bring(family, parent, barred);
  const result = await subject.insert(row, subject.machine.initial[0] as string, occasion);
  if (result.ok)
    return { message: `A row was created under a parent that is "${parent.state}".`, blame: 'system' };
  return result.failed.includes('parentIn') ? { message: 'refused' } : unexercised(result.message);
}

export async function refuses(entity: Entity, { from, event, to }: Edge, rule: string): Promise<Outcome> {
  const { subject } = entity;
  // Another event between the same states might let the write through.
  const isOnlyWay = !edges(subject.machine).some(
    (other) => other.from === from && other.to === to && other.event !== event,
  );
  const write = isOnlyWay && from !== to ? await observeWrite(entity, to) : undefined;
  if (write?.blame) return write;
  let passed = false;
  const call = await observe(entity, subject.event(event), 'function', (result) => {
    passed = result.ok;
    return result.ok || result.failed.includes(rule);
  });
  return passed ? { message: 'A call was applied, though the rule does not hold.', blame: 'system' } : call;
}

const watch = (entity: Entity) => entity.subject.watch(entity);
const isApplied = ({ outcome }: HistoryEntry) => outcome === 'applied';

/** `taking` has the child's states in which the cascade is due. */
export async function cascadesTo(
  family: Family,
  parent: Entity,
  { event, takes, taking }: { event: string; takes: string; taking: readonly string[] },
  child: Entity,
): Promise<Outcome> {
  const [above, below] = [await watch(parent), await watch(child)];
  const taken = async () => (await above()).find((entry) => isApplied(entry) && entry.event === event);
  await allow(family, parent, event, { held: child });
  if (!(await taken())) await bring(family, child, taking, parent);
  if (!(await taken())) {
    if (!taking.includes(child.state)) return unexercised(`${nameOf(child)} moved on before ${event}.`);
    const outcome = await observe(parent, parent.subject.event(event), 'function', ({ ok }) => ok);
    if (outcome.blame === 'harness' && parent.subject !== family.subject)
      return {
        ...outcome,
        message: `${outcome.message} That goes in relatives.${parent.subject.machine.name}.`,
      };
    if (outcome.blame) return outcome;
  }
  const cause = await taken();
  const found = (await child.subject.history(child)).findLast(
    (entry) => isApplied(entry) && BigInt(entry.seq) < BigInt(cause?.seq ?? 0),
  );
  if (!taking.includes(found?.to ?? '')) return unexercised(`${nameOf(parent)} took ${event} too soon.`);
  const entry = (await below()).find(
    (entry) => isApplied(entry) && entry.via === 'cascade' && entry.event === takes,
  );
  if (entry && entry.causedBy?.seq === cause?.seq) return agrees(child);
  return {
    message: `${nameOf(parent)} took ${event}, but the history of ${nameOf(child)} has no ${takes} that this caused.`,
    blame: 'system',
  };
}

export async function rollsUp(family: Family, parent: Entity, rule: RollUp, child: Entity): Promise<Outcome> {
  const link = child.subject.machine as Child;
  const from = parent.state;
  // This child changes last, so that it is the one which the roll-up follows.
  await allow(family, parent, rule.event, { except: link });
  for (const sibling of rule.of === 'all' ? await family.childrenOf(parent, link) : []) {
    if (!isSame(sibling, child)) await bring(family, sibling, rule.in, parent);
  }
  await bring(family, child, without(link, rule.in), parent);
  await hold(family, await family.refresh(parent), from);

  const above = await watch(parent);
  await bring(family, child, rule.in, parent);
  const entries = await above();
  const entry = entries.findLast(({ via, event }) => via === 'roll_up' && event === rule.event);
  if (entry && isApplied(entry) && entry.causedBy) return agrees(parent);
  if (entry && !isApplied(entry)) return unexercised(`Give a row that gets past this: ${entry.message}`);
  if (!entry && entries.some(isApplied)) return unexercised(`${nameOf(parent)} took another event first.`);
  return {
    message: `${nameOf(child)} became ${anyOf(rule.in)}, but the history of ${nameOf(parent)} has no ${rule.event} that this caused.`,
    blame: 'system',
  };
}

async function agrees(entity: Entity): Promise<Outcome> {
  const { state, entries } = await entity.subject.read(entity);
  const recorded = entries.at(-1)?.to;
  return state === recorded
    ? { message: `${nameOf(entity)} is now ${state}` }
    : {
        message: `The history of ${nameOf(entity)} ends at ${show(recorded)}, but the table holds ${show(state)}.`,
        blame: 'system',
      };
}

const nameOf = ({ subject, key }: Entity) => `${subject.machine.name} ${key.join(', ')}`;
