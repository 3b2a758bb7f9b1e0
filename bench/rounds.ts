import { cpus } from 'node:os';

/** One way of doing a job. It runs once and returns how many units of work it did. */
export type Way = { prepare?: () => Promise<unknown>; run: () => Promise<number> };

export interface Spread {
  median: number;
  low: number;
  high: number;
}

export interface Finding {
  what: string;
  ratio: Spread;
  target?: { atLeast: number } | { atMost: number };
  /** The median rate of each side, in units a second. */
  rates: [number, number];
}

/** Units a second, and microseconds of CPU for each: in this process, and in the rest of the machine. */
type Run = { rate: number; nodeCpu: number; otherCpu: number };

const rounds = Number(process.env.BENCH_ROUNDS ?? 7);

/** Runs the ways in turn, round after round, so that a drift of the machine meets them all alike. */
export async function compare<Name extends string>(ways: Record<Name, Way>, { warmUps = 1 } = {}) {
  const entries = Object.entries<Way>(ways);
  const runs: Record<string, Run[]> = Object.fromEntries(entries.map(([name]) => [name, []]));
  for (let round = -warmUps; round < rounds; round++) {
    for (const [name, way] of round % 2 ? entries : entries.toReversed()) {
      await way.prepare?.();
      const run = await measure(way);
      if (round >= 0) runs[name].push(run);
    }
  }
  const median = (way: Name, figure: keyof Run) => spread(runs[way].map((run) => run[figure])).median;
  return {
    median,
    /** The rate of `way` as a multiple of the rate of `against`, round by round. */
    ratio: (what: string, way: Name, against: Name, target?: Finding['target']): Finding => ({
      what,
      ratio: spread(runs[way].map(({ rate }, round) => rate / runs[against][round].rate)),
      target,
      rates: [median(way, 'rate'), median(against, 'rate')],
    }),
  };
}

async function measure(way: Way): Promise<Run> {
  const [start, machineBefore, nodeBefore] = [performance.now(), busyMicroseconds(), process.cpuUsage()];
  const units = await way.run();
  const { user, system } = process.cpuUsage(nodeBefore);
  return {
    rate: (1000 * units) / (performance.now() - start),
    nodeCpu: (user + system) / units,
    otherCpu: (busyMicroseconds() - machineBefore - user - system) / units,
  };
}

function busyMicroseconds() {
  return 1000 * cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);
}

function spread(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  return { median: sorted[sorted.length >> 1], low: sorted[0], high: sorted[sorted.length - 1] };
}

/** So many callers, each repeating `call` for a while. `call` returns how many rows it changed. */
export function callers(count: number, call: () => Promise<number>, milliseconds = 500): Way {
  return {
    async run() {
      const end = performance.now() + milliseconds;
      let done = 0;
      const caller = async () => {
        while (performance.now() < end) {
          const rows = await call();
          done += rows;
        }
      };
      await Promise.all(Array.from({ length: count }, caller));
      return done;
    },
  };
}
