// Tokens that are known by their shape alone.
import {isFiller} from './plausible.ts';
import {fitsAt, lastGroup, matchAt, oneOf, writtenAt, type Located, type Written} from './sighting.ts';

type Shape = [kind: string, prefixes: string, rest: string];

const letters = '[A-Za-z0-9]';
const urlSafe = String.raw`[\w-]`;
const hex = '[a-f0-9]';
const longest = 4096;
const terraformIdLength = 14;
const atLeast = (characters: string, count: number) => `${characters}{${count},${longest}}`;

// Where two prefixes overlap, the longer one comes first.
const shapes: Shape[] = [
  ['AWS access key', 'AKIA ASIA ABIA ACCA', `[A-Z0-9]{16}(?!${letters})`],
  ['GitHub token', 'ghp_ gho_ ghu_ ghs_ ghr_', atLeast(letters, 20)],
  ['GitHub token', 'github_pat_', atLeast(String.raw`\w`, 22)],
  ['GitLab token', 'glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent-', String.raw`${atLeast(urlSafe, 20)}(?:\.\w{2}\.\w{9})?`],
  ['Anthropic API key', 'sk-ant-', atLeast(urlSafe, 20)],
  ['OpenRouter API key', 'sk-or-', atLeast(urlSafe, 32)],
  ['OpenAI API key', 'sk-proj- sk-svcacct- sk-admin-', atLeast(urlSafe, 20)],
  ['OpenAI API key', 'sk-', atLeast(letters, 32)],
  ['Stripe key', 'sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_', atLeast(letters, 16)],
  ['Webhook signing secret', 'whsec_', atLeast('[A-Za-z0-9+/=]', 24)],
  ['Slack token', 'xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-', atLeast('[A-Za-z0-9-]', 16)],
  ['Google API key', 'AIza', atLeast(urlSafe, 35)],
  ['Google OAuth secret', 'GOCSPX-', atLeast(urlSafe, 24)],
  ['Google OAuth token', 'ya29.', atLeast(String.raw`[\w.-]`, 30)],
  ['npm token', 'npm_', atLeast(letters, 36)],
  ['PyPI token', 'pypi-', `(?=Ag)${atLeast(urlSafe, 50)}`],
  ['RubyGems key', 'rubygems_', `${hex}{48}`],
  ['Docker Hub token', 'dckr_pat_ dckr_oat_', atLeast(urlSafe, 24)],
  ['Hugging Face token', 'hf_', atLeast(letters, 30)],
  ['Replicate token', 'r8_', atLeast(letters, 37)],
  ['Groq API key', 'gsk_', atLeast(letters, 48)],
  ['xAI API key', 'xai-', atLeast(letters, 60)],
  ['Perplexity API key', 'pplx-', atLeast(letters, 40)],
  ['SendGrid key', 'SG.', String.raw`${urlSafe}{20,24}\.${atLeast(urlSafe, 39)}`],
  ['Mailgun key', 'key-', `${hex}{32}(?!${letters})`],
  ['Twilio API key', 'SK', `${hex}{32}(?!${letters})`],
  ['DigitalOcean token', 'dop_v1_ doo_v1_ dor_v1_', `${hex}{64}`],
  ['Heroku token', 'HRKU-', atLeast(urlSafe, 30)],
  ['Netlify token', 'nfp_ nfc_ nfo_ nfu_ nfb_', atLeast(letters, 36)],
  ['Fly.io token', 'fo1_ fm1_ fm1a_ fm1r_ fm2_ fm2a_ fm2r_', atLeast(String.raw`[\w+/=-]`, 40)],
  ['Supabase key', 'sbp_ sb_secret_', atLeast(urlSafe, 30)],
  ['PlanetScale token', 'pscale_tkn_ pscale_pw_ pscale_oauth_', atLeast(urlSafe, 30)],
  ['Databricks token', 'dapi', `${hex}{32}`],
  ['Vault token', 'hvs. hvb. hvr.', atLeast(urlSafe, 24)],
  ['Terraform Cloud token', '', String.raw`${letters}{${terraformIdLength}}\.atlasv1\.${atLeast(urlSafe, 40)}`],
  ['Pulumi token', 'pul-', `${hex}{40}`],
  ['Doppler token', 'dp.pt. dp.st. dp.sa. dp.ct.', atLeast(String.raw`[\w.-]`, 40)],
  ['1Password token', 'ops_', `(?=eyJ)${atLeast(String.raw`[\w+/=-]`, 100)}`],
  ['Tailscale key', 'tskey-', atLeast('[A-Za-z0-9-]', 24)],
  ['Grafana token', 'glsa_ glc_', atLeast(String.raw`[\w+/=]`, 32)],
  ['Sentry token', 'sntrys_ sntryu_', atLeast(String.raw`[\w+/=]`, 40)],
  ['New Relic key', 'NRAK-', '[A-Z0-9]{27}'],
  ['Shopify token', 'shpat_ shpca_ shppa_ shpss_', '[a-fA-F0-9]{32}'],
  ['Square token', 'sq0atp- sq0csp-', atLeast(urlSafe, 22)],
  ['Atlassian token', 'ATATT3', atLeast(String.raw`[\w=-]`, 60)],
  ['Linear key', 'lin_api_', atLeast(letters, 32)],
  ['Notion token', 'ntn_', atLeast(letters, 40)],
  ['Postman key', 'PMAK-', `${hex}{24}-${hex}{34}`],
  ['age secret key', 'AGE-SECRET-KEY-1', '[A-Z0-9]{58}'],
  ['JSON web token', 'eyJ', String.raw`(?<![_-]eyJ)${atLeast(urlSafe, 10)}\.eyJ${atLeast(urlSafe, 6)}\.${atLeast(urlSafe, 16)}`],
];

