import { expect } from 'vitest';

/** `baseline` and `status`. */
export async function install({ library, database, query, config, client, note }) {
  // Code and database may be a migration apart, and `status` is right to say so.
  const faults = async () =>
    (await library.status({ db: database.app, config })).findings.filter(
      ({ kind }) => kind !== 'migration' && kind !== 'definition',
    );
  expect(await faults()).toMatchObject([{ kind: 'baseline', machine: 'note' }]);
  expect(await library.baseline({ db: database.owner })).toMatchObject([
    { machine: 'note', entries: 2, complete: true },
  ]);
  expect(await client.history(note, 2)).toMatchObject([{ via: 'baseline', to: 'read' }]);
  expect(await faults()).toEqual([]);

  await query('alter table notes disable trigger user');
  expect(await faults()).toContainEqual(
    expect.objectContaining({ kind: 'trigger', problem: 'disabled', machine: 'note' }),
  );
  await query('select statewall.reinstall()');
  await query("select statewall.alter_table('notes', 'alter table notes alter status type varchar(20)')");
  expect(await faults()).toEqual([]);
}
