/** All that scripts and bots may rely on, one line for each thing. To record a release, run this file into VERSION.txt. */
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { fullProgram } from '../../app/cli/main.ts'
import * as library from '../../app/host/library.ts'
import { accountApi, nodeApi } from '../../core/api.ts'

/** That a field may be left out is a promise too, and so is each value of a choice. */
function fieldsOf(path, schema) {
  const values = schema.enum ?? ('const' in schema ? [schema.const] : [])
  return [
    ...values.map((value) => `${path} = ${value}`),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((each) => fieldsOf(path, each)),
    ...(schema.items ? fieldsOf(`${path}[]`, schema.items) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
      `${path} ${name}`,
      ...(schema.required?.includes(name) ? [] : [`${path} ${name} (optional)`]),
      ...fieldsOf(`${path} ${name}`, field),
    ]),
  ]
}

function calls() {
  return Object.entries({ ...nodeApi, ...accountApi }).flatMap(([name, { input }]) => [
    `call ${name}`,
    ...fieldsOf(`call ${name}`, z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' })),
  ])
}

function commandsOf(path, command) {
  const choices = (of, { argChoices = [] }) => argChoices.map((choice) => `${of} = ${choice}`)
  return [
    path,
    ...command.registeredArguments.flatMap((argument, index) => {
      const name = `${path} argument ${index + 1}`
      return [
        name,
        ...(argument.required ? [] : [`${name} (optional)`]),
        ...(argument.variadic ? [`${name} (many)`] : []),
        ...choices(name, argument),
      ]
    }),
    ...command.options.flatMap((option) =>
      [option.short, option.long].filter(Boolean).flatMap((flag) => {
        const name = `${path} ${flag}${option.required || option.optional ? ' VALUE' : ''}`
        return [name, ...choices(name, option)]
      }),
    ),
    ...command.commands.flatMap((each) =>
      [each.name(), ...each.aliases()].flatMap((name) => commandsOf(`${path} ${name}`, each)),
    ),
  ]
}

/** Types are gone by the time that the module runs, so they are read from its source. */
function exported() {
  const source = readFileSync(new URL('../../app/host/library.ts', import.meta.url), 'utf8')
  const types = [...source.matchAll(/^export (?:(?:type )?\{([^}]*)\}|(?:interface|type) (\w+))/gm)].flatMap(
    ([, list, name]) => name ?? list.match(/\w+(?=\s*(,|$))/g),
  )
  return [...Object.keys(library), ...types].map((name) => `export ${name}`)
}

export function surface() {
  const { program } = fullProgram(async () => undefined)
  return [...new Set([...calls(), ...exported(), ...commandsOf('kith', program)])].sort()
}

if (import.meta.main) console.log(surface().join('\n'))
