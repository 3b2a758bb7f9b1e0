/** One way in which the database, the migrations and the definitions disagree. */
export interface StatusFinding {
  readonly kind:
    | 'migration'
    | 'definition'
    | 'baseline'
    | 'table'
    | 'function'
    | 'trigger'
    | 'constraint'
    | 'index';
  readonly problem: 'pending' | 'edited' | 'unknown' | 'missing' | 'disabled' | 'altered';
  readonly name: string;
  /** Null for a migration, and for what all machines share. */
  readonly machine: string | null;
  readonly message: string;
  readonly fix: string;
}

/** What is no fault of the install, but may get in the way. */
export type StatusWarning = Pick<StatusFinding, 'message' | 'fix'>;
