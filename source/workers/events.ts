import {serve} from '../platform/job.ts';

serve({
  scan: async () => (await import('../case/scan.ts')).scanJob,
  render: async () => (await import('../seal/events/render-job.ts')).renderJob,
});
