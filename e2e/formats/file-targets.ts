/** The parsers of files that people bring: downloads from other networks, mailboxes and photos. */
import { isBareJpeg } from '../../core/features/media/jpeg.ts'
import { readDownload } from '../../core/features/moving/download.ts'
import { readFiles } from '../../core/features/archives/sources.ts'

const download = (json, prefix = '') => ({
  seed: Buffer.from(prefix + JSON.stringify(json)),
  read: (bytes) =>
    readDownload({
      only: 'posts',
      files: new Map([['posts', { size: bytes.length, read: async () => bytes }]]),
      close: async () => {},
    }),
})
const documents = (name, seed) => ({
  seed: Buffer.from(seed),
  read: (data) => readFiles([{ name, data }], {}),
})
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
