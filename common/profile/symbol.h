/* The grammar of symbols, as far as it takes to find argument lists and inline chains. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/memory.h"

typedef ARRAY(struct str) symbol_list;

/*
 * Whether V8 wrote this name: "JS:*render /srv/(shop)/page.js:12:3". Its brackets and arrows are
 * a path's or a regular expression's. Code from a JIT is known by its path too, since people
 * remove the tag with sed.
 */
bool symbol_is_v8(struct str symbol, bool may_be_jit);

/* "Cart::total(int) const" becomes "Cart::total"; "f()::{lambda(int)#1}::operator()" stays. */
struct str symbol_without_arguments(struct str symbol);

/* Appends the functions of "outer->inlined->inlined", as JVM agents write their maps. */
void symbol_split_chain(struct str chain, symbol_list *links);

/* Adds the symbol with no template or generic arguments, and with no Java return type. */
void symbol_print_short(struct buffer *out, struct str symbol);

/* Where the last two levels of "ns::Class::function" start. A level that is absent is at 0. */
struct symbol_levels {
    size_t class;
    size_t function;
};

struct symbol_levels symbol_find_levels(struct str symbol);

/* Whether the kernel's stacks begin with this function: a system call's entry, or a thread's. */
bool symbol_is_kernel_entry(struct str symbol);

/* Whether this is the entry of an exception or interrupt. From user code, a stack begins there. */
bool symbol_is_kernel_trap(struct str symbol);
