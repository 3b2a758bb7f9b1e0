import type { ConditionDefinition, UntypedDB } from '../definition.js';
import { quoted } from '../wording.js';
import { placeOf, type Transition } from './statechart.js';

export type Condition = ConditionDefinition<UntypedDB, string, Record<string, unknown>>;
export type GuardMap = Readonly<Record<string, Condition | ((params: unknown) => Condition)>>;

interface NamedGuard {
  readonly type: string;
  readonly params?: unknown;
}

/** The conditions that stand for a transition's guard. What cannot be mapped is added to `problems`. */
export function conditionsOf(
  transition: Transition,
  guards: GuardMap,
  problems: Set<string>,
): Record<string, Condition> {
  const place = `${placeOf(transition.source)}, on ${quoted([transition.eventType])},`;
  const conditions = new Map<string, Condition>();
  for (const guard of conjuncts(transition.guard)) {
    if (typeof guard === 'function') {
      problems.add(
        `${place} has an inline guard (a function, not(), or() or stateIn()). Name it in XState's setup({ guards }), and map that name in guards.`,
      );
      continue;
    }
    const { type, params } = guard;
    const mapped = Object.hasOwn(guards, type) ? guards[type] : undefined;
    const name = quoted([type]);
    if (!mapped) {
      problems.add(`The guard ${name} is not mapped. Add guards: { ${name}: { message, check } }.`);
    } else if (typeof params === 'function') {
      problems.add(`${place} computes the params of ${name}. Make them constant, and read the row in check.`);
    } else if (params !== undefined && typeof mapped !== 'function' && !transition.meta?.statewall) {
      problems.add(`The guard ${name} has params. Map it with a function: (params) => ({ message, check }).`);
    } else {
      const rule = conditions.has(type) ? `${type} ${conditions.size + 1}` : type;
      conditions.set(rule, typeof mapped === 'function' ? mapped(params) : mapped);
    }
  }
  return Object.fromEntries(conditions);
}

function conjuncts(guard: unknown): (NamedGuard | (() => unknown))[] {
  if (guard === undefined) return [];
  if (typeof guard === 'string') return [{ type: guard }];
  const isAnd = typeof guard === 'function' && guard.name === 'and' && 'guards' in guard;
  return isAnd ? (guard.guards as unknown[]).flatMap(conjuncts) : [guard as NamedGuard];
}
