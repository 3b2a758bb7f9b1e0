import type {
  CreateResult,
  EventOf,
  HistoryEntry,
  IdOf,
  Inspection,
  Machine,
  Rejection,
  RowOf,
  Success,
  TransitionResult,
  ValuesOf,
} from 'statewall';
import { checkOptions } from '#core';
import { create } from '../call/create.js';
import { type InspectOptions, inspect } from '../call/inspect.js';
import { transition } from '../call/transition.js';
import { transitionMany } from '../call/transition-many.js';
import type { Approval, DecisionResult } from '../features/approvals/approval.js';
import { type DecisionOptions, decide } from '../features/approvals/decide.js';
import { type ApprovalFilter, findApproval, listApprovals } from '../features/approvals/list.js';
import { history } from '../features/history/history.js';
import { type ImportOptions, importRows } from '../features/import-rows.js';
import {
  type AcquireLeaseOptions,
  acquireLease,
  type LeaseResult,
  type ReleaseLeaseOptions,
  type RenewLeaseOptions,
  releaseLease,
  renewLease,
} from '../features/leases.js';
import { type Receipt, type ReceiptFilter, receipts } from '../features/tools/receipts.js';
import { type ToolCalls, toolCalls } from '../features/tools/tool-calls.js';
import { type Views, viewsOver } from '../features/views/views.js';
import { type Context, createContext, narrow } from './context.js';
import { type Operations, operationsOver } from './operations.js';
import {
  batchOptions,
  type CallOptions,
  type ClientOptions,
  callOptions,
  type OptionsArgument,
  type TransitionOptions,
  transitionOptions,
  type WriteOptions,
} from './options.js';
import { RejectionError } from './rejection-error.js';

export interface Client extends Operations {
  readonly machines: readonly Machine[];

  /** A client with these fixed. A call may name another actor or tx, but can only narrow the scope. */
  with(options: CallOptions): Client;

  /** Locks the row, checks every rule, and writes the state with its history. A rejection is a value. */
  transition<M extends Machine, Event extends EventOf<M>>(
    machine: M,
    id: IdOf<M>,
    event: Event,
    ...options: OptionsArgument<M, Event>
  ): Promise<TransitionResult<M>>;

  /** As `transition`, but a rejection is thrown as a `RejectionError`. */
  transitionOrThrow<M extends Machine, Event extends EventOf<M>>(
    machine: M,
    id: IdOf<M>,
    event: Event,
    ...options: OptionsArgument<M, Event>
  ): Promise<Success<M>>;

  /** One result for each id, in the order given. A rejection of one does not touch the others. */
  transitionMany<M extends Machine, Event extends EventOf<M>>(
    machine: M,
    ids: readonly IdOf<M>[],
    event: Event,
    ...options: OptionsArgument<M, Event, 'expectedVersion' | 'lease'>
  ): Promise<TransitionResult<M>[]>;

  /** The verdict that `transition` would give now, with nothing written or logged. Guards run; `write` does not. */
  preview<M extends Machine, Event extends EventOf<M>>(
    machine: M,
    id: IdOf<M>,
    event: Event,
    ...options: OptionsArgument<M, Event>
  ): Promise<TransitionResult<M>>;

  /** Inserts a row, in the first initial state unless `values` names another. The scope fills its columns in. */
  create<M extends Machine>(
    machine: M,
    values: ValuesOf<M>,
    options?: WriteOptions,
  ): Promise<CreateResult<M>>;

  /** Inserts rows in any state, all or none. It needs EXECUTE on `privileged_import`, which `grantTo` does not give. */
  importRows<M extends Machine>(
    machine: M,
    rows: readonly ValuesOf<M>[],
    options?: ImportOptions,
  ): Promise<RowOf<M>[]>;

  /** The row, and each event open or closed for this actor. Undefined if the row is not found. */
  inspect<M extends Machine>(
    machine: M,
    id: IdOf<M>,
    options?: InspectOptions,
  ): Promise<Inspection<M> | undefined>;

  /** Every entry of one entity, oldest first. */
  history<M extends Machine>(machine: M, id: IdOf<M>, options?: CallOptions): Promise<HistoryEntry[]>;

