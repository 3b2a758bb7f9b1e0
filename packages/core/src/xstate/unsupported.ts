import { quoted } from '../wording.js';
import { type Node, placeOf } from './statechart.js';

/** What a node does that has no meaning for a row, each with what to do instead. */
export function* unsupported(node: Node, ignoreActions: readonly string[]): Generator<string> {
  const place = placeOf(node);
  if (node.type === 'parallel') {
    yield `${place} has parallel regions (${quoted(Object.keys(node.states))}), and a column holds one state. Make each region a machine with its own column.`;
  }
  if (node.type === 'history') {
    yield `${place} is a history state, and a row does not remember where it was. Keep that in a column, and return by guarded transitions.`;
  }
  for (const { src } of node.invoke) {
    yield `${place} has an invoke (${quoted([String(src)])}), and a row runs nothing. Use emit on the event that enters it, do the work in an outbox handler, and send the outcome as an event.`;
  }
  if (node.always?.length) {
    yield `${place} has an eventless transition (always), and a row moves only on an event. Put its guards and targets on the events that lead here.`;
  }
  if (node.config.onDone) {
    yield `${place} has onDone, and a row moves only on an event. Point the transitions into its final child at the target of onDone.`;
  }
  if ('route' in node.config && node.config.route) {
    yield `${place} has a route, which any state may take. Declare an event that leads here.`;
  }
  for (const event of Object.keys(node.config.on ?? {}).filter((event) => event.startsWith('xstate.'))) {
    yield `${place} handles ${quoted([event])}, which only XState sends. Use an event of your own.`;
  }
  const transitions = [...node.transitions.values()].flat();
  for (const { eventType } of transitions.filter(({ target = [] }) => target.length > 1)) {
    yield `${place} has several targets for ${quoted([eventType])}, and a column holds one state. Keep one.`;
  }
  // From the config, since XState adds actions of its own to a node with timers.
  const actions = [node.config.entry, node.config.exit, node.initial.actions]
    .concat(transitions.map((transition) => transition.actions))
    .flatMap((listed) => listed ?? []);
  for (const name of actions.map(actionName).filter((name) => !ignoreActions.includes(name))) {
    yield `${place} has the action ${quoted([name])}, which the database cannot run. Give the event set, emit or write under events, and list the action in ignoreActions.`;
  }
}

function actionName(action: unknown): string {
  return typeof action === 'string' ? action : ((action as { type?: string }).type ?? 'inline');
}
