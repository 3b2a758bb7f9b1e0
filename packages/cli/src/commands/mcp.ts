import { Console } from 'node:console';
import { randomUUID } from 'node:crypto';
import { finished } from 'node:stream/promises';
import type { Command } from 'commander';
import { createTools } from 'statewall/agents';
import { registerLifecycles, registerTools } from 'statewall/agents/mcp';
import { actorOption, type CallerFlags, scopeOption, settingOption } from '../caller.js';
import { urlOption } from '../database.js';
import { type OperatingFlags, withClient } from '../operating.js';
import { explain, printError } from '../output.js';
import { configOption } from '../project.js';

interface McpFlags extends OperatingFlags, CallerFlags {
  readonly scope: NonNullable<CallerFlags['scope']>;
  readonly only?: string[];
  readonly runId?: string;
}

export function mcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('serve the agent tools to an MCP client, over standard input and output')
    .addOption(configOption())
    .addOption(urlOption())
    .addOption(actorOption('who the agent is, such as agent:support-bot'))
    .addOption(scopeOption().makeOptionMandatory())
    .addOption(settingOption())
    .option('--only <tools...>', 'the changing tools to offer (default: all)')
    .option('--run-id <id>', 'names this run in receipts (default: a new id)')
    .action((flags) => serve(flags, program.version() ?? ''));
}

async function serve(flags: McpFlags, version: string): Promise<void> {
  const [{ McpServer }, { serveStdio }] = await loadSdk();
  // Standard output is the protocol's, and a config or a guard may well log.
  globalThis.console = new Console(process.stderr);
  const { actor, scope, setting: settings, only, runId = randomUUID() } = flags;
  const onError = (error: unknown, tool = 'the connection') =>
    printError(`error in ${tool}: ${explain(error)}`);
  try {
    await withClient(flags, async (client) => {
      const tools = createTools(client.with({ settings }), { actor, scope, only, runId, onError });
      if (tools.length === 0)
        throw new Error('No event is a tool. Add tool: true to those that agents may call.');
      const machines = client.machines.filter(({ events }) =>
        events.some(({ tool }) => tools.some(({ name }) => name === tool)),
      );
      const build = () => {
        const server = new McpServer({ name: 'statewall', version });
        registerTools(server, tools);
        registerLifecycles(server, machines);
        return server;
      };
      const connection = serveStdio(build, { onerror: onError });
      await finished(process.stdin).finally(() => connection.close());
    });
  } finally {
    // A connection that the config left open would keep the process alive.
    setTimeout(() => process.exit(), 1000).unref();
  }
}

function loadSdk() {
  return Promise.all([
    import('@modelcontextprotocol/server'),
    import('@modelcontextprotocol/server/stdio'),
  ]).catch((cause) => {
    throw new Error('This command needs the MCP SDK. Run "npm install @modelcontextprotocol/server".', {
      cause,
    });
  });
}
