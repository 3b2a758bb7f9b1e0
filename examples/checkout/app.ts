import { randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { z } from 'zod';
import { addToCart, cartOf, catalog, mergeCarts } from './cart.js';
import { checkOut, receivePaymentEvent } from './checkout.js';
import { order } from './order.js';
import { checkoutPage, orderPage, shopPage } from './pages.js';
import type { Services } from './services.js';

const text = z.string().min(1);
const checkoutForm = z.object({ key: text, address: text, shipping: z.enum(['standard', 'express']) });

// A stand-in for your own sessions: it believes the cookie.
const emailOf = (c: Context) => z.email().parse(getCookie(c, 'email'));
function guestOf(c: Context) {
  const guest = getCookie(c, 'guest') ?? randomUUID();
  setCookie(c, 'guest', guest);
  return guest;
}

export function createApp(services: Services) {
  const { db, client, payments, log } = services;
  const asCustomer = (email: string) =>
    client.with({ actor: { type: 'customer', id: email }, scope: { email } });
  const asCourier = client.with({ actor: { type: 'service', id: 'courier' } });
  const app = new Hono();

  app.get('/', async (c) => {
    const email = getCookie(c, 'email');
    return c.html(shopPage(await catalog(services), await cartOf(db, email ?? guestOf(c)), email));
  });

  app.post('/cart', async (c) => {
    const { sku } = z.object({ sku: text }).parse(await c.req.parseBody());
    await addToCart(db, { owner: getCookie(c, 'email') ?? guestOf(c), sku, quantity: 1 });
    return c.redirect('/');
  });

  app.post('/sign-in', async (c) => {
    const { email } = z.object({ email: z.email() }).parse(await c.req.parseBody());
    await mergeCarts(db, guestOf(c), email);
    setCookie(c, 'email', email);
    return c.redirect('/');
  });

  app.get('/checkout', (c) => c.html(checkoutPage({ key: randomUUID() })));

  app.post('/checkout', async (c) => {
    const checkout = { ...checkoutForm.parse(await c.req.parseBody()), email: emailOf(c) };
    try {
      return c.redirect(`/orders/${await checkOut(services, checkout)}`);
    } catch (error) {
      log(error);
      return c.html(checkoutPage(checkout, 'That did not work. Please try again.'), 500);
    }
  });

  app.get('/orders/:id', async (c) => {
    const found = await asCustomer(emailOf(c)).inspect(order, c.req.param('id'));
    return found ? c.html(orderPage(found.row)) : c.notFound();
  });

  app.post('/orders/:id', async (c) => {
    const input = z.object({ address: text }).parse(await c.req.parseBody());
    const result = await asCustomer(emailOf(c)).transition(order, c.req.param('id'), 'change_address', {
      input,
    });
    return result.ok ? c.redirect(c.req.path) : c.text(result.message, 409);
  });

  // The courier's sync reads an address, and some time later writes it back in postal form.
  app.get('/sync/:id', async (c) => {
    const found = await asCourier.inspect(order, c.req.param('id'));
    return found ? c.json({ address: found.row.address, version: found.version }) : c.notFound();
  });

  app.post('/sync/:id', async (c) => {
    const { address, version } = z.object({ address: text, version: text }).parse(await c.req.json());
    const result = await asCourier.transition(order, c.req.param('id'), 'change_address', {
      input: { address },
      expectedVersion: version,
    });
    return c.json({ applied: result.ok });
  });

  app.post('/webhooks/payments', async (c) => {
    const event = payments.verify(await c.req.text(), c.req.header('signature'));
    if (!event) return c.text('The signature is wrong.', 401);
    await receivePaymentEvent(services, event);
    return c.body(null, 204);
  });

  app.onError((error, c) => {
    if (error instanceof z.ZodError) return c.text(z.prettifyError(error), 400);
    log(error);
    return c.text('Something went wrong.', 500);
  });
  return app;
}
