export const style = `
:root {
  color-scheme: light dark;
  --good: light-dark(#17713a, #62d18b);
  --bad: light-dark(#b3261e, #ff8f87);
  --open: light-dark(#8a5a00, #f0bd5a);
  --fault: light-dark(#6b3bc2, #c3a6ff);
  --quiet: light-dark(#5c6470, #9aa4b2);
  --line: light-dark(#e0e3e8, #333a45);
  font: 14px/1.5 system-ui, sans-serif;
}
main { max-width: 78rem; margin: 2rem auto; padding: 0 1rem; }
article + article { margin-top: 3rem; padding-top: 2rem; border-top: 2px solid var(--line); }
h1 { font-size: 1.5rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; }
dd { margin: 0; overflow-wrap: anywhere; }
dt, thead, .number { color: var(--quiet); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .35rem .9rem .35rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { font-weight: 600; white-space: nowrap; }
td { overflow-wrap: break-word; }
code { font: .92em/1.6 ui-monospace, monospace; white-space: pre-wrap; }
.number { font-variant-numeric: tabular-nums; }
.passed, .ok, .added { --tone: var(--good); }
.failed, .fail, .removed { --tone: var(--bad); }
.unverified, .unknown, .changed { --tone: var(--open); }
.fault { --tone: var(--fault); }
.info { --tone: var(--quiet); }
.badge { padding: .15em .55em; border-radius: .3em; background: var(--tone); color: Canvas; font-size: .7em; text-transform: uppercase; vertical-align: .15em; }
.mark { color: var(--tone); font-weight: 600; }
.track { width: 26%; min-width: 8rem; }
.track i { display: block; min-width: 4px; height: .7rem; margin-top: .4rem; border-radius: 2px; background: var(--tone); }
`;
