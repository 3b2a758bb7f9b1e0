import { actorName } from '#core';
import { href } from '../location.js';
import { Choice, Filters, MachineChoice } from '../parts/filters.js';
import { Card, Empty, Heading, Loaded, Pager, Table } from '../parts/frame.js';
import { inOrder, Time, Value } from '../parts/values.js';
import { type Answer, type MachineSummary, useRead } from '../server.js';
import type { ViewProps } from './view.js';

export type Request = NonNullable<Answer<'approval'>>;

export const statusTones = {
  waiting: 'accent',
  granted: 'good',
  approved: 'good',
  denied: 'bad',
  stale: 'warn',
  expired: 'warn',
} as const;

export const requesterOf = ({ requestedBy, role }: Request): string =>
  requestedBy ? actorName(requestedBy) : `role ${role}`;

export function Approvals({ setup, params }: ViewProps) {
  const { after, ...filters } = params;
  const statuses = [...Object.keys(statusTones).slice(1), 'all'];
  return (
    <>
      <Heading title="Approvals" about="Calls that wait for a reviewer, oldest first." />
      <Card>
        <Filters path="/approvals">
          <Choice label="Status" name="status" params={params} options={statuses} unset="waiting" />
          <MachineChoice params={params} setup={setup} />
        </Filters>
        {/* New requests join at the end, and the decision is made on a page that holds still. */}
        <Loaded reading={useRead('approvals', params, { live: true })}>
          {({ requests, next }) => (
            <>
              {requests.length === 0 ? (
                <Empty title={params.status ? 'No request matches' : 'Nothing is waiting'}>
                  A call of an event with “approval” appears here until someone decides.
                </Empty>
              ) : (
                <Table columns={['Proposal', 'Row', 'Asked by', 'Asked', 'Status']}>
                  {requests.map((request) => (
                    <Row
                      key={request.id}
                      request={request}
                      machine={setup.machines.find(({ name }) => name === request.machine)}
                    />
                  ))}
                </Table>
              )}
              <Pager
                links={{
                  First: after && href('/approvals', filters),
                  Next: next && href('/approvals', { ...filters, after: next }),
                }}
              />
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}

function Row({ request, machine }: { request: Request; machine: MachineSummary | undefined }) {
  const { id, event, entityId, current, requestedAt, status } = request;
  const exposed = Object.entries(inOrder(machine?.columns ?? [], current)).filter(
    ([name]) => name !== machine?.column && !machine?.key.includes(name),
  );
  return (
    <tr>
      <td>
        <a class="entity" href={href('/approval', { id })}>
          {event} {request.machine} {entityId}
        </a>
      </td>
      <td class="wide">
        {exposed.slice(0, 4).map(([name, value]) => (
          <span key={name} class="pair">
            <span class="muted">{name}</span> <Value of={value} />
          </span>
        ))}
      </td>
      <td class="actor">{requesterOf(request)}</td>
      <td class="muted">
        <Time at={requestedAt} />
      </td>
      <td>
        <span class={`tag ${statusTones[status]}`}>{status}</span>
      </td>
    </tr>
  );
}
