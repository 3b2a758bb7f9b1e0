import { html } from 'hono/html';
import { type Checkout, shippingFees } from './checkout.js';
import type { DB } from './tables.js';

const euros = (cents: number) => `€${(cents / 100).toFixed(2)}`;

const page = (title: string, body: unknown) =>
  html`<!doctype html><html lang="en"><title>${title}</title><h1>${title}</h1>${body}</html>`;

export function shopPage(
  products: DB['products'][],
  cart: { name: string; quantity: number }[],
  email?: string,
) {
  const signIn = html`<form method="post" action="/sign-in">
    <label>Email <input name="email" type="email" required></label> <button>Sign in</button>
  </form>`;
  return page(
    'Shop',
    html`<form method="post" action="/cart">
      ${products.map(
        ({ sku, name, price, stock }) =>
          html`<p>${name}, ${euros(price)}, ${stock} left <button name="sku" value="${sku}">Add ${name}</button></p>`,
      )}
    </form>
    <ul aria-label="Cart">${cart.map(({ name, quantity }) => html`<li>${quantity} × ${name}</li>`)}</ul>
    ${email ? html`<a href="/checkout">Check out</a>` : signIn}`,
  );
}

export function checkoutPage({ key, address, shipping }: Partial<Checkout>, problem?: string) {
  const methods = Object.entries(shippingFees).map(
    ([name, fee]) =>
      html`<option value="${name}" ${name === shipping && 'selected'}>${name}, ${euros(fee)}</option>`,
  );
  return page(
    'Checkout',
    html`${problem && html`<p role="alert">${problem}</p>`}
    <form method="post" action="/checkout">
      <input type="hidden" name="key" value="${key}">
      <label>Address <input name="address" value="${address}" required></label>
      <label>Shipping <select name="shipping">${methods}</select></label>
      <button>Pay</button>
    </form>`,
  );
}

export function orderPage(order: { id: number; status: string; total: number; address: string }) {
  return page(
    'Thank you',
    html`<p role="status">${order.status === 'paid' ? 'Paid' : 'Waiting for payment'}: ${euros(order.total)}</p>
    <form method="post" action="/orders/${order.id}">
      <label>Address <input name="address" value="${order.address}" required></label> <button>Change</button>
    </form>`,
  );
}
