const call = ['actor', 'scope', 'tx', 'settings'];
const write = [...call, 'idempotencyKey', 'context'];

const optionNames = {
  client: ['db', 'machines', 'schema', 'lockTimeout', 'retries', 'onRejection'],
  call,
  write,
  inspect: [...call, 'lease'],
  transition: [...write, 'input', 'expectedVersion', 'lease', 'via'],
};

/** In JavaScript, a misspelt `idempotencyKey` or `scope` would quietly switch its check off. */
export function known<Options extends object | undefined>(
  kind: keyof typeof optionNames,
  options: Options,
): Options {
  const names = optionNames[kind];
  const unknown = Object.keys(options ?? {}).find((name) => !names.includes(name));
  if (unknown === undefined) return options;
  throw new TypeError(`${JSON.stringify(unknown)} is not an option here. Use one of: ${names.join(', ')}.`);
}
