/** Calls pass together, except one whose traffic is watched: what happens then must be its own doing. */
export class Gate {
  private closed: Promise<unknown> | undefined;
  private readonly inside = new Set<Promise<unknown>>();

  async together<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.closed) await this.closed;
    const working = work();
    this.inside.add(working);
    return working.finally(() => this.inside.delete(working));
  }

  async alone<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.closed) await this.closed;
    const working = Promise.allSettled(this.inside)
      .then(work)
      .finally(() => {
        this.closed = undefined;
      });
    this.closed = working.catch(() => {});
    return working;
  }
}
