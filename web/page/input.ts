// Tells a click or a tap from a drag, reads the keys that drive, and gathers dropped files.
import type { VehicleControls } from 'spall';

/** Pixels that a pointer may wander and still click. */
const slack = 6;

/** `x` and `y` run from 0 to 1, from the element's top left corner. */
export function onTap(target: HTMLElement, listener: (x: number, y: number) => void): void {
  let press: PointerEvent | undefined;
  target.addEventListener('pointerdown', (event) => (press = event.isPrimary && event.button === 0 ? event : undefined));
  target.addEventListener('pointermove', ({ clientX, clientY }) => {
    if (press && Math.hypot(clientX - press.clientX, clientY - press.clientY) > slack) press = undefined;
  });
  target.addEventListener('pointerup', ({ pointerId, clientX, clientY }) => {
    const { left, top, width, height } = target.getBoundingClientRect();
    if (press?.pointerId === pointerId) listener((clientX - left) / width, (clientY - top) / height);
    press = undefined;
  });
}

/** Whether a key is meant for the scene, and not for the browser or for a control in the panel. */
export const isForScene = (event: KeyboardEvent): boolean =>
  !event.ctrlKey && !event.metaKey && !event.altKey && !(event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement);

/** The function gives what the arrow keys and the space bar ask for now. */
export function watchDrivingKeys(): () => Required<VehicleControls> {
  const held = new Set<string>();
  addEventListener('keydown', (event) => isForScene(event) && held.add(event.code));
  addEventListener('keyup', ({ code }) => held.delete(code));
  addEventListener('blur', () => held.clear());
  const pressed = (code: string): number => Number(held.has(code));
  return () => ({ throttle: pressed('ArrowUp') - pressed('ArrowDown'), steering: pressed('ArrowRight') - pressed('ArrowLeft'), brake: pressed('Space') });
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) return [await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const each of entries) files.push(...(await filesUnder(each)));
  }
}

/** With those inside any folders. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const items = [...transfer.items].filter((item) => item.kind === 'file');
  const found = items.map(async (item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()!];
  });
  return (await Promise.all(found)).flat();
}
