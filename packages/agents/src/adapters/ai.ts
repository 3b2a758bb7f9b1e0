import type { Tool as AiTool } from 'ai';
import { replyOf, unchecked } from '../reply.js';
import type { Tool, ToolResult } from '../tool.js';

/** For the `tools` of the Vercel AI SDK's `generateText`, `streamText` and agents. */
export function toAiTools(tools: readonly Tool[]): Record<string, AiTool<unknown, ToolResult>> {
  return Object.fromEntries(tools.map((tool) => [tool.name, toAiTool(tool)]));
}

function toAiTool(tool: Tool): AiTool<unknown, ToolResult> {
  return {
    description: tool.description,
    inputSchema: unchecked(tool.inputSchema),
    strict: false,
    execute: (args, { toolCallId }) => tool.execute(args, { callId: toolCallId }),
    toModelOutput({ output }) {
      const { isError, text } = replyOf(output);
      return { type: isError ? 'error-text' : 'text', value: text };
    },
  };
}
