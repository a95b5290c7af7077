version: 2
project_name: mcdump
before:
  hooks: [sh .ci/release-files]
builds:
  - main: ./cmd/mcdump
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{.Version}}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
snapshot:
  version_template: "{{.Version}}-snapshot.{{.ShortCommit}}{{if .IsGitDirty}}.dirty{{end}}"
archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - NOTICE.md
      - docs/*
      - {src: build/THIRD-PARTY-LICENSES, strip_parent: true}
      - {src: build/completions/*, dst: completions}
      - {src: build/man/*, dst: man}
nfpms:
  - formats: [deb]
    maintainer: The mcdump authors
    description: Decodes the Minecraft Java Edition protocol from captures and live traffic
    license: MIT
    section: net
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/mcdump.bash, dst: /usr/share/bash-completion/completions/mcdump}
      - {src: build/completions/mcdump.zsh, dst: /usr/share/zsh/vendor-completions/_mcdump}
      - {src: build/completions/mcdump.fish, dst: /usr/share/fish/vendor_completions.d/mcdump.fish}
      - {src: docs/*, dst: /usr/share/doc/mcdump/}
      - {src: LICENSE, dst: /usr/share/doc/mcdump/copyright}
      - {src: NOTICE.md, dst: /usr/share/doc/mcdump/NOTICE.md}
      - {src: build/THIRD-PARTY-LICENSES, dst: /usr/share/doc/mcdump/THIRD-PARTY-LICENSES}
checksum:
  name_template: checksums.txt
changelog:
  disable: true
