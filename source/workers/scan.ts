import {scanJob} from '../case/scan.ts';
import {serve} from '../platform/worker-pool.ts';

serve(scanJob);
