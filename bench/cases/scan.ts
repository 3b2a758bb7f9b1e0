import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { compare } from '../rounds.js';
import { openShop } from '../shop.js';

const rows = Number(process.env.BENCH_SCAN_ROWS ?? 1_000_000);
const show = (count: number) => count.toLocaleString('en');

export async function* scan(url: string) {
  const [small, large] = [await openShop(url, { rows: rows / 10 }), await openShop(url, { rows })];
  const ratio = await compare({ small: { run: small.scan }, large: { run: large.scan } });
  const peaks = [await peakMemory(small.url), await peakMemory(large.url)];
  for (const shop of [small, large]) await shop.close();

  // The rates are rows a second, and the large table has ten times the rows.
  const finding = ratio(`time of \`scan\`, ${show(rows)} rows against ${show(rows / 10)}`, 'small', 'large', {
    atMost: 12,
  });
  const { median, low, high } = finding.ratio;
  yield { ...finding, ratio: { median: 10 * median, low: 10 * low, high: 10 * high } };
  yield `Peak resident memory of \`statewall scan\`: ${peaks[0]} MB for ${show(rows / 10)} rows, and ${peaks[1]} MB for ${show(rows)} (target: under 200).`;
}

/** Of the whole command, in a process of its own. */
async function peakMemory(url: string) {
  const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
  const report = "data:text/javascript,process.on('exit', () => console.log(process.resourceUsage().maxRSS))";
  const command = [
    path('../../dist/cli/src/bin.js'),
    'scan',
    '--config',
    path('../statewall.config.ts'),
    '--url',
    url,
  ];
  // Through a shell that forks, since on Linux a direct child would inherit this process's peak.
  const node = [process.execPath, '--import', report, ...command];
  const { stdout } = await promisify(execFile)('sh', ['-c', '"$@" || exit', 'sh', ...node]);
  return Math.round((Number(stdout.trim().split('\n').at(-1)) * 1024) / 1e6);
}
