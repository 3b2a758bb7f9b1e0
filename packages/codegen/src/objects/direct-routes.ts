import { digest } from '../quote.js';
import { type BranchSpec, type EventSpec, liveFrom, type MachineSpec } from '../spec.js';

/** One way from a state to a state, and whether a direct write may take it. */
export interface Route {
  readonly from: string;
  readonly to: string;
  readonly event: string;
  readonly branch: number;
  readonly emit: readonly string[];
  /** `judged`: if the judging trigger finds that this branch is the first whose conditions hold. */
  readonly direct: 'always' | 'judged' | 'never';
}

export function routes(spec: MachineSpec): Route[] {
  return spec.events.flatMap((event) =>
    event.branches.flatMap((branch, index) =>
      liveFrom(branch).map((from): Route => {
        const earlier = event.branches.slice(0, index).filter((other) => other.from.includes(from));
        const hasConditions = [...earlier, branch].some(
          (other) => !needsCaller(other) && other.when.length > 0,
        );
        const isOpen = spec.mode !== 'strict' && isOpenToWriters(event) && !needsCaller(branch);
        const direct = isOpen ? (hasConditions ? 'judged' : 'always') : 'never';
        return { from, to: branch.to, event: event.name, branch: index, emit: branch.emit, direct };
      }),
    ),
  );
}

export function needsCaller(branch: BranchSpec): boolean {
  return branch.when.some((condition) => condition.reads.length > 0);
}

function isOpenToWriters(event: EventSpec): boolean {
  return event.steps.length === 0 && !event.actors && !event.approval;
}

/** Where the judging trigger leaves its findings for the recording trigger. */
export function judgedSetting(spec: MachineSpec): string {
  return `statewall_call.judged_${digest(JSON.stringify([spec.schema, spec.name]), 8)}`;
}
