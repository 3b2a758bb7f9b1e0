import { type ComponentChildren, Fragment } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { actorName } from '#core';
import { href, type Params } from '../location.js';
import { authorOf, Cause, type Entry, Headline, toneOf } from '../parts/entry.js';
import { Card, Empty, Loaded, Pager } from '../parts/frame.js';
import { Fields, Move, Time, Value } from '../parts/values.js';
import { type Answer, useRead } from '../server.js';

type Moment = Answer<'timeline'>['moments'][number];
type Receipt = NonNullable<Moment['receipt']>;

export function Timeline({
  params,
  entity: { now, lastWrite },
}: {
  params: Params;
  entity: Answer<'entity'>;
}) {
  const { machine, id, as, from, entry: marked } = params;
  return (
    <Card title="Timeline" note="Newest first">
      <Loaded reading={useRead('timeline', { machine, id, from, entry: marked })}>
        {({ moments, next, newer }) => (
          <>
            {moments.length === 0 && <Empty title="No history">Nothing is recorded for this id.</Empty>}
            <ol class="timeline">
              {moments.map((moment) => (
                <Fragment key={(moment.entry ?? moment.receipt)?.seq}>
                  {lastWrite && moment.entry?.seq === lastWrite.seq && (
                    <Gap from={lastWrite.kind === 'deletion' ? undefined : lastWrite.to} to={now?.state} />
                  )}
                  <Item {...moment} marked={Boolean(marked) && moment.entry?.seq === marked} />
                </Fragment>
              ))}
            </ol>
            <Pager
              links={{
                Newest: newer && href('/entity', { machine, id, as }),
                Older: next && href('/entity', { machine, id, as, from: next }),
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

/** A change that history lacks. An undefined state means that there was no row. */
function Gap({ from, to }: Record<'from' | 'to', string | null | undefined>) {
  if (from === to) return null;
  return (
    <li class="bad gap">
      <span class="headline">
        <strong>Not recorded</strong>{' '}
        <Move from={from === undefined ? 'no row' : from} to={to === undefined ? 'no row' : to} />
      </span>
      <p class="muted">History has no entry for this change. The triggers may have been off.</p>
    </li>
  );
}

function Item({ entry, receipt, writeBefore, marked }: Moment & { marked: boolean }) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!marked) return;
    item.current?.focus({ preventScroll: true });
    item.current?.scrollIntoView({ block: 'nearest' });
  }, [marked]);
  const { at } = (entry ?? receipt) as Entry | Receipt;
  return (
    <>
      <li
        ref={item}
        class={entry && toneOf(entry)}
        aria-current={marked || undefined}
        tabIndex={marked ? -1 : undefined}
      >
        <header>
          {entry ? (
            <Headline entry={entry} />
          ) : (
            <span class="headline">
              <strong>{receipt?.tool}</strong> <span class="tag">{receipt?.code ?? receipt?.outcome}</span>
            </span>
          )}
          <Time at={at} />
        </header>
        {entry?.message && <p>{entry.message}</p>}
        {entry && <Cause entry={entry} />}
        <details open={marked}>
          <summary>
            {entry
              ? `${authorOf(entry)} via ${entry.via}`
              : `${receipt && actorName(receipt.actor)} via tool`}
            {receipt?.approver && `, approved by ${actorName(receipt.approver)}`}
            {receipt && ' · receipt'}
          </summary>
          <dl class="fields">
            {receipt && <ReceiptFacts {...receipt} />}
            {entry && <EntryFacts entry={entry} withCall={!receipt} />}
          </dl>
        </details>
      </li>
      {entry && writeBefore && (
        <Gap
          from={writeBefore.kind === 'deletion' ? undefined : writeBefore.to}
          to={entry.kind === 'creation' ? undefined : entry.from}
        />
      )}
    </>
  );
}

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  if (!children) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function EntryFacts({ entry, withCall }: { entry: Entry; withCall: boolean }) {
  const { input, context, failed, role, application, seq, transaction } = entry;
  return (
    <>
      {withCall && (
        <>
          <Fact name="Input">{input && <Fields of={input} />}</Fact>
          <Fact name="Failed">{failed.join(', ')}</Fact>
          <Fact name="Context">{context && <Fields of={context} />}</Fact>
        </>
      )}
      <Fact name="Role">{application ? `${role} (${application})` : role}</Fact>
      <Fact name="Entry">{`${seq}, in transaction ${transaction}`}</Fact>
    </>
  );
}

function ReceiptFacts(receipt: Receipt) {
  const { tool, runId, callId, passed, failed, changes, approvalId, bodyRan } = receipt;
  return (
    <>
      <Fact name="Tool">{bodyRan ? `${tool}, whose body ran` : tool}</Fact>
      <Fact name="Arguments">
        <Fields of={receipt.arguments} />
      </Fact>
      <Fact name="Passed">{passed.join(', ')}</Fact>
      <Fact name="Failed">{failed.join(', ')}</Fact>
      <Fact name="Changed">
        {changes.length > 0 &&
          changes.map((change) => (
            <div key={change.column}>
              {change.column}
              {'to' in change && (
                <>
                  : <Value of={change.from} /> → <Value of={change.to} />
                </>
              )}
            </div>
          ))}
      </Fact>
      <Fact name="Approval">
        {approvalId && <a href={href('/approval', { id: approvalId })}>Open the request</a>}
      </Fact>
      <Fact name="Run">{runId}</Fact>
      <Fact name="Call">{callId}</Fact>
    </>
  );
}
