import { expect, test } from 'vitest';
import { readsOnlyItsRow } from '../src/objects/row-only.js';

const judged = (sql: string, schema = 'statewall') =>
  [
    { when: [{ sql }], set: [] },
    { when: [], set: [{ sql }] },
  ].map((branch) => readsOnlyItsRow({ branches: [branch] } as never, schema));

test.for([
  '"total" > 0 and ("note" is null or "kind" in (\'select\', \'f(x)\'))',
  "coalesce(total, 0) + (sw_input ->> 'amount')::numeric(10, 2)",
  "now() - interval '1 day'",
  '"total" * 1.5 >= -1',
  'statewall.read_as(case when false then "note" end, sw_input -> \'note\')',
  "\"select\" = 'it''s'",
])('%s reads only its row', (sql) => {
  expect(judged(sql)).toEqual([true, true]);
});

test.for([
  'exists (SELECT from lines)',
  '"id" in (table blocked)',
  'has_room()',
  '"orders"."has_room"',
  '"zone" <-> 2 > 0',
  '@@@ "zone"',
  'has_room ("id")',
  'billing.lower("note")',
  '"lower"("note")',
  'größe("id")',
  'my_statewall.read_as("id")',
  'has_room/* \' */("id") /* \' */',
  '$$\'$$ < balance("id") || $$\'$$',
  "E'\\'' < balance(\"id\") || E'\\''",
])('%s may read another', (sql) => {
  expect(judged(sql)).toEqual([false, false]);
});

test("Statewall's own functions are known in any schema", () => {
  expect(judged('"a.b (c)".text_array(sw_input)', '"a.b (c)"')).toEqual([true, true]);
});
