import {serve} from '../platform/worker-pool.ts';
import {renderJob} from '../seal/render-job.ts';

serve(renderJob);
