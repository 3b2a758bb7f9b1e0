import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { visible } from '#core';
import type { Reading } from '../server.js';

interface Titled {
  readonly title: string;
  readonly children?: ComponentChildren;
}

export function Heading(props: Titled & { tags?: ComponentChildren; about?: ComponentChildren }) {
  const { title, tags, about, children } = props;
  useEffect(() => {
    document.title = `${visible(title)} · Statewall`;
  }, [title]);
  return (
    <header class="heading">
      <div>
        <div class="titled">
          <h1>{title}</h1>
          {tags}
        </div>
        {about && <p>{about}</p>}
      </div>
      {children}
    </header>
  );
}

export function Card({ title, note, children }: Partial<Titled> & { note?: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header>
          <h2>{title}</h2>
          {note && <div class="note">{note}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Notice({ tone, title, children }: Titled & { tone: 'good' | 'warn' | 'bad' | 'plain' }) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Failure({ reading: { data, error, reload } }: { reading: Reading<unknown> }) {
  if (error === undefined) return null;
  return (
    <Notice tone="bad" title={data === undefined ? 'This could not be loaded' : 'This is out of date'}>
      <p>{error}</p>
      <button type="button" onClick={reload}>
        Try again
      </button>
    </Notice>
  );
}

/** The loading and error states of every view. */
export function Loaded<Data>(props: { reading: Reading<Data>; children: (data: Data) => ComponentChildren }) {
  const { reading, children } = props;
  return (
    <>
      <Failure reading={reading} />
      {reading.data !== undefined
        ? children(reading.data)
        : reading.error === undefined && (
            <div class="loading" role="status">
              Loading…
            </div>
          )}
    </>
  );
}

export function Table({ columns, children }: { columns: readonly string[]; children: ComponentChildren }) {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Each link is a label and an address, or false. */
export function Pager({
  note,
  links,
}: {
  note?: ComponentChildren;
  links: Record<string, string | false | null | undefined>;
}) {
  const present = Object.entries(links).filter((link): link is [string, string] => Boolean(link[1]));
  if (present.length === 0) return null;
  return (
    <footer class="pager">
      <span>{note}</span>
      {present.map(([label, address]) => (
        <a key={label} class="button" href={address}>
          {label}
        </a>
      ))}
    </footer>
  );
}
