import { defineConfig } from 'vite';

// An isolated page can run the CPU back end on several threads. It runs on one without these.
const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

export default defineConfig({
  base: './',
  server: { headers },
  preview: { headers },
  worker: { format: 'es' },
  build: { chunkSizeWarningLimit: 1500 },
});
