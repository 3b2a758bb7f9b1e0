import { eventsFrom, type MachineEvent } from 'statewall';
import { randomNumbers } from '../../random.js';
import type { Entity } from '../subject.js';
import { bring, canReach } from './arrange.js';
import { allOf, type Family, isSame } from './family.js';
import { joinable, someChildren } from './supply.js';

/** About half of a walk's steps go to a relative, with an event that leaves its state. */
export async function pickMember(
  family: Family,
  entity: Entity,
  seed: number,
): Promise<{ member: Entity; event: MachineEvent } | undefined> {
  if (family.isAlone) return undefined;
  await addChildren(family, entity);
  const random = randomNumbers(`relative ${seed}`);
  if (random() < 0.5) return undefined;
  const moves = (await family.membersOf(entity))
    .filter((member) => !isSame(member, entity))
    .flatMap((member) =>
      eventsFrom(member.subject.machine, member.state).map((name) => ({
        member,
        event: member.subject.event(name),
      })),
    );
  return moves[Math.floor(random() * moves.length)];
}

/** A walk can do without children, so it goes on where none can be made. */
async function addChildren(family: Family, entity: Entity): Promise<void> {
  for (const child of family.below(entity.subject.machine)) {
    if (joinable(child).includes(entity.state)) await someChildren(family, entity, child).catch(() => {});
  }
}

/** Takes the relatives on to where an event needs them, if that lies ahead. Chance alone would seldom get there. */
export async function makeWay(
  family: Family,
  entity: Entity,
  { name, parentIn }: MachineEvent,
): Promise<void> {
  const { machine } = entity.subject;
  if (!family.asksRelatives(machine, name) || !eventsFrom(machine, entity.state).includes(name)) return;
  const advance = async (relative: Entity | undefined, states: readonly string[] | undefined) => {
    if (!relative || !states || !canReach(relative, states, entity)) return;
    // If it does not get there, the call is rejected, which is a step like any other.
    await bring(family, relative, states, entity).catch(() => {});
  };
  await advance(await family.parentOf(entity), parentIn);
  for (const child of family.below(machine)) {
    for (const row of await family.childrenOf(entity, child))
      await advance(await family.refresh(row), allOf(child, name));
  }
  await family.refresh(entity);
}
