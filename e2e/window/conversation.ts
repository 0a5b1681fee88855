import { PHOTO, test } from './cast.ts'
import { box, button, expect } from './screen.ts'

const POST = 'Hot off the press'

async function comment(reader, post, text) {
  await reader.call('feed.list', { pull: true })
  await reader.call('threads.comment', { post, text })
}

test('comments, replies and reactions reach every reader, and commenters are told so', async ({
  ada,
  bo,
  cy,
}) => {
  await ada.publish(POST)
  await bo.openPost(POST)
  await expect(bo.main).toContainText('Everyone who can read this post will see your comment')
  await bo.say('Write a comment', 'First to read it')
  await bo.pick(button(bo.post(POST), 'React'), '🎉')

  await cy.openPost(POST)
  await expect(cy.comment('First to read it')).toContainText('Not your friend')
  await button(cy.comment('First to read it'), 'Reply').click()
  await cy.say(/^Reply to/, 'Only just')
  await button(cy.post(POST), '🎉 from 1 person').click()
  await expect(bo.comment('Only just')).toBeVisible()
  await expect(button(bo.post(POST), '🎉 from 2 people')).toHaveAttribute('aria-pressed', 'true')
  await bo.audit()
  await expect(ada.post(POST)).toContainText('2 comments')
})

test('notifications count up, lead to the post, and clear once seen', async ({ ada, bo }) => {
  await expect(ada.link('Notifications')).not.toContainText('new')
  await comment(bo, await ada.publish(POST), 'First to read it')
  await expect(ada.link('Notifications')).toContainText('new')
  await ada.go('Notifications')
  await expect(ada.link('Notifications')).not.toContainText('new')
  await ada.audit()
  await ada.main.getByRole('link', { name: /Bo commented/ }).click()
  await expect(ada.comment('First to read it')).toBeVisible()
})

test('the author can hide a comment and close the thread', async ({ ada, bo, cy }) => {
  await comment(cy, await ada.publish(POST), 'Only just')
  for (const reader of [ada, bo]) await reader.openPost(POST)
  await expect(bo.comment('Only just')).toBeVisible()
  await button(ada.comment('Only just'), 'Hide').click()
  await expect(ada.comment('Only just')).toContainText('Hidden from other readers')
  await expect(bo.comment('Only just')).toHaveCount(0)
  await button(ada.main, 'Close comments').click()
  await expect(bo.main).toContainText('The author has closed the comments')
  await expect(box(bo.main, 'Write a comment')).toHaveCount(0)
})

test('a message waits for a friend who is away, and a draft survives a restart', async ({
  ada,
  bo,
  skip,
}) => {
  await bo.draft('Half a thought', 'Only me')
  await expect(button(bo.composer, /^Audience:/)).toContainText('Only me')
  await bo.app.close()

  await ada.go('Messages')
  await ada.pick(button(ada.main, 'New message'), 'Bo')
  await ada.attach(button(ada.main, 'Add photos or videos'), PHOTO)
  await box(ada.main, 'Description of photo 1').fill('The new label')
  await ada.say('Write a message', 'What do you think?')
  await expect(ada.main.getByRole('log')).toContainText('Stored')

  await bo.reopen({ skip })
  await expect(box(bo.composer, 'What would you like to share?')).toHaveValue('Half a thought')
  await expect(button(bo.composer, /^Audience:/)).toContainText('Only me')
  await expect(bo.link('Messages')).toContainText('1 new')
  await bo.go('Messages')
  await bo.main.getByRole('link', { name: /What do you think/ }).click()
  await expect(bo.main.getByRole('img', { name: 'The new label' })).toBeVisible()
  await expect(bo.link('Messages')).not.toContainText('new')
  await bo.say('Write a message', 'Lovely')
  await expect(ada.main.getByRole('log')).toContainText(/What do you think\?.*Delivered.*Lovely/)
  await ada.audit()
})

const ODD = [
  '<img src="https://kith.example/a.png" onerror="window.ran = true"><script>window.ran = true</script>',
  '![remote](https://kith.example/b.png) [press](javascript:window.ran=true) &lt;b&gt;',
  '{count, plural, other {#}} ${x} %s \\u0000 \u001b[31mred \u202eright to left',
]

test('markup and odd strings show as text in names, posts, comments and messages', async ({ ada, cy }) => {
  const name = '<b>Cy</b> {name} <img src=x>'
  await cy.go('Your profile')
  await cy.pick(button(cy.main, 'Profile options'), 'Change your name')
  await box(cy.dialog, 'Your name').fill(name)
  await cy.finish('Save')
  await cy.write(ODD.join('\n\n'))
  await cy.openPost('onerror')
  await cy.say('Write a comment', ODD[0])
  await cy.go('Friends')
  await button(cy.main, 'Message Ada').click()
  await cy.say('Write a message', ODD[0])

  const nothingRan = async () => {
    await expect(
      ada.page.locator('main :is(script, b, img:not([src^="blob:"]), a[href^="javascript"])'),
    ).toHaveCount(0)
    expect(await ada.page.evaluate(() => 'ran' in window)).toBe(false)
  }
  await ada.go('Messages')
  await ada.main.getByRole('link', { name }).click()
  await expect(ada.main.getByRole('log')).toContainText(ODD[0])
  await nothingRan()
  await ada.openPost('onerror')
  await expect(ada.post('onerror').getByRole('link', { name })).toBeVisible()
  await expect(ada.post('onerror').locator('.text p')).toHaveText([
    ODD[0],
    '!remote (kith.example) [press](javascript:window.ran=true) &lt;b&gt;',
    ODD[2],
  ])
  await expect(ada.comment('onerror')).toContainText(ODD[0])
  await nothingRan()
})
