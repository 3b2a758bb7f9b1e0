import type { Migrator } from 'statewall';

// 20260131, 20260131093000, 2026-01-31T09-30-00 and the like.
const dated = /^20\d\d([-_.]?\d\d){2}([-_.T:]?\d\d){0,3}(?!\d)/;

/** A name that sorts after the folder's entries, numbered in the way that they are. */
export function nextName(entries: readonly string[], migrator: Migrator, now: Date): string {
  const [last] = entries
    .flatMap((entry) => (dated.exec(entry) ?? /^\d+/.exec(entry))?.[0] ?? [])
    .sort((a, b) => Number(numberOf(b) - numberOf(a)));
  const clock = now.toISOString().replace(/\D/g, '').slice(0, 14);
  const usesClock = migrator === 'prisma' || migrator === 'supabase';
  if (usesClock && (last === undefined || last.length < clock.length)) return `${clock}_statewall`;
  if (last === undefined) return migrator === 'drizzle' ? '0000_statewall' : '0001_statewall';

  const width = last.replace(/\D/g, '').length;
  const isEpoch = width === 10 || width === 13;
  const time = dated.test(last) ? clock : isEpoch ? String(now.getTime()) : '0';
  const [following, present] = [numberOf(last) + 1n, BigInt(time.slice(0, width))];
  const digits = [...String(present > following ? present : following).padStart(width, '0')];
  return `${last.replace(/\d/g, () => digits.shift() ?? '')}${digits.join('')}_statewall`;
}

function numberOf(prefix: string): bigint {
  return BigInt(prefix.replace(/\D/g, ''));
}
