import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Params } from '../location.js';
import type { ViewProps } from '../views/view.js';

/** Filters are the address: a change submits the form. */
export function Filters({ path, children }: { path: string; children: ComponentChildren }) {
  return (
    <form class="filters" action={path} onChange={({ currentTarget }) => currentTarget.requestSubmit()}>
      {children}
    </form>
  );
}

interface FieldProps {
  readonly label: string;
  readonly name: string;
  readonly params: Params;
}

export function Choice({
  label,
  name,
  params,
  options,
  unset = 'All',
}: FieldProps & { options: readonly string[]; unset?: string }) {
  const value = params[name] ?? '';
  return (
    <label>
      <span>{label}</span>
      <select name={name} value={value}>
        {[...new Set(['', ...options, value])].map((option) => (
          <option key={option} value={option}>
            {option || unset}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Typed({ label, name, params, hint }: FieldProps & { hint: string }) {
  return (
    <label>
      <span>{label}</span>
      {/* Not `value`, which a refresh would put back in the middle of typing. */}
      <input name={name} ref={useSynced(params[name] ?? '')} placeholder={hint} autocomplete="off" />
    </label>
  );
}

function useSynced(value: string) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return input;
}

export function MachineChoice({ params, setup }: Pick<ViewProps, 'params' | 'setup'>) {
  return (
    <Choice label="Machine" name="machine" params={params} options={setup.machines.map(({ name }) => name)} />
  );
}
