import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import ts from 'typescript-eslint'

const TESTS = ['**/*.test.{ts,tsx}', 'e2e/**']

// setImmediate is allowed: it lets other work go first, and waits for no time.
const REAL_TIME = [
  'CallExpression > Identifier.callee[name=/^set(Timeout|Interval)$/]',
  'ImportSpecifier[imported.name=/^(setTimeout|setInterval|scheduler)$/]',
  'MemberExpression[property.name=/^(setTimeout|setInterval|hrtime|uptime)$/]',
  "MemberExpression[object.name=/^(Date|performance)$/][property.name='now']",
  "MemberExpression[object.name='AbortSignal'][property.name='timeout']",
  "NewExpression[callee.name='Date'][arguments.length=0]",
]

const forbid = (files, ...patterns) => ({
  files,
  ignores: TESTS,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})

export default defineConfig(
  { ignores: ['dist', 'release', '.cache', 'test-results', 'sgx-helper/build*'] },
  js.configs.recommended,
  { files: ['**/*.js'], rules: { 'no-undef': 'off' } },
  { files: ['**/*.{ts,tsx}'], extends: [ts.configs.recommended] },
  {
    files: ['{app,core,wasm}/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: TESTS,
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "ExpressionStatement > CallExpression > .callee[object.name='fc'][property.name='assert']",
          message: 'Await it, or the test passes before the property fails.',
        },
      ],
    },
  },
  {
    files: ['core/**/*.ts'],
    ignores: [...TESTS, 'core/bench/**', 'core/base/{clock,turns}.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...REAL_TIME.map((selector) => ({ selector, message: 'Use the Clock, which tests can move.' })),
      ],
    },
  },
  { files: ['app/ui/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },

  forbid(['core/**'], { regex: '^(electron|react)($|[-/])', message: 'core knows nothing of the app.' }),
  forbid(['app/ui/**'], {
    regex: '(^|/)(core/(?!base/(folding|edit-list|marks|pieces))|wasm/)|^node:|^electron$',
    allowTypeImports: true,
    message: 'The window reaches the node only through the bridge.',
  }),
)
