import { href } from '../location.js';
import type { MachineSummary } from '../server.js';
import { Card, Table } from './frame.js';

/** The links of a machine to its parent and its children. */
export function Family({ machine, machines }: { machine: string; machines: readonly MachineSummary[] }) {
  const links = machines
    .flatMap(({ name, link }) => (link ? { ...link, child: name } : []))
    .filter(({ parent, child }) => parent === machine || child === machine);
  if (links.length === 0) return null;
  const cell = (name: string) => (
    <td>{name === machine ? name : <a href={href('/machine', { machine: name })}>{name}</a>}</td>
  );
  const rules = (lines: readonly string[]) => (
    <td>
      {lines.map((line) => (
        <div key={line}>{line}</div>
      ))}
    </td>
  );
  return (
    <Card title="Family">
      <Table columns={['Parent', 'Child', 'From parent to child', 'From child to parent']}>
        {links.map(({ parent, child, down, up }) => (
          <tr key={child}>
            {cell(parent)}
            {cell(child)}
            {rules(down)}
            {rules(up)}
          </tr>
        ))}
      </Table>
    </Card>
  );
}
