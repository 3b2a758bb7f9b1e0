import {
  accountFor,
  atMostOnce,
  type Breach,
  groupBy,
  type Model,
  merge,
  type Read,
  textOf,
  valuesOf,
} from './model.js';

/**
 * Each `append` is there once, after those that were acknowledged before it was sent. Values must differ
 * within a key. `read` gives the entries in their order.
 */
export function log(read: Read): Model {
  return {
    name: 'log',
    types: ['append'],
    read,
    check({ key, history, initial, rows }) {
      const [old, all] = [valuesOf(initial), valuesOf(rows)];
      if (old.some((value, index) => all[index] !== value)) {
        return [
          { rule: 'in_order', message: `The log ${key} no longer begins with the entries that it had.` },
        ];
      }
      const entries = all.slice(old.length);
      const appends = groupBy(history, ({ value }) => textOf(value));
      const copies = groupBy(entries, (value) => value);
      const breaches: Breach[] = [...new Set([...appends.keys(), ...entries])].flatMap((value) => {
        const [what, times] = [`The entry ${value} of ${key}`, copies.get(value)?.length ?? 0];
        return [...atMostOnce(what, times), ...accountFor(what, appends.get(value) ?? [], times)];
      });

      let latest = { value: '', from: Number.NEGATIVE_INFINITY };
      for (const value of copies.keys()) {
        const deliveries = appends.get(value);
        if (!deliveries) continue;
        const { from, to } = merge(deliveries);
        if (to < latest.from) {
          const message = `In ${key}, ${value} stands after ${latest.value}, but was acknowledged before that was sent.`;
          breaches.push({ rule: 'in_order', message });
        }
        if (from > latest.from) latest = { value, from };
      }
      return breaches;
    },
  };
}
