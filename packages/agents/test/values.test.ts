import { defineMachine } from 'statewall';
import { createTools } from 'statewall/agents';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { sharedDatabase } from '../../../test/support/database.js';
import { bot, person, secret } from './orders.js';

const booking = defineMachine({
  name: 'booking',
  table: 'bookings',
  initial: 'new',
  expose: ['day', 'starts', 'details', 'guests'],
  states: { new: {}, confirmed: {}, waived: {} },
  events: {
    confirm: {
      from: 'new',
      to: 'confirmed',
      input: z.object({ guests: z.number().int().optional(), room: z.string().optional() }),
      set: (_eb, { input }) => ({ guests: input.guests, room: input.room }),
      tool: true,
    },
    secure: {
      from: 'new',
      to: 'confirmed',
      input: z.object({
        token: z.string().optional(),
        pin: z.string().optional(),
        keys: z.record(z.string(), z.number()).optional(),
      }),
      redact: ['token', 'pin', 'keys'],
      set: (_eb, { input }) => ({ room: input.token, pin: input.pin }),
      tool: true,
    },
    extend: {
      from: 'new',
      to: 'confirmed',
      input: z.object({ nights: z.union([z.number(), z.literal('all')]) }),
      write() {},
      tool: true,
    },
    waive: { from: 'new', to: 'waived', approval: { for: ['agent'], by: ['user'] }, tool: true },
  },
});

const database = sharedDatabase({
  machines: [booking],
  setup: `
    create table bookings (
      id serial primary key, status text not null default 'new', guests smallint check (guests > 0),
      room uuid, pin text, day date default '2030-01-31', starts timestamp default '2030-01-31 00:30',
      details jsonb default '{"ref": 12345678901234567890, "rate": 0.1, "text": "\\"12345678901234567890"}');
    create function complain() returns trigger language plpgsql as $$ begin
      raise check_violation using message = 'bad pin ' || upper(new.pin);
    end $$;
    create trigger complain before update on bookings for each row when (new.pin <> '') execute function complain()`,
});

const newBooking = async () =>
  (await database.query('insert into bookings default values returning id'))[0].id;
const call = (name, booking_id, args = {}, callId?) =>
  createTools(database.client, { actor: bot, scope: 'all' })
    .find((tool) => tool.name === name)
    .execute({ booking_id, ...args }, { callId });

test('a model is shown dates and long numbers as they are stored, whatever the zone of the process', async () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  const id = await newBooking();
  const results = [
    await call('get_booking', id),
    await call('confirm_booking', id, {}, 'a'),
    await call('confirm_booking', id, {}, 'a'),
    await call('extend_booking', await newBooking(), { nights: 1 }),
  ];
  const details = { ref: '12345678901234567890', rate: 0.1, text: '"12345678901234567890' };
  const row = { day: '2030-01-31', starts: '2030-01-31T00:30:00', details };
  expect(results).toMatchObject(Array(4).fill({ row }));
});

test.each([
  ['5', 5],
  ['all', 'all'],
])('%j is taken where a number or a word is wanted', async (sent, nights) => {
  const id = await newBooking();
  await call('extend_booking', id, { nights: sent });
  expect((await database.client.history(booking, id)).at(-1)).toMatchObject({
    outcome: 'applied',
    input: { nights },
  });
});

describe('a rejection that an argument caused', () => {
  test('gives the choices of a union', async () => {
    const { message } = await call('extend_booking', await newBooking(), { nights: 'some' });
    expect(message).toMatch(/nights: .*expected number.*"all"/);
  });

  test.each([
    ['guests', { guests: 99_999, room: '00000000-0000-4000-8000-000000000000' }],
    ['room', { guests: 2, room: 'the big one' }],
  ])('names %s, which does not fit its column', async (field, args) => {
    const result = await call('confirm_booking', await newBooking(), args);
    expect(result).toMatchObject({ code: 'invalid_input', failed: [field] });
    expect(result.message).toContain(`Check "${field}".`);
  });

  test("says that other values may pass the table's CHECK", async () => {
    const result = await call('confirm_booking', await newBooking(), { guests: 0 });
    expect(result.code).toBe('constraint_violated');
    expect(result.message).toMatch(/apply now: confirm_booking.*With other values it may work/s);
  });
});

test.each([
  ['invalid_input', { token: secret }],
  ['constraint_violated', { pin: secret }],
  ['invalid_input', { keys: { [secret]: true } }],
  ['invalid_input', { keys: { [secret]: 2 ** 53 } }],
])('the %s that %j causes does not quote the redacted value', async (code, input) => {
  const result = await call('secure_booking', await newBooking(), input);
  expect(result.code).toBe(code);
  const kept = await database.query(
    'select h::text from statewall.history h union all select r::text from statewall.receipts r',
  );
  expect(JSON.stringify([result, kept]).toLowerCase()).not.toContain(secret);
});

test('a denied tool that has no arguments to vary is closed, until the row changes', async () => {
  const id = await newBooking();
  const { approvalId } = await call('waive_booking', id);
  await database.client.deny(approvalId, { actor: person });
  const status = async () => (await call('get_booking', id)).tools.waive_booking;
  expect(await status()).toMatchObject({ open: false, code: 'approval_denied', denied: [{ approvalId }] });
  expect((await call('confirm_booking', id, { guests: 0 })).allowed).toEqual(['confirm', 'secure', 'extend']);
  await database.query('update bookings set guests = 2 where id = $1', [id]);
  expect(await status()).toMatchObject({ open: true, needsApproval: true });
});
