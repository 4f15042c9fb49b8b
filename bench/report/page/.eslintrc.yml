root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2020}
globals: {Chart: readonly}
rules:
  eqeqeq: error
  no-var: error
  prefer-const: error
  no-shadow: error
  semi: error
  quotes: [error, double, {allowTemplateLiterals: true}]
  max-len: [error, 110]
