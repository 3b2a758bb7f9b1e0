import { expect, onTestFinished, test, vi } from 'vitest';
import { print, printJson } from '../src/output.js';

test('no control character reaches the terminal, and JSON keeps its value', () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const name = 'a\x1b[2J\x7f\x9b2Jb';
  print(name);
  printJson({ name });
  const [[text], [json]] = log.mock.calls;
  expect(text).toBe('a[2J2Jb');
  expect(json).not.toMatch(/[^\P{Control}\n]/u);
  expect(JSON.parse(json)).toEqual({ name });
});
