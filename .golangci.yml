version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      # A doc comment is required where other programs can import the name.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported: exported .* should have comment"
      # The JSON library has this option, which encoding/json lacks.
      - linters: [staticcheck]
        text: "SA5008: invalid appearance of unknown `embed` tag option"
  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: var-declaration
    # Imports point one way:
    #   cli → server → api, web → registry → store, schema
    #   cli → client, serde → schema
    # Each rule denies the whole module, then allows what lies below. Tests are
    # free to import the server and the test cases.
    depguard:
      rules:
        main:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/internal/cli
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: main only hands over to the command line
        cli:
          list-mode: lax
          files: ["${base-path}/internal/cli/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/client
            # For the shape of a verdict, which `check --format json` shares.
            - github.com/stempel-registry/stempel/internal/api/confluent$
            # For the shape of a plan, which is also made locally.
            - github.com/stempel-registry/stempel/internal/api/native$
            - github.com/stempel-registry/stempel/internal/backup
            - github.com/stempel-registry/stempel/internal/cli
            - github.com/stempel-registry/stempel/internal/linediff
            - github.com/stempel-registry/stempel/internal/pemfile
            - github.com/stempel-registry/stempel/internal/registry
            - github.com/stempel-registry/stempel/internal/server
            - github.com/stempel-registry/stempel/internal/textfile
            - github.com/stempel-registry/stempel/internal/ticking
            - github.com/stempel-registry/stempel/schema
            - github.com/stempel-registry/stempel/serde
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: the command line reaches the APIs and the store through the server or the client
        server:
          list-mode: lax
          files: ["${base-path}/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/stempel-registry/stempel/internal/cli
              desc: the command line imports the server
        api-and-web:
          list-mode: lax
          files: ["${base-path}/internal/api/**", "${base-path}/internal/web/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/client
            - github.com/stempel-registry/stempel/internal/api
            - github.com/stempel-registry/stempel/internal/auth
            - github.com/stempel-registry/stempel/internal/cache
            - github.com/stempel-registry/stempel/internal/linediff
            - github.com/stempel-registry/stempel/internal/registry
            - github.com/stempel-registry/stempel/internal/web
            - github.com/stempel-registry/stempel/schema
            - github.com/stempel-registry/stempel/serde
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: an API reaches the data through the registry
            - pkg: database/sql
              desc: only a store knows SQL
        auth:
          list-mode: lax
          files: ["${base-path}/internal/auth/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/internal/auth
            - github.com/stempel-registry/stempel/internal/cache
            - github.com/stempel-registry/stempel/internal/registry
            - github.com/stempel-registry/stempel/schema
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: authentication lies below the APIs and the server
        registry:
          list-mode: lax
          files: ["${base-path}/internal/registry/**", "!$test"]
          allow:
            # For the plain data of an export and the audit log.
            - github.com/stempel-registry/stempel/client
            - github.com/stempel-registry/stempel/internal/backup
            - github.com/stempel-registry/stempel/internal/cache
            - github.com/stempel-registry/stempel/internal/registry
            - github.com/stempel-registry/stempel/internal/store$
            - github.com/stempel-registry/stempel/internal/ticking
            - github.com/stempel-registry/stempel/schema
            - github.com/stempel-registry/stempel/serde
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: the registry knows only schemas and the store's interface
            - pkg: net/http
              desc: the registry knows no HTTP
            - pkg: database/sql
              desc: the registry knows no SQL
            - pkg: modernc.org/sqlite
              desc: the registry knows no SQL
            - pkg: github.com/jackc/pgx
              desc: the registry knows no SQL
        store:
          list-mode: lax
          files: ["${base-path}/internal/store/**", "${base-path}/internal/backup/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/internal/store
            - github.com/stempel-registry/stempel/internal/ticking
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: the store knows nothing of schemas
        client-and-serde:
          list-mode: lax
          files: ["${base-path}/client/**", "${base-path}/serde/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/client
            - github.com/stempel-registry/stempel/schema
            - github.com/stempel-registry/stempel/serde
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: public packages import nothing from the server side
        client:
          list-mode: lax
          files: ["${base-path}/client/**", "!$test"]
          deny:
            - pkg: github.com/stempel-registry/stempel/serde
              desc: the serializers import the client
        schema:
          list-mode: lax
          files: ["${base-path}/schema/**", "!$test"]
          allow:
            - github.com/stempel-registry/stempel/schema
          deny:
            - pkg: github.com/stempel-registry/stempel
              desc: schema lies below all other packages
        no-protobuf-or-cel:
          list-mode: lax
          files:
            - "${base-path}/client/**"
            - "${base-path}/schema/**"
            - "${base-path}/serde/**"
            - "!${base-path}/schema/celrule/**"
            - "!${base-path}/schema/formats/**"
            - "!${base-path}/schema/protobuf/**"
            - "!${base-path}/serde/protoserde/**"
            - "!${base-path}/serde/rules/**"
            - "!$test"
          deny:
            - pkg: github.com/stempel-registry/stempel/schema/celrule
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/stempel-registry/stempel/schema/formats
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/stempel-registry/stempel/schema/protobuf
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/stempel-registry/stempel/serde/protoserde
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/stempel-registry/stempel/serde/rules
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: cel.dev
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/bufbuild
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/google/cel-go
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: github.com/jhump
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: buf.build
              desc: an Avro user links neither Protobuf nor CEL
            - pkg: google.golang.org/protobuf
              desc: an Avro user links neither Protobuf nor CEL
        one-cache:
          list-mode: lax
          files: ["$all", "!${base-path}/internal/cache/**"]
          deny:
            - pkg: github.com/maypok86/otter
              desc: internal/cache keeps builds quick
        test-support:
          list-mode: lax
          files: ["$all", "!${base-path}/internal/testcases/**", "!${base-path}/internal/fuzztest/**", "!${base-path}/internal/cli/folder/foldertest/**", "!${base-path}/internal/server/servertest/**", "!${base-path}/internal/store/storetest/**", "!${base-path}/internal/store/postgrestest/**", "!${base-path}/bench/**", "!${base-path}/interop/**", "!$test"]
          deny:
            - pkg: github.com/stempel-registry/stempel/internal/cli/folder/foldertest
              desc: only tests import this
            - pkg: github.com/stempel-registry/stempel/internal/fuzztest
              desc: only tests import this
            - pkg: github.com/stempel-registry/stempel/internal/testcases
              desc: only tests import this
            - pkg: github.com/stempel-registry/stempel/internal/server/servertest
              desc: only tests import this
            - pkg: github.com/stempel-registry/stempel/internal/store/storetest
              desc: only tests import this
            - pkg: github.com/stempel-registry/stempel/internal/store/postgrestest
              desc: only tests import this
