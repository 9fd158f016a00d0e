// The program as one script, which worker threads start from too. See platform/code-cache.ts.
import {isMainThread, workerData} from 'node:worker_threads';
import type {WorkerData} from './platform/workers.ts';

void (isMainThread ? import('./program.ts') : import(`./workers/${(workerData as WorkerData).file}.ts`));
