import { expect } from 'vitest';

/** Direct writes under the application's role, in each mode. */
export async function writes({ library, client, database, query, invoice, shipment, ticket }) {
  const write = (text) => database.app.query(text);
  const lastOf = async (machine, id) => (await client.history(machine, id)).at(-1);
  client.logRefusals(database.app);

  await write('insert into invoices (id, amount) values (500, 500), (501, 0), (502, 1)');
  await write("update invoices set status = 'review' where id = 500");
  expect(await lastOf(invoice, 500)).toMatchObject({ event: 'submit', via: 'direct' });
  await write('delete from invoices where id = 502');
  expect(await query("select kind from statewall.history where entity_id = '502' order by seq")).toEqual([
    { kind: 'creation' },
    { kind: 'deletion' },
  ]);

  const refusal = await write("update invoices set status = 'draft' where id = 500").catch(
    library.parseRefusal,
  );
  expect(refusal).toMatchObject({
    machine: 'invoice',
    id: '500',
    from: 'review',
    code: 'illegal_transition',
  });
  await client.flush();
  expect(await lastOf(invoice, 500)).toMatchObject({ outcome: 'rejected', to: 'draft' });

  for (const [text, code] of [
    ["insert into invoices (id, amount, status) values (503, 1, 'review')", 'SW001'],
    ["update invoices set status = 'review' where id = 501", 'SW001'],
    ["update invoices set status = 'approved', approved_by = 'me' where id = 500", 'SW001'],
    ['update invoices set amount = 1 where id = 200', 'SW001'],
    ['update invoices set id = 504 where id = 500', 'SW001'],
    ['update invoices set paid_at = null where id = 200', '23514'],
    ['delete from invoices where id = 500', 'SW001'],
    ['truncate invoices', 'SW001'],
    ["update seats set status = 2, holder = 'bo' where number = 211", '23505'],
    ['update seats set status = 0 where number = 210', 'SW001'],
    ["update shipments set status = 'packed', region = 'west' where id = 220", 'SW001'],
    ["update notes set status = 'read' where id = 1", 'SW001'],
    ['delete from statewall.history', '42501'],
  ]) {
    await expect(write(text), text).rejects.toMatchObject({ code });
  }

  await write("insert into tickets values (500); update tickets set status = 'closed' where id = 500");
  expect(await lastOf(ticket, 500)).toMatchObject({ outcome: 'applied', to: 'closed', violation: true });

  await write("update shipments set status = 'delivered', region = 'west' where id = 220");
  expect(await lastOf(shipment, 220)).toMatchObject({ event: 'deliver', from: 'sent' });
  await write('truncate shipments_east');
  await write('truncate shipments');
  expect(
    await query("select from statewall.history where machine = 'shipment' and kind = 'deletion'"),
  ).toHaveLength(5);
  expect(await client.scan(shipment)).toMatchObject({ rows: 0, total: 0 });
  await client.flush();
}
