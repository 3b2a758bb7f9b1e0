import {
  type Exchange,
  type Interceptor,
  type LoopbackProxy,
  proxyHttp,
  proxyPostgres,
} from '../proxy/proxy.js';
import { type RowDifference, rowDifferences, type Snapshot } from '../report/index.js';

/** A place in a call's traffic. Counts start at 1, for each proxy. */
export interface Point {
  /** The database's proxy is 0. */
  readonly proxy: number;
  readonly request: number;
  readonly commit: number;
}

export interface Watcher {
  request?(point: Point, exchange: Exchange): Promise<'cut' | undefined>;
  /** The reply is still held, and another connection has seen these changes. */
  commit?(point: Point, exchange: Exchange, changes: RowDifference[]): Promise<'cut' | undefined>;
}

interface Progress {
  request: number;
  commit: number;
  seen: Snapshot;
}

interface Watch {
  readonly watcher: Watcher;
  readonly start: Snapshot;
  readonly progress: Map<number, Progress>;
}

/** A run's proxies. A reply counts as a commit's if the tables have changed since the last. */
export class Wire {
  private readonly proxies: Promise<LoopbackProxy>[] = [];
  private current: Watch | undefined;
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly snapshot: () => Promise<Snapshot>,
    private readonly onError: (error: unknown) => void,
  ) {}

  async open(kind: 'postgres' | 'http', url: string): Promise<string> {
    const proxy = (kind === 'http' ? proxyHttp : proxyPostgres)(url, this.interceptor(this.proxies.length));
    this.proxies.push(proxy);
    return (await proxy).url;
  }

  async watch<Result>(watcher: Watcher, work: () => Promise<Result>): Promise<Result> {
    this.current = { watcher, start: await this.snapshot(), progress: new Map() };
    try {
      return await work();
    } finally {
      this.current = undefined;
      await this.released();
    }
  }

  /** Resolves once what is held now has been let go. */
  async released(): Promise<void> {
    await this.lastTurn;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.proxies.map(async (proxy) => (await proxy).close()));
  }

  private interceptor(proxy: number): Interceptor {
    const inTurn = async (step: (watcher: Watcher, progress: Progress) => Promise<'cut' | undefined>) => {
      const { current } = this;
      if (!current) return undefined;
      const progress = current.progress.get(proxy) ?? { request: 0, commit: 0, seen: current.start };
      current.progress.set(proxy, progress);
      const turn = this.lastTurn
        .then(() => step(current.watcher, progress))
        .catch((error) => void this.onError(error));
      this.lastTurn = turn;
      return turn;
    };
    return {
      request: (exchange) =>
        inTurn(async (watcher, progress) => {
          const point = { proxy, request: ++progress.request, commit: progress.commit };
          return watcher.request?.(point, exchange);
        }),
      reply: (exchange) =>
        inTurn(async (watcher, progress) => {
          if (!watcher.commit) return undefined;
          const now = await this.snapshot();
          const changes = rowDifferences(progress.seen, now);
          if (changes.length === 0) return undefined;
          progress.seen = now;
          return watcher.commit(
            { proxy, request: progress.request, commit: ++progress.commit },
            exchange,
            changes,
          );
        }),
    };
  }
}
