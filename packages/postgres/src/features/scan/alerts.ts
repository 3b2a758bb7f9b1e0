import type { Machine, ViolationAlert } from 'statewall';
import { callShared } from '../../call/shared-function.js';
import type { Context } from '../../client/context.js';
import { entryOf } from '../history/history.js';
import { type StoredViolation, violationOf } from './violation.js';

type Claimed = StoredViolation & { readonly lastWrite: string | null };

/** Reports each recorded finding that still waits for its alert. One that fails holds up no other. */
export async function giveAlerts(
  context: Context,
  machine: Machine,
  onViolation: (alert: ViolationAlert) => unknown,
  signal: AbortSignal | undefined,
): Promise<void> {
  let failure: { cause: unknown } | undefined;
  for (let after: object | undefined; !signal?.aborted; ) {
    const claimed = await callShared<Claimed | null>(context, 'write', 'claim_alert', machine, { after });
    if (!claimed) break;
    after = { id: claimed.id, rule: claimed.rule };
    const lastWrite = claimed.lastWrite === null ? null : entryOf({ entry: claimed.lastWrite });
    let given = true;
    try {
      await onViolation({ machine: machine.name, ...violationOf(machine, claimed), lastWrite });
    } catch (cause) {
      failure ??= { cause };
      given = false;
    }
    await callShared(context, 'write', 'settle_alert', machine, { ...after, given });
  }
  if (failure)
    throw new Error(`onViolation threw, so the next scan calls it again: ${failure.cause}`, failure);
}
