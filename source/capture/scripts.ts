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
  return `${call('mkdir')} -p ${shellWord(home)}; printf '${record}' "$(${call('date')} -u +%FT%TZ)" >>${shellWord(join(home, failuresName))}`;
}

/**
 * The whole guard stands in the settings, since any file that it relied on could go missing too.
 * The two variables are for the user's own programs: one can break Node, and the other doubles its start.
 */
export const hookCommand = (program: string[], home: string) =>
  `{ unset NODE_OPTIONS NODE_EXTRA_CA_CERTS; ${[...program, home].map(word => shellWord(word)).join(' ')} `
  + `|| { umask 077; ${noteFailure(home, 'hook', 'its program was missing or did not finish')}; ${call('cat')}; }; } >/dev/null 2>&1; exit 0 ${hookMark}`;

export const shimScript = (name: string, home: string) => String.raw`${shimOpening} It records the call, then becomes the real program.
depose_real= depose_rest=$PATH:
while [ -n "$depose_rest" ]; do
  depose_folder=${'${depose_rest%%:*}'} depose_rest=${'${depose_rest#*:}'}
  depose_file=${'${depose_folder:-.}'}/${name}
  if [ -f "$depose_file" ] && [ -x "$depose_file" ] && [ ! -e "$depose_folder/${shimFolderMark}" ] && [ ! "$depose_file" -ef "$0" ]; then
    depose_real=$depose_file
    break
  fi
done
if [ -z "$depose_real" ]; then
  echo '${name}: command not found' >&2
  exit 127
fi

# In a subshell, so that neither its settings nor its failure reach the program.
{ (
  set +eu
  trap '' XFSZ
  umask 077
  export LC_ALL=C
  store=${shellWord(join(home, storeName))} parent= origin= newline='
'
  now=$(${call('date')} -u +%F.%s.%N)
  read -r parent <"/proc/$PPID/comm"
  [ -t 0 ] && origin=terminal
  [ -n "$CLAUDECODE$CODEX_THREAD_ID$CODEX_SANDBOX" ] && origin=agent
  set -- "${'${now#*.}'}" "$$" "$PPID" "$parent" "$origin" "$PWD" "$depose_real" "$(($# + 1))" ${name} "$@"

  # Every shell writes a short line in one piece, so those can share a file. Any other record gets its own.
  all="$*" file=$now.$$
  if [ "${'${#all}'}" -lt 900 ]; then
    case $all in *"$newline"*) ;; *) file=${'${now%%.*}'} ;; esac
  fi
  [ -d "$store" ] || ${call('mkdir')} -p "$store"
  printf '\000%s' ${shimVersion} "$@" "$newline" >>"$store/${'${file:-undated}'}${shimSuffix}" || {
    ${noteFailure(home, `${name} shim`, 'the store could not be written')}
  }
) || :; } >/dev/null 2>&1
exec "$depose_real" "$@"
`;
