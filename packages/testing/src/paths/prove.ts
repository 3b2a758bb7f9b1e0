import {
  type Edge,
  edges,
  type Machine,
  type MachineEvent,
  type TransitionResult,
  type UntypedDB,
} from 'statewall';
import { checkOptions, timerActor } from '#core';
import { conclude, type Finding, type Report, rowDifferences, stoppedBy } from '../report/index.js';
import { tryDirectWrite } from './direct-write.js';
import { type Fixtures, fixtureOptions } from './fixtures.js';
import { answerOf, judge } from './judge.js';
import { type Outcome, ProofLog } from './proof-log.js';
import { broken, type Entity, Subject } from './subject.js';
import { callTool } from './tool-call.js';

/**
 * Walks each legal edge, and sees each illegal one refused by the function, the trigger and the tool.
 * It throws a `ReportError` if one is broken, or could not be exercised.
 */
export async function proveMachine<M extends Machine, DB = UntypedDB>(
  machine: M,
  fixtures: Fixtures<NoInfer<M>, DB>,
): Promise<Report> {
  checkOptions(fixtures, fixtureOptions);
  const proof = new Proof(new Subject(machine, fixtures as unknown as Fixtures));
  return conclude(await proof.run(), fixtures);
}

/** A way into a state that has been seen to work, and the entity that took it. */
interface Route {
  readonly initial: string;
  readonly steps: readonly Edge[];
  readonly entity: Entity;
}

const nameOf = ({ from, event, to }: Edge) => `${from} -${event}-> ${to}`;
const unexercised = (reason: string): Outcome => ({ message: `Not exercised. ${reason}`, blame: 'harness' });

async function attempt(check: () => Promise<Outcome>): Promise<Outcome> {
  return check().catch((error) => {
    const { message, blame } = stoppedBy('', error);
    return blame === 'system' ? { message, blame } : { ...unexercised(message), blame };
  });
}

class Proof {
  private readonly log = new ProofLog();
  private readonly routes: Route[] = [];
  /** Why no row is in a state. */
  private readonly unreached = new Map<string, Outcome>();
  private readonly machine: Machine;
  private readonly legal: Edge[];

  constructor(private readonly subject: Subject) {
    this.machine = subject.machine;
    this.legal = edges(this.machine).filter(({ event, from }) => !this.event(event).ignoreIn.includes(from));
  }

  async run(): Promise<Report> {
    await this.walkEdges();
    for (const { name } of this.machine.states) await this.tryIllegal(name);
    const scanned = await this.subject
      .scan(this.routes.map(({ entity }) => entity))
      .catch((error) => [stoppedBy('scan', error)]);
    return this.log.report(`The machine "${this.machine.name}" obeys its definition`, [
      ...(await this.subject.drift()),
      ...this.barredTimers(),
      ...scanned,
    ]);
  }

  /** A proof sends a timer's event as an actor that it allows, but the timer has no such choice. */
  private barredTimers(): Finding[] {
    return this.machine.states.flatMap(({ name, timers }) =>
      timers
        .filter(({ event }) => this.event(event).actors?.includes(timerActor.type) === false)
        .map(({ event }) =>
          broken(
            `timer ${event} in ${name}`,
            `A timer acts as "system". Add that to the actors of "${event}".`,
          ),
        ),
    );
  }

  /** Each edge that is walked adds a route, from which the edges that are left get another try. */
  private async walkEdges(): Promise<void> {
    for (const initial of this.machine.initial) {
      const outcome = await attempt(async () => {
        this.routes.push({ initial, steps: [], entity: await this.subject.create(initial, undefined) });
        return { message: 'created' };
      });
      if (outcome.blame) this.unreached.set(initial, outcome);
    }
    const left = new Map(this.legal.map((edge) => [edge, this.noRowIn(edge.from)]));
    for (const route of this.routes) {
      for (const edge of [...left.keys()].filter(({ from }) => from === route.entity.state)) {
        let outcome = await attempt(() => this.walk(route, edge, edge));
        // A row that is made for this edge may not get that far, though the route's own did.
        if (outcome.blame === 'harness' && route.steps.length > 0) {
          outcome = await attempt(() => this.walk(route, edge, route.entity.occasion.goal));
        }
        left.set(edge, outcome);
        if (outcome.blame === 'harness') continue;
        left.delete(edge);
        this.log.add('edge', nameOf(edge), outcome);
      }
    }
    for (const [edge, outcome] of left) this.log.add('edge', nameOf(edge), outcome);
  }

  private async walk({ initial, steps: approach }: Route, edge: Edge, goal: Edge | undefined) {
    const entity = await this.subject.create(initial, goal);
    const steps = [...approach, edge];
    for (const step of steps) {
      const event = this.event(step.event);
      const outcome = await this.observe(
        entity,
        event,
        'function',
        (result) => result.ok && result.to === step.to,
      );
      if (outcome.blame) return outcome;
    }
    this.routes.push({ initial, steps, entity });
    return { message: 'walked' };
  }

  private async tryIllegal(state: string): Promise<void> {
    const { machine, subject, log } = this;
    const entity = this.routes.find((route) => route.entity.state === state)?.entity;
    const withRow = (check: (entity: Entity) => Promise<Outcome>) =>
      entity ? attempt(() => check(entity)) : this.noRowIn(state);

    const exits = edges(machine).filter(({ from }) => from === state);
    for (const { name, value } of machine.states) {
      if (name === state || (machine.mode !== 'strict' && exits.some(({ to }) => to === name))) continue;
      const outcome = await withRow(async (entity) => {
        const fate = await tryDirectWrite(subject, entity, value);
        const expected = machine.mode === 'observe' ? 'recorded as a violation' : 'refused';
        return fate === expected
          ? { message: fate }
          : { message: `A plain UPDATE was ${fate}.`, blame: 'system' };
      });
      log.add('trigger', `${state} -> ${name}`, outcome);
    }

    const isRefused = (result: TransitionResult) => result.ok || result.code === 'illegal_transition';
    for (const event of machine.events) {
      if (this.legal.some((edge) => edge.from === state && edge.event === event.name)) continue;
      for (const layer of event.tool ? (['function', 'tool'] as const) : (['function'] as const)) {
        const outcome = await withRow((entity) => this.observe({ ...entity }, event, layer, isRefused));
        log.add(layer, `${event.name} in ${state}`, outcome);
      }
    }
  }

  /** One call. An answer that is sound, but not the one that was `wanted`, proves nothing. */
  private async observe(
    entity: Entity,
    event: MachineEvent,
    layer: 'function' | 'tool',
    wanted: (result: TransitionResult) => boolean,
  ): Promise<Outcome> {
    const { subject } = this;
    const options = await subject.optionsFor(entity, event);
    const before = await subject.read(entity);
    const result = await (layer === 'tool'
      ? callTool(subject, entity, event, options)
      : subject.send(entity, event, options));
    const after = await subject.read(entity);
    const wrong = judge(this.machine, event, result, before, after);
    if (wrong)
      return {
        message: wrong,
        blame: 'system',
        differences: rowDifferences(before.snapshot, after.snapshot),
      };
    if (wanted(result)) return { message: result.ok ? answerOf(result) : 'refused' };
    return unexercised(
      `Give a row, an input or an actor that gets past this: ${event.name}, ${answerOf(result)}`,
    );
  }

  private noRowIn(state: string): Outcome {
    return this.unreached.get(state) ?? unexercised(`No row reached "${state}".`);
  }

  private event(name: string): MachineEvent {
    return this.machine.events.find((event) => event.name === name) as MachineEvent;
  }
}
