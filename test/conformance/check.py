"""A second verifier, which follows docs/bundle-format.md and shares no code with the product. Comments name its sections.

    check.py vectors FILE
    check.py bundle FOLDER [ROOT.pem]

It needs `openssl`, and `zstd` for a compressed source. It holds everything in memory and tolerates nothing, so it is a test
of the page and of our bundles, and no tool for recipients. It does not check a disclosure's consistency proof.
"""
import base64, hashlib, json, os, re, stat, subprocess, sys, tempfile
from datetime import datetime, timezone

TOKENS = 'attestations/rfc3161-timestamps/'
META = ['agentId', 'id', 'monoNs', 'parentEventId', 'payloadHash', 'sessionId', 'type', 'wallTs']
EVENT = META + ['payload', 'chainHash']
HOST = {'os': str, 'arch': str, 'nodeVersion': str, 'kernel': str}
COUNTS = ['events', 'gaps', 'artifactsPre', 'artifactsPost', 'destructiveOperations', 'capturesAttributed', 'capturesExcluded']
scratch = tempfile.TemporaryDirectory()


def need(condition, what):
    if not condition:
        sys.exit(f'FAIL {what}')


def H(data):
    return hashlib.sha256(data).hexdigest()


class Number(str):
    """A number, as the text that the file has (2)."""


MANIFEST = {
    **dict.fromkeys(['bundleId', 'producedAt', 'rootHash', 'merkleRoot', 'eventsJsonlSha256', 'rulesetHash', 'anchorStatus'], str),
    'schemaVersion': Number, 'files': dict, 'signatures': list, 'timestamps': list, 'counts': dict.fromkeys(COUNTS, Number),
    'producer': {**dict.fromkeys(['tool', 'version', 'mode', 'keyFingerprint'], str), 'host': HOST},
    'session': {**dict.fromkeys(['agentId', 'sessionId', 'startedAt', 'endedAt'], str), 'host': HOST},
}


def parse(data):  # 2
    def members(pairs):
        need(len(dict(pairs)) == len(pairs), 'duplicate key')
        return dict(pairs)
    return json.loads(data.decode(), object_pairs_hook=members, parse_int=Number, parse_float=Number, parse_constant=lambda word: need(False, word))


