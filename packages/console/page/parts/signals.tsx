import { counted } from '#core';
import { percent, span, whole } from '../format.js';
import { href } from '../location.js';
import { type Answer, useRead } from '../server.js';
import { Failure, Notice } from './frame.js';

export type Signals = Answer<'signals'>[string];

export function SignalTiles({ machine, signals }: { machine: string; signals: Signals | undefined }) {
  if (!signals) return <Notice tone="warn" title="This machine is not in the database" />;
  const { illegal_transition_attempt_count: attempts, invariant_violation_scan_hits: hits } = signals;
  const { write_path_bypass_rate: rate, scan_age_seconds: age, refused_write_count: refused } = signals;
  const tile = (address: string, label: string, value: string, tone: string | false, note: string) => (
    <a class="tile" href={address}>
      <span>{label}</span>
      <strong class={tone || undefined}>{value}</strong>
      <small>{note}</small>
    </a>
  );
  return (
    <div class="tiles">
      {tile(
        href('/rejections', { machine, code: 'illegal_transition' }),
        'Illegal attempts',
        whole(attempts),
        false,
        refused > 0 ? `All time, including ${counted(refused, 'refused direct write')}` : 'All time',
      )}
      {tile(
        href('/findings', { machine }),
        'Scan hits',
        hits === null ? '–' : whole(hits),
        Boolean(hits) && 'bad',
        age === null ? 'No scan yet' : `Scanned ${span(age)} ago`,
      )}
      {tile(
        href('/bypasses', { machine }),
        'Bypass rate',
        percent(rate),
        rate > 0 && 'warn',
        'Of the last hour’s transitions',
      )}
    </div>
  );
}

/** With a machine: its own drift, and that of what all machines share. */
export function Drift({ machine }: { machine?: string }) {
  const reading = useRead('drift');
  const findings = reading.data?.filter((found) => !machine || [machine, null].includes(found.machine));
  if (reading.error) return <Failure reading={reading} />;
  if (!findings) return <Notice tone="plain" title="Checking for drift…" />;
  if (findings.length === 0)
    return (
      <Notice tone="good" title="No drift">
        <p>The database agrees with the migrations and the definitions.</p>
      </Notice>
    );
  return (
    <Notice tone="bad" title="Drift">
      <div>
        {[...new Set(findings.map(({ fix }) => fix))].map((fix) => (
          <div key={fix}>
            {findings
              .filter((found) => found.fix === fix)
              .map(({ message }) => (
                <p key={message}>{message}</p>
              ))}
            <p class="muted">{fix}</p>
          </div>
        ))}
      </div>
    </Notice>
  );
}
