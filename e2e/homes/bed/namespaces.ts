/** Network namespaces and the cables between them. None has a link to the machine's own network. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach } from 'vitest'
import { atEnd, eventually, Process, scratch, type Env } from '../../support/processes.ts'

let serial = 0
const running: Process[] = []

// One test's nodes would take the cores from the next. The last to start goes first, so cables outlast their users.
afterEach(async () => {
  for (const each of running.splice(0).reverse()) await each.stop()
})

export class Namespace {
  readonly name: string

  constructor(label: string) {
    this.name = `kith-${process.pid}-${serial++}-${label}`
    execFileSync('ip', ['netns', 'add', this.name])
    // `ip netns exec` puts this in place of the machine's resolver, so no name is ever looked up outside.
    const settings = join('/etc/netns', this.name)
    mkdirSync(settings, { recursive: true })
    writeFileSync(join(settings, 'resolv.conf'), 'nameserver 127.0.0.1\n')
    atEnd(() => {
      execFileSync('ip', ['netns', 'delete', this.name])
      rmSync(settings, { recursive: true })
    })
    this.ip('link set lo up')
    // Checking for duplicates would keep each new IPv6 address unusable for a second or two.
    this.set('ipv6/conf/default/accept_dad', 0)
  }

  run(command: string, input?: string) {
    const args = ['netns', 'exec', this.name, ...command.split(' ')]
    return execFileSync('ip', args, { input, stdio: 'pipe', encoding: 'utf8' })
  }

  start(program: string, args: string[], env: Env = process.env) {
    const started = new Process('ip', ['netns', 'exec', this.name, program, ...args], env)
    running.push(started)
    return started
  }

  ip(...commands: string[]) {
    execFileSync('ip', ['-n', this.name, '-batch', '-'], { input: commands.join('\n'), stdio: 'pipe' })
  }

  nft(rules: string) {
    this.run('nft -f -', rules)
  }

  set(setting: string, value: number) {
    this.run(`tee /proc/sys/net/${setting}`, String(value))
  }

  bridge(name = 'lan') {
    this.ip(`link add ${name} type bridge mcast_snooping 0`, `link set ${name} up`)
    return this
  }

  /** Runs a cable from this namespace, where it is called `wan`, to the bridge in `hub`. Returns the far end's name. */
  plug(hub: Namespace) {
    const port = `port${serial++}`
    this.ip(`link add wan type veth peer name ${port} netns ${hub.name}`, 'link set wan up')
    hub.ip(`link set ${port} master lan up`)
    return port
  }

  /** Holds up both directions of a cable that ends here. This needs no netem, which many kernels lack. */
  async delay(port: string, ms: number) {
    const [near, far, bridge, sockets] = [`${port}a`, `${port}b`, `${port}x`, join(scratch(), 'switch')]
    this.bridge(bridge)
    this.ip(
      `tuntap add ${near} mode tap`,
      `tuntap add ${far} mode tap`,
      `link set ${port} master ${bridge}`,
      `link set ${near} master ${bridge} up`,
      `link set ${far} master lan up`,
    )
    this.start('vde_switch', ['--hub', '--tap', near, '--sock', sockets])
    await eventually(() => existsSync(join(sockets, 'ctl')), 'the switch')
    this.start('wirefilter', ['-v', `${sockets}:tap://${far}`, '-d', String(ms)])
    await eventually(() => this.run(`ip link show ${far}`).includes('LOWER_UP'), 'the delayed cable')
  }
}
