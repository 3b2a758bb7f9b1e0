import type { AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { statewallName } from './names.js';

// How XState reads a tree of states. Only its types are imported, so a machine of any copy of XState 5 fits.

export type Node = AnyStateNode;
export type Transition = AnyTransitionDefinition;

export function descendants(node: Node): Node[] {
  return [node, ...Object.values<Node>(node.states).flatMap(descendants)];
}

/** The node, then each of its parents. */
export function lineage(node: Node): Node[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

export function isLeaf(node: Node): boolean {
  return node.parent !== undefined && Object.keys(node.states).length === 0;
}

/** Only a final state at the top ends the machine. A nested one still obeys its parents. */
export function isEnd(node: Node): boolean {
  return node.type === 'final' && node.path.length === 1;
}

export function flatName(node: Node): string {
  return statewallName('state', node.path.join('.'));
}

export function placeOf(node: Node): string {
  return node.parent ? `State ${JSON.stringify(flatName(node))}` : 'The root';
}

/** Where the machine comes to rest when it enters a node. */
export function initialLeaf(node: Node): Node {
  const [child] = node.type === 'compound' ? node.initial.target : [];
  return child ? initialLeaf(child) : node;
}

export function isWildcard(descriptor: string): boolean {
  return descriptor === '*' || descriptor.endsWith('.*');
}

export function matches(descriptor: string, event: string): boolean {
  return descriptor === event || (isWildcard(descriptor) && `${event}.`.startsWith(descriptor.slice(0, -1)));
}

/** What XState tries for an event, in order: exact before wildcard, child before parent, until one has no guard. */
export function candidates(leaf: Node, event: string): Transition[] {
  const all = (isEnd(leaf) ? [leaf] : lineage(leaf)).flatMap((node) => {
    const wildcards = [...node.transitions.keys()]
      .filter((descriptor) => isWildcard(descriptor) && descriptor !== event && matches(descriptor, event))
      .sort((a, b) => b.length - a.length);
    return [event, ...wildcards].flatMap((descriptor) => node.transitions.get(descriptor) ?? []);
  });
  const last = all.findIndex((transition) => !transition.guard);
  return last < 0 ? all : all.slice(0, last + 1);
}

/** Whether a transition leaves an active node, if only to enter it again. That cancels the node's timers. */
export function exits({ source, target: [target] = [], reenter }: Transition, node: Node): boolean {
  if (!target) return false;
  const isBelow = (child: Node, parent: Node) => child !== parent && lineage(child).includes(parent);
  if (!reenter && lineage(target).includes(source)) return isBelow(node, source);
  return !(isBelow(source, node) && isBelow(target, node));
}
