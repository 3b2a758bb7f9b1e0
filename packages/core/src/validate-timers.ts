import type { Definition } from './definition.js';
import { parseDuration } from './duration.js';
import type { Machine } from './machine.js';
import type { TimerOptions } from './normalize.js';
import { clashes, unknownEvents } from './problems.js';

export function* timerProblems(machine: Machine, definition: Definition): Generator<string> {
  for (const state of machine.states) {
    for (const timer of state.timers) {
      const path = `states.${state.name}.${timer.schedule ? 'timers' : 'after'}`;
      const event = machine.events.find(({ name }) => name === timer.event);
      yield* unknownEvents(machine, path, [timer.event]);
      if (event && !event.branches.some((branch) => branch.from.includes(state.name))) {
        yield `${path} fires "${event.name}", which does not leave "${state.name}".`;
      }
      if (timer.at !== undefined && [machine.column, ...machine.key].includes(timer.at)) {
        yield `${path} is at "${timer.at}", which is the key or the state column. Name a column that holds a time.`;
      }
    }
    for (const [timer] of clashes(state.timers, ({ after }) => after)) {
      yield `states.${state.name}.timers fires "${timer.event}" ${timer.schedule} twice. Remove one.`;
    }
    for (const [index, timer] of (definition.states[state.name]?.timers ?? []).entries()) {
      const problem = optionProblem(timer);
      if (problem) yield `states.${state.name}.timers[${index}] ${problem}`;
    }
  }
}

function optionProblem({ at, before, after, every, times }: TimerOptions): string | undefined {
  if (every && (at || before || after)) return 'has every, which goes with times alone. Make it two timers.';
  if (before && after) return 'has both before and after. Make it two timers.';
  if (before && !at) return 'has before, so it needs at: the column with the time.';
  if (times && !every) return 'has times, so it needs every.';
  if (every && parseDuration(every) === 0) return 'needs an every of 1ms or more.';
  return at || after || every ? undefined : 'needs at, after or every.';
}
