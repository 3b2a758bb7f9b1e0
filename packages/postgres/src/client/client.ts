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
import type { InspectOptions } from '../call/inspect.js';
import type { Approval, DecisionResult } from '../features/approvals/approval.js';
import type { DecisionOptions } from '../features/approvals/decide.js';
import type { ApprovalFilter } from '../features/approvals/list.js';
import type { ImportOptions } from '../features/import-rows.js';
import type {
  AcquireLeaseOptions,
  LeaseResult,
  ReleaseLeaseOptions,
  RenewLeaseOptions,
} from '../features/leases.js';
import type { Receipt, ReceiptFilter } from '../features/tools/receipts.js';
import type { ToolCalls } from '../features/tools/tool-calls.js';
import type { Views } from '../features/views/views.js';
import type { Operations } from './operations.js';
import type { CallOptions, OptionsArgument, WriteOptions } from './options.js';

export interface Client extends Operations {
  readonly machines: readonly Machine[];

  /** A client with these fixed. A call may name another actor or tx, but can only narrow the scope and add settings. */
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
