python_package =
python_package += python/swsearch/__init__.py
python_package += python/swsearch/_cluster.py
python_package += python/swsearch/_core.pyi
python_package += python/swsearch/_database.py
python_package += python/swsearch/_errors.py
python_package += python/swsearch/_picture.py
python_package += python/swsearch/_keys.py
python_package += python/swsearch/_pairs.py
python_package += python/swsearch/_progress.py
python_package += python/swsearch/_queries.py
python_package += python/swsearch/_resource.py
python_package += python/swsearch/_results.py
python_package += python/swsearch/_search.py
python_package += python/swsearch/_values.py
python_package += python/swsearch/py.typed
EXTRA_DIST += $(python_package) pyproject.toml python/fields.py python/hatch_build.py
EXTRA_DIST += python/launcher.sh

# The extension holds the whole library. With the stable ABI, one build serves Python 3.10 and later.
# Later headers break that promise for Py_RETURN_* and for '#' in formats, so the code has neither.
EXTRA_LTLIBRARIES = python/_core.la
python__core_la_SOURCES =
python__core_la_SOURCES += python/core/clusters.c
python__core_la_SOURCES += python/core/core.h
python__core_la_SOURCES += python/core/handle.c
python__core_la_SOURCES += python/core/messages.c
python__core_la_SOURCES += python/core/module.c
python__core_la_SOURCES += python/core/picture.c
python__core_la_SOURCES += python/core/pairs.c
python__core_la_SOURCES += python/core/structs.c
python__core_la_CPPFLAGS = $(AM_CPPFLAGS) -isystem '$(PYTHON_INCLUDE)' \
	-DPy_LIMITED_API=0x030a0000
python__core_la_LIBADD = libsw.la
python__core_la_LDFLAGS = -module -avoid-version -rpath /nowhere -export-symbols-regex '^PyInit_'

$(python__core_la_OBJECTS): python/layouts.inc
python/layouts.inc: search/swsearch.h python/fields.py
	$(AM_V_GEN)$(MKDIR_P) python && \
	'$(PYTHON)' $(srcdir)/python/fields.py $(srcdir)/search/swsearch.h >$@.new && mv $@.new $@

EXTRA_PROGRAMS = python/keywords
python_keywords_SOURCES = python/keywords.c
python_keywords_LDADD = libsw.la

# The package as it is installed, for the tests and for pip.
python/site/swsearch/_core.abi3.so: python/_core.la python/keywords $(python_package)
	$(AM_V_GEN)rm -rf python/site && $(MKDIR_P) python/site/swsearch && \
	cp $(addprefix $(srcdir)/,$(python_package)) python/site/swsearch && \
	python/keywords >python/site/swsearch/_options.py && \
	cp python/.libs/_core.so $@

python_tests = tests/cli/test_python.py tests/cli/test_python_lifetime.py
python_tests += tests/cli/test_python_formats.py
python_tests += tests/cli/test_python_memory.py
python_tests += tests/cli/test_python_cluster.py
EXTRA_DIST += $(python_tests) tests/cli/header.py tests/cli/package.py
if PYTHON_PACKAGE
check_DATA = python/site/swsearch/_core.abi3.so
TESTS += $(python_tests)
endif
CLEANFILES += python/_core.la python/keywords python/layouts.inc
clean-local:
	rm -rf python/site
