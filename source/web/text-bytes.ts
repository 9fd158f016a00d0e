// What `#text-bytes` means in a browser. Elsewhere it is runtime/text-bytes.ts.
import {toBase64, utf8ToBytes} from '../bundle/format/bytes.ts';

export const latin1Of = (text: string) => new Uint8Array(text.length + 2).map((_, index) => text.charCodeAt(index));
export const latin1View = (text: string) => new DataView(latin1Of(text).buffer);
export const base64Of = (text: string) => toBase64(utf8ToBytes(text));
