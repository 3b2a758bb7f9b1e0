import type { Selectable } from 'kysely';
import { assertState, type RowIn } from 'statewall';
import { type DB, invoice } from '../../../../test/fixtures/invoice.js';

type Invoice = Selectable<DB['invoices']>;

export function paid(row: Invoice): RowIn<typeof invoice, 'paid'> {
  row.paid_at satisfies Date; // error: 'Date | null' does not satisfy
  assertState(invoice, row, 'paid');
  row.paid_at satisfies Date;
  row.approved_by satisfies string;
  row.note satisfies string; // error: 'string | null' does not satisfy
  return row;
}

export function approved(row: Pick<Invoice, 'status' | 'approved_by' | 'paid_at'>) {
  assertState(invoice, row, 'approved');
  row.approved_by satisfies string;
  row.paid_at satisfies Date; // error: 'Date | null' does not satisfy
}

export function pending(row: Invoice) {
  assertState(invoice, row, 'pending');
  row.approved_by satisfies string; // error: 'string | null' does not satisfy
  assertState(invoice, row, 'EXPIRED'); // error: '"EXPIRED"' is not assignable
}
