import { useEffect, useState } from 'preact/hooks';

export type Params = Readonly<Record<string, string | null | undefined>>;

/** Names and ids may be any text, even "..", so they go in the query and never in the path. */
export function href(path: string, params: Params = {}): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}

export function go(address: string): void {
  history.pushState(null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}

export function useLocation(): { path: string; params: Params } {
  const [, setAddress] = useState(location.href);
  useEffect(() => {
    const update = () => setAddress(location.href);
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  return { path: location.pathname, params: Object.fromEntries(new URLSearchParams(location.search)) };
}

/** Plain links, and forms with an action, change the view without loading the page again. */
export function followLinks(): void {
  addEventListener('click', (event) => {
    const address = (event.target as Element).closest('a[href^="/"]')?.getAttribute('href');
    if (!address || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(address);
    scrollTo(0, 0);
    document.querySelector('main')?.focus({ preventScroll: true });
  });
  addEventListener('submit', (event) => {
    const form = event.target as HTMLFormElement;
    const path = form.getAttribute('action');
    if (!path) return;
    event.preventDefault();
    go(href(path, Object.fromEntries(new FormData(form)) as Params));
  });
}
