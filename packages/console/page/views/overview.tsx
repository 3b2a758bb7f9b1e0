import { percent, span, whole } from '../format.js';
import { href } from '../location.js';
import { Card, Empty, Heading, Loaded, Table } from '../parts/frame.js';
import { Latest } from '../parts/latest.js';
import { Drift, type Signals } from '../parts/signals.js';
import type { ViewProps } from './view.js';

const columns = [
  'Machine',
  'Transitions',
  'Illegal attempts',
  'Scan hits',
  'Bypass rate',
  'Quarantined',
  'Overdue timers',
  'Outbox lag',
];

export function Overview({ setup, signals }: ViewProps) {
  return (
    <>
      <Heading title="Overview" about="Every machine’s signals, and what happened last." />
      <Drift />
      <Card title="Machines">
        {setup.machines.length === 0 ? (
          <Empty title="The config has no machine">
            Add one to its “machines”, and start the console again.
          </Empty>
        ) : (
          <Loaded reading={signals}>
            {(all) => (
              <Table columns={columns}>
                {setup.machines.map(({ name, mode }) => (
                  <tr key={name}>
                    <td>
                      <a href={href('/machine', { machine: name })}>{name}</a> <span class="tag">{mode}</span>
                    </td>
                    <Figures signals={all[name]} />
                  </tr>
                ))}
              </Table>
            )}
          </Loaded>
        )}
      </Card>
      <Latest />
    </>
  );
}

function Figures({ signals }: { signals: Signals | undefined }) {
  if (!signals) return <td colSpan={columns.length - 1}>Not in the database</td>;
  const cell = (value: number | null, tone = '', show = whole) => (
    <td class={value ? tone : 'muted'}>{value === null ? 'no scan yet' : show(value)}</td>
  );
  return (
    <>
      {cell(signals.transition_count)}
      {cell(signals.illegal_transition_attempt_count)}
      {cell(signals.invariant_violation_scan_hits, 'bad')}
      {cell(signals.write_path_bypass_rate, 'warn', percent)}
      {cell(signals.quarantined_entities, 'warn')}
      {cell(signals.overdue_timers, 'warn')}
      {cell(signals.outbox_lag_seconds, '', (seconds) => (seconds ? span(seconds) : 'none'))}
    </>
  );
}
