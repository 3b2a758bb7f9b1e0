import { span } from '../format.js';
import { href } from '../location.js';
import { authorOf, Headline } from '../parts/entry.js';
import { Filters, MachineChoice } from '../parts/filters.js';
import { Card, Empty, Heading, Loaded, Pager, Table } from '../parts/frame.js';
import { EntityLink, Time } from '../parts/values.js';
import { type Answer, useRead } from '../server.js';
import type { ViewProps } from './view.js';

export function Findings(props: ViewProps) {
  const ages = Object.entries(props.signals.data ?? {})
    .filter(([name]) => [name, undefined].includes(props.params.machine ?? undefined))
    .map(
      ([name, { scan_age_seconds: age }]) =>
        `${name} ${age === null ? 'has not been scanned' : `was scanned ${span(age)} ago`}`,
    );
  return (
    <>
      <Heading
        title="Scan findings"
        about="Rows that broke a rule, or disagreed with their history, at the latest scan."
      />
      <Flagged
        {...props}
        list="findings"
        none="No findings"
        hint={[...ages, 'To scan now, run "statewall scan".'].join('. ')}
      />
    </>
  );
}

export function Quarantine(props: ViewProps) {
  return (
    <>
      <Heading
        title="Quarantine"
        about="Entities that are closed to every state change until someone releases them."
      />
      <Flagged
        {...props}
        list="quarantine"
        none="Nothing is in quarantine"
        hint='A scan or "statewall quarantine" puts entities here.'
      />
    </>
  );
}

function Flagged({
  setup,
  params,
  list,
  none,
  hint,
}: ViewProps & { list: 'findings' | 'quarantine'; none: string; hint: string }) {
  const path = `/${list}`;
  const { machine } = params;
  const columns = list === 'findings' ? ['Finding', 'Seen'] : ['Reason', 'Since'];
  return (
    <Card>
      <Filters path={path}>
        <MachineChoice params={params} setup={setup} />
      </Filters>
      <Loaded reading={useRead(list, params)}>
        {({ items, next }) => (
          <>
            {items.length === 0 ? (
              <Empty title={none}>{hint}</Empty>
            ) : (
              <Table columns={['Entity', ...columns, 'The write behind it']}>
                {items.map((item) => (
                  <Row key={JSON.stringify([item.machine, item.id, item.rule])} {...item} />
                ))}
              </Table>
            )}
            <Pager
              links={{
                First: params.afterMachine && href(path, { machine }),
                Next:
                  next &&
                  href(path, { machine, afterMachine: next.machine, afterId: next.id, afterRule: next.rule }),
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

/** Only `illegal_history` names the write at fault. Any other must not be made to look guilty. */
function prefaceOf(cause: string | null): string {
  if (cause === 'illegal_history') return '';
  return cause === 'history_mismatch' || cause === 'missing_row' ? 'Unrecorded, after ' : 'Last recorded: ';
}

function Row({ machine, id, rule, cause, message, at, write }: Answer<'findings'>['items'][number]) {
  return (
    <tr>
      <td>
        <EntityLink machine={machine} id={id} />
      </td>
      <td>
        {rule && <span class="tag bad">{rule}</span>}
        <p class="sentence">{message}</p>
      </td>
      <td class="muted">
        <Time at={at} />
      </td>
      <td>
        {write ? (
          <>
            <span class="muted">{prefaceOf(cause)}</span>
            <Headline entry={write} />
            <p class="muted">
              <a href={href('/entity', { machine, id, entry: write.seq })}>Entry {write.seq}</a> by{' '}
              {authorOf(write)}
            </p>
          </>
        ) : (
          <span class="muted">History has no write of it.</span>
        )}
      </td>
    </tr>
  );
}
