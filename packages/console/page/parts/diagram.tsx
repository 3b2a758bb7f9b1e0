import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PlacedArrow, PlacedState } from '../../src/diagram/layout.js';
import type { Answer } from '../server.js';

/** What a view lays over a state or an arrow. */
export interface Overlay {
  readonly text?: string;
  readonly look?: 'faint' | 'taken' | 'current';
  /** For an arrow: from 0 to 1. */
  readonly weight?: number;
}

interface DiagramProps {
  readonly label: string;
  readonly layout: Answer<'layout'>;
  readonly state: (name: string) => Overlay;
  readonly arrow: (from: string, to: string) => Overlay;
}

const lineHeight = 14;
const widestAtFullSize = 1150;
/** Fitted to a screen, a wider one has labels too small to read. */
const widestToFit = 1500;

export function Diagram({ label, layout, state, arrow }: DiagramProps) {
  const [pointedAt, setPointedAt] = useState<string>();
  const [, , width] = layout.box;
  const [isFullSize, setFullSize] = useState(width > widestToFit);
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (isFullSize && frame.current) centre(frame.current);
  }, [isFullSize]);
  return (
    <>
      <div
        ref={frame}
        class={`diagram ${isFullSize ? 'full-size' : ''}`}
        tabIndex={isFullSize ? 0 : undefined}
      >
        <svg
          role="img"
          aria-label={label}
          viewBox={layout.box.join(' ')}
          width={width * (width < 800 ? 1.15 : width > widestToFit ? 0.8 : 1)}
        >
          {layout.starts.map(({ at: [x, y], line, tip }) => (
            <g key={line} class="arrow">
              <circle cx={x} cy={y} r="5" />
              <path class="line" d={line} />
              <path class="tip" d={tip} />
            </g>
          ))}
          {layout.arrows.map((placed) => (
            <Arrow
              key={placed.line}
              {...{ placed, overlay: arrow(placed.from, placed.to) }}
              aside={pointedAt !== undefined && ![placed.from, placed.to].includes(pointedAt)}
            />
          ))}
          {layout.states.map((placed) => (
            <Box key={placed.name} {...{ placed, overlay: state(placed.name), setPointedAt }} />
          ))}
        </svg>
      </div>
      <footer class="legend">
        <span class="initial">initial</span>
        <span class="final">final</span>
        <span class="tool">agent tool</span>
        <span class="timed">timer</span>
        <span>[condition]</span>
        {width > widestAtFullSize && (
          <button type="button" onClick={() => setFullSize(!isFullSize)}>
            {isFullSize ? 'Fit to width' : 'Full size'}
          </button>
        )}
      </footer>
    </>
  );
}

/** Scrolls to the current state, or else to the first. */
function centre(frame: HTMLElement): void {
  const box = (frame.querySelector('.box.current') ?? frame.querySelector('.box'))?.getBoundingClientRect();
  const { x, y, width, height } = frame.getBoundingClientRect();
  if (box) frame.scrollBy(box.x + box.width / 2 - x - width / 2, box.y - y - height / 2);
}

function Arrow({ placed, overlay, aside }: { placed: PlacedArrow; overlay: Overlay; aside: boolean }) {
  const { line, tip, lines, timed, tool, at } = placed;
  const top = at[1] - ((lines.length - 1) * lineHeight) / 2;
  return (
    <g
      class={['arrow', overlay.look, timed && 'timed', tool && 'tool', aside && 'aside']
        .filter(Boolean)
        .join(' ')}
    >
      <path class="line" d={line} stroke-width={1.2 + 2 * (overlay.weight ?? 0)} />
      <path class="tip" d={tip} />
      {lines.map(({ kind, text }, place) => (
        <text key={place} class={kind} x={at[0]} y={top + place * lineHeight}>
          {text}
          {place === 0 && overlay.text && <tspan class="count">{` ${overlay.text}`}</tspan>}
        </text>
      ))}
    </g>
  );
}

function Box(props: { placed: PlacedState; overlay: Overlay; setPointedAt: (name?: string) => void }) {
  const { placed, overlay, setPointedAt } = props;
  const [width, height] = placed.size;
  const outline = (inset: number) => (
    <rect
      x={inset - width / 2}
      y={inset - height / 2}
      width={width - 2 * inset}
      height={height - 2 * inset}
      rx={10 - inset}
    />
  );
  return (
    <g
      class={`box ${overlay.look ?? ''}`}
      transform={`translate(${placed.at})`}
      onPointerEnter={() => setPointedAt(placed.name)}
      onPointerLeave={() => setPointedAt(undefined)}
    >
      {outline(0)}
      {placed.final && outline(4)}
      <text y={overlay.text ? -8 : 0}>{placed.label}</text>
      {overlay.text && (
        <text class="count" y="10">
          {overlay.text}
        </text>
      )}
    </g>
  );
}
