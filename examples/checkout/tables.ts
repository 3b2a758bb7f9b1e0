import type { Generated } from 'kysely';

export interface DB {
  products: { sku: string; name: string; price: number; stock: number };
  cart_items: { owner: string; sku: string; quantity: number };
  orders: {
    id: Generated<number>;
    status: Generated<string>;
    email: string;
    address: string;
    shipping: string;
    total: number;
    currency: Generated<string>;
    charge_id: string | null;
  };
  reservations: { order_id: number; sku: string; quantity: number };
  payment_events: { id: string; type: string; order_id: number };
}
