import { box, button, expect, type Screen } from './screen.ts'

/** In the demo town, the visitor looks people up, compares contacts and sees mutual friends. */
export async function tryMatching(robin: Screen) {
  const region = (name) => robin.main.getByRole('region', { name, exact: true })
  const csv = (text) => [{ name: 'list.csv', mimeType: 'text/csv', buffer: Buffer.from(text, 'latin1') }]

  await robin.go('Matching')
  await box(region('Helping hands'), 'Skill').fill('boats')
  await box(region('Helping hands'), 'Free on').fill('Saturday')
  await button(region('Helping hands'), 'Look up').click()
  await expect(region('Helping hands').getByRole('cell')).toHaveText([
    'Nell Rudd',
    'boats',
    'The Slip',
    'Saturday',
  ])
  await button(region('Spare keys'), /^\W*House\W*: \W*the slip/).click()
  await expect(box(region('Spare keys'), 'House')).toHaveValue('the slip')
  await expect(region('Spare keys').getByRole('cell')).toHaveText(['The Slip', 'Pia Lund'])
  // One friend request, and two friends who would like to compare.
  await expect(robin.link('Friends')).toContainText('3 new')
  await robin.audit()

  await button(robin.main, 'Import contacts').click()
  await robin.attach(button(robin.dialog, 'Choose a file'), csv('Name;Phone\nMühle;+44 1632 960577\nNobody;'))
  await expect(robin.dialog).toContainText('Mühle')
  await robin.audit()
  await button(robin.dialog, 'Import').click()
  await expect(robin.dialog).toContainText('Skipped line 3 (Nobody)')
  await robin.finish('Done')

  await button(region('Waiting for you'), 'Compare').first().click()
  await button(robin.dialog, 'Agree and compare').click()
  await expect(robin.dialog.getByRole('listitem')).toHaveText([/Dr Fenwick/, /Ferry office/, /Mühle/])
  await robin.finish('Close')

  await button(robin.main, 'New directory').click()
  await box(robin.dialog, 'Name').fill('Choir')
  await robin.attach(button(robin.dialog, 'Choose a file'), csv('Name,Voice\nRobin,alto\nKofi,bass'))
  await expect(robin.dialog).toContainText('Columns: Name, Voice')
  await robin.finish('Create')
  await expect(region('Choir')).toContainText('2 rows')

  await region('Waiting for you').getByRole('link', { name: 'Amara Okafor' }).click()
  await expect(region('In common')).toContainText(/You both know .*Mateo/)
  await robin.audit()
}
