// For the other packages, as `#core`. Users cannot import it.
export { checkCount, checkOptions } from './arguments.js';
export { checkConfigOptions, defaultSchema } from './config.js';
export { milliseconds } from './duration.js';
export { deadFrom, liveBranches, reachableFrom } from './graph.js';
export { defaultOf, type InputField, type InputType, inputFields } from './input.js';
export { jsonOrNothing, sortedJson } from './json.js';
export { approvalIdForm, bareActor, isWrite, type NamesNow, nameNow, timerActor } from './results.js';
export { isObject, unstorable } from './shape.js';
export { asStep, stepThatThrew } from './step-errors.js';
export { warnings } from './warnings.js';
export { actorName, anyOf, counted, quoted, stateName, visible } from './wording.js';
