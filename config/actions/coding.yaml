# Rules for a coding agent's own tools: `sayso hook claude-code --source coding`.
action_name: coding
kind: host
approval: default # For every tool that is not named below.
tools:
  Bash: &shell
    title: Run this command?
    approval:
      # Free: one whole command from this list, with only these flags and plain paths.
      # It lists what may appear, never what may not, so it has no ; | & $ ` < > * quotes or newlines.
      # Check what a flag can do before you add it: `git diff --output=FILE` writes.
      - policy: none
        when:
          or:
            - matches: ["@input.command", '\Apwd\Z']
            - matches: ["@input.command", '\Als( -[1AFRSahlrt][1AFRSahlrt]*| [A-Za-z0-9_./][A-Za-z0-9_./-]*)*\Z']
            - matches: ["@input.command", '\Agit branch( -a| -r| -v| -vv| --show-current)*\Z']
            - matches:
                - "@input.command"
                - '\Agit (status|diff|log|show)( -[bps]| -n| -[0-9][0-9]*| --(all|cached|graph|name-only|name-status|oneline|porcelain|short|staged|stat)?| [A-Za-z0-9_][A-Za-z0-9_~-]*([./][A-Za-z0-9_][A-Za-z0-9_~-]*|\.\.\.?[A-Za-z0-9_][A-Za-z0-9_~-]*)*/?| \.)*\Z'
      - policy: default
  Shell: *shell # Cursor
  run_shell_command: *shell # Gemini CLI

  Edit: &edit {title: "Change {{file_path}}?"}
  MultiEdit: *edit
  replace: *edit
  Write: &write {title: "Write {{file_path}}?"}
  write_file: *write
  apply_patch: {title: Apply this patch?}

  # These only read. The agent's own permissions still decide where.
  Read: &free {approval: none}
  Glob: *free
  Grep: *free
  TodoWrite: *free
  read_file: *free
  list_directory: *free
  glob: *free
  grep_search: *free
