// XState reads these as an id, a wildcard or an event of its own, or loses them in a plain object.
const isReserved = {
  state: (name: string) => name.startsWith('#') || name === '__proto__',
  event: (name: string) => /^xstate\.|(^|\.)\*$/.test(name) || name in Object.prototype,
};

type Kind = keyof typeof isReserved;

/** A name as XState can hold it: itself, or in square brackets if XState reserves it. */
export function xstateName(kind: Kind, name: string): string {
  return needsBrackets(kind, name) ? `[${name}]` : name;
}

export function statewallName(kind: Kind, name: string): string {
  return isBracketed(name) && needsBrackets(kind, name) ? name.slice(1, -1) : name;
}

// "[*]" gets brackets too, or it would meet "*".
function needsBrackets(kind: Kind, name: string): boolean {
  return isBracketed(name) ? needsBrackets(kind, name.slice(1, -1)) : isReserved[kind](name);
}

function isBracketed(name: string): boolean {
  return name.startsWith('[') && name.endsWith(']');
}
