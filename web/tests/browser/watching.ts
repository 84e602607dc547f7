// Looks at pictures, and listens for complaints.
import { type Page, test } from '@playwright/test';

/** The page's red, green, blue and alpha. The picture is kept in build/browser-tests. */
export async function picture(page: Page, name: string): Promise<number[]> {
  const png = await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob(), { resizeWidth: 160 });
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d', { willReadFrequently: true })!;
    context.drawImage(image, 0, 0);
    return [...context.getImageData(0, 0, image.width, image.height).data];
  }, png.toString('base64'));
}

export function shareOf(pixels: number[], matches: (red: number, green: number, blue: number, at: number) => boolean): number {
  return pixels.filter((red, at) => at % 4 === 0 && matches(red, pixels[at + 1], pixels[at + 2], at)).length / (pixels.length / 4);
}

export function changedShare(before: number[], after: number[]): number {
  return shareOf(after, (red, green, blue, at) => Math.hypot(red - before[at], green - before[at + 1], blue - before[at + 2]) > 30);
}

export const isRed = (red: number, green: number, blue: number): boolean => red > 1.3 * green && red > 1.3 * blue && red > 60;
export const isGreen = (red: number, green: number, blue: number): boolean => isRed(green, red, blue);
export const isBlue = (red: number, green: number, blue: number): boolean => isRed(blue, red, green);

/** Gathers errors, and requests for anything but the page's own host. */
export async function complaintsOf(page: Page): Promise<string[]> {
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  await page.route(({ hostname }) => hostname !== '127.0.0.1' && hostname !== '', (route) => (complaints.push(route.request().url()), route.abort()));
  return complaints;
}
