import type { Code } from '../code.js';
import { literal } from '../quote.js';

export type Arm = readonly [name: string, code: Code];

const longestChain = 8;

/** Runs the arm that `variable` names, if any. A long list is halved, so that a call does not pay for each event. */
export function dispatch(variable: string, arms: readonly Arm[]): Code {
  if (arms.length === 0) return [];
  if (arms.length <= longestChain) {
    return [
      ...arms.flatMap(([name, code], place) => [
        `${place === 0 ? 'if' : 'elsif'} ${variable} = ${literal(name)} then`,
        code,
      ]),
      'end if;',
    ];
  }
  const sorted = arms.toSorted(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  // A power of two, so that one more event moves few others.
  const middle = 2 ** Math.floor(Math.log2(sorted.length - 1));
  const [lower, upper] = [sorted.slice(0, middle), sorted.slice(middle)];
  return [
    `if convert_to(${variable}, 'utf8') < convert_to(${literal((upper[0] as Arm)[0])}, 'utf8') then`,
    dispatch(variable, lower),
    'else',
    dispatch(variable, upper),
    'end if;',
  ];
}
