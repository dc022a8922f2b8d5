import type { Command } from 'commander'

type Commands = Readonly<Record<string, () => Promise<{ define(command: Command): void }>>>

/** Each command's module, under its heading and in the order of the help. */
export const COMMAND_GROUPS: Readonly<Record<string, Commands>> = {
  Record: {
    demo: () => import('./commands/demo.ts'),
    freeze: () => import('./commands/freeze.ts'),
    run: () => import('./commands/run.ts'),
    exec: () => import('./commands/exec.ts'),
    pipe: () => import('./commands/pipe.ts'),
    simulate: () => import('./commands/simulate.ts'),
  },
  Check: {
    verify: () => import('./commands/verify.ts'),
    replay: () => import('./commands/replay.ts'),
    audit: () => import('./commands/audit.ts'),
  },
  'Share and keep': {
    receipt: () => import('./commands/receipt.ts'),
    checkpoint: () => import('./commands/checkpoint.ts'),
    copy: () => import('./commands/copy.ts'),
    bundle: () => import('./commands/bundle.ts'),
    withdraw: () => import('./commands/withdraw.ts'),
    key: () => import('./commands/key.ts'),
    referee: () => import('./commands/referee.ts'),
  },
  Query: {
    ls: () => import('./commands/ls.ts'),
    show: () => import('./commands/show.ts'),
    log: () => import('./commands/log.ts'),
    metrics: () => import('./commands/metrics.ts'),
    budgets: () => import('./commands/budgets.ts'),
    lineage: () => import('./commands/lineage.ts'),
    exposure: () => import('./commands/exposure.ts'),
    diff: () => import('./commands/diff.ts'),
    export: () => import('./commands/export.ts'),
  },
  Explore: {
    ui: () => import('./commands/ui.ts'),
    report: () => import('./commands/report.ts'),
  },
}

export const COMMANDS: Commands = Object.assign({}, ...Object.values(COMMAND_GROUPS))
