import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Attachment } from '../report/index.js';
import { reasonOf } from '../report/index.js';

/** What the kit uses of a Playwright context's `tracing`. */
export interface Tracing {
  start(options: { screenshots: boolean; snapshots: boolean }): Promise<unknown>;
  stop(options: { path: string }): Promise<unknown>;
}

type Body = Attachment['body'];

export class Attachments {
  readonly #added: { name: string; body: Body | (() => Body | Promise<Body>) }[] = [];
  #traces: { step: string | undefined; tracing: Tracing }[] = [];

  add(name: string, body: Body | (() => Body | Promise<Body>)): void {
    this.#added.push({ name, body });
  }

  async startTrace(tracing: Tracing, step: string | undefined): Promise<void> {
    await tracing.start({ screenshots: true, snapshots: true });
    this.#traces.push({ step, tracing });
  }

  /** Those that this step started, or all. */
  async stopTraces(step?: string): Promise<void> {
    const ending = this.#traces.filter((trace) => step === undefined || trace.step === step);
    this.#traces = this.#traces.filter((trace) => !ending.includes(trace));
    for (const trace of ending) {
      const name = `${trace.step ?? 'workflow'}.trace.zip`;
      this.#added.push(await attachment(name, () => zipOf(trace.tracing)));
    }
  }

  async collect(): Promise<Attachment[]> {
    await this.stopTraces();
    return Promise.all(
      this.#added.map(({ name, body }) => attachment(name, typeof body === 'function' ? body : () => body)),
    );
  }
}

// A browser that has crashed must not cost the run its report.
async function attachment(name: string, read: () => Body | Promise<Body>): Promise<Attachment> {
  try {
    return { name, body: await read() };
  } catch (error) {
    return { name: `${name} (missing)`, body: reasonOf(error) };
  }
}

async function zipOf(tracing: Tracing): Promise<Uint8Array> {
  const folder = await mkdtemp(join(tmpdir(), 'statewall-trace-'));
  try {
    await tracing.stop({ path: join(folder, 'trace.zip') });
    return await readFile(join(folder, 'trace.zip'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
