import {verifyJob} from '../platform/verify-job.ts';
import {serve} from '../platform/worker-pool.ts';

serve({verify: async () => verifyJob});
