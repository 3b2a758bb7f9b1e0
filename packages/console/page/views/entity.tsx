import { actorName, stateName } from '#core';
import { href, type Params } from '../location.js';
import { Diagram, timesTaken } from '../parts/diagram.js';
import { Typed } from '../parts/filters.js';
import { Card, Empty, Heading, Loaded, Notice } from '../parts/frame.js';
import { Fields, inOrder, State } from '../parts/values.js';
import { type Answer, useRead } from '../server.js';
import { Timeline } from './timeline.js';
import type { ViewProps } from './view.js';

type Entity = Answer<'entity'>;

export function EntityView({ setup, params }: ViewProps) {
  const { machine, id } = params;
  const summary = setup.machines.find(({ name }) => name === machine);
  const as = params.as ?? (setup.reviewer && actorName(setup.reviewer));
  const reading = useRead('entity', { machine, id, as });
  const now = reading.data?.now;
  return (
    <>
      <Heading
        title={`${machine ?? ''} ${reading.data?.id ?? id ?? ''}`}
        tags={now && <State name={now.state} />}
        about={summary && <a href={href('/machine', { machine })}>The {machine} machine</a>}
      />
      <Loaded reading={reading}>
        {(entity) => (
          <>
            <Alerts {...entity} />
            {entity.path.length > 0 && <Path machine={machine} entity={entity} />}
            <div class="columns">
              <Timeline params={params} entity={entity} />
              {entity.now && (
                <div class="stack">
                  <Events now={entity.now} params={{ ...params, as }} types={summary?.actorTypes ?? []} />
                  <Card title="Row" note="Exposed columns">
                    <Fields of={inOrder(summary?.columns ?? [], entity.columns ?? {})} />
                  </Card>
                </div>
              )}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function Alerts({ now, quarantine, findings, lastWrite }: Entity) {
  return (
    <>
      {!now && (
        <Notice tone="plain" title={lastWrite ? 'Its row is gone' : 'There is no such row'}>
          {!lastWrite && <p>Check the id. Row-level security may also hide it from this role.</p>}
        </Notice>
      )}
      {quarantine !== null && (
        <Notice tone="warn" title="Quarantined">
          <p>{quarantine}</p>
        </Notice>
      )}
      {findings.map(({ rule, message }) => (
        <Notice key={rule} tone="bad" title={rule}>
          <p>The latest scan found: {message}</p>
        </Notice>
      ))}
    </>
  );
}

function Path({ machine, entity: { path, now } }: { machine: Params[string]; entity: Entity }) {
  const visited = new Set(path.flatMap(({ from, to }) => [from, to]));
  return (
    <Card title="Path" note="Where it has been. Its present state, if the machine has it, is marked “now”">
      <Loaded reading={useRead('layout', { machine })}>
        {(layout) => (
          <Diagram
            label={`It has been: ${[...visited].filter(Boolean).join(', ')}.${now ? ` It is ${stateName(now.state)}.` : ''}`}
            layout={layout}
            state={(name) =>
              name === now?.state
                ? { look: 'current', text: 'now' }
                : { look: visited.has(name) ? 'taken' : 'faint' }
            }
            arrow={(from, to) => {
              const textOf = (event: string) => {
                const times = timesTaken(path, from, to, event);
                return times > 1 && `×${times}`;
              };
              return timesTaken(path, from, to) === 0
                ? { look: 'faint' }
                : { look: 'taken', weight: 0.6, textOf };
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Events({
  now,
  params,
  types,
}: {
  now: NonNullable<Entity['now']>;
  params: Params;
  types: readonly string[];
}) {
  const events = Object.entries(now.events).sort(([, a], [, b]) => Number(b.open) - Number(a.open));
  return (
    <Card title="What it can do now">
      <form class="filters" action="/entity">
        <input type="hidden" name="machine" value={params.machine ?? ''} />
        <input type="hidden" name="id" value={params.id ?? ''} />
        <Typed
          label="As actor"
          name="as"
          params={params}
          hint={types[0] ? `none; try ${types[0]}:id` : 'none'}
        />
        <button type="submit">Check</button>
      </form>
      {events.length === 0 && <Empty title="The machine has no event" />}
      <ul class="events">
        {events.map(([name, status]) => (
          <li key={name}>
            <span class="headline">
              <strong>{name}</strong>{' '}
              {status.open ? (
                <>
                  <span class="muted">→</span> <State name={status.to} />{' '}
                  <span class={`tag ${status.needsApproval ? 'accent' : 'good'}`}>
                    {status.needsApproval ? 'needs approval' : 'open'}
                  </span>
                </>
              ) : (
                <span class="tag">{status.code}</span>
              )}
            </span>
            {!status.open && <p class="muted">{status.message}</p>}
          </li>
        ))}
      </ul>
      <footer class="legend">Guards, and conditions on input, are judged only by a real call.</footer>
    </Card>
  );
}
