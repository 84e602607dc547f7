// Starts the page, and starts it again if the graphics device is lost.
import { init } from 'spall';
import { Demo, rehearse } from './demo.js';
import { announce, listenToEmbedder } from './embedding.js';
import { openGraphics } from './graphics.js';
import { droppedFiles, isForScene, onTap, watchDrivingKeys } from './input.js';
import { buildPanel, element, hideCover, notify, showCover, showStatus } from './overlay.js';
import { makePatterns } from './patterns.js';
import { Settings, controls } from './settings.js';
import { Speaker } from './speaker.js';
import { OwnModel, openScene } from './subjects.js';

/** A second loss within this many milliseconds is taken to last. */
const lossMemory = 60_000;

const settings = new Settings();
const { values } = settings;
let speaker: Speaker | undefined;
let demo: Demo | undefined;
let model: OwnModel | undefined;
let lastLoss = -Infinity;
let hasStopped = false;
/** Whatever replaces the scene or the device waits its turn here. */
let work: Promise<unknown> = Promise.resolve();

function inTurn(job: () => Promise<void>): Promise<void> {
  const done = work.then(() => (hasStopped ? undefined : job()));
  work = done.catch((error: unknown) => (demo?.state() ? (hideCover(), notify(error)) : stop(error)));
  return done;
}

function stop(reason: unknown): void {
  hasStopped = true;
  showCover(reason instanceof Error ? reason.message : String(reason), { final: true });
  announce('spall:stopped');
  closeDemo();
}

function closeDemo(): void {
  const closing = demo;
  demo = undefined;
  closing?.close();
}

async function open(subject: OwnModel | undefined, isCovered: boolean): Promise<void> {
  const current = demo;
  if (!current) return;
  try {
    if (isCovered) showCover(subject ? `Cutting ${subject.name}…` : 'Building…');
    const opened = await (subject ? subject.open(values, current.backendOptions) : openScene(values.scene, current.backendOptions));
    await current.present(opened, { isCovered });
  } catch (error) {
    // Whatever failed because the device went will be opened again.
    if (current === demo) throw error;
  }
  if (current !== demo) return;
  if (model !== subject) model?.dispose();
  model = subject;
  element<HTMLSelectElement>('controls').querySelector('select')!.value = subject ? '' : values.scene;
  showStatus(current.state());
  hideCover();
}

function onDeviceLoss(): void {
  if (performance.now() - lastLoss < lossMemory) return stop('The graphics device was lost twice within a minute.');
  lastLoss = performance.now();
  showCover('The graphics device was lost. Starting again…');
  closeDemo();
  later(start);
}

async function start(): Promise<void> {
  closeDemo();
  const isFine = values.quality === 'high';
  const [graphics, patterns] = await Promise.all([openGraphics(onDeviceLoss), makePatterns(isFine ? 512 : 256, isFine ? 8 : 1), init()]);
  if (!speaker) await rehearse((speaker = new Speaker()));
  if (hasStopped || !graphics.isOpen()) return graphics.close();
  element('picture').append(graphics.renderer.domElement);
  demo = new Demo(graphics, patterns, speaker, values);
  await open(model, true);
  if (demo) announce('spall:ready');
}

/** For a job whose failure is shown on the page, and awaited by no one. */
const later = (job: () => Promise<void>): void => void inTurn(job).catch(() => undefined);
const rebuild = (): Promise<void> => open(model, false);

function openFiles(files: Promise<File[]>): void {
  later(async () => {
    const { readModel } = await import('./model-files.js');
    const file = await readModel(await files);
    try {
      await open(new OwnModel(file), true);
    } catch (cause) {
      throw new Error(`${file.name}: ${(cause as Error).message}`, { cause });
    }
    if (file.missing.length > 0) notify(`${file.name} is shown without ${file.missing.join(', ')}. Drop them in together.`);
  });
}

function click(x: number, y: number): void {
  try {
    demo?.click(x, y);
  } catch (error) {
    notify(error);
  }
}

const complaints = settings.readQuery(location.search);
if (complaints.length > 0) notify(complaints.join('\n'));
buildPanel(settings);

let addressTimer: ReturnType<typeof setTimeout> | undefined;
settings.onChange((changed) => {
  // A browser limits how often the address may change.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, '', `?${settings.query()}`), 300);
  demo?.touch();
  if (changed.includes('quality')) later(() => (showCover('Loading…'), start()));
  if (changed.includes('scene')) later(() => open(undefined, true));
  else if (model && changed.some((name) => controls[name].group === 'Your model')) later(() => open(model, true));
  else if (changed.includes('backend')) later(rebuild);
});

element('rebuild').onclick = () => later(rebuild);
element('reload').onclick = () => location.reload();
element('open').onclick = () => element('files').click();
element('files').onchange = ({ target }) => {
  const input = target as HTMLInputElement;
  if (input.files?.length) openFiles(Promise.resolve([...input.files]));
  input.value = '';
};
// The list shows no scene while a model is up, and choosing the last one again changes no setting.
element('controls').querySelector('select')!.addEventListener('input', ({ target }) => {
  if (model && (target as HTMLSelectElement).value === values.scene) later(() => open(undefined, true));
}, { capture: true });
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  if (event.dataTransfer?.types.includes('Files')) openFiles(droppedFiles(event.dataTransfer));
});
addEventListener('keydown', (event) => {
  if (!isForScene(event) || event.repeat) return;
  if (event.key === 'r') later(rebuild);
  if (event.key === 'l') settings.set({ loads: !values.loads });
  if (event.key === 'm') settings.set({ sound: !values.sound });
});
addEventListener('resize', () => demo?.touch());
onTap(element('picture'), click);

listenToEmbedder(settings, {
  rebuild: () => inTurn(rebuild),
  click: (x, y) => demo?.click(x, y),
  async state() {
    await work;
    const state = demo?.state();
    if (!state) throw new Error(element('cover-text').textContent);
    return state;
  },
});

const driving = watchDrivingKeys();
function animate(): void {
  try {
    demo?.frame(driving());
    showStatus(demo?.state());
  } catch (error) {
    stop(error);
  }
  requestAnimationFrame(animate);
}

later(start);
animate();
