/** A counter of the rows that a connection has read from a table. Compare two readings in one transaction. */
export async function rowsRead(connection, table: string) {
  const { rows } = await connection.query(
    'select seq_tup_read + idx_tup_fetch as total from pg_stat_xact_user_tables where relname = $1',
    [table],
  );
  return Number(rows[0].total);
}
