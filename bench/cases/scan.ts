import { peakMemory } from '../peak-memory.js';
import { compare } from '../rounds.js';
import { openShop } from '../shop.js';

const rows = Number(process.env.BENCH_SCAN_ROWS ?? 1_000_000);
const show = (count: number) => count.toLocaleString('en');

export async function* scan(url: string) {
  const [small, large] = [await openShop(url, { rows: rows / 10 }), await openShop(url, { rows })];
  const { ratio } = await compare({ small: { run: small.scan }, large: { run: large.scan } });
  const peaks = [await peakMemory('scan', small.url), await peakMemory('scan', large.url)];
  for (const shop of [small, large]) await shop.close();

  // The rates are rows a second, and the large table has ten times the rows.
  const finding = ratio(`time of \`scan\`, ${show(rows)} rows against ${show(rows / 10)}`, 'small', 'large', {
    atMost: 12,
  });
  const { median, low, high } = finding.ratio;
  yield { ...finding, ratio: { median: 10 * median, low: 10 * low, high: 10 * high } };
  yield `Peak resident memory of \`statewall scan\`: ${peaks[0]} MB for ${show(rows / 10)} rows, and ${peaks[1]} MB for ${show(rows)} (target: under 200).`;
}
