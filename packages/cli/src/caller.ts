import { InvalidArgumentError, Option } from 'commander';
import type { Actor } from 'statewall';

// Who a command acts as, and on which rows.

export interface CallerFlags {
  readonly actor: Actor;
  readonly scope?: Record<string, string> | 'all';
  readonly setting?: Record<string, string>;
}

export const actorOption = (who: string) =>
  new Option('--actor <type:id>', who).argParser(parseActor).makeOptionMandatory();

export const scopeOption = () =>
  new Option('--scope <column=value>', 'only rows with this value, or "all"; may be repeated').argParser(
    addScope,
  );

export const settingOption = () =>
  new Option(
    '--setting <name=value>',
    'a Postgres setting, as for row-level security; may be repeated',
  ).argParser(addPair);

export function parseActor(text: string): Actor {
  const [, type, id] = /^([^:]+):(.+)$/s.exec(text) ?? [];
  if (!type || !id) throw new InvalidArgumentError('It must be a type and an id, such as user:u_17.');
  return { type, id };
}

function addScope(text: string, earlier: CallerFlags['scope']): CallerFlags['scope'] {
  if (text !== 'all' && earlier !== 'all') return addPair(text, earlier);
  if (earlier) throw new InvalidArgumentError('Give either "all" or columns.');
  return 'all';
}

function addPair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name || !value)
    throw new InvalidArgumentError('It must be a name and a value, such as customer_id=7.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} already has a value.`);
  return { ...earlier, [name]: value };
}
