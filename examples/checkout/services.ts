import type { Kysely } from 'kysely';
import type PgBoss from 'pg-boss';
import type { Client } from 'statewall/postgres';
import type { DB } from './tables.js';

export interface Charge {
  /** The provider makes one charge for each key, however often it is asked. */
  key: string;
  orderId: number;
  amount: number;
  currency: string;
}

export interface PaymentEvent {
  id: string;
  type: 'charge.pending' | 'charge.succeeded';
  chargeId: string;
  orderId: number;
}

/** All that the shop talks to. */
export interface Services {
  db: Kysely<DB>;
  client: Client;
  redis: {
    get(key: string): Promise<string | null>;
    setEx(key: string, seconds: number, value: string): Promise<unknown>;
    del(key: string): Promise<unknown>;
  };
  boss: PgBoss;
  payments: {
    charge(charge: Charge): Promise<void>;
    /** The event in a webhook's body, if the provider signed it. */
    verify(body: string, signature: string | undefined): PaymentEvent | undefined;
  };
  // A job may run twice, so these take a key too.
  mailer: { send(mail: { key: string; to: string; subject: string }): Promise<void> };
  warehouse: { ship(parcel: { key: string; orderId: number; address: string }): Promise<void> };
  log(error: unknown): void;
}
