import type { Report } from './report.js';

export function toJson(reports: readonly Report[]): string {
  const portable = reports.map((report) => ({
    ...report,
    attachments: report.attachments.map(({ name, body }) =>
      typeof body === 'string'
        ? { name, text: body }
        : { name, base64: Buffer.from(body).toString('base64') },
    ),
  }));
  const withBigints = (_key: string, value: unknown) => (typeof value === 'bigint' ? String(value) : value);
  return `${JSON.stringify({ format: 1, reports: portable }, withBigints, 2)}\n`;
}
