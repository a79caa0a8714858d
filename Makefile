# make run     build rjit and run an example      make bench   time rjit beside java (ONLY=name)
# make test    run all tests (ONLY=name)          make dist    write an archive (TARGET=triple)
# make lint    check formatting and lints        make fuzz    fuzz the parsers (SECONDS_EACH=600)
# make test-apps       run real programs from Debian beside java (ONLY=name)
# make test-systems    run Spark, ZooKeeper and Solr beside java (ONLY=name)
# make soak            see that a server's memory, threads and descriptors level off (MINUTES=30)
# make test-generated  compare generated programs in every mode (COUNT=1000, SEED=0, KIND=objects|arithmetic)
# make test-aarch64    run the Java tests on an emulated aarch64 (ONLY=name)
# Each installs what it misses with apt.

# A test that is not for 17 runs all its modes on the first of these that it applies to.
JDKS ?= 17 8 21 25 11
TARGET ?= $(shell rustc --print host-tuple)
CARGO_TARGET_DIR ?= target

AARCH64 = aarch64-unknown-linux-gnu
CROSS = $(if $(filter $(AARCH64),$(filter-out $(shell rustc --print host-tuple),$(TARGET))),tests/aarch64.sh)
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ARCHIVE = rjit-$(VERSION)-$(TARGET)
DIST = $(CARGO_TARGET_DIR)/dist
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
APPS = $(wildcard tests/java/apps/*/run.sh)
SYSTEMS = $(wildcard tests/java/systems/*/run.sh)
PACKAGES_OF = $(shell sed -n 's/^.: packages //p' $(1))
# Testing in the release profile would build every dependency twice, since tests must be able to unwind.
# Without `--workspace` they would be built again too, with other features.
ON_RELEASE = RJIT_EXECUTABLE=$(abspath $(CARGO_TARGET_DIR))/release/rjit
PROFILE ?= release
WITH_JDKS = RJIT_JDKS=$${RJIT_JDKS:-$$(tests/jdks.sh $(JDKS))} && export RJIT_JDKS &&

.PHONY: run build test test-apps test-systems test-generated test-aarch64 soak bench bench-scaling bench-pauses fuzz lint dist linker packages apt

run: build
	JAVA_HOME=$$(tests/jdks.sh 17) && export JAVA_HOME && \
	"$$JAVA_HOME/bin/javac" -d $(CARGO_TARGET_DIR)/examples examples/Mandelbrot.java && \
	$(CARGO_TARGET_DIR)/release/rjit $(CARGO_TARGET_DIR)/examples/Mandelbrot.class

build: linker
	cargo build --release --locked

test: build
	@$(MAKE) packages PACKAGES="libasm-java locales chromium $(call PACKAGES_OF,$(shell grep -L on-request $(APPS)))"
	$(WITH_JDKS) $(ON_RELEASE) cargo test --locked --workspace --no-fail-fast $(ONLY)

test-apps: build
	@$(MAKE) packages PACKAGES="$(call PACKAGES_OF,$(APPS))"
	RJIT_JDKS=$$(tests/jdks.sh 17) RJIT_ALL_APPS=1 $(ON_RELEASE) cargo test --locked --workspace --test java apps/$(ONLY)

test-systems: build
	@$(MAKE) packages PACKAGES="$(call PACKAGES_OF,$(SYSTEMS))"
	RJIT_JDKS=$$(tests/jdks.sh 17) RJIT_ALL_APPS=1 $(ON_RELEASE) cargo test --locked --workspace --test java systems/$(ONLY) -- --test-threads 1

soak: build
	@$(MAKE) packages PACKAGES="$(call PACKAGES_OF,tests/java/apps/tomcat/run.sh)"
	JAVA_HOME=$$(tests/jdks.sh 17) benches/soak/run.sh $(CARGO_TARGET_DIR)/release/rjit $(or $(MINUTES),30)

