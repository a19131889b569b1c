# `make test` tries a staged installation, the .deb, the tarball's bytes and the build systems.
# `make install-test` also builds from the tarball and from a clone, which takes two more builds.
TEST_PACKAGES += $(DEB_PACKAGES) git groff-base cmake ninja-build

.PHONY: install-test installed-test build-systems-test
test: installed-test build-systems-test

installed-test: all man
	@tests/install/installed.sh $(abspath $(BUILD)) staged deb dist

install-test: installed-test
	@tests/install/installed.sh $(abspath $(BUILD)) tarball clone

build-systems-test: mzlink
	@tests/install/build_systems.sh $(abspath $(BUILD))
