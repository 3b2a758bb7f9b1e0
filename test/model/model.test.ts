import * as fc from 'fast-check';
import { testDatabase } from 'statewall/testing';
import { expect, test } from 'vitest';
import { serverUrl } from '../support/database.js';
import { plans, steps } from './arbitraries.js';
import { edited, pick } from './edits.js';
import { Model } from './model.js';
import { System } from './system.js';

// For a longer search: MODEL_SEED=7 MODEL_RUNS=500 npx vitest run test/model
const seed = Number(process.env.MODEL_SEED ?? 1);
const numRuns = Number(process.env.MODEL_RUNS ?? 15);

const byId = (items) => [...items].sort((a, b) => a.id - b.id);

function argumentOf({ kind, ...given }, plan) {
  if (kind === 'migrate') return edited(plan, given.changes);
  if (kind === 'call') return { ...given, event: pick(plan.events, given.event).name };
  return typeof given.status === 'number'
    ? { ...given, status: pick(plan.states, given.status).name }
    : given;
}

test('the database agrees with the model, and its migrations add up to a fresh install', {
  timeout: numRuns * 15_000,
}, async () => {
  const seen = new Set();
  const agrees = async (database, plan, steps) => {
    const model = new Model(plan);
    const system = await System.install(database, plan);

    for (const step of steps) {
      if (step.kind === 'call' && model.plan.events.length === 0) continue;
      const argument = argumentOf(step, model.plan);
      const verdict = model[step.kind](argument);
      seen.add(`${step.kind} ${verdict}`);
      const actual = {
        verdict: await system[step.kind](argument).catch(String),
        ...(await system.contents()),
      };
      expect(actual, JSON.stringify({ [step.kind]: argument, plan: model.plan })).toEqual({
        verdict,
        rows: byId(model.rows.values()).map((row) => system.stored(row)),
        history: byId(model.history),
        outbox: byId(model.outbox),
      });
    }

    if (model.history.some(({ via }) => via === 'migration')) seen.add('migrate moved');
    const migrated = await system.catalog();
    const fresh = await System.install(database, model.plan);
    expect(migrated).toEqual(await fresh.catalog());
  };

  // A connection that has seen many schemas come and go gets slow, so each run has its own database.
  const property = fc.asyncProperty(plans, steps, async (...given) => {
    const database = await testDatabase({ url: serverUrl });
    await agrees(database, ...given).finally(database.close);
  });

  // A failure is shrunk only on request, since each try installs a schema.
  await fc.assert(property, {
    seed,
    numRuns,
    endOnFailure: !process.env.MODEL_SHRINK,
  });

  const refusals = ['illegal_transition', 'constraint_violated'];
  const verdicts = {
    call: [...refusals, 'not_found', 'forbidden', 'precondition_failed', 'ignored'],
    update: [...refusals, 'forbidden', 'precondition_failed'],
    insert: refusals,
    create: refusals,
    import: ['constraint_violated'],
    delete: ['constraint_violated'],
    migrate: ['refused', 'moved'],
  };
  expect(seen, 'the runs must meet every verdict').toEqual(
    new Set(
      Object.entries(verdicts).flatMap(([kind, codes]) => ['ok', ...codes].map((code) => `${kind} ${code}`)),
    ),
  );
});
