import type { Actor, Machine, MachineEvent, TransitionResult } from 'statewall';
import type { Client, Scope } from 'statewall/postgres';
import { type InputSchema, inputSchemaOf, splitArguments } from './arguments.js';
import { describeTool } from './description.js';

export interface ToolOptions {
  readonly actor: Actor;
  /** The rows that the agent may touch: columns and values, or `'all'`. */
  readonly scope: Scope | 'all';
  readonly runId?: string;
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: InputSchema;
  /** The result is safe as JSON, and its row has only the key, the state and the exposed columns. */
  execute(args: unknown, call?: { readonly callId?: string }): Promise<TransitionResult>;
}

/** A tool for each event marked `tool`. Actor and scope come from here, never from a model's arguments. */
export function createTools(client: Client, { actor, scope, runId }: ToolOptions): Tool[] {
  if (!actor)
    throw new TypeError("createTools needs an actor, such as { type: 'agent', id: 'support-bot' }.");
  if (scope !== 'all' && Object.keys(scope ?? {}).length === 0) {
    throw new TypeError(
      "createTools needs a scope: columns and values, such as { customer_id: 7 }, or 'all'.",
    );
  }
  const scoped = client.with({ actor, scope: scope === 'all' ? undefined : scope });
  return client.machines.flatMap((machine) =>
    machine.events.flatMap((event) =>
      event.tool ? [eventTool(scoped, machine, event, event.tool, runId)] : [],
    ),
  );
}

function eventTool(
  client: Client,
  machine: Machine,
  event: MachineEvent,
  name: string,
  runId?: string,
): Tool {
  return {
    name,
    description: describeTool(machine, event),
    inputSchema: inputSchemaOf(machine, event),
    async execute(args, { callId } = {}) {
      const { id, input } = splitArguments(machine, args);
      const context = { tool: name, runId, callId };
      const result = await client.transition(machine, id, event.name, { input, via: 'tool', context });
      return result.ok ? { ...result, row: exposedPart(machine, result.row) } : result;
    },
  };
}

function exposedPart(machine: Machine, row: object): object {
  const shown = [...machine.key, machine.column, ...machine.expose];
  const part = Object.fromEntries(Object.entries(row).filter(([column]) => shown.includes(column)));
  return JSON.parse(
    JSON.stringify(part, (_name, value) => (typeof value === 'bigint' ? String(value) : value)),
  );
}
