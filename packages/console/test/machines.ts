import { readFileSync } from 'node:fs';
import { defineMachine } from 'statewall';
import { z } from 'zod';

export const markup = '<img src=x onerror="window.hacked=1">';

/** Has one of all that a diagram shows, and markup for the name of a state. */
export const claim = defineMachine({
  name: 'claim',
  table: 'claims',
  initial: 'open',
  expose: ['amount'],
  states: {
    open: { after: { '14d': 'lapse' } },
    [markup]: {},
    paid: { final: true },
    lapsed: { final: true },
  },
  events: {
    accept: {
      from: 'open',
      to: markup,
      input: z.object({ note: z.string().optional() }),
      when: { has_amount: { message: 'It has no amount.', check: (eb) => eb('amount', '>', 0) } },
      set: (_eb, { input }) => ({ note: input.note }),
      actors: ['user', 'agent'],
      approval: { for: ['agent'], by: ['user'], when: (eb) => eb('amount', '>', 1000) },
      tool: true,
    },
    settle: {
      from: markup,
      branches: [
        { to: 'paid', when: { small: { message: 'It is large.', check: (eb) => eb('amount', '<', 9000) } } },
        { to: 'open' },
      ],
      tool: true,
    },
    lapse: { from: 'open', to: 'lapsed' },
  },
});

export const claimsTable =
  'create table claims (id integer primary key, status text not null, amount integer, note text, iban text)';

/** One of test/fixtures/lifecycles, with the JSON that it came from. */
export function lifecycle(name: string) {
  const file = new URL(`../../../test/fixtures/lifecycles/${name}.json`, import.meta.url);
  const { initial, states, transitions } = JSON.parse(readFileSync(file, 'utf8'));
  const branchOf = ({ from, to, when }) => ({
    from,
    to,
    when: when && { [when]: { message: when, check: (eb) => eb.lit(true) } },
  });
  const machine = defineMachine({
    name,
    table: name,
    initial,
    states: Object.fromEntries(states.map((state) => [state, {}])),
    events: Object.fromEntries(
      transitions.map(({ event }) => [
        event,
        { branches: transitions.filter((t) => t.event === event).map(branchOf) },
      ]),
    ),
  });
  return { machine, states, transitions };
}
