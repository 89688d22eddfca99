version: "2"

linters:
  default: standard
  enable:
    - depguard
  exclusions:
    presets:
      - std-error-handling # closing what was only read, and printing to a terminal
  settings:
    depguard:
      # Imports point one way: cmd, then extractors and outputters, then runtime, then lang.
      rules:
        lang:
          list-mode: lax
          files: ["${base-path}/lang/**", "!$test"]
          deny:
            - { pkg: github.com/usql/usql/runtime, desc: lang comes below runtime }
            - { pkg: github.com/usql/usql/extractors, desc: lang names no format }
            - { pkg: github.com/usql/usql/outputters, desc: lang names no format }
            - { pkg: github.com/usql/usql/cmd, desc: nothing imports cmd }
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "!$test"]
          deny:
            - { pkg: github.com/usql/usql/extractors, desc: cmd hands the formats to the engine }
            - { pkg: github.com/usql/usql/outputters, desc: cmd hands the formats to the engine }
            - { pkg: github.com/usql/usql/cmd, desc: nothing imports cmd }
        formats:
          list-mode: lax
          files: ["${base-path}/extractors/**", "${base-path}/outputters/**", "!$test"]
          deny:
            - { pkg: github.com/usql/usql/runtime/engine, desc: a format needs only runtime/format }
            - { pkg: github.com/usql/usql/cmd, desc: nothing imports cmd }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
