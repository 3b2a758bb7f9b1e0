import type { Caused } from 'statewall';
import { openDatabase, send } from './database.js';
import { envelope, signer } from './signing.js';

const database = await openDatabase();
const { client, clock, close } = database;

console.log('Ada and Bob sign the lease');
const lease = await send(database, 'Lease');
show(await client.transition(signer, lease.ada, 'sign'));
show(await client.transition(signer, lease.bob, 'sign'));

console.log('\nEve is added too late');
show(await client.create(signer, { envelope_id: lease.id, email: 'eve@example.com' }));

console.log('\nAda refuses the offer');
const offer = await send(database, 'Offer');
show(await client.transition(signer, offer.ada, 'refuse'));

console.log('\nAda signs the waiver, and Bob lets eleven days pass');
const waiver = await send(database, 'Waiver');
await client.transition(signer, waiver.ada, 'sign');
await clock.advance('11d');
for (const { event, to, causedBy } of await client.history(signer, waiver.bob)) {
  if (causedBy) console.log(`  ${event}: Bob is ${to}`);
}
console.log(`  The waiver is ${(await client.inspect(envelope, waiver.id))?.state}.`);
await close();

function show(result: { ok: true; to: string; caused?: Caused[] } | { ok: false; message: string }) {
  if (!result.ok) return console.log(`  ${result.message}`);
  const others = result.caused?.map(({ machine, id, to }) => `, ${machine} ${id} is ${to}`) ?? [];
  console.log(`  ${result.to}${others.join('')}`);
}
