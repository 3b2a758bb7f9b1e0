import type { Machine, ViolationAlert } from 'statewall';
import { callShared } from '../../call/shared-function.js';
import type { Context } from '../../client/context.js';
import { entryOf } from '../history/history.js';
import { type StoredViolation, violationOf } from './violation.js';

type WaitingAlert = StoredViolation & { readonly lastWrite: string | null };

/** Reports each recorded finding that still waits for its alert. One that fails holds up no other. */
export async function giveAlerts(
  context: Context,
  machine: Machine,
  onViolation: (alert: ViolationAlert) => unknown,
  signal: AbortSignal | undefined,
): Promise<void> {
  let failure: { cause: unknown } | undefined;
  for (let after: object | undefined; !signal?.aborted; ) {
    const alert = await callShared<WaitingAlert | null>(context, 'write', 'claim_alert', machine, { after });
    if (!alert) break;
    after = { id: alert.id, rule: alert.rule };
    const lastWrite = alert.lastWrite === null ? null : entryOf({ entry: alert.lastWrite });
    let given = true;
    try {
      await onViolation({ machine: machine.name, ...violationOf(machine, alert), lastWrite });
    } catch (cause) {
      failure ??= { cause };
      given = false;
    }
    await callShared(context, 'write', 'settle_alert', machine, { ...after, given });
  }
  if (failure)
    throw new Error(`onViolation threw, so the next scan calls it again: ${failure.cause}`, failure);
}
