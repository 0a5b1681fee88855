import { expect, test } from 'vitest'
import { forwardedAddress } from './forwarded-port.ts'

test.each([
  ['4001', '/ip4/11.0.0.9/tcp/4001'],
  [' 11.0.0.1:04444\n', '/ip4/11.0.0.1/tcp/4444'],
  ['Home.Example.org:4001', '/dns/home.example.org/tcp/4001'],
  ['[2a0f:b0b0::1]:4001', '/ip6/2a0f:b0b0::1/tcp/4001'],
  ['/dns4/example.org/tcp/4001', '/dns4/example.org/tcp/4001'],
])('%j is announced as %s', (typed, address) => {
  expect(String(forwardedAddress(typed, '11.0.0.9'))).toBe(address)
})

test('a port by itself waits until the public address is known', () => {
  expect(forwardedAddress('4001', undefined)).toBeUndefined()
})

test.each([
  ['192.168.1.5:4001', /only inside your own network/],
  ['100.64.0.7:4001', /only inside your own network/],
  ['11.0.0.1', /not a port or an address/],
  ['11.0.0.1:0', /not a port or an address/],
  ['70000', /not a port or an address/],
  ['11.0.0.300:4001', /not a port or an address/],
  ['/ip4/11.0.0.1/udp/4001', /not a port or an address/],
  ['/unix/x/tcp/4001', /not a port or an address/],
  ['', /not a port or an address/],
])('%j is refused with its reason', (typed, message) => {
  expect(() => forwardedAddress(typed, '11.0.0.9')).toThrow(
    expect.objectContaining({ code: 'bad-address', message: expect.stringMatching(message) }),
  )
})
