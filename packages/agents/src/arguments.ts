import type { Machine, MachineEvent } from 'statewall';
import { type $ZodType, toJSONSchema } from 'zod/v4/core';

export interface InputSchema {
  type: 'object';
  properties: Record<string, object>;
  required: string[];
  additionalProperties: false;
}

/** The argument that holds each column of the key. */
function idArguments(machine: Machine): { column: string; name: string }[] {
  return machine.key.map((column) => ({
    column,
    name: column === 'id' ? `${machine.name}_id`.replace(/\W+/g, '_') : column,
  }));
}

/** Flat: the id beside the input's own fields. Ids are strings, since models round long numbers. */
export function inputSchemaOf(machine: Machine, event: MachineEvent): InputSchema {
  const input = event.input && toJSONSchema(event.input as $ZodType, { io: 'input', unrepresentable: 'any' });
  const ids = idArguments(machine);
  return {
    type: 'object',
    properties: {
      ...Object.fromEntries(
        ids.map(({ column, name }) => [
          name,
          { type: 'string', description: `The ${machine.name}'s ${column}.` },
        ]),
      ),
      ...(input?.properties as InputSchema['properties']),
    },
    required: [...ids.map(({ name }) => name), ...(input?.required ?? [])],
    additionalProperties: false,
  };
}

export function splitArguments(machine: Machine, given: unknown): { id: unknown; input: object } {
  const values: Record<string, unknown> = Object(given);
  const ids = idArguments(machine);
  const parts = ids.map(({ column, name }) => [column, values[name]]);
  return {
    id: machine.compositeKey ? Object.fromEntries(parts) : parts[0]?.[1],
    input: Object.fromEntries(Object.entries(values).filter(([name]) => !ids.some((id) => id.name === name))),
  };
}