export const tokenPrefixes = shapes.map(([, prefixes]) => prefixes).join(' ');

const sourceOf = ([, prefixes, rest]: Shape) => `(${oneOf(prefixes.replaceAll('.', String.raw`\.`))})${rest}`;
const anyToken = new RegExp(shapes.map(shape => sourceOf(shape)).join('|'), 'y');

/** The token that starts exactly here, and the prefix that all of its kind share. */
export function tokenAt(text: string, index: number) {
  const match = matchAt(anyToken, text, index);
  if (!match) return undefined;
  const group = match.findLastIndex(prefix => prefix !== undefined);
  return {kind: shapes[group - 1]![0], value: match[0], prefix: match[group]!};
}

/** A token starts a long word or a part of one, or follows an escape, such as a `\n` in JSON, with nothing between them. */
export const tokenStart = /(?:(?<![A-Za-z\d])|(?<=\\\w|%[\w.-]\w))(?=[\w.-]{20})/y;
const variableBefore = /(?<=\b([A-Z][A-Z\d_]{1,80})=["']?)/y;

/** Returns where to read on. */
export function shapedToken(text: string, start: number, _: number, found: Located[]) {
  const token = tokenAt(text, start);
  if (!token) return start;
  const {kind, value, prefix} = token;
  if (!isFiller(value.slice(prefix.length))) found.push({kind, ...writtenAt(value, start), name: matchAt(variableBefore, text, start)?.[1]});
  return start + value.search(/[^\w.-]|$/);
}

/** `dot` is at the `.atlasv1.` that follows the token's first part. */
export function terraformToken(text: string, dot: number, end: number, found: Located[]) {
  const start = dot - terraformIdLength;
  if (start >= 0 && fitsAt(tokenStart, text, start)) shapedToken(text, start, end, found);
}

const borne = /[\w.~+/-]{20,4096}=*/y;

/** `end` is just after "Bearer ". */
export function bearerToken(text: string, _: number, end: number): Located | undefined {
  const value = matchAt(borne, text, end)![0];
  return /\d/.test(value) && !isFiller(value) ? {kind: 'bearer token', ...writtenAt(value.replace(/\.+$/, ''), end)} : undefined;
}

const keyHeader = /-BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-{4,5}/y;
const betweenLines = [
  // Real or escaped line ends, indents and quotes.
  String.raw`[\s"',>#]|\\{1,2}[nr]`,
  // A listing's line number, or a diff's sign.
  String.raw`\d{1,7}(?:\t|\\t|→)|[+-](?=\s)|(?<=\n)-(?!-)`,
  // A header such as `Proc-Type: 4,ENCRYPTED`.
  String.raw`[A-Z][A-Za-z-]{2,12}: [^\n\\]{1,100}(?=[\n\\])`,
].join('|');
const keyLine = new RegExp(String.raw`(?:${betweenLines}){0,64}([A-Za-z\d+/=]{2,8192})`, 'dy');
/** The closing line, perhaps after PGP's checksum. */
const keyFooter = /^(?:[\s"',+]|\\+[nr]|\d+(?:\t|\\t|→)|=\S{4}){0,64}-{4,6}END /;
const mostKeyLines = 400;

/** A key's value is its lines of base64, whatever stood between them. `parts` says where each one is. */
export function privateKey(text: string, index: number): Located | undefined {
  if (!fitsAt(keyHeader, text, index)) return undefined;
  const parts: Written[] = [];
  let line = matchAt(keyLine, text, keyHeader.lastIndex);
  while (line && parts.length < mostKeyLines) {
    const part = lastGroup(line);
    const end = keyLine.lastIndex;
    // Only the last line may be short.
    const isLast = parts.length > 0 && !/^\d+$/.test(part.value) && keyFooter.test(text.slice(end, end + 100));
    if (part.value.length < 16 && !isLast) break;
    parts.push(part);
    line = matchAt(keyLine, text, end);
  }

  return parts[0] && {kind: 'private key', ...parts[0], value: parts.map(({value}) => value).join('\n'), parts};
}