  /** Takes the entity for a time. Until then, calls without the lease's token are rejected as `leased`. */
  acquireLease<M extends Machine>(
    machine: M,
    id: IdOf<M>,
    options: AcquireLeaseOptions,
  ): Promise<LeaseResult<M>>;

  /** Makes a lease that has not run out last for `duration` from now. Its token stays. */
  renewLease<M extends Machine>(machine: M, id: IdOf<M>, options: RenewLeaseOptions): Promise<LeaseResult<M>>;

  /** Ends a lease. A rejection as `leased` says that it had ended before. */
  releaseLease<M extends Machine>(
    machine: M,
    id: IdOf<M>,
    options: ReleaseLeaseOptions,
  ): Promise<{ readonly ok: true } | Rejection<M>>;

  /** Requests for approval whose rows the caller can see, oldest first. Default: those that wait. */
  approvals(filter?: ApprovalFilter): Promise<Approval[]>;

  /** One request, whatever its status. Undefined if it or its row is not found. */
  approval(
    approvalId: string,
    options?: CallOptions & Pick<ApprovalFilter, 'machine'>,
  ): Promise<Approval | undefined>;

  /** Applies a waiting request once, with every rule checked again. The actor is the reviewer. */
  approve(approvalId: string, options?: DecisionOptions): Promise<DecisionResult>;

  /** Closes a waiting request. The same call is then rejected for as long as the row stays as it is. */
  deny(approvalId: string, options?: DecisionOptions): Promise<DecisionResult>;

  /** The receipts of tool calls, oldest first. */
  receipts(filter?: ReceiptFilter): Promise<Receipt[]>;

  /** For `statewall/agents` alone. */
  readonly '~tools': ToolCalls;

  /** For the console alone. */
  readonly '~views': Views;

  /** Waits until rejections from rolled-back transactions are logged. Call it before closing the pool. */
  flush(): Promise<void>;
}

export function createClient(options: ClientOptions): Client {
  checkOptions(options, ['db', 'machines', 'schema', 'lockTimeout', 'retries', 'onRejection']);
  return clientOver(createContext(options));
}

type TransitionArguments = [machine: Machine, id: unknown, event: string, options?: TransitionOptions];
type BatchOptions = Omit<TransitionOptions, 'expectedVersion' | 'lease'>;

// The types of a machine exist only for the caller, so the calls below are written without them.
function clientOver(context: Context): Client {
  const send = async ([machine, id, event, options]: TransitionArguments, extra?: { preview: true }) => {
    checkOptions(options, transitionOptions);
    return transition(context, machine, id, event, options, extra);
  };
  const client: { [Name in keyof Client]: unknown } = {
    machines: context.machines,
    with(options: CallOptions) {
      checkOptions(options, callOptions);
      return clientOver(narrow(context, options));
    },
    transition: (...given: TransitionArguments) => send(given),
    async transitionOrThrow(...given: TransitionArguments) {
      const result = await send(given);
      if (!result.ok) throw new RejectionError(result);
      return result;
    },
    async transitionMany(machine: Machine, ids: unknown[], event: string, options?: BatchOptions) {
      checkOptions(options, batchOptions);
      return transitionMany(context, machine, ids, event, options);
    },
    preview: (...given: TransitionArguments) => send(given, { preview: true }),
    create: create.bind(undefined, context),
    importRows: importRows.bind(undefined, context),
    inspect: inspect.bind(undefined, context),
    history: history.bind(undefined, context),
    acquireLease: acquireLease.bind(undefined, context),
    renewLease: renewLease.bind(undefined, context),
    releaseLease: releaseLease.bind(undefined, context),
    ...operationsOver(context),
    approvals: listApprovals.bind(undefined, context),
    approval: findApproval.bind(undefined, context),
    approve: decide.bind(undefined, context, 'approved'),
    deny: decide.bind(undefined, context, 'denied'),
    receipts: receipts.bind(undefined, context),
    '~tools': toolCalls(context),
    '~views': viewsOver(context),
    flush: () => context.rejections.flush(),
  };
  return client as Client;
}
