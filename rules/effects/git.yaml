- when: [clean]
  patterns:
    - says: gone
      kind: folder
      line: '^Removing (?<name>.+/"?)$'
      example: Removing data/
    - says: gone
      kind: file
      line: '^Removing (?<name>.*[^/"]|".*[^/]")$'
      example: Removing "caf\303\251.txt"

- when: [git]
  patterns:
    - says: gone
      kind: branch
      line: '^Deleted (?:branch |tag '')(?<name>\S+?)''? \(was (?<id>[\da-f]{4,64})\)'
      example: Deleted branch feature/x (was 3f2a9c1).
    - says: gone
      kind: stash
      line: '^Dropped (?:refs/)?(?<name>\S+) \((?<id>[\da-f]{40,64})\)'
      example: Dropped refs/stash@{0} (3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d3f2a9c1d)
    - says: gone
      kind: commit
      line: '^\s*\+ (?<name>(?<id>[\da-f]{4,64}))\.\.\.[\da-f]+ +\S+ +-> (?!origin/|upstream/)\S+ +\(forced update\)'
      example: ' + 3f2a9c1...81b687f main -> main (forced update)'
    - says: gone
      kind: branch
      line: '^\s*- \[deleted\] +(?<name>[^\s(]\S*)$'
      example: ' - [deleted]         release'
    - says: spared
      line: '^error: (?:branch|pathspec) ''(?<name>.+)'' (?:not found|did not match)'
      example: "error: branch 'old' not found."
