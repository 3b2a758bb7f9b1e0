import type { ComponentChildren, ComponentType } from 'preact';
import { actorName } from '#core';
import { brief } from './format.js';
import { href, type Params, useLocation } from './location.js';
import { Empty, Heading, Loaded } from './parts/frame.js';
import { type Setup, useRead } from './server.js';
import { Bypasses, Rejections } from './views/activity.js';
import { ApprovalView } from './views/approval.js';
import { Approvals } from './views/approvals.js';
import { EntityView } from './views/entity.js';
import { Findings, Quarantine } from './views/flagged.js';
import { MachineView } from './views/machine.js';
import { Overview } from './views/overview.js';
import type { ViewProps } from './views/view.js';

const views: Record<string, ComponentType<ViewProps>> = {
  '/': Overview,
  '/machine': MachineView,
  '/entity': EntityView,
  '/rejections': Rejections,
  '/bypasses': Bypasses,
  '/findings': Findings,
  '/quarantine': Quarantine,
  '/approvals': Approvals,
  '/approval': ApprovalView,
};

export function App() {
  const { path, params } = useLocation();
  const setup = useRead('setup');
  const signals = useRead('signals', {}, { live: true });
  const View = views[path] ?? NoView;
  return (
    <div class="shell">
      <a class="skip" href="#view">
        Skip to the view
      </a>
      <Sidebar {...{ path, params, signals }} setup={setup.data} />
      <main id="view" tabIndex={-1}>
        <Loaded reading={setup}>{(loaded) => <View setup={loaded} {...{ params, signals }} />}</Loaded>
      </main>
    </div>
  );
}

function NoView() {
  return (
    <>
      <Heading title="Not found" />
      <Empty title="No view has this address">
        Go to the <a href="/">overview</a>.
      </Empty>
    </>
  );
}

function Sidebar(props: { path: string; params: Params; setup?: Setup } & Pick<ViewProps, 'signals'>) {
  const { path, params, setup, signals } = props;
  // The signal would also count requests that have gone stale, which the queue leaves out.
  const queue = useRead('approvals', {}, { live: true }).data;
  const waiting = queue?.requests[0] && (
    <span class="tag accent">{`${queue.requests.length}${queue.next ? '+' : ''}`}</span>
  );
  const total = (name: 'quarantined_entities' | 'invariant_violation_scan_hits', tone: string) => {
    const sum = Object.values(signals.data ?? {}).reduce((sum, each) => sum + (each[name] ?? 0), 0);
    return sum > 0 && <span class={`tag ${tone}`}>{brief(sum)}</span>;
  };
  const link = (to: string, label: string, count?: ComponentChildren, current = path === to) => (
    <a href={to} aria-current={current ? 'page' : undefined}>
      <span>{label}</span> {count}
    </a>
  );
  return (
    <nav class="sidebar" aria-label="Views">
      <div class="brand">
        <img src="/icon.svg" alt="" width="24" height="24" /> Statewall
      </div>
      {link('/', 'Overview')}
      {link('/approvals', 'Approvals', waiting, path.startsWith('/approval'))}
      <p>Machines</p>
      {setup?.machines.map(({ name }) =>
        link(
          href('/machine', { machine: name }),
          name,
          null,
          ['/machine', '/entity'].includes(path) && params.machine === name,
        ),
      )}
      <p>Investigate</p>
      {link('/rejections', 'Rejections')}
      {link('/bypasses', 'Bypasses')}
      {link('/findings', 'Scan findings', total('invariant_violation_scan_hits', 'bad'))}
      {link('/quarantine', 'Quarantine', total('quarantined_entities', 'warn'))}
      {setup && (
        <dl>
          <dt>Database</dt>
          <dd>{setup.database}</dd>
          <dt>Time zone</dt>
          <dd>{Intl.DateTimeFormat().resolvedOptions().timeZone}</dd>
          <dt>{setup.reviewer ? 'Reviewer' : 'Access'}</dt>
          <dd>{setup.reviewer ? actorName(setup.reviewer) : 'Read-only'}</dd>
        </dl>
      )}
    </nav>
  );
}
