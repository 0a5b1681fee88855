import { expect, onTestFinished, test } from 'vitest'
import { World } from '../sim/world.ts'

test('a keychain that keeps its key is named, and is asked again until it gives it up', async () => {
  const world = new World()
  onTestFinished(() => world.stop())
  const entries = new Map()
  let isLocked = true
  const keychain = {
    available: async () => true,
    get: async (entry) => entries.get(entry),
    set: async (entry, secret) => void entries.set(entry, secret),
    remove: async (entry) => (isLocked ? Promise.reject(new Error('locked')) : void entries.delete(entry)),
  }
  const ada = await world.holder({ mode: 'command', keychain })
  await ada.call('identity.create', { name: 'Ada', length: 2, keychain: true })
  const restart = (passphrase) => ada.stop().then(() => ada.start({ keychain, passphrase }))

  await expect(ada.call('identity.setPassphrase', { passphrase: 'plum' })).rejects.toThrow(
    'still has the key',
  )
  await restart('plum')
  expect(ada.node.status()).toMatchObject({ state: 'open', protection: 'passphrase' })
  await expect(ada.call('identity.setPassphrase', { current: 'plum', passphrase: 'pear' })).rejects.toThrow(
    'still has the key',
  )
  expect(entries.size).toBe(1)

  isLocked = false
  await restart('pear')
  expect([ada.node.status().state, entries.size]).toEqual(['open', 0])
  await restart(undefined)
  expect(ada.node.status().state).toBe('locked')
})
