import { Argument, type Command } from 'commander'
import { serveSimulator } from '../../experiments/nursery/simulator-server.ts'

export function define(command: Command): void {
  command
    .summary("serve a built-in world to Python's Gymnasium environments")
    .description(
      'Answer each line of JSON on standard input with one on standard output. The environments in antelog.nursery start it themselves. It records nothing.',
    )
    .addArgument(new Argument('<world>', 'the world').choices(['nursery']))
    .action(() => serveSimulator(process.stdin, process.stdout))
}
