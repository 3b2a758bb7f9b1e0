import { checkOptions } from '#core';
import type { CacheEntry, Probe } from './probe.js';

/** A client of ioredis, or of node-redis. */
type RedisLike =
  | { call(command: string, ...parts: string[]): Promise<unknown> }
  | { sendCommand(parts: string[]): Promise<unknown> };

// A script reads all keys at one instant, and its answer has one shape in every client and protocol.
const script = `
  local readers = {
    string = {'get'}, hash = {'hgetall'}, set = {'smembers'}, list = {'lrange', 0, -1},
    zset = {'zrange', 0, -1, 'withscores'}, stream = {'xrange', '-', '+'}
  }
  local entries = {}
  for _, key in ipairs(redis.call('keys', ARGV[1])) do
    local kind = redis.call('type', key).ok
    local reader = readers[kind]
    if reader then
      table.insert(entries, cjson.encode({key, kind, redis.call(reader[1], key, unpack(reader, 2))}))
    elseif kind ~= 'none' then
      return redis.error_reply('The key ' .. key .. ' holds a ' .. kind .. '. Leave it out with the option match.')
    end
  end
  return entries`;

/** The keys of one Redis server, through your own client. `match` is a pattern as for KEYS. Default: all. */
export function redisProbe(client: RedisLike, options: { readonly match?: string } = {}): Probe<CacheEntry> {
  checkOptions(options, ['match']);
  const { match = '*' } = options;
  return {
    async read() {
      const reply = await ('call' in client
        ? client.call('EVAL', script, '0', match)
        : client.sendCommand(['EVAL', script, '0', match]));
      return (reply as unknown[]).map(entryOf).sort((a, b) => (a.key < b.key ? -1 : 1));
    },
  };
}

function entryOf(encoded: unknown): CacheEntry {
  const [key, kind, value] = JSON.parse(String(encoded));
  if (kind === 'set') return { key, value: value.sort() };
  if (kind !== 'hash' && kind !== 'zset') return { key, value };
  const pairs = Array.from({ length: value.length / 2 }, (_, at) => value.slice(2 * at, 2 * at + 2));
  return { key, value: Object.fromEntries(pairs) };
}
