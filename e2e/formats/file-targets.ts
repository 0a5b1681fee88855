/** The parsers of files that people bring: downloads from other networks, mailboxes and photos. */
import { readFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import { readEdits } from '../../core/base/edit-list.ts'
import { isBareJpeg, largestJpegIn } from '../../core/features/media/jpeg.ts'
import { bareAnimation } from '../../core/features/media/png.ts'
import { isRawTiff } from '../../core/features/media/raw.ts'
import { withoutUserData } from '../../core/features/media/sei.ts'
import { readDownload } from '../../core/features/moving/download.ts'
import { readFiles } from '../../core/features/archives/sources.ts'

const download = (json, prefix = '') => ({
  seed: Buffer.from(prefix + JSON.stringify(json)),
  read: (bytes) =>
    readDownload({
      only: 'posts',
      files: new Map([['posts', { size: bytes.length, read: () => Readable.from([bytes]) }]]),
      close: async () => {},
    }),
})
const documents = (name, seed) => ({
  seed: Buffer.from(seed),
  read: (data) => readFiles([{ name, data }], {}),
})
const sample = (name) => readFileSync(new URL(`../samples/${name}`, import.meta.url))
const time = '2020-02-03T04:05:06Z'

export const FILE_TARGETS = {
  'Mastodon download': download({
    orderedItems: [
      {
        type: 'Create',
        object: {
          id: '1',
          published: time,
          to: 'as:Public',
          content: '<p>A &amp; <a href="https://a.example">b</a><br></p><ul><li>c</li></ul>',
          attachment: [{ url: '/media/1.jpg' }],
        },
      },
    ],
  }),
  'Twitter download': download(
    [
      {
        tweet: {
          id_str: '1',
          created_at: time,
          full_text: 'A &amp; https://t.co/b',
          entities: { urls: [{ url: 'https://t.co/b' }], media: [{ media_url: 'a/1.jpg?b' }] },
        },
      },
    ],
    'window.YTD.tweets.part0 = ',
  ),
  'Facebook download': download([
    {
      timestamp: 1580702706,
      data: [{ post: 'ZoÃ«' }],
      attachments: [{ data: [{ media: { uri: '1.jpg' } }] }],
    },
  ]),
  'Facebook album': download({
    name: 'A',
    description: 'b',
    photos: [{ uri: '1.jpg', creation_timestamp: 1580702706 }],
  }),
  'Instagram download': download([{ title: 'A', media: [{ uri: '1.jpg', creation_timestamp: 1580702706 }] }]),
  'animated PNG': { seed: sample('frames.png'), read: bareAnimation },
  'raw photo': {
    seed: Buffer.from('49492a000800000001004a010400010000000000000000ffd8ffc0000b080010001001011100', 'hex'),
    read: (bytes) => [isRawTiff(bytes), largestJpegIn(bytes)],
  },
  'edit list': {
    seed: sample('memo.m4a'),
    read: (bytes) => readEdits((start, end) => bytes.subarray(start, end), bytes.length),
  },
  'video frame': {
    seed: Buffer.from('00000005060501ff80000000026588', 'hex'),
    read: (bytes) => [4, 0].map((size) => withoutUserData(bytes, 'avc', size)),
  },
  'Kith download': download({
    format: 'kith-export',
    version: 1,
    posts: [{ id: '1', time, text: 'A', audience: 'me', attachments: [{ file: '1.jpg', alt: '' }] }],
  }),
  mailbox: documents(
    'mail.mbox',
    'From a 04:05 2020\nSubject: =?utf-8?q?Zo=C3=AB?=\nContent-Type: text/html\n\n<style>a</style><b>B &eacute;</b>\n' +
      `From b 04:06 2020\nDate: ${time}\n\n>From here`,
  ),
  'table of documents': documents('table.csv', 'name,1999\nZoë,"a b"\n'),
  jpeg: {
    seed: Buffer.from('ffd8ffdb00040102ffc0000301ffda000201ff0002ffd003ffd9', 'hex'),
    read: isBareJpeg,
  },
}
