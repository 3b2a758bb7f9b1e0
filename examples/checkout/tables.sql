-- Money is in cents.
create table products (
  sku text primary key,
  name text not null,
  price integer not null,
  stock integer not null check (stock >= 0)
);

-- The owner is a customer's email address, or a guest's random id.
create table cart_items (
  owner text,
  sku text references products,
  quantity integer not null,
  primary key (owner, sku)
);

create table orders (
  id integer primary key generated always as identity,
  status text not null default 'pending_payment',
  email text not null,
  address text not null,
  shipping text not null,
  total integer not null,
  currency text not null default 'EUR',
  charge_id text
);

create table reservations (
  order_id integer references orders,
  sku text references products,
  quantity integer not null,
  primary key (order_id, sku)
);

create table payment_events (
  id text primary key,
  type text not null,
  order_id integer not null references orders
);
