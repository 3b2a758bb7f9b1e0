import { anyOf } from '#core';
import { digest, fitName, identifier } from '../quote.js';
import { storedValuesSql, tableSql } from '../row-sql.js';
import type { MachineSpec } from '../spec.js';
import type { DatabaseObject } from './object.js';

export interface RowRule {
  readonly kind: 'constraint' | 'index';
  /** The name of the constraint or index. */
  readonly name: string;
  /** The name that `failed` reports. */
  readonly rule: string;
  readonly reason: string;
  readonly columns: readonly string[];
  /** What a constraint demands of each row, or which rows an index covers. */
  readonly sql: string;
}

/** `requires`, `forbids` and `unique`, whatever the mode. `frozen` needs the old row, so a trigger checks it. */
export function rowRules(spec: MachineSpec): RowRule[] {
  return [...nullRules(spec, 'requires'), ...nullRules(spec, 'forbids'), ...uniqueRules(spec)];
}

export function rowRuleObjects(spec: MachineSpec): DatabaseObject[] {
  if (spec.mode === 'observe') return [];
  // Prisma overlooks an index that has an expression. A constant leaves the same rows unique.
  const extra = spec.hideIndexes ? ', (true)' : '';
  return rowRules(spec).map(({ kind, name, columns, sql }) => ({
    kind,
    name,
    statement:
      kind === 'constraint'
        ? `alter table ${tableSql(spec)} add constraint ${identifier(name)}\ncheck (${sql})`
        : `create unique index ${identifier(name)}\non ${tableSql(spec)} (${columns.map(identifier).join(', ')}${extra}) where ${sql}`,
  }));
}

function nullRules(spec: MachineSpec, rule: 'requires' | 'forbids'): RowRule[] {
  return [...new Set(spec.states.flatMap((state) => state[rule]))].map((column) => {
    const states = spec.states.filter((state) => state[rule].includes(column)).map((state) => state.name);
    // As text, because an enum's new label cannot be used in the transaction that adds it.
    const exempt = `${identifier(spec.column)}::text not in (${storedValuesSql(spec, states)})`;
    return {
      kind: 'constraint',
      name: ruleName(spec, `${rule}_${column}`),
      rule: `${rule}:${column}`,
      reason: `${JSON.stringify(column)} must be ${rule === 'requires' ? 'set' : 'empty'} when it is ${anyOf(states)}.`,
      columns: [column],
      sql: `${exempt} or ${identifier(column)} is ${rule === 'requires' ? 'not null' : 'null'}`,
    };
  });
}

function uniqueRules(spec: MachineSpec): RowRule[] {
  return spec.unique.map((rule) => ({
    kind: 'index',
    name: ruleName(spec, `unique_${rule.name}`),
    rule: rule.name,
    reason: `another ${spec.name} with the same ${rule.columns.join(' and ')} is ${anyOf(rule.in)} (${rule.name}).`,
    columns: rule.columns,
    sql: `${identifier(spec.column)} in (${storedValuesSql(spec, rule.in)})`,
  }));
}

// These names live beside the user's own, and "a_b" + "c" must not meet "a" + "b_c".
function ruleName(spec: MachineSpec, rule: string): string {
  return fitName(
    `statewall_${spec.name}_${rule}`,
    `_${digest(JSON.stringify([spec.schema, spec.name, rule]), 6)}`,
  );
}
