// node squid.js VERSION: a flying-squid server in offline mode. Prints its port.
const server = require('flying-squid').createMCServer({
  ...require('flying-squid/config/default-settings.json'),
  host: '127.0.0.1',
  port: 0,
  version: process.argv[2],
  'online-mode': false,
  'view-distance': 1,
  generation: { name: 'superflat', options: { seed: 1 } },
  worldFolder: undefined,
  logging: false,
  noConsoleOutput: true,
  kickTimeout: 60000
})
server.once('ready', () => {
  // In the middle of a chunk, since a bot that walks out of those it has been sent stops.
  const { getSpawnPoint } = server
  server.getSpawnPoint = async world => Object.assign(await getSpawnPoint(world), { x: 8, z: 6 })
  console.log(`port ${server._server.socketServer.address().port}`)
})
