/* libiberty's demangler. Debian has its header in a folder, and Fedora does not. */
#pragma once

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
