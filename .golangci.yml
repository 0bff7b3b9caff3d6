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
      # These hold the direction of imports that docs/design.md draws. Each says who may import a layer.
      rules:
        interfaces:
          files: ["!$test", "!**/cmd/indexd/*", "!**/webui/**", "!**/internal/{daemon,bench}/*"]
          deny:
            - { pkg: indexd/webui, desc: only the commands and the daemon serve HTTP }
            - { pkg: indexd/internal/daemon, desc: only the commands start a daemon }
            - { pkg: indexd/internal/archive, desc: a use case is given what it needs and never the whole archive }
        use-cases:
          files: ["!$test", "!**/cmd/indexd/*", "!**/internal/{archive,bench}/*"]
          deny:
            - { pkg: indexd/internal/ingest, desc: only the archive connects the use cases }
            - { pkg: indexd/internal/library, desc: only the archive connects the use cases }
            - { pkg: indexd/internal/review, desc: only the archive connects the use cases }
            - { pkg: indexd/internal/search, desc: only the archive connects the use cases }
            - { pkg: indexd/internal/reindex, desc: only the archive connects the use cases }
            - { pkg: indexd/internal/words, desc: only the archive connects the use cases }
        recordings:
          files: ["!$test", "!**/internal/{archive,ingest,words}/*"]
          deny:
            - { pkg: indexd/internal/recordings, desc: only ingest and words build on it }
        labels:
          files: ["!$test", "!**/internal/{archive,ingest,library,review,recordings,eval}/*"]
          deny:
            - { pkg: indexd/internal/label, desc: only the use cases above it label }
        storage:
          files:
            - "!$test"
            - "!**/internal/{archive,ingest,library,review,search,reindex,words,recordings,label,roster,models,folders,bench}/*"
            - "!**/internal/catalog/**"
          deny:
            - { pkg: indexd/internal/catalog, desc: only the use cases and the layer under them use the catalog }
            - { pkg: database/sql, desc: only the catalog speaks SQL }
            - { pkg: modernc.org/sqlite, desc: only the catalog speaks SQL }
        index:
          files: ["!$test", "!**/index/*", "!**/internal/search/*"]
          deny:
            - { pkg: indexd/index, desc: only search uses the index }
            - { pkg: github.com/blevesearch/bleve/v2$, desc: only the index uses Bleve }
        signal:
          files: ["**/pipeline/**", "**/speakers/**", "**/internal/{mfcc,gmm,tdnn,vec,train,whisper,recognition}/**"]
          deny:
            - { pkg: net/http, desc: signal code knows no HTTP }
            - { pkg: indexd/internal/contract, desc: signal code knows no API }
            - { pkg: indexd/internal/job, desc: a job calls the pipeline and not the reverse }
            - { pkg: indexd/internal/models, desc: signal code is given its model }
        speakers:
          files: ["**/speakers/**", "!$test"]
          deny:
            - { pkg: indexd/pipeline, desc: the pipeline uses the model and not the reverse }
        watcher:
          files: ["**/watcher/**", "!$test"]
          list-mode: lax
          allow: [indexd/internal/wait, indexd/internal/lists]
          deny:
            - { pkg: indexd/, desc: the watcher reads no audio and knows no database }
        product:
          files: ["!$test", "!**/internal/testkit/**", "!**/*test/*"]
          deny:
            - { pkg: indexd/internal/testkit, desc: it is for tests }
            - { pkg: indexd/internal/catalog/catalogtest, desc: it is for tests }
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
