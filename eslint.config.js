import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['build*/', '**/dist/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['web/**', 'examples/web/**'], languageOptions: { globals: globals.browser } },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['web/**/*.ts'] })),
];
