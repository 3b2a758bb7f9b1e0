export type { InputSchema } from './schema.js';
export type { Tool, ToolCall, ToolResult } from './tool.js';
export { createTools, type ToolOptions } from './tools.js';
export { type BodyContext, type WrappedTool, wrapTool } from './wrap.js';
