import type { Machine } from 'statewall';
import type { Context } from '../../client/context.js';
import { type ActivityFilter, type ActivityPage, activity } from './activity.js';
import { type Counts, counts, type Traffic, traffic } from './counts.js';
import { type Entity, entity, type Outlook, outlook } from './entity.js';
import { type FlaggedPage, type FlaggedPlace, flagged } from './flagged.js';
import { type Timeline, timeline } from './timeline.js';

/** Reads whose cost does not grow with history. Ids are text, as history spells them. */
export interface Views {
  counts(machine: Machine, options?: { readonly pages?: number }): Promise<Counts>;
  traffic(machine: Machine, options?: { readonly reach?: number }): Promise<Traffic>;
  activity(filter: ActivityFilter): Promise<ActivityPage>;
  entity(machine: Machine, id: string): Promise<Entity>;
  outlook(machine: Machine, approvalId: string): Promise<Outlook>;
  timeline(machine: Machine, id: string, from?: string): Promise<Timeline>;
  flagged(
    list: 'findings' | 'quarantine',
    machines: readonly Machine[],
    after?: FlaggedPlace,
  ): Promise<FlaggedPage>;
}

export function viewsOver(context: Context): Views {
  return {
    counts: counts.bind(undefined, context),
    traffic: traffic.bind(undefined, context),
    activity: activity.bind(undefined, context),
    entity: entity.bind(undefined, context),
    outlook: outlook.bind(undefined, context),
    timeline: timeline.bind(undefined, context),
    flagged: flagged.bind(undefined, context),
  };
}
