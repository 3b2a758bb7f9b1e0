import { reasonOf, show } from '../report/index.js';
import type { Job } from './probe.js';
import { type AuditEntry, type OutboxMessage, sources } from './state.js';

export const showMessage = ({ topic, machine, entityId }: OutboxMessage): string =>
  `${topic} of ${machine} ${entityId}`;

export const showUndelivered = (message: OutboxMessage): string =>
  `${showMessage(message)} is still in the outbox (${message.error ?? 'no worker has tried it'})`;

export function showEntry({
  machine,
  entityId,
  event,
  kind,
  from,
  to,
  code,
  actor,
  via,
  causedBy,
}: AuditEntry): string {
  const result = to === null && code ? `rejected as ${code}` : `${from ?? '(none)'} → ${to ?? '(none)'}`;
  // A caused entry has the first caller's actor, who did not send this event.
  const cause = causedBy && `via ${via} from ${causedBy.machine} ${causedBy.id}`;
  return `${machine} ${entityId}: ${event ?? kind}, ${result}, ${cause ?? (actor ? `by ${actor.id}` : `via ${via}`)}`;
}

export const showJob = ({ queue, state, error }: Job): string =>
  `${queue} ${state}${error ? ` (${shorten(reasonOf(error))})` : ''}`;

export const showItem = (source: string, item: object): string =>
  source === sources.jobs ? showJob(item as Job) : shorten(show(item));

export const shorten = (text: string): string => (text.length > 160 ? `${text.slice(0, 159)}…` : text);

/** The first few, and how many more there are. */
export function listed(texts: readonly string[], separator = '; '): string {
  const more = texts.length > 5 ? [`and ${texts.length - 5} more`] : [];
  return [...texts.slice(0, 5), ...more].join(separator);
}
