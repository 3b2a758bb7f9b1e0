import { accountFor, atMostOnce, type Model, ofType, type Read } from './model.js';

/**
 * `apply` takes effect at most once for each key, is not lost once acknowledged, and never if a `cancel`
 * succeeded. `read` gives a row for each time that it took effect.
 */
export function ledger(read: Read): Model {
  return {
    name: 'ledger',
    types: ['apply', 'cancel'],
    read,
    check({ key, history, initial, rows }) {
      const what = `The key ${key}`;
      const cancelled = rows.length > 0 && ofType(history, 'cancel').some(({ outcome }) => outcome === 'ok');
      return [
        ...atMostOnce(what, rows.length),
        ...accountFor(what, ofType(history, 'apply'), rows.length - initial.length, rows.length),
        ...(cancelled
          ? [{ rule: 'cancel_holds', message: `${what} took effect, though it was cancelled.` }]
          : []),
      ];
    },
  };
}
