#include "collapse/native/symbols/demangling.h"

#include <stdlib.h>

#include "collapse/native/symbols/libiberty.h"

/* C++ and Rust. */
static bool print_by_libiberty(const char *name, struct buffer *out)
{
    char *demangled = cplus_demangle(name, DMGL_NO_OPTS);
    if (!demangled)
        return false;
    buffer_add(out, str_from(demangled));
    free(demangled);
    return true;
}

/* "camlStdlib__List__$40_12" is "Stdlib.List.@_12". */
static bool print_ocaml(struct str name, struct buffer *out)
{
    if (!str_eat_prefix(&name, STR("caml")) || str_first(name) < 'A' || str_first(name) > 'Z')
        return false;
    while (name.len) {
        uint64_t byte = (unsigned char)str_first(name);
        size_t length = 1;
        if (str_starts_with(name, STR("__"))) {
            byte = '.';
            length = 2;
        } else if (byte == '$' && name.len >= 3 &&
                   str_hex_to_u64((struct str){name.data + 1, 2}, &byte)) {
            length = 3;
        }
        buffer_add_byte(out, (char)byte);
        name = str_skip(name, length);
    }
    return true;
}

/* perf's agent for the JVM writes "Ljava/util/Map;get(I)Z" for "java.util.Map.get". */
static bool print_java(struct str name, struct buffer *out)
{
    size_t parameters = str_find_byte(name, '(');
    if (str_first(name) != 'L' || parameters == STR_NOWHERE ||
        str_find_byte(name, ';') > parameters)
        return false;
    for (size_t i = 1; i < parameters; i++)
        buffer_add_byte(out,
                        (char)(name.data[i] == '/' || name.data[i] == ';' ? '.' : name.data[i]));
    return true;
}

bool demangle_print(const char *name, struct buffer *out)
{
    return print_by_libiberty(name, out) || print_ocaml(str_from(name), out) ||
           print_java(str_from(name), out);
}
