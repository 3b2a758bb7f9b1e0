export { fromDrizzle } from './adapters/drizzle.js';
export { fromPrisma } from './adapters/prisma.js';
export type { Approval, ApprovalStatus, DecisionResult } from './approvals/approval.js';
export type { AuditEntry, AuditPage, AuditQuery } from './audit/audit.js';
export type { RefusedEntry, ReplayOptions, ReplayResult } from './audit/replay.js';
export { type BaselineOptions, type BaselineProgress, baseline } from './baseline.js';
export { type Client, createClient } from './client.js';
export type { Transaction, TransactionAdapter } from './database/connection.js';
export type { DatabaseHandle } from './database/database.js';
export { OutcomeUnknownError } from './database/faults.js';
export type { Lease, LeaseResult } from './leases.js';
export { limits } from './limits.js';
export { type MigrateOptions, migrate } from './migrate.js';
export type {
  CallOptions,
  ClientOptions,
  RejectedCall,
  Scope,
  TransitionOptions,
  WriteOptions,
} from './options.js';
export type { QuarantinedEntity, QuarantineOptions } from './quarantine.js';
export type { Receipt } from './receipts.js';
export { parseRefusal, type RefusedWrite, RejectionError } from './refusal.js';
export type { RepairChange, RepairOptions, RepairResult } from './repair.js';
export type { ScanOptions, ScanProgress, ScanResult } from './scan/scan.js';
export type { Signals } from './signals/stats.js';
export type { StatusFinding } from './status/finding.js';
export { type Status, type StatusOptions, status } from './status/status.js';
export { type PgBossOptions, toPgBoss } from './worker/pg-boss.js';
export type { Stuck } from './worker/stuck.js';
export { createWorker, type Worker, type WorkerOptions } from './worker/worker.js';
