version: "2"

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        signal:
          files:
            - "**/pipeline/**"
            - "**/speakers/**"
            - "**/internal/gmm/**"
            - "**/internal/vec/**"
            - "**/internal/train/**"
          deny:
            - { pkg: net/http, desc: signal code knows no HTTP }
            - { pkg: indexd/webui, desc: signal code knows no HTTP }
            - { pkg: database/sql, desc: signal code stores nothing }
            - { pkg: modernc.org/sqlite, desc: signal code stores nothing }
            - { pkg: github.com/blevesearch, desc: signal code stores nothing }
            - { pkg: indexd/index, desc: signal code stores nothing }
            - { pkg: indexd/internal/catalog, desc: signal code stores nothing }
            - { pkg: indexd/internal/archive, desc: signal code stores nothing }
        watcher:
          files: ["**/watcher/**", "!$test"]
          deny:
            - { pkg: indexd/, desc: the watcher reads no audio and knows no database }
          allow: [$gostd, indexd/internal/wait, github.com, golang.org]
        pages:
          files: ["**/webui/**", "!$test"]
          deny:
            - { pkg: indexd/internal/catalog, desc: only internal/archive uses the catalog }
            - { pkg: database/sql, desc: only internal/archive uses the catalog }
        product:
          files: ["!$test", "!**/internal/testkit/**"]
          deny:
            - { pkg: indexd/internal/testkit, desc: it is for tests }
    nolintlint:
      require-explanation: true
      require-specific: true
      # Some apply on one system only.
      allow-unused: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
