// URLs that hold a password, or that are themselves a credential.
import {isLiteral} from './plausible.ts';
import {lastGroup, type Located, matchAt} from './sighting.ts';

const urlPassword = /:\/\/([^\s/@:"'<>]{0,128}):([^\s/"'<>\\]{1,256})@[\w[$%{-]/dy;
const webhook =
  /:\/\/(?:hooks\.slack\.com\/services\/T\w{4,16}\/B\w{4,16}|discord(?:app)?\.com\/api\/webhooks\/\d{8,24})\/([\w-]{20,128})/dy;

/** `index` is at the `://`. */
export function url(text: string, index: number): Located | undefined {
  const hook = matchAt(webhook, text, index);
  if (hook) return isLiteral(hook[1]!) ? {kind: 'webhook URL', ...lastGroup(hook)} : undefined;
  const match = matchAt(urlPassword, text, index);
  // Capitals are a placeholder, and digits before `?` are a port.
  if (!match || match[1] === match[2] || !isLiteral(match[2]!) || /^[A-Z_]+$|^\d+[?#,]/.test(match[2]!)) return undefined;
  return {kind: 'password in a URL', ...lastGroup(match)};
}
