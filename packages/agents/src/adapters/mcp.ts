import type { McpServer } from '@modelcontextprotocol/server';
import type { Machine } from 'statewall';
import { describeLifecycle } from '../description.js';
import { reply, unchecked } from '../reply.js';
import type { Tool } from '../tool.js';

/** A request's own id is a counter that each connection starts anew, so a call id comes only from `_meta`. */
const callIdKeys = ['statewall/callId', 'claudecode/toolUseId'];

export function registerTools(server: McpServer, tools: readonly Tool[]): void {
  for (const tool of tools) {
    const { name, description, inputSchema, readOnly, openWorld } = tool;
    const annotations = {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly,
      idempotentHint: tool.idempotent,
      openWorldHint: openWorld,
    };
    server.registerTool(
      name,
      { description, inputSchema: unchecked(inputSchema), annotations },
      async (args, { mcpReq }) => {
        const callId = callIdKeys.map((key) => mcpReq._meta?.[key]).find((id) => typeof id === 'string');
        const { isError, text } = await reply(tool, args, callId);
        return { isError, content: [{ type: 'text', text }] };
      },
    );
  }
}

/**
 * Offers each machine's states and events as the resource `statewall://lifecycle/<name>`. Its children are
 * found among `known`: pass `client.machines` if some get no resource. Default: `machines`.
 */
export function registerLifecycles(
  server: McpServer,
  machines: readonly Machine[],
  known: readonly Machine[] = machines,
): void {
  const mimeType = 'text/markdown';
  for (const machine of machines) {
    const uri = `statewall://lifecycle/${encodeURIComponent(machine.name)}`;
    const description = `The states of each ${machine.name}, and the events that lead between them.`;
    server.registerResource(`${machine.name} lifecycle`, uri, { description, mimeType }, () => ({
      contents: [{ uri, mimeType, text: describeLifecycle(machine, known) }],
    }));
  }
}
