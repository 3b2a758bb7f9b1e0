import { digest, literal } from '../quote.js';
import { parseSharedObjects, readSharedObjects, type SharedObject } from './shared-objects.js';
import { readUpgrades, type Upgrade } from './upgrades.js';

/** Statewall's own tables and shared functions. */
export interface Runtime {
  /** A digest of all of it, which `statewall.runtime()` returns. The first release's is its version. */
  readonly id: string;
  readonly upgrades: readonly Upgrade[];
  readonly objects: readonly SharedObject[];
}

/** What a snapshot keeps of a runtime: its id, and the digest of each object by name. */
export interface InstalledRuntime {
  readonly id: string;
  readonly objects: Readonly<Record<string, string>>;
}

export const firstRuntimeId = '0.0.0';

let current: Runtime | undefined;

export function currentRuntime(): Runtime {
  current ??= readRuntime();
  return current;
}

function readRuntime(): Runtime {
  const upgrades = readUpgrades();
  const objects = readSharedObjects();
  const id = digest(JSON.stringify([upgrades, objects.map((object) => object.digest).sort()]));
  // A function, so that a copy of the schema has it too.
  const idFunction = parseSharedObjects(`create function statewall.runtime() returns text
language sql stable as $$ select ${literal(id)} $$;`);
  return { id, upgrades, objects: [...idFunction, ...objects] };
}

/** Release 0.0.0 had its functions in its upgrades. */
export function firstRuntime(): Runtime {
  const upgrades = currentRuntime().upgrades.slice(0, 47);
  return {
    id: firstRuntimeId,
    upgrades,
    objects: parseSharedObjects(upgrades.map(({ sql }) => sql).join('\n')),
  };
}

export function installedRuntime({ id, objects }: Runtime): InstalledRuntime {
  return { id, objects: Object.fromEntries(objects.map(({ name, digest }) => [name, digest])) };
}

/** The body of a shared function that is one SELECT. `schema` is as it is written before a dot. */
export function sharedExpression(name: string, schema: string): string {
  const { statement = '' } =
    currentRuntime().objects.find((object) => object.name === `function statewall.${name}`) ?? {};
  return (statement.split('$$')[1] ?? '').replaceAll('statewall.', () => `${schema}.`);
}
