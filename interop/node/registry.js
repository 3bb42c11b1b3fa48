const { execFileSync, spawn } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const readline = require('node:readline')
const { after, before } = require('node:test')

/**
 * Runs the real binary for the tests of one file.
 * @param {{tls?: boolean, adminKey?: string}} options
 * @returns {{url: string, certificate: string}} filled in before the first test
 */
function serve({ tls = false, adminKey = '' } = {}) {
  const registry = { url: '', certificate: '' }
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stempel-'))
  const flags = ['serve', '--listen', '127.0.0.1:0', '--store', path.join(folder, 'stempel.db')]
  if (tls) {
    const key = path.join(folder, 'key.pem')
    registry.certificate = path.join(folder, 'cert.pem')
    execFileSync(path.join(__dirname, '../certificate'), [registry.certificate, key])
    flags.push('--tls-cert', registry.certificate, '--tls-key', key)
  }
  if (adminKey) flags.push('--admin-key', adminKey)
  const server = spawn(process.env.INTEROP_STEMPEL, flags, { stdio: ['ignore', 'ignore', 'pipe'] })
  const firstLine = once(readline.createInterface(server.stderr), 'line')
  const exit = once(server, 'exit')
  before(async () => {
    const [line] = await firstLine
    registry.url = line.match(/url=(\S+)/)[1]
  })
  after(async () => {
    server.kill()
    await exit
    fs.rmSync(folder, { recursive: true })
  })
  return registry
}

module.exports = { serve }
