family: sync

programs:
  - names: rsync
    values: >-
      -e --rsh --exclude --include --exclude-from --include-from --files-from --filter -f --port --bwlimit --chmod --chown --rsync-path
      --link-dest --log-file --backup-dir
    switches: -h
    previews: -n|--list-only
    sends: operands
    changes:
      - {when: --delete*|--del, effect: mirror, operands: last}
      - {effect: touch, operands: last}
  - names: rclone
    values: --config --exclude --include --filter --transfers --checkers --min-age --max-age --bwlimit --log-file --log-level --backup-dir
    previews: -n
    changes: [{when: sync|bisync, effect: mirror, operands: last}]
  - {names: lftp, values: -e -c -u, runs: [{options: -e -c, input: true, remote: true}]}
  - {names: scp, values: -i -P -o -F -J, sends: operands, changes: [{effect: touch, operands: last}]}
  - {names: azcopy, changes: [{when: sync --delete-destination, effect: mirror, operands: last}]}
  - {names: restic rustic autorestic resticprofile, values: -r --repo -p --password-file --tag --host --path, previews: -n}
  - {names: borg borgmatic, values: -r --repo, previews: -n}
  # These only list what they would delete, until they are told again.
  - {names: wal-g, previews: delete !--confirm}
  - {names: duplicity, previews: remove-* !--force}
  - {names: kopia, previews: snapshot delete|expire !--delete !--unsafe-ignore-source}

rules:
  - id: sync.delete-repository
    title: Deletes a backup repository
    severity: critical
    loses: Every backup in it.
    match: |
      borg delete|rdelete|repo-delete
      pgbackrest ** stanza-delete
      wal-g delete everything
      tarsnap --nuke
      restic forget --unsafe-allow-remove-all
    unless: |
      delete *::*
      delete * *
      delete -a|--glob-archives|--match-archives|--first|--last|--cache-only
    catches: borg delete ssh://vault.example.org/./laptop
    ignores: borg delete /srv/borg::monday

  - id: sync.forget
    title: Forgets or prunes backups
    severity: high
    loses: The earlier states that those backups held.
    match: |
      restic forget|prune
      restic rewrite --forget
      borg prune|delete !--cache-only
      kopia snapshot delete|expire
      duplicity remove-older-than|remove-all-*
      duplicacy prune
      rdiff-backup --remove-older-than
      pgbackrest ** expire
      wal-g|barman delete
      velero backup|schedule delete
      velero delete
      tarsnap -d
      rdiff-backup remove increments
      bupstash rm
      pbm delete-backup|delete-pitr|cleanup
      clickhouse-backup|pg_probackup|wal-e delete
      proxmox-backup-client prune|forget
      proxmox-backup-client snapshot forget
      barman-cloud-backup-delete
      dvc gc
    catches: borg prune --keep-daily 1 /srv/borg
    ignores: restic snapshots

  - id: sync.mirror
    title: Mirrors a folder, deleting what the source lacks
    severity: high
    loses: Every file at the destination that is not in the source.
    target: folder
    match: :file mirror !@scratch !@rebuilt
    catches: |
      rsync -a --delete-before new/ host:/srv/files/
      gsutil rsync -d -r site gs://site
    ignores: |
      rsync -a --delete site/ /tmp/site/
      rsync -a site/ host:/srv/files/

  - id: sync.delete-remote
    title: Deletes files in remote storage
    severity: high
    loses: The files at that path.
    match: |
      rclone purge|delete|deletefile|cleanup
      mirror --delete|--delete-first|-e
      az storage blob sync !--delete-destination=false
    unless: '* /tmp/* $'
    catches: rclone delete drive:scans
    ignores: rclone config delete drive

  - id: sync.remove-source
    title: Removes the source files after copying them
    severity: medium
    loses: The originals, so that the copy is the only one.
    target: none
    match: |
      rsync --remove-source-files|--remove-sent-files
      rclone move|moveto
      aws s3 mv --recursive
      tar --remove-files
      zip -m|--move
      7z a --sdel
      gsutil mv -r|-R
    catches: rsync -a --remove-source-files inbox/ host:archive/
    ignores: rclone copy inbox drive:archive
