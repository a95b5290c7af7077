// Plays one short session on 127.0.0.1:25565: a status ping, then two mineflayer bots on a
// flying-squid server. They join, walk and chat; one is kicked and the other leaves.
//
//   node session.js VERSION [PREFIX]
//
// With PREFIX the session is encrypted, and its secrets go to PREFIX.keylog and PREFIX.key.pem.
const { once } = require('node:events')
const fs = require('node:fs')
const { setTimeout: sleep } = require('node:timers/promises')

const [version, secretsPrefix] = process.argv.slice(2)
const address = { host: '127.0.0.1', port: 25565, version }

// The server encrypts only in online mode. This stands in for Mojang's session server.
require('yggdrasil').server = () => ({
  hasJoined (name, serverId, secret, publicKey, done) {
    const id = require('node:crypto').createHash('md5').update(name).digest('hex')
    done(null, { id, name, properties: [] })
  }
})

const squid = require('flying-squid')
const { ping } = require('minecraft-protocol')
const mineflayer = require('mineflayer')

async function startServer () {
  const server = squid.createMCServer({
    ...require('flying-squid/config/default-settings.json'),
    ...address,
    motd: 'A test server for mcdump',
    'online-mode': Boolean(secretsPrefix),
    'view-distance': 1,
    generation: { name: 'superflat', options: { seed: 1 } },
    worldFolder: undefined,
    logging: false,
    noConsoleOutput: true,
    kickTimeout: 60000
  })
  if (secretsPrefix) saveSecrets(server._server)
  await once(server, 'ready')
  return server
}

function saveSecrets (listener) {
  fs.writeFileSync(`${secretsPrefix}.key.pem`, listener.serverKey.exportKey('pkcs8-private-pem') + '\n')
  fs.writeFileSync(`${secretsPrefix}.keylog`, '')
  listener.on('connection', client => {
    const setEncryption = client.setEncryption.bind(client)
    client.setEncryption = secret => {
      fs.appendFileSync(`${secretsPrefix}.keylog`, `${client.verifyToken.toString('hex')} ${secret.toString('hex')}\n`)
      setEncryption(secret)
    }
  })
}

async function join (username) {
  const bot = mineflayer.createBot({ ...address, username, auth: 'offline', viewDistance: 2 })
  await once(bot, 'spawn')
  await sleep(500)
  return bot
}

async function walk (bot, direction) {
  bot.setControlState(direction, true)
  await sleep(500)
  bot.setControlState(direction, false)
}

async function say (bot, message) {
  bot.chat(message)
  await sleep(300)
}

async function main () {
  const server = await startServer()
  await ping({ ...address })
  const alice = await join('Alice')
  const bob = await join('Bob')
  await say(alice, 'Hello, Bob!')
  await walk(bob, 'forward')
  await say(bob, 'Hi Alice, where are the diamonds?')
  await walk(alice, 'left')
  await say(alice, 'Follow me ⛏')
  await say(bob, 'FREE DIAMONDS AT example.org')
  server.getPlayer('Bob').kick('No advertising, please')
  await once(bob, 'end')
  await sleep(300)
  await say(alice, 'Bye')
  alice.quit()
  await sleep(500)
  process.exit(0)
}

main()
