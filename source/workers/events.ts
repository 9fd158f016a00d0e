import {serve} from '../platform/worker-pool.ts';

serve({
  scan: async () => (await import('../case/scan.ts')).scanJob,
  render: async () => (await import('../seal/events/render-job.ts')).renderJob,
});
