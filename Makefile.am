# One non-recursive build. Each folder lists its own files in its local.am.

ACLOCAL_AMFLAGS = -I .autotools

WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wmissing-prototypes $(WERROR)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
PUBLIC_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/core $(ENGINE_CFLAGS) $(LIBPQ_CFLAGS) $(LIBMARIADB_CFLAGS) $(LIBZIP_CFLAGS) \
    $(LIBCURL_CFLAGS) $(ODBC_CFLAGS)

# The engine is compiled once. The program and the unit tests link it whole; the installed
# library exports only what include/ marks RS_API.
noinst_LTLIBRARIES = libengine.la
libengine_la_SOURCES =
libengine_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libengine_la_LIBADD = $(ENGINE_LIBS) $(LIBPQ_LIBS) $(LIBMARIADB_LIBS) $(LIBZIP_LIBS) $(LIBCURL_LIBS) $(ODBC_LIBS) -lm

lib_LTLIBRARIES = librowsmith.la
librowsmith_la_SOURCES =
librowsmith_la_LIBADD = libengine.la
librowsmith_la_LDFLAGS = -version-info 1:0:1

# The program sees the engine through include/ alone.
bin_PROGRAMS = rowsmith
rowsmith_SOURCES = tui/main.c
rowsmith_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/tui $(CURSES_CFLAGS)
rowsmith_LDADD = libengine.la $(CURSES_LIBS)

check_PROGRAMS =
EXTRA_DIST = .ci/analyzed .ci/lint .ci/run .clang-format .clang-tidy debian dev
CLEANFILES =

include include/local.am
include core/base/local.am
include core/net/local.am
include core/value/local.am
include core/scratch/local.am
include core/expr/local.am
include core/job/local.am
include core/store/local.am
include core/source/local.am
include core/state/local.am
include core/engine/local.am
include core/advise/local.am
include core/advise/import/local.am
include tui/widgets/local.am
include tui/model/local.am
include tui/shell/local.am
include tui/forms/local.am
include tui/screens/local.am
include tui/workbench/local.am
include tui/commands/local.am
include tests/local.am
include docs/local.am
include samples/local.am

install-data-local: install-docs install-samples
uninstall-local: uninstall-docs uninstall-samples
.PHONY: install-docs install-samples uninstall-docs uninstall-samples
