import { accountFor, type Model, ofType, type Read } from './model.js';

/**
 * Each acknowledged `enqueue` is kept, and may be handled more than once. `work` is a turn of the consumer.
 * `read` gives a row for each message that was handled or still waits.
 */
export function queue(read: Read): Model {
  return {
    name: 'queue',
    types: ['enqueue', 'work'],
    read,
    check({ key, history, initial, rows }) {
      const what = `The message ${key}`;
      if (initial.length === 0) return accountFor(what, ofType(history, 'enqueue'), rows.length);
      return rows.length > 0 ? [] : [{ rule: 'no_lost_acknowledgement', message: `${what} is gone.` }];
    },
  };
}
