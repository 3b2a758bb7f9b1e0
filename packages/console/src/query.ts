import { HTTPException } from 'hono/http-exception';
import type { Actor, Machine } from 'statewall';

/** The parameters of a view's URL. People edit those, so each is checked. */
export class Query {
  constructor(
    private readonly parameters: Readonly<Record<string, string>>,
    private readonly all: readonly Machine[],
  ) {}

  optional(name: string, form = /^[^\0]*$/): string | undefined {
    const value = this.parameters[name] || undefined;
    if (value === undefined || form.test(value)) return value;
    throw new HTTPException(400, { message: `The address has a "${name}" that cannot be read: ${value}` });
  }

  required(name: string, form?: RegExp): string {
    const value = this.optional(name, form);
    if (value === undefined) throw new HTTPException(400, { message: `The address has no "${name}".` });
    return value;
  }

  seq(name: string): string | undefined {
    return this.optional(name, /^\d{1,18}$/);
  }

  actor(name: string): Actor | undefined {
    const text = this.optional(name);
    if (text === undefined) return undefined;
    const [type = '', ...id] = text.split(':');
    if (type && id.join('')) return { type, id: id.join(':') };
    throw new HTTPException(400, { message: 'An actor is a type and an id, such as user:u_17.' });
  }

  machine(): Machine {
    const name = this.required('machine');
    const machine = this.all.find((candidate) => candidate.name === name);
    if (!machine) throw new HTTPException(404, { message: `The config has no machine "${name}".` });
    return machine;
  }

  /** The one that is named, or else all. */
  machines(): readonly Machine[] {
    return this.optional('machine') ? [this.machine()] : this.all;
  }
}
