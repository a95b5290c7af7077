// node bot.js VERSION PORT: a mineflayer bot that meets each of the example rules, and reports what it saw.
const { once } = require('node:events')

const [version, port] = process.argv.slice(2)
const bot = require('mineflayer').createBot({ host: '127.0.0.1', port: Number(port), version, username: 'Alice', auth: 'offline', viewDistance: 2 })
let times = 0
bot._client.on('update_time', () => times++)
bot.on('kicked', reason => { throw new Error(JSON.stringify(reason)) })

async function say (word, heard) {
  bot.chat(word)
  console.log('heard', await bot.awaitMessage(heard))
}

async function play () {
  await once(bot, 'spawn')
  await bot.waitForTicks(20)
  const start = bot.entity.position.clone()
  bot.setControlState('forward', true)
  await bot.waitForTicks(25)
  bot.clearControlStates()
  console.log('walked', bot.entity.position.xzDistanceTo(start) > 1)
  await say('tp', /Alice.* (tp|hello)$/)

  const ground = bot.entity.position.y
  bot.chat('up')
  await once(bot, 'forcedMove')
  console.log('rose', Math.round(bot.entity.position.y - ground))
  await say('bye', /Alice.* (up|bye)$/)
  console.log('times', times)
  bot.quit()
  await once(bot, 'end')
  process.exit(0)
}

play()
