import type { Duration, Machine, Rejection } from 'statewall';
import { checkOptions, milliseconds } from '#core';
import { entityId } from '../call/entity-id.js';
import { ifInstalled } from '../call/installed.js';
import { isStorable, toJson } from '../call/json.js';
import { requestOf } from '../call/request.js';
import { type Context, executorOf, narrow } from '../client/context.js';
import { type CallOptions, callOptions } from '../client/options.js';

export interface Lease {
  readonly ok: true;
  readonly owner: string;
  /** The fencing token, to pass as `lease`. It is the digits of a number that grows with each new lease. */
  readonly token: string;
  /** By the database's clock. */
  readonly expiresAt: Date;
}

export type LeaseResult<M extends Machine = Machine> = Lease | Rejection<M>;

export interface AcquireLeaseOptions extends CallOptions {
  /** The name that others are told, of at most 512 bytes. It gives no rights: only the token does. */
  readonly owner: string;
  readonly duration: Duration;
}

export interface ReleaseLeaseOptions extends CallOptions {
  readonly token: string;
}

export interface RenewLeaseOptions extends ReleaseLeaseOptions {
  readonly duration: Duration;
}

// A lease may be passed back whole.
const heldOptions = [...callOptions, 'token', 'ok', 'owner', 'expiresAt'] as const;

export async function acquireLease(
  context: Context,
  machine: Machine,
  id: unknown,
  options: AcquireLeaseOptions,
) {
  checkOptions(options, [...callOptions, 'owner', 'duration']);
  const { owner, duration } = options;
  return changeLease(narrow(context, options), machine, id, 'acquire', {
    owner: typeof owner === 'string' && isStorable(owner) ? owner : undefined,
    milliseconds: milliseconds(duration),
  });
}

export async function renewLease(
  context: Context,
  machine: Machine,
  id: unknown,
  options: RenewLeaseOptions,
) {
  checkOptions(options, [...heldOptions, 'duration']);
  return changeLease(narrow(context, options), machine, id, 'renew', {
    token: options.token,
    milliseconds: milliseconds(options.duration),
  });
}

export async function releaseLease(
  context: Context,
  machine: Machine,
  id: unknown,
  options: ReleaseLeaseOptions,
) {
  checkOptions(options, heldOptions);
  return changeLease(narrow(context, options), machine, id, 'release', { token: options.token });
}

async function changeLease(
  context: Context,
  machine: Machine,
  id: unknown,
  action: 'acquire' | 'renew' | 'release',
  { token, ...terms }: { token?: string; owner?: string; milliseconds?: number },
): Promise<LeaseResult> {
  const executor = executorOf(context);
  const { text, problem } = entityId(context, machine, id);
  const request = { ...requestOf(context, machine, { lease: token }), ...terms, invalidId: problem };
  const change = async (): Promise<LeaseResult> => {
    const [selected] = await executor.write(
      `select ${context.schema}.change_lease($1::text, $2::text, $3::text, $4::text::jsonb)::text as result`,
      [machine.name, text, action, toJson(request)],
    );
    const { expiresAt, ...result } = JSON.parse(selected?.result as string);
    return expiresAt ? { ...result, expiresAt: new Date(expiresAt) } : result;
  };
  return ifInstalled(context, executor, machine, change, (mismatch) => mismatch);
}
