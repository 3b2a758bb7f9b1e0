import { halt } from './halt.js';

/** Keeps what became of each wait, so that a script cannot pass by catching one or leaving it behind. */
export class WaitLog {
  /** The workflow is over, so a wait that is left must stop reading. */
  closed = false;
  readonly #running = new Map<Promise<unknown>, string>();
  readonly #errors: unknown[] = [];

  track<Found>(what: string, wait: Promise<Found>): Promise<Found> {
    this.#running.set(wait, what);
    const forget = () => this.#running.delete(wait);
    wait.then(forget, (error) => {
      forget();
      this.#errors.push(error);
    });
    return wait;
  }

  throwIfFailed(): void {
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  throwIfRunning(): void {
    const [what] = this.#running.values();
    if (what)
      throw halt('waitFor', `The wait for ${what} was still running at the end. Await it.`, 'harness');
  }
}
