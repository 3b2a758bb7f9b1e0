import type { Machine, RowOf, ValuesOf } from 'statewall';
import type { Client } from 'statewall/postgres';

/** Inserts one row in any state, by the audited import route. The row rules still hold. */
export async function seed<M extends Machine>(
  client: Client,
  machine: M,
  values: ValuesOf<M>,
): Promise<RowOf<M>> {
  const [row] = await client.importRows(machine, [values]);
  return row as RowOf<M>;
}
