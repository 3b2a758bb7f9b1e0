export { type Chart, chartOf } from './diagram/chart.js';
export { type DiagramOptions, diagram, familyDiagram } from './diagram/diagram.js';
export { familyOf } from './diagram/family.js';
export { type ConsoleOptions, type RunningConsole, startConsole } from './server.js';
