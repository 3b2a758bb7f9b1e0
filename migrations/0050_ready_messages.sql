-- The relay finds the messages that are ready without passing those in back-off, and the latter by their time.
create index outbox_ready on statewall.outbox ((coalesce(retry_at, 'infinity')), machine, entity_id) where delivered_at is null;
