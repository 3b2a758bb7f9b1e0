export { chartOf } from './diagram/chart.js';
export { type DiagramOptions, diagram } from './diagram/diagram.js';
export { type ConsoleOptions, type RunningConsole, startConsole } from './server.js';
