// The shell text that capture installs.
import {join} from 'node:path';
import {failuresName, hookVersion, shimSuffix, shimVersion, storeName} from '../evidence/capture-store.ts';
import {shellWord} from '../evidence/text.ts';
import {shimFolderMark, utility} from './programs.ts';

export const hookMark = '# depose-tui capture';
export const shimOpening = '#!/bin/sh\n# A depose-tui capture shim.';

const call = (name: string) => shellWord(utility(name));

function noteFailure(home: string, by: string, cause: string) {
  const record = `{"v":"${hookVersion}","time":"%s","phase":"failed","by":"${by}","cause":"${cause}"}\\n`;
  const failures = shellWord(join(home, failuresName));
  return `${call('mkdir')} -p ${shellWord(home)}; printf '${record}' "$(${call('date')} -u +%FT%TZ)" >>${failures}`;
}

/**
 * The whole guard stands in the settings, since any file that it relied on could go missing too.
 * The two variables are for the user's own programs: one can break Node, and the other doubles its start.
 */
export function hookCommand(program: string[], home: string) {
  const run = `unset NODE_OPTIONS NODE_EXTRA_CA_CERTS; ${[...program, home].map(word => shellWord(word)).join(' ')}`;
  const onFailure = `umask 077; ${noteFailure(home, 'hook', 'its program was missing or did not finish')}; ${call('cat')}`;
  return `{ ${run} || { ${onFailure}; }; } >/dev/null 2>&1; exit 0 ${hookMark}`;
}

/** Its variables have a prefix, since setting one that the caller exports would change it for the program. It forks once, for the time. */
export const shimScript = (name: string, home: string) => `${shimOpening} It records the call, then becomes the real program.
depose_real= depose_rest=$PATH:
while [ -n "$depose_rest" ]; do
  depose_folder=\${depose_rest%%:*} depose_rest=\${depose_rest#*:}
  depose_file=\${depose_folder:-.}/${name}
  if [ -f "$depose_file" ] && [ -x "$depose_file" ] && [ ! -e "$depose_folder/${shimFolderMark}" ] && [ ! "$depose_file" -ef "$0" ]; then
    depose_real=$depose_file
    break
  fi
done
if [ -z "$depose_real" ]; then
  echo '${name}: command not found' >&2
  exit 127
fi

depose_record() {
  depose_store=${shellWord(join(home, storeName))} depose_parent= depose_origin= depose_newline='
'
  depose_now=$(LC_ALL=C exec ${call('date')} -u +%F.%s.%N) || depose_now=undated
  read -r depose_parent <"/proc/$PPID/comm"
  [ -t 0 ] && depose_origin=terminal
  [ -n "\${CLAUDECODE-}\${CODEX_THREAD_ID-}\${CODEX_SANDBOX-}" ] && depose_origin=agent
  set -- ${shimVersion} "\${depose_now#*.}" "$$" "$PPID" "$depose_parent" "$depose_origin" "$PWD" "$depose_real" "$(($# + 1))" ${name} "$@"

  # Every shell writes a short line in one piece, so those can share a file. Any other record gets its own.
  # Bash counts characters, not bytes, hence the test for ASCII. Dash counts bytes, and may ignore that test.
  depose_all="$*" depose_file=$depose_store/$depose_now.$$${shimSuffix}
  if [ "\${#depose_all}" -lt 900 ]; then
    case $depose_all in *"$depose_newline"* | *[![:ascii:]]*) ;; *) depose_file=$depose_store/\${depose_now%%.*}${shimSuffix} ;; esac
  fi
  [ -f "$depose_file" ] || (umask 077; [ -d "$depose_store" ] || ${call('mkdir')} -p "$depose_store"; : >>"$depose_file")
  printf '\\000%s' "$@" "$depose_newline" >>"$depose_file"
}

# A limit on file size would otherwise kill the shim.
trap '' XFSZ
{ depose_record "$@" || (umask 077; ${noteFailure(home, `${name} shim`, 'the store could not be written')}) || :; } >/dev/null 2>&1
trap - XFSZ
exec "$depose_real" "$@"
`;
