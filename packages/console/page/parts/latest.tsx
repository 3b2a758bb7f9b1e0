import { useRead } from '../server.js';
import { EntryTable } from './entry.js';
import { Card, Empty, Loaded } from './frame.js';

export function Latest({ machine }: { machine?: string }) {
  return (
    <Card title="Latest activity">
      <Loaded reading={useRead('latest', { machine }, { live: true })}>
        {({ entries }) =>
          entries.length > 0 ? (
            <EntryTable entries={entries} />
          ) : (
            <Empty title="Nothing lately">Creations, transitions and rejections will appear here.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
