import type { RejectionCode } from 'statewall';
import { moment } from '../format.js';
import { href } from '../location.js';
import { EntryTable } from '../parts/entry.js';
import { Choice, Filters, MachineChoice, Typed } from '../parts/filters.js';
import { Card, Empty, Heading, Loaded, Pager } from '../parts/frame.js';
import { useRead } from '../server.js';
import type { ViewProps } from './view.js';

const rejectionCodes: RejectionCode[] = [
  'approval_closed',
  'approval_denied',
  'approval_required',
  'constraint_violated',
  'definition_mismatch',
  'forbidden',
  'idempotency_conflict',
  'illegal_transition',
  'invalid_input',
  'leased',
  'lock_timeout',
  'not_found',
  'precondition_failed',
  'quarantined',
  'version_conflict',
];

export function Rejections(props: ViewProps) {
  return (
    <>
      <Heading
        title="Rejections"
        about="Calls that were turned down, and direct writes whose refusal was logged."
      />
      <Activity {...props} kind="rejections" paths={['call', 'tool', 'timer', 'direct']} />
    </>
  );
}

export function Bypasses(props: ViewProps) {
  return (
    <>
      <Heading
        title="Bypasses"
        about="State changes that did not come through the function, and illegal writes that observe mode let through."
      />
      <Activity {...props} kind="bypasses" />
    </>
  );
}

function Activity({ setup, params, kind, paths }: ViewProps & { kind: string; paths?: string[] }) {
  const { at, seq: _, ...filters } = params;
  const path = `/${kind}`;
  const isFiltered = Object.keys(filters).length > 0;
  return (
    <Card>
      <Filters path={path}>
        <MachineChoice params={params} setup={setup} />
        <Choice label="Code" name="code" params={params} options={rejectionCodes} />
        {paths && <Choice label="Path" name="via" params={params} options={paths} />}
        <Typed
          label="Actor"
          name="actor"
          params={params}
          hint={paths ? 'type, id or type:id' : 'role or application'}
        />
        {isFiltered && <a href={path}>Clear</a>}
      </Filters>
      <Loaded reading={useRead('activity', { ...params, kind })}>
        {({ entries, next, full }) => (
          <>
            {entries.length > 0 ? (
              <EntryTable entries={entries} />
            ) : (
              <Empty
                title={next ? 'None so far' : `No ${at ? 'older ' : ''}${kind}${isFiltered ? ' match' : ''}`}
              >
                {next
                  ? 'Older history has not been searched yet.'
                  : 'The search reached the start of history.'}
              </Empty>
            )}
            <Pager
              note={next && !full && `Searched back to ${moment(next.at)}.`}
              links={{
                Newest: at && href(path, filters),
                [full ? 'Older' : 'Search older']: next && href(path, { ...filters, ...next }),
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