test-generated: build
	JAVA_HOME=$$(tests/jdks.sh 17) tests/generated.sh $(CARGO_TARGET_DIR)/release/rjit $(or $(SEED),0) $(or $(COUNT),1000)

# `rjit compare` starts rjit again, which qemu cannot follow.
test-aarch64: linker
	RJIT_JDKS=$$(tests/jdks.sh 17) tests/aarch64.sh sh -c '\
	cargo build --profile $(PROFILE) --locked --target $(AARCH64) && \
	RJIT_EXECUTABLE=$(abspath $(CARGO_TARGET_DIR))/$(AARCH64)/$(PROFILE:dev=debug)/rjit && export RJIT_EXECUTABLE && \
	unset RUSTC && cargo test --locked --workspace --test machine_code && \
	RJIT_ONLY="$(or $(ONLY),core/ loading/ jit/)" cargo test --locked --workspace --test java && \
	cargo test --locked --workspace --test cache $(if $(ONLY),the_order_of_jars) -- --skip compare'

bench: build
	@$(MAKE) packages PACKAGES="$(call PACKAGES_OF,$(APPS) tests/java/systems/spark/run.sh $(wildcard benches/long/*/run.sh))"
	$(WITH_JDKS) $(ON_RELEASE) cargo bench --profile dev --locked --workspace --bench ratios -- $(ONLY)

bench-scaling: build
	JAVA_HOME=$$(tests/jdks.sh 17) && export JAVA_HOME && \
	"$$JAVA_HOME/bin/javac" -d $(CARGO_TARGET_DIR)/scaling benches/Scaling.java && \
	echo '| Classes | Bytes of code | Constants | ms | MB |' && \
	for sizes in '1000 500 2000' '10000 500 2000' '1000 5000 2000' '1000 500 20000'; do \
	$(CARGO_TARGET_DIR)/release/rjit -cp $(CARGO_TARGET_DIR)/scaling Scaling $$sizes; done

bench-pauses: build
	JAVA_HOME=$$(tests/jdks.sh 17) && export JAVA_HOME && \
	for megabytes in 100 500 2000; do for vm in $(CARGO_TARGET_DIR)/release/rjit "$$JAVA_HOME/bin/java"; do \
	printf '%s MB, %s: ' $$megabytes "$${vm##*/}" && "$$vm" -Xmx6g benches/Pauses.java $$megabytes; done; done

fuzz: linker
	@command -v c++ > /dev/null || $(MAKE) apt PACKAGES=g++
	fuzz/run.sh "$$(tests/jdks.sh 17)" $(or $(SECONDS_EACH),600)

lint: linker
	@$(MAKE) packages PACKAGES='shellcheck eslint node-typescript'
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	find tests tests/shared benches/soak fuzz/run.sh -maxdepth 1 -name '*.sh' -exec shellcheck .ci/run {} +
	NODE_PATH=/usr/share/nodejs /usr/bin/eslint --format unix src/tools/report/search.js
	NODE_PATH=/usr/share/nodejs /usr/bin/tsc --noEmit --allowJs --checkJs --strict --target es2019 --lib es2019,dom,dom.iterable --typeRoots src/tools/report src/tools/report/search.js

dist: linker
	$(CROSS) cargo build --release --locked --target $(TARGET)
	rm -rf $(DIST)/$(ARCHIVE)
	cargo run --release --locked --example manuals -- $(DIST)/$(ARCHIVE)
	cp -r $(CARGO_TARGET_DIR)/$(TARGET)/release/rjit README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs $(DIST)/$(ARCHIVE)
	tar -C $(DIST) --owner=0 --group=0 -czf $(DIST)/$(ARCHIVE).tar.gz $(ARCHIVE)

linker:
	@command -v cc > /dev/null || $(MAKE) apt PACKAGES='gcc libc6-dev'

packages:
	@dpkg -s $(PACKAGES) > /dev/null 2>&1 || $(MAKE) apt

apt:
	$(SUDO) apt-get -q update
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends $(PACKAGES)
