import {
  type BinaryOperationNode,
  createQueryId,
  type OperationNode,
  OperatorNode,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  ReferenceNode,
  sql,
  TableNode,
  ValueListNode,
  ValueNode,
} from 'kysely';
import type { Machine } from 'statewall';
import { CallValue } from './call-value.js';
import { type TableName, tableName, withPlugins } from './names.js';
import { literal, schemaName } from './quote.js';

export interface CompiledExpression {
  readonly sql: string;
  /** The parts of the call that it reads. */
  readonly reads: readonly CallValue[];
  /** Whether it is one such part and nothing else. */
  readonly isCallValue: boolean;
}

/** A Kysely expression, or a plain value, as SQL with every value inlined. */
export function compileExpression(machine: Machine, schema: string, expression: unknown): CompiledExpression {
  const node = withPlugins(machine, sql`${expression}`.toOperationNode());
  const compiler = new InliningCompiler(schemaName(schema), tableName(machine));
  const text = compiler.compileQuery(node, createQueryId()).sql;
  return {
    // Raw SQL may end in a comment.
    sql: /--[^\n]*$/.test(text) ? `${text}\n` : text,
    reads: compiler.reads,
    isCallValue: callValueIn(node.parameters[0]) !== undefined,
  };
}

/** `value`, which is text, read as the type of `sample`. The CASE folds away, so an index still applies. */
export function asTypeOf(schema: string, sample: string, value: string): string {
  return `${schemaName(schema)}.as_type_of(case when false then ${sample} end, ${value})`;
}

const comparisons = ['=', '<>', '!=', '<', '<=', '>', '>=', 'is distinct from', 'is not distinct from'];

class InliningCompiler extends PostgresQueryCompiler {
  readonly reads: CallValue[] = [];

  constructor(
    private readonly schema: string,
    private readonly table: TableName,
  ) {
    super();
  }

  protected override appendValue(value: unknown): void {
    if (value instanceof CallValue) this.reads.push(value);
    this.append(value instanceof CallValue ? value.sql(this.schema) : inline(value));
  }

  protected override appendImmediateValue(value: unknown): void {
    this.appendValue(value);
  }

  // The row is in scope under the table's bare name.
  protected override visitReference(node: ReferenceNode): void {
    const { schema, identifier } = node.table?.table ?? {};
    const isOwn = schema?.name === this.table.schema && identifier?.name === this.table.name;
    super.visitReference(isOwn ? { ...node, table: TableNode.create(this.table.name) } : node);
  }

  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const { leftOperand: left, rightOperand: right } = node;
    const operator = OperatorNode.is(node.operator) ? node.operator.operator : '';
    const isMembership = operator === 'in' || operator === 'not in';
    if (
      isMembership &&
      (PrimitiveValueListNode.is(right) || ValueListNode.is(right)) &&
      right.values.length === 0
    ) {
      this.append(operator === 'in' ? 'false' : 'true');
    } else if (isMembership && callValueIn(right)) {
      this.append('(');
      this.visitNode(left);
      this.append(callValueIn(right)?.field.type === 'text[]' ? ')::text' : ')');
      this.append(operator === 'in' ? ' = any (' : ' <> all (');
      this.visitNode(right);
      this.append(')');
    } else if (comparisons.includes(operator)) {
      this.visitOperand(left, right);
      this.append(` ${operator} `);
      this.visitOperand(right, left);
    } else {
      super.visitBinaryOperation(node);
    }
  }

  // Text from the call takes the type of the column that it is compared with, as a parameter would.
  // An actor's id that is not of that type equals no value of it.
  private visitOperand(operand: OperationNode, other: OperationNode): void {
    const value = callValueIn(operand);
    const takesType = value?.isText && ReferenceNode.is(other);
    if (takesType) {
      this.append(
        `${this.schema}.as_type_of${value.source === 'actor' ? '_or_null' : ''}(case when false then `,
      );
      this.visitNode(other);
      this.append(' end, ');
    }
    this.visitNode(operand);
    if (takesType) this.append(')');
  }
}

function callValueIn(node: OperationNode | undefined): CallValue | undefined {
  return node && ValueNode.is(node) && node.value instanceof CallValue ? node.value : undefined;
}

function inline(value: unknown): string {
  if (value === null || typeof value === 'boolean') return String(value);
  if (typeof value === 'bigint' || Number.isFinite(value))
    return Number(value) < 0 ? `(${value})` : String(value);
  return literal(textOf(value));
}

function textOf(value: unknown): string {
  if (value instanceof Date) {
    throw new TypeError(
      'A Date would be fixed at the time of generation. Use sql`now()`, or an ISO string for a fixed time.',
    );
  }
  if (value === undefined || typeof value === 'function' || typeof value === 'symbol') {
    throw new TypeError(`${typeof value === 'function' ? 'A function' : String(value)} is no SQL value.`);
  }
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString('hex')}`;
  if (Array.isArray(value)) return `{${value.map(arrayElement).join(',')}}`;
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

function arrayElement(value: unknown): string {
  if (value === null) return 'NULL';
  return Array.isArray(value) ? textOf(value) : `"${textOf(value).replace(/["\\]/g, '\\$&')}"`;
}
