import { expect, onTestFinished, test, vi } from 'vitest';
import { explain, print, printJson } from '../src/output.js';
import { timeline } from '../src/timeline.js';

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

test('a timeline marks a change that came after its last entry', () => {
  const entries = [{ kind: 'creation', outcome: 'applied', to: 'open', at: new Date(0) }];
  expect(timeline(entries, 'open')).toHaveLength(1);
  expect(timeline(entries, 'shut')[1]).toMatch(/^\(not recorded\) +open → shut$/);
  expect(timeline(entries, undefined)[1]).toMatch(/open → gone$/);
});

test("a missing privilege is known by its code, whatever the server's language", () => {
  const advice = 'can grant EXECUTE on privileged_repair';
  expect(explain({ code: '42501', message: 'keine Berechtigung für Funktion privileged_repair' })).toContain(
    advice,
  );
  expect(
    explain({ code: 'P0001', message: 'permission denied for function privileged_repair' }),
  ).not.toContain(advice);
});