def text(value):  # 2
    if isinstance(value, Number):
        return '0' if value == '-0' else str(value)
    if isinstance(value, list):
        return '[' + ','.join(map(text, value)) + ']'
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: re.sub('[\ud800-\udfff]', '\ufffd', key).encode('utf-16-be'))
        for pair in zip(keys, keys[1:]):
            shared = os.path.commonprefix([list(key.encode('utf-16-be', 'replace')) for key in pair])
            need(len(shared) < 2 or not 0xD8 <= shared[len(shared) // 2 * 2 - 2] <= 0xDB, 'keys that not every verifier can order')
        return '{' + ','.join(f'{text(key)}:{text(value[key])}' for key in keys) + '}'
    return re.sub('[\ud800-\udfff]', '\ufffd', json.dumps(value, ensure_ascii=False))


def C(value):
    return text(value).encode()


def typed(value, shape):  # 2, 3
    if not isinstance(shape, dict):
        return shape is object or (type(value) is shape and (shape is not Number or re.fullmatch(r'-?\d+', value)))
    return (type(value) is dict and len({key.casefold() for key in {*value, *shape}}) == len({*value, *shape})
            and all(value.get(key) is None or typed(value[key], kind) for key, kind in shape.items()))


def signing_bytes(manifest):  # 4
    return C({**{key: value for key, value in manifest.items() if key != 'anchorStatus'}, 'signatures': [], 'timestamps': []})


def fingerprint(pem):  # 4
    return H(base64.b64decode(''.join(pem.splitlines()[1:-1])))


def openssl(*words):
    """Bytes are handed over as files."""
    def argument(index, word):
        if not isinstance(word, bytes):
            return word
        with open(os.path.join(scratch.name, str(index)), 'wb') as file:
            file.write(word)
        return file.name
    done = subprocess.run(['openssl', *(argument(*pair) for pair in enumerate(words))], capture_output=True)
    need(done.returncode == 0, f'openssl {words[0]}: {done.stderr.decode()}')
    return done.stdout


def check_signature(block, message, file):  # 4
    need(set(block) == {'scheme', 'signature', 'publicKey', 'signedFields'} and (block['scheme'], block['signedFields']) == ('ed25519', file), 'block')
    signature = base64.b64decode(block['signature'], validate=True)
    openssl('pkeyutl', '-verify', '-pubin', '-inkey', block['publicKey'].encode(), '-rawin', '-in', message, '-sigfile', signature)


def link(previous, event):  # 6
    return H(bytes.fromhex(previous) + event['payloadHash'].encode() + C({key: event.get(key) for key in META}))


def split(hashes):
    return 1 << (len(hashes) - 1).bit_length() - 1


def root(hashes, known={}):  # 6
    if hashes not in known:
        parts = '00' + hashes[0] if len(hashes) == 1 else '01' + root(hashes[:split(hashes)]) + root(hashes[split(hashes):])
        known[hashes] = H(bytes.fromhex(parts))
    return known[hashes]


def audit_path(index, hashes):  # 6
    if len(hashes) == 1:
        return []
    left, right = hashes[:split(hashes)], hashes[split(hashes):]
    return audit_path(index, left) + [root(right)] if index < len(left) else audit_path(index - len(left), right) + [root(left)]


def commitment(opening):  # 7
    return H(C([opening['salt'], opening['path'], opening['value']]))


def seconds(time):
    return datetime.fromisoformat(time.replace('Z', '+00:00')).timestamp()


def read_events(data, ours):  # 5
    lines = [line for line in data.split(b'\n') if line]
    need(all(len(line) <= 10_485_759 for line in lines), 'line length')
    events = list(map(parse, lines))
    for event in events:
        need(typed(event, {**dict.fromkeys(EVENT, str), 'payload': object, 'correlation': dict}) and not (ours and set(event) - set(EVENT)), 'event fields')
        need(re.fullmatch('0|[1-9][0-9]*', event['monoNs']) and int(event['monoNs']) < 2 ** 63, 'monoNs')
        need((ours and event['wallTs'] == '') or seconds(event['wallTs']) is not None, 'wallTs')
        need(H(C(event.get('payload'))) == event['payloadHash'], 'payloadHash')
    need(all(a['id'].encode() < b['id'].encode() for a, b in zip(events, events[1:])), 'order of ids')
    return events


def check_openings(files, events, whole):  # 7
    placeholders = {(event['id'], '/' + name): value['$commitment'] for event in events if isinstance(event.get('payload'), dict)
                    for name, value in event['payload'].items() if isinstance(value, dict) and list(value) == ['$commitment']}
    opened = {}
    if 'commitments.json' in files:
        document = parse(files['commitments.json'])
        need((document['schemaVersion'], document['algorithm']) == ('1', 'sha256(jcs([salt, path, value]))'), 'commitments.json')
        for opening in document['openings']:
            need(placeholders.pop((opening['eventId'], opening['path']), None) == commitment(opening), 'opening')
            opened[opening['eventId'], opening['path']] = opening['value']
    need(not (whole and placeholders), 'missing opening')
    return opened


def check_timestamps(files, manifest, roots, ours):  # 8
    digest = H(signing_bytes(manifest))
    blocks = [{**block, 'file': f'{TOKENS}{index}.tsr'} for index, block in enumerate(manifest['timestamps'])]
    need(blocks or manifest.get('anchorStatus'), 'anchorStatus')
    if 'attestations/anchor.json' in files:
        anchor = parse(files['attestations/anchor.json'])
        block = anchor.pop('countersignature')
        check_signature(block, C(anchor), 'attestations/anchor.json')
        need(anchor['timestamps'] and (anchor['bundleId'], anchor['manifestSha256'], block['publicKey'])
             == (manifest['bundleId'], digest, manifest['signatures'][0]['publicKey']), 'anchor.json')
        blocks += anchor['timestamps']
    need({path for path in files if path.startswith(TOKENS)} == {block['file'] for block in blocks}, 'token files')
    for block in blocks:
        token = base64.b64decode(block['tokenBase64'], validate=True)
        need(token == files[block['file']], 'token copy')
        account = openssl('ts', '-reply', '-in', token, '-text').decode()
        need('Status: Granted.' in account and 'Hash Algorithm: sha256' in account, 'token status')
        time = datetime.strptime(re.search(r'Time stamp: (\w+ +\d+ [\d:]+)[.\d]*( \d+)', account).expand(r'\1\2'), '%b %d %H:%M:%S %Y')
        time = time.replace(tzinfo=timezone.utc).timestamp()
        openssl('ts', '-verify', '-in', token, '-digest', digest, '-CAfile', roots, '-attime', str(int(time)))
        need(seconds(manifest['producedAt']) <= min(time, seconds(block['timestamp'])) + 1, 'producedAt')
        if ours:
            certificates = openssl('pkcs7', '-inform', 'der', '-print_certs', '-noout', '-in', openssl('ts', '-reply', '-in', token, '-token_out'))
            need(int(seconds(block['timestamp'])) == time and re.search(f'(?m)^subject=.*CN ?= ?{re.escape(block["tsa"])}(,|$)', certificates.decode()), 'labels')


def check_pairs(events):  # 9
    of = lambda kind: [event for event in events if event['type'] == kind]
    excused = {(gap['payload'].get('reason'), id) for gap in of('gap') for id in gap['payload'].get('affectedEventIds') or []}
    intents, paired, known = {event['id']: event for event in of('shell_command_pre')}, set(), {}
    for effect in of('tool_call_effect'):
        intent = intents.get(effect['payload'].get('intentEventId'))
        need(intent or ('effect_without_intent', effect['id']) in excused, 'effect without intent')
        if intent:
            need(intent['id'] not in paired and intent.get('correlation', {}).get('linkedEffectId', effect['id']) == effect['id']
                 and effect.get('correlation', {}).get('linkedIntentId', intent['id']) == intent['id'], 'pair')
            paired.add(intent['id'])
    for event in events:
        id, payload = event['id'], event.get('payload')
        if event['type'] == 'tool_call_effect':
            known.update({file['path']: file.get('postSha256') for file in payload.get('files') or []})
        elif id in intents and of('tool_call_effect'):
            need(payload.get('source') != 'claude-pretooluse' or id in paired or ('intent_without_effect', id) in excused, 'intent without effect')
            need(all(known.get(file['path'], file.get('preSha256')) == file.get('preSha256') for file in payload.get('fileArgs') or [])
                 or ('unwitnessed_file_change', id) in excused, 'file continuity')
        elif event['type'] == 'process_spawn' and payload.get('source') == 'kernel':
            need(payload.get('matchedIntentEventId') or ('kernel_execve_without_hook', id) in excused, 'execve without hook')


def check_origins(files, events, opened):  # 11
    for event in events:
        payload = event['payload']
        need(payload.get('salt') and ('origin' in payload or event['type'] == 'gap'), 'salt or origin')
        if origin := payload.get('origin'):
            data, start = files[origin['file']], int(origin['offset'])
            if origin.get('compression') == 'zstd':
                data = subprocess.run(['zstd', '-dc'], input=data, capture_output=True).stdout
            record = data[start:start + int(origin['length'])]
            need(origin['file'].startswith('raw/') and H(record) == opened.get((event['id'], '/originHash'), payload['originHash']), 'origin')
            need(int(origin['line']) == data.count(b'\n', 0, start) + 1, 'line of origin')


def check_whole(files, manifest, events, ours):  # 3, 6
    need({'verify.txt', 'events.jsonl', 'rules/destructive.yaml'} <= set(manifest['files']) <= set(files), 'missing file')
    need((H(files['events.jsonl']), H(files['rules/destructive.yaml'])) == (manifest['eventsJsonlSha256'], manifest['rulesetHash']), 'hashes')
    hashes = tuple(event['chainHash'] for event in events)
    need(events and all(link(previous, event) == event['chainHash'] for previous, event in zip(('00' * 32, *hashes), events)), 'chain')
    need((hashes[-1], root(hashes)) == (manifest['rootHash'], manifest['merkleRoot']), 'roots')
    need({event.get('parentEventId') for event in events} <= {None, *(event['id'] for event in events)}, 'parents')
    types = [event['type'] for event in events]
    counts = [len(types), types.count('gap'), *[types.count('file_diff')] * 2, *([len(parse(files['findings.json'])['findings'])] if ours else [])]
    need(all(int(manifest['counts'][name]) == count for name, count in zip(COUNTS, counts)), 'counts')
    check_pairs(events)
    opened = check_openings(files, events, True)
    if ours:
        check_origins(files, events, opened)


def check_disclosure(files, manifest, events):  # 10
    stated = parse(files['disclosure.json'])
    need([stated[key] for key in ['schemaVersion', 'bundleId', 'merkleRoot', 'leafCount']]
         == ['1', manifest['bundleId'], manifest['merkleRoot'], manifest['counts']['events']], 'disclosure.json')
    need([entry['eventId'] for entry in stated['disclosed']] == [event['id'] for event in events], 'disclosed ids')
    shown = [{**entry, 'chainHash': event['chainHash']} for entry, event in zip(stated['disclosed'], events)]
    entries = sorted(shown + stated['withheld'], key=lambda entry: int(entry['index']))
    need([int(entry['index']) for entry in entries] == list(range(int(stated['leafCount']))), 'indexes')
    hashes = tuple(entry['chainHash'] for entry in entries)
    need((hashes[-1], root(hashes)) == (manifest['rootHash'], manifest['merkleRoot']), 'roots')
    need(all(entry['auditPath'] == audit_path(index, hashes) for index, entry in enumerate(entries)), 'audit path')
    need(all(link(('00' * 32, *hashes)[int(entry['index'])], event) == event['chainHash'] for entry, event in zip(shown, events)), 'chain')
    check_openings(files, events, False)


def check_bundle(folder, roots=os.devnull):
    files = {}
    for parent, folders, names in os.walk(folder):  # 1
        for path in (os.path.join(parent, name) for name in folders + names):
            need(stat.S_IFMT(os.lstat(path).st_mode) in (stat.S_IFREG, stat.S_IFDIR), 'file type')
            if os.path.isfile(path):
                with open(path, 'rb') as file:
                    files[os.path.relpath(path, folder)] = file.read()
    manifest, copy = parse(files['manifest.json']), parse(files['attestations/signatures.json'])
    need(typed(manifest, MANIFEST) and manifest['schemaVersion'] == '3' and manifest['producer']['mode'] == 'signed', 'manifest')
    need(manifest['signatures'] and copy == {'blocks': manifest['signatures']}, 'signatures')
    for block in manifest['signatures']:
        check_signature(block, signing_bytes(manifest), 'manifest.json')
    if ours := 'deposeTui' in manifest:  # 11
        need(manifest['deposeTui'] == {'origins': 'raw-range-sha256', 'version': '1'} and 'rekor' not in manifest, 'deposeTui')
        need([fingerprint(block['publicKey']) for block in manifest['signatures']] == [manifest['producer']['keyFingerprint']], 'fingerprint')
        need(manifest['anchorStatus'] == ('anchored' if manifest['timestamps'] else 'pending'), 'anchorStatus')
        need((files['manifest.json'], files['attestations/signatures.json']) == (C(manifest), C(copy)), 'layout')
    check_timestamps(files, manifest, roots, ours)

    excerpt = 'disclosure.json' in files
    unlistable = lambda path: path in ['manifest.json', 'attestations/signatures.json', 'attestations/anchor.json'] or path.startswith(TOKENS)
    need(not any(unlistable(path) or '\\' in path or {'', '.', '..'} & set(path.split('/')) for path in manifest['files']), 'listed path')
    for path, data in files.items():
        if not unlistable(path) and not (excerpt and path in ['disclosure.json', 'events.jsonl', 'commitments.json']):
            need(manifest['files'].get(path) == {'sha256': H(data), 'bytes': str(len(data))}, f'file {path}')
    events = read_events(files['events.jsonl'], ours)
    check_disclosure(files, manifest, events) if excerpt else check_whole(files, manifest, events, ours)


def check_vectors(path):
    with open(path, 'rb') as file:
        vectors = parse(file.read())
    for case in vectors['canonical']:
        need(text(parse(case['json'].encode())) == case['canonical'], case['name'])
    for case in vectors['refused']:
        try:
            parse(case['json'].encode())
        except (SystemExit, ValueError):
            continue
        need(False, case['name'])
    previous = '00' * 32
    for event in read_events('\n'.join(vectors['chain']).encode(), True):
        previous = link(previous, event)
        need(previous == event['chainHash'], event['id'])
    for case in vectors['trees']:
        hashes = tuple(case['chainHashes'])
        need(root(hashes) == case['root'] and [audit_path(index, hashes) for index in range(len(hashes))] == case['auditPaths'], 'tree')
    for case in vectors['commitments']:
        need(commitment(case) == case['commitment'], 'commitment')
    case = vectors['signature']
    block = case['manifest']['signatures'][0]
    need((signing_bytes(case['manifest']).decode(), fingerprint(block['publicKey'])) == (case['signingBytes'], case['fingerprint']), 'signing bytes')
    check_signature(block, signing_bytes(case['manifest']), 'manifest.json')


{'vectors': check_vectors, 'bundle': check_bundle}[sys.argv[1]](*sys.argv[2:])
print('PASS')
