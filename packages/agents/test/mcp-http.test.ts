import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { registerTools } from 'statewall/agents/mcp';
import { expect, onTestFinished, test } from 'vitest';
import { shop } from './orders.js';

const { tools, newOrder, rowOf } = shop();

test("mounted over HTTP, each request has the scope that the application's authentication gave it", async () => {
  const handler = createMcpHandler(({ authInfo }) => {
    const server = new McpServer({ name: 'shop', version: '1' });
    registerTools(server, tools({ scope: { customer_id: authInfo.clientId } }));
    return server;
  });
  onTestFinished(handler.close);
  const order_id = await newOrder({ customer_id: 7 });

  async function cancelAs(clientId) {
    const fetch = (url, init) =>
      handler.fetch(new Request(url, init), { authInfo: { token: '', clientId, scopes: [] } });
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL('http://127.0.0.1/mcp'), { fetch }));
    const { isError } = await client.callTool({ name: 'cancel_order', arguments: { order_id } });
    await client.close();
    return [isError, (await rowOf(order_id)).status];
  }
  expect(await cancelAs('8')).toEqual([true, 'open']);
  expect(await cancelAs('7')).toEqual([false, 'cancelled']);
});
