import { type Browser, chromium } from 'playwright-core';
import { afterAll, onTestFinished } from 'vitest';
import { needs, onPath } from './programs.js';

export const chromiumPath = process.env.CHROMIUM || onPath('chromium', 'chromium-browser', 'google-chrome');

/** For `test.extend(needsChromium)` or `serverTest.extend(needsChromium)`. */
export const needsChromium = {
  chromium: needs(chromiumPath, 'No Chromium was found. Set CHROMIUM, or: sudo apt-get install chromium'),
};

/** One Chromium for all tests of a file, started on first use. Gives `newPage`: a page for the running test. */
export function sharedBrowser() {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());
  return async function newPage() {
    // Playwright itself turns off background networking, updates and sync.
    browser ??= chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
    const context = await (await browser).newContext();
    onTestFinished(() => context.close());
    return context.newPage();
  };
}
