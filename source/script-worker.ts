import {workerData} from 'node:worker_threads';
import {runProgramScript} from './platform/code-cache.ts';
import type {WorkerData} from './platform/workers.ts';

runProgramScript((workerData as WorkerData).place);
