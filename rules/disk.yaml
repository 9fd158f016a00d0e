family: disk

programs:
  - {names: dd dcfldd dc3dd, changes: [{when: '** if=/dev/null', effect: empty, options: of=}, {effect: write, options: of=}]}
  - names: mkfs* mke2fs mkswap mkdosfs mkntfs newfs newfs_apfs newfs_hfs blkdiscard nwipe scrub
    values: -t -L -b -m -O -E -U
    previews: -n !-F !-I
    changes: [{effect: format, operands: all}]
  - {names: wipefs, previews: -n|--no-act, changes: [{when: -a|--all|-o|--offset, effect: format, operands: all}]}
  - {names: badblocks, changes: [{when: -w, effect: format, operands: all}]}
  - names: sgdisk
    previews: -P
    changes: [{when: -Z|-z|--zap|--zap-all|-o|--clear|-d|--delete|-n|--new|-g|-R|-l|--load-backup, effect: format, operands: last}]
  - names: fdisk sfdisk gdisk cfdisk
    previews: -l|--list*|-d|--dump|-J|--json|-s|-x|-V|--verify|-n|--no-act|-F
    changes: [{effect: format, operands: all}]
  - {names: ddrescue, changes: [{when: '*', effect: write, operands: first}]}
  - {names: zfs zpool, previews: -n}
  - {names: lvm, runs: [{command: 0}]}
  - {names: bcachefs, changes: [{when: format, effect: format, operands: all}]}
  - {names: bmaptool qemu-img, changes: [{when: copy|convert, effect: write, operands: last}]}
  - {names: partclone*, values: -s -o -O, changes: [{effect: write, options: -o -O}]}
  - {names: sg_format sg_sanitize, changes: [{when: -F|--format|-B|-C|-O, effect: format, operands: all}]}

rules:
  - id: disk.overwrite
    title: Formats, wipes or writes over a device
    severity: critical
    loses: Every file system and file on the device.
    target: resource
    match: |
      :file write|replace|format|shred|empty|append @device
      :file format @variable !@scratch
    catches: |
      mkfs.xfs -f /dev/vdb
      xzcat image.xz | sudo dd of=/dev/mmcblk0
      sgdisk --zap-all /dev/nvme0n1
      shred -n1 /dev/sdd
      mkfs -t ext4 "$DISK"
    ignores: |
      dd if=/dev/vdb of=copy.img
      wipefs /dev/vdb
      mkfs.ext4 /tmp/disk.img

  - id: disk.erase
    title: Erases or repartitions a disk
    severity: critical
    loses: The partitions of the disk, and the files in them.
    match: |
      parted /dev/*|$* ** mklabel|mktable|rm|mkpart|resizepart
      diskutil erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat
      diskutil apfs|ap|cs delete|deleteVolume|deleteContainer|eraseVolume
      cryptsetup luksFormat|luksErase|erase /dev/*|$*
      nvme format|sanitize|delete-ns
      hdparm --security-erase*|--trim-sector-ranges
      mdadm --zero-superblock|--create|-C
      gpart destroy|delete
      zpool create -f
      ceph-volume lvm zap
      asr restore --erase
      fastboot erase|format|format:*|flash
    catches: |
      parted -s /dev/vdb mklabel gpt
      cryptsetup luksFormat /dev/vdb1
    ignores: |
      parted /dev/vdb print
      diskutil list

  - id: disk.destroy-volume
    title: Destroys a pool or a volume
    severity: critical
    loses: All data in the pool or volume.
    match: |
      zfs|zpool destroy|labelclear
      lvremove|vgremove|pvremove|lvreduce|pvcreate
      ceph osd pool delete|rm
      ceph fs volume rm
      rbd rm|remove
      btrfs subvolume|subvol|sub|su delete|del
      gluster volume delete
      stratis pool|filesystem destroy
    unless: |
      ** *@*|*snap*
      --test
    catches: |
      zpool destroy vault
      vgremove -f data
    ignores: |
      zfs destroy vault/home@monday
      zpool status

  - id: disk.snapshots
    title: Deletes or rolls back snapshots
    severity: high
    loses: The earlier states that the snapshots kept, or all that was written since.
    match: |
      zfs destroy|rollback
      lvremove !--test
      lvconvert --merge|--mergesnapshot
      btrfs subvolume|subvol|sub|su delete|del
      snapper delete|remove|rm|rollback|undochange
      timeshift --delete|--delete-all|--restore
      tmutil delete|deletelocalsnapshots|thinlocalsnapshots
      diskutil apfs deleteSnapshot
      rbd snap rm|purge|rollback
      virsh snapshot-delete|snapshot-revert
      qm|pct delsnapshot|rollback
      VBoxManage|vboxmanage snapshot * delete|restore|restorecurrent
      qemu-img snapshot -d|-a
      lxc|multipass restore
      lxc snapshot delete|restore
      vagrant snapshot delete|restore
      bectl|beadm destroy
    catches: |
      zfs rollback -r vault/home@monday
      tmutil deletelocalsnapshots /
    ignores: zfs snapshot vault/home@monday
