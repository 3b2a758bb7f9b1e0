const declarations = /^declare\n[\s\S]*?^begin$/gm;
const skipped = `'[^']*'|"[^"]*"|--.*`;
const variable = String.raw`(?:^declare|;)(?:\s|--.*\n)+\w+ (?:constant )?`;
// The types that are keywords, such as `boolean`, need no schema.
const type = String.raw`(?:jsonb?|name|oid|record|reg\w+|text|tid|timestamptz|uuid|xid8?)\b`;
const tokens = new RegExp(`${skipped}|(${variable})(?=${type})`, 'g');

/**
 * PL/pgSQL resolves a variable's type once for the session, on the search path of whoever calls first. A session's own
 * type by that name would later run its checks with the owner's rights.
 */
export function withQualifiedTypes(sql: string): string {
  return sql.replace(declarations, (section) =>
    section.replace(tokens, (token, upToType) => (upToType ? `${token}pg_catalog.` : token)),
  );
}
