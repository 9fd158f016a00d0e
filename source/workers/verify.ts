import {verifyJob} from '../platform/verify-job.ts';
import {serve} from '../platform/job.ts';

serve({verify: async () => verifyJob});
