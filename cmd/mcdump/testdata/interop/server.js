// node server.js PROTOCOL MODE [SERVICES KEY]: a node-minecraft-protocol server. Prints its port.
//
// MODE is offline, encrypted (which lets anyone in), online (which asks the mock at SERVICES) or
// secure (which also enforces secure chat, with the public KEY in Mojang's place).
// It answers each line of chat with a plugin message, and ends the connection at "bye".
const crypto = require('node:crypto')

const [protocol, mode, services, key] = process.argv.slice(2)
const secure = mode === 'secure'

// Nothing here may reach Mojang.
const yggdrasil = require('yggdrasil')
const { server: sessionServer } = yggdrasil
yggdrasil.server = () => services
  ? sessionServer({ host: services })
  : { hasJoined: (name, serverId, secret, publicKey, done) => done(null, { id: '1'.repeat(32), name }) }
if (secure) require('minecraft-protocol/src/server/constants').mojangPublicKeyPem = key

const { computeChatChecksum } = require('minecraft-protocol/src/datatypes/checksums')
const { concat } = require('minecraft-protocol/src/transforms/binaryStream')
const data = require('minecraft-data')(Number(protocol))
const server = require('minecraft-protocol').createServer({
  host: '127.0.0.1',
  port: 0,
  version: data.version.minecraftVersion,
  'online-mode': mode !== 'offline',
  enforceSecureProfile: secure,
  checkTimeoutInterval: 100,
  errorHandler: (client, error) => client.end(String(error))
})
server.on('listening', () => console.log(`port ${server.socketServer.address().port}`))

server.on('playerJoin', client => {
  const report = text => client.write('custom_payload', { channel: 'test:report', data: Buffer.from(text) })
  client.write('login', { ...data.loginPacket, entityId: 1, gameMode: 0, difficulty: 0, maxPlayers: 1, levelType: 'flat', reducedDebugInfo: false, dimension: data.loginPacket?.dimension ?? 0, enforcesSecureChat: secure })
  if (secure) enforce(client, report)
  client.once('keep_alive', () => report('alive'))
  for (const name of ['chat', 'chat_message']) {
    client.on(name, ({ message }) => message === 'bye' ? client.end(`bye ${client.username}`) : report(`chat ${message}`))
  }
})

// The library's own verifier checks the session, each message's signature and its last-seen
// messages, and ends the connection if one is wrong. This feeds it, and adds the checks that it lacks.
function enforce (client, report) {
  // Two slips in 1.68.0 would fail every client: a field's name, and a spread list of signatures.
  client.on('chat_session_update', packet => { client._session.uuid = packet.sessionUUID })
  const join = Buffer.concat
  Buffer.concat = (first, ...rest) => Buffer.isBuffer(first) ? join([first, ...rest]) : join(first, ...rest)
  server.features ??= { signedChat: true }

  const text = value => data.supportFeature('chatPacketsUseNbtComponents') ? { type: 'string', value } : JSON.stringify(value)
  if (data.version.version < 766) client.write('server_data', { motd: text(''), enforcesSecureChat: true })
  const node = (type, children, extraNodeData) => ({ flags: { command_node_type: type }, children, extraNodeData })
  client.write('declare_commands', { rootIndex: 0, nodes: [node(0, [1]), node(1, [2], { name: 'say' }), node(2, [], { name: 'words', parser: 'minecraft:message' })] })

  let sent = []
  const sendSigned = () => {
    const packet = { globalIndex: sent.length, senderUuid: client.uuid, index: sent.length, signature: crypto.randomBytes(256), plainMessage: 'psst', timestamp: 1n, salt: 1n, previousMessages: [], filterType: 0, type: data.version.version < 767 ? 0 : { chatType: 0 }, networkName: text('Bob') }
    client.logSentMessageFromPeer(packet)
    client.write('player_chat', packet)
    sent = [...sent, packet]
  }
  client.prependListener('chat_message', packet => {
    const seen = sent.slice(-20)
    const count = [...packet.acknowledged].map(byte => byte.toString(2)).join('').replaceAll('0', '').length
    if (count !== seen.length || (packet.checksum ?? computeChatChecksum(seen)) !== computeChatChecksum(seen)) client.end('wrong last-seen messages')
  })
  client.on('chat_message', () => { for (let i = 0; i < 12; i++) sendSigned() })
  client.on(data.version.version < 766 ? 'chat_command' : 'chat_command_signed', ({ command, salt, timestamp, argumentSignatures: [argument] }) => {
    const words = command.slice('say '.length)
    const signed = concat('i32', 1, 'UUID', client.uuid, 'UUID', client._session.uuid, 'i32', client._session.index++, 'i64', salt, 'i64', timestamp / 1000n, 'i32', Buffer.byteLength(words), 'pstring', words, 'i32', 0)
    report(`command ${argument.argumentName} ${crypto.verify('RSA-SHA256', signed, client.profileKeys.public, argument.signature)}`)
  })
}
