AC_INIT([Rowsmith], [1.1.0], [], [rowsmith])
AC_CONFIG_SRCDIR([include/rowsmith.h])
AC_CONFIG_AUX_DIR([.autotools])
AC_CONFIG_MACRO_DIRS([.autotools])
AC_CONFIG_HEADERS([config.h:.autotools/config.h.in])

# Autoconf sweeps up core dumps with `rm -f core`, which fails on our folder of that name.
rm() {
    for rs_operand; do
        shift
        test "$rs_operand" = core || set -- "$@" "$rs_operand"
    done
    command rm "$@"
}

AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])

PKG_CHECK_MODULES([ENGINE], [sqlite3 >= 3.37 libcrypto >= 3.0 libxml-2.0 libpcre2-8 zlib])
AC_CHECK_LIB([unistring], [u8_check], [ENGINE_LIBS="$ENGINE_LIBS -lunistring"],
    [AC_MSG_ERROR([libunistring is needed])])
PKG_CHECK_MODULES([CURSES], [ncursesw])

dnl RS_OPTIONAL(NAME, module, version, purpose): use the library if it is there, or as told.
AC_DEFUN([RS_OPTIONAL], [
    AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out $4])], [], [with_$2=check])
    AS_IF([test "$with_$2" != no], [
        PKG_CHECK_MODULES([$1], [$2 >= $3], [with_$2=yes], [
            AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([$2 $3 or later is needed for $4])])
            with_$2=no])])
    AS_IF([test "$with_$2" = yes], [AC_DEFINE([HAVE_$1], [1], [Define to build $4.])])
    AM_CONDITIONAL([HAVE_$1], [test "$with_$2" = yes])])
RS_OPTIONAL([LIBPQ], [libpq], [14], [PostgreSQL connections])
RS_OPTIONAL([LIBMARIADB], [libmariadb], [3.1], [MariaDB and MySQL connections])
RS_OPTIONAL([ODBC], [odbc], [2.3], [ODBC sources and lookups])
RS_OPTIONAL([LIBZIP], [libzip], [1.5], [XLSX and zip sources])
RS_OPTIONAL([LIBCURL], [libcurl], [7.85], [HTTPS and SFTP])
RS_OPTIONAL([CMOCKA], [cmocka], [1.1], [the unit tests])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile rowsmith.pc:include/rowsmith.pc.in])
AC_OUTPUT
AC_MSG_NOTICE([PostgreSQL: $with_libpq; MariaDB: $with_libmariadb; ODBC: $with_odbc; XLSX: $with_libzip; HTTPS: $with_libcurl; unit tests: $with_cmocka])
