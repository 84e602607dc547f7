// Builds and serves the demo page, and a project outside the checkout that has the tarball installed.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type InlineConfig, build, createServer, preview } from 'vite';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

function makeProject(): string {
  const project = mkdtempSync(join(tmpdir(), 'spall-project-'));
  const { version } = JSON.parse(readFileSync(join(root, 'web/package.json'), 'utf8')) as { version: string };
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  execFileSync('npm', ['install', '--offline', '--no-audit', '--no-fund', join(root, `build/spall-${version}.tgz`)], { cwd: project });
  symlinkSync(join(root, 'node_modules/three'), join(project, 'node_modules/three'));
  for (const name of ['wall', 'props', 'card', 'cutting', 'compressed', 'baked']) {
    cpSync(join(root, name === 'wall' ? 'examples/web' : 'web/tests/browser', `${name}.js`), join(project, `${name}.js`));
    const head = '<link rel="icon" href="data:,"><style>body { margin: 0 }</style>';
    writeFileSync(join(project, `${name}.html`), `<!doctype html>${head}<script type="module" src="./${name}.js"></script>`);
  }
  return project;
}

export default async function serve(): Promise<() => Promise<void>> {
  const project = makeProject();
  const anyPort = { host: '127.0.0.1', port: 0 };
  const page = { root: join(root, 'web/page'), logLevel: 'error', build: { outDir: join(project, 'page') }, preview: anyPort } as const;
  const user = { root: project, logLevel: 'error', build: { rollupOptions: { input: ['wall', 'compressed'].map((name) => join(project, `${name}.html`)) } }, preview: anyPort, server: anyPort } satisfies InlineConfig;
  await build(page);
  await build(user);
  const servers = { PAGE_URL: await preview(page), BUILT_URL: await preview(user), DEV_URL: await (await createServer(user)).listen() };
  for (const [name, server] of Object.entries(servers)) process.env[name] = server.resolvedUrls!.local[0];
  process.env.PROJECT = project;
  return async () => {
    await Promise.all(Object.values(servers).map((server) => server.close()));
    rmSync(project, { recursive: true });
  };
}
