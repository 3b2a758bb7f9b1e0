import { type Code, commaSeparated } from '../code.js';
import { literal, literals } from '../quote.js';
import { aliasSql, tableSql } from '../row-sql.js';
import type { BranchSpec, ConditionSpec, MachineSpec } from '../spec.js';

/**
 * Runs `taken` if the branch leaves `sw_state` and its conditions hold for `row`. Otherwise the names of
 * those that failed are added to `sw_failed`.
 */
export function tryBranch(spec: MachineSpec, branch: BranchSpec, row: string, taken: Code): Code {
  const conditional: Code = [
    ...findUnmet(spec, branch.when, row),
    "if sw_unmet = '{}' then",
    taken,
    'end if;',
    'sw_failed := sw_failed || sw_unmet;',
  ];
  return [
    `if sw_state in (${literals(branch.from)}) then`,
    branch.when.length > 0 ? conditional : taken,
    'end if;',
  ];
}

/** Leaves the names of the conditions that fail for `row` in `sw_unmet`. */
export function findUnmet(spec: MachineSpec, conditions: readonly ConditionSpec[], row: string): Code {
  const tests = commaSeparated(conditions.map(nameIfFailed));
  const into = `], null) into sw_unmet ${fromRow(spec, row)};`;
  return tests.length > 1
    ? ['select array_remove(array[', tests, into]
    : [`select array_remove(array[${tests}${into}`];
}

/** Naming the table makes Postgres plan the statement again when a column's type changes. */
export function fromRow(spec: MachineSpec, row: string): string {
  return `from (select ${row}.*) as ${aliasSql(spec)} where ${literal(tableSql(spec))}::regclass is not null`;
}

// Without an input the question is only what may be possible, so a condition on input does not fail.
function nameIfFailed({ name, sql, reads }: ConditionSpec): string {
  const hasInput = reads.includes('input') ? 'sw_input is not null and ' : '';
  return `case when ${hasInput}(${sql}) is not true then ${literal(name)} end`;
}
