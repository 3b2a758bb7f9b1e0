import type { Machine } from 'statewall';
import { type Chart, chartOf } from './chart.js';
import { type Direction, toDot } from './dot.js';
import { render } from './graphviz.js';
import { isTimed, isTool, type Line, linesOf, parentInLines, shown } from './labels.js';

type Point = readonly [x: number, y: number];

/** A chart as shapes, from which the page builds its own SVG. So no markup passes from server to page. */
export interface Layout {
  readonly box: readonly [x: number, y: number, width: number, height: number];
  readonly states: readonly PlacedState[];
  readonly arrows: readonly PlacedArrow[];
  readonly starts: readonly (Curve & { readonly at: Point; readonly label?: { text: string; at: Point } })[];
}

export interface PlacedState {
  readonly name: string;
  readonly label: string;
  readonly final: boolean;
  readonly at: Point;
  readonly size: Point;
}

interface Curve {
  /** SVG path data of the line and of its tip. */
  readonly line: string;
  readonly tip: string;
}

export interface PlacedArrow extends Curve {
  readonly from: string;
  readonly to: string;
  readonly timed: boolean;
  readonly tool: boolean;
  readonly lines: readonly Line[];
  /** The middle of the label. */
  readonly at: Point;
}

/** The part of Graphviz's JSON that is used. */
interface Drawn {
  readonly bb: string;
  readonly objects: readonly { name: string; pos: string; width: string; height: string }[];
  readonly edges: readonly DrawnEdge[];
}

interface DrawnEdge {
  readonly tail: number;
  readonly head: number;
  readonly lp: string;
  readonly _draw_: readonly { points?: Point[] }[];
  readonly _hdraw_: readonly { points?: Point[] }[];
}

const pointsPerInch = 72;
const margin = 12;
/** Graphviz rests a label on a level line, and a busy arrow is drawn thicker than it knows. */
const labelLift = { right: 4, down: 0 };
const widestAcross = 1150;

/** From left to right if that fits a screen, and otherwise downwards. */
export async function layoutOf(machine: Machine, machines: readonly Machine[] = []): Promise<Layout> {
  const chart = chartOf(machine, machines);
  const across = await place(chart, 'right');
  return across.box[2] <= widestAcross ? across : place(chart, 'down');
}

async function place(chart: Chart, direction: Direction): Promise<Layout> {
  const { bb, objects, edges }: Drawn = JSON.parse(
    await render(toDot(chart, { direction, counted: true }), 'json'),
  );
  const nodes = new Map(objects.map((object) => [object.name, object]));
  const joined = new Map(
    edges.map((edge) => [`${objects[edge.tail]?.name} ${objects[edge.head]?.name}`, edge]),
  );
  const node = (id: string) => nodes.get(id) as Drawn['objects'][number];
  const edge = (from: string, to: string) => joined.get(`${from} ${to}`) as DrawnEdge;
  const [, , width = 0, height = 0] = bb.split(',').map(Number);
  const pointOf = (text: string, lift = 0) => {
    const [x = 0, y = 0] = text.split(',').map(Number);
    return upright([x, y + lift]);
  };
  // Graphviz counts y upwards.
  const upright = ([x, y]: Point): Point => [x, Math.round((height - y) * 100) / 100];
  const pointsOf = (steps: DrawnEdge['_draw_']) => steps.flatMap(({ points = [] }) => points.map(upright));
  const curveOf = ({ _draw_, _hdraw_ }: DrawnEdge): Curve => {
    const [start, ...rest] = pointsOf(_draw_);
    return { line: `M${start}C${rest.join(' ')}`, tip: `M${pointsOf(_hdraw_).join(' ')}Z` };
  };
  const [startText] = parentInLines(chart.parentIn);
  return {
    box: [-margin, -margin, width + 2 * margin, height + 2 * margin],
    states: chart.states.map(({ id, name, final }) => ({
      name,
      label: shown(name),
      final,
      at: pointOf(node(id).pos),
      size: [Number(node(id).width) * pointsPerInch, Number(node(id).height) * pointsPerInch],
    })),
    arrows: chart.arrows.map((arrow) => ({
      from: arrow.from.name,
      to: arrow.to.name,
      timed: isTimed(arrow),
      tool: isTool(arrow),
      lines: linesOf(arrow),
      at: pointOf(edge(arrow.from.id, arrow.to.id).lp, labelLift[direction]),
      ...curveOf(edge(arrow.from.id, arrow.to.id)),
    })),
    starts: chart.states
      .filter(({ initial }) => initial)
      .map(({ id }) => ({
        at: pointOf(node(`start_${id}`).pos),
        ...curveOf(edge(`start_${id}`, id)),
        ...(startText && {
          label: { text: startText, at: pointOf(edge(`start_${id}`, id).lp, labelLift[direction]) },
        }),
      })),
  };
}
