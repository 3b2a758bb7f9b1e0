import { type Kysely, sql } from 'kysely';
import type { Services } from './services.js';
import type { DB } from './tables.js';

export async function catalog({ db, redis }: Services): Promise<DB['products'][]> {
  const cached = await redis.get('catalog');
  if (cached) return JSON.parse(cached);
  const products = await db.selectFrom('products').selectAll().orderBy('sku').execute();
  await redis.setEx('catalog', 300, JSON.stringify(products));
  return products;
}

export function cartOf(db: Kysely<DB>, owner: string) {
  return db
    .selectFrom('cart_items')
    .innerJoin('products', 'products.sku', 'cart_items.sku')
    .select(['products.sku', 'name', 'price', 'quantity'])
    .where('owner', '=', owner)
    .orderBy('products.sku')
    .execute();
}

export async function addToCart(db: Kysely<DB>, item: DB['cart_items']) {
  await db
    .insertInto('cart_items')
    .values(item)
    .onConflict((conflict) =>
      conflict
        .columns(['owner', 'sku'])
        .doUpdateSet({ quantity: sql`cart_items.quantity + excluded.quantity` }),
    )
    .execute();
}

export function mergeCarts(db: Kysely<DB>, guest: string, customer: string) {
  return db.transaction().execute(async (tx) => {
    const items = await tx.deleteFrom('cart_items').where('owner', '=', guest).returningAll().execute();
    for (const item of items) await addToCart(tx, { ...item, owner: customer });
  });
}
