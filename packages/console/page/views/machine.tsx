import { brief, moment, percent, whole } from '../format.js';
import { type ArrowOverlay, Diagram, type Overlay, timesTaken } from '../parts/diagram.js';
import { Family } from '../parts/family.js';
import { Card, Empty, Failure, Heading, Loaded, Table } from '../parts/frame.js';
import { Latest } from '../parts/latest.js';
import { Drift, SignalTiles } from '../parts/signals.js';
import { Move, State } from '../parts/values.js';
import { type Answer, type MachineSummary, useRead } from '../server.js';
import type { ViewProps } from './view.js';

type Counts = Answer<'counts'>;
type Traffic = Answer<'traffic'>;

export function MachineView({ setup, params, signals }: ViewProps) {
  const machine = setup.machines.find(({ name }) => name === params.machine);
  if (!machine) {
    return (
      <>
        <Heading title="Not found" />
        <Empty title={`The config has no machine "${params.machine ?? ''}"`}>Choose one from the list.</Empty>
      </>
    );
  }
  const { name, mode, table, column, key, compositeKey } = machine;
  return (
    <>
      <Heading
        title={name}
        tags={<span class="tag">{mode}</span>}
        about={`Column ${column} of table ${table}`}
      >
        <form class="inline" action="/entity">
          <input type="hidden" name="machine" value={name} />
          <input
            name="id"
            aria-label="Id"
            placeholder={compositeKey ? JSON.stringify(key) : key[0]}
            required
            autocomplete="off"
          />
          <button type="submit">Find</button>
        </form>
      </Heading>
      <Loaded reading={signals}>{(all) => <SignalTiles machine={name} signals={all[name]} />}</Loaded>
      <Drift key={name} machine={name} />
      <Lifecycle machine={machine} />
      <Family machine={name} machines={setup.machines} />
      <Latest machine={name} />
    </>
  );
}

function Lifecycle({ machine }: { machine: MachineSummary }) {
  const params = { machine: machine.name };
  const layout = useRead('layout', params);
  const counts = useRead('counts', params, { live: true });
  const traffic = useRead('traffic', params, { live: true });
  const period = traffic.data?.since ? `since ${moment(traffic.data.since)}` : 'in the last 24 hours';
  return (
    <>
      <Card title="Lifecycle" note={`Rows in each state now, and changes ${period}`}>
        <Failure reading={counts.error ? counts : traffic} />
        <Loaded reading={layout}>
          {(placed) => (
            <Diagram
              label={`The lifecycle of ${machine.name}. The tables below have its numbers.`}
              layout={placed}
              state={(name) => (counts.data ? stateOverlay(counts.data, name) : {})}
              arrow={(from, to) => (traffic.data ? arrowOverlay(traffic.data, from, to) : {})}
            />
          )}
        </Loaded>
      </Card>
      <div class="columns">
        <Card title="Traffic" note={period}>
          {!traffic.error && <Loaded reading={traffic}>{(data) => <TrafficTable {...data} />}</Loaded>}
        </Card>
        <Card title="States" note={counts.data && noteOn(counts.data)}>
          {!counts.error && (
            <Loaded reading={counts}>{(data) => <StateTable machine={machine} counts={data} />}</Loaded>
          )}
        </Card>
      </div>
    </>
  );
}

const countOf = ({ states }: Counts, name: string | null) =>
  states.find(({ state }) => state === name)?.count ?? 0;

// A sample can miss a state with few rows, so it never says that there are none.
function countText({ share }: Counts, count: number): string {
  if (share === 1) return count < 1_000_000 ? whole(count) : brief(count);
  return count === 0 ? 'none seen' : `≈${brief(count)}`;
}

function noteOn({ share, partial }: Counts): string {
  const notes = [
    share < 1 && `Estimated from ${percent(share)} of the table`,
    partial && 'Only rows that this role sees',
  ];
  return notes.filter(Boolean).join('. ');
}

function stateOverlay(counts: Counts, name: string): Overlay {
  const count = countOf(counts, name);
  return { text: countText(counts, count), look: count === 0 ? 'faint' : undefined };
}

function arrowOverlay({ edges }: Traffic, from: string, to: string): ArrowOverlay {
  const count = timesTaken(edges, from, to);
  const most = Math.max(count, ...edges.map((edge) => edge.count));
  const textOf = (event: string) => {
    const times = timesTaken(edges, from, to, event);
    return times > 0 && brief(times);
  };
  return count === 0 ? {} : { textOf, weight: count / most };
}

function StateTable({ machine, counts }: { machine: MachineSummary; counts: Counts }) {
  const listed = machine.states.filter((name) => machine.states.length <= 12 || countOf(counts, name) > 0);
  const names = new Set([...listed, ...counts.states.slice(0, 200).map(({ state }) => state)]);
  const total = counts.states.reduce((sum, { count }) => sum + count, 0);
  return (
    <Table columns={['State', 'Rows', 'Share']}>
      {[...names].map((name) => (
        <tr key={name}>
          <td>
            <State name={name} />{' '}
            {!machine.states.some((state) => state === name) && <span class="tag bad">no state</span>}
          </td>
          <td>
            {counts.share === 1 ? whole(countOf(counts, name)) : countText(counts, countOf(counts, name))}
          </td>
          <td>
            <progress max={total || 1} value={countOf(counts, name)} aria-label="Share of all rows" />
          </td>
        </tr>
      ))}
    </Table>
  );
}

function TrafficTable({ edges }: Traffic) {
  if (edges.length === 0) return <Empty title="No changes">No entity changed its state in this time.</Empty>;
  return (
    <Table columns={['Event', 'Edge', 'Changes', 'Bypasses']}>
      {edges
        .toSorted((a, b) => b.count - a.count)
        .map(({ event, from, to, count, bypasses }) => (
          <tr key={JSON.stringify([event, from, to])}>
            <td>{event ?? <span class="muted">none</span>}</td>
            <td>
              <Move from={from} to={to} />
            </td>
            <td>{whole(count)}</td>
            <td class={bypasses ? 'warn' : 'muted'}>{whole(bypasses)}</td>
          </tr>
        ))}
    </Table>
  );
}
