import type { Viz } from '@viz-js/viz';

let loaded: Promise<Viz> | undefined;

export async function render(dot: string, format: 'svg' | 'json'): Promise<string> {
  loaded ??= import('@viz-js/viz').then(({ instance }) => instance());
  return (await loaded).renderString(dot, { format });
}
