export type { InputSchema } from './arguments.js';
export { createTools, type Tool, type ToolOptions } from './tools.js';
